"""Settings and errors that every worker package uses."""
