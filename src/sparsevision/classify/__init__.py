"""Vectors → labels."""
