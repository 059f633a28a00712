"""The one question round that all flows share."""
