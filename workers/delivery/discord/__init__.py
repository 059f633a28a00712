"""Delivery to Discord."""
