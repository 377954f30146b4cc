"""Compiled searches of a navigation grid, shadows, and poses between steps."""
