"""Logs, metrics and vital signs."""
