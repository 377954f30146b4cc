"""Helpers for testing games and forces without a window."""

from .assertions import assert_conserved, assert_trajectory
from .evaluation import assert_force, evaluate_force, evaluate_torque
from .pictures import assert_picture
from .playing import assert_replay, click, click_on, drag_mouse, hold, wait_for

__all__ = [
    "assert_conserved",
    "assert_force",
    "assert_picture",
    "assert_replay",
    "assert_trajectory",
    "click",
    "click_on",
    "drag_mouse",
    "evaluate_force",
    "evaluate_torque",
    "hold",
    "wait_for",
]
