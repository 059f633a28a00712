"""What a brainstorm asks of a model."""
