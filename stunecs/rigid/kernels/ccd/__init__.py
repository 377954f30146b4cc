"""Continuous collision detection: impacts, in order of their times."""
