"""Helpers for testing games and forces without a window."""
