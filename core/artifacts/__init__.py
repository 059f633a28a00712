"""The JSON artifact and what is rendered from it."""
