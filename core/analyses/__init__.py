"""One module for each thing asked of a model: its prompt, reply schema and checks."""
