"""Helpers for testing games and forces without a window."""

from .assertions import assert_conserved, assert_trajectory
from .evaluation import evaluate_force
from .pictures import assert_picture
from .playing import assert_replay, click, drag_mouse, hold, wait_for

__all__ = [
    "assert_conserved",
    "assert_picture",
    "assert_replay",
    "assert_trajectory",
    "click",
    "drag_mouse",
    "evaluate_force",
    "hold",
    "wait_for",
]
