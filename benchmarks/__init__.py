"""Measurements of accuracy and speed. They are not installed."""
