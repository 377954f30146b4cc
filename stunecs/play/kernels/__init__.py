"""Compiled searches of a navigation grid, and shadows."""
