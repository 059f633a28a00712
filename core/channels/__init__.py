"""A channel's project, settings, words and past decisions."""
