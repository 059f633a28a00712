"""What people type: commands, flags and deadlines."""
