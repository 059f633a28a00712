"""What people and agents touch. Translation only."""
