"""A small model on this machine, and the short forms that it can fill in."""
