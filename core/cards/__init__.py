"""The one neutral card that every platform renders."""
