"""Collision detection: which pieces touch, and where."""
