"""Where project context comes from."""
