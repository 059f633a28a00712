"""Redis, and the embedded store that stands in its place."""
