"""Timers, tweens and events, whose callbacks are plain data."""
