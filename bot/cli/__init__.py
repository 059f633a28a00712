"""The `clarify` command."""
