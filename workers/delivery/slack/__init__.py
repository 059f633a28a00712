"""Cards out to Slack, and files and conversations back."""
