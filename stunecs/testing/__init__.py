"""Helpers for testing games and forces without a window."""

from .assertions import assert_conserved, assert_trajectory
from .evaluation import evaluate_force

__all__ = ["assert_conserved", "assert_trajectory", "evaluate_force"]
