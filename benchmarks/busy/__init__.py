"""Scenes that never rest, after the benchmark set of Box2D 3."""
