"""Cards rendered for, and carried to, each chat platform."""
