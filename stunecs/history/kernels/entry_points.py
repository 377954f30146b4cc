"""The kernels that Python calls."""

from ..walk_layout import BLANK_WALK
from .blocks import record_changes, write_back
from .walk import find_changed, take_in

__all__ = ["CALLS_PYTHON", "find_changed", "record_changes", "take_in", "write_back"]

CALLS_PYTHON = True
BUNDLES = (BLANK_WALK,)
