"""Discord's commands, messages and clicks, translated for the desk."""
