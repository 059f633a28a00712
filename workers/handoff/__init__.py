"""Sending a finished artifact on."""
