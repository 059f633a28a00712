"""The rules of a session. Nothing here reads a clock, a socket or a disk."""
