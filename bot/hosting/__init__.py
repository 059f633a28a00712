"""A long-running process and its HTTP routes."""
