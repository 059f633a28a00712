"""What is stored: sessions, channels, events, effects and the artifact."""
