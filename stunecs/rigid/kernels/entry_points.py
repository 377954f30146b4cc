"""The kernels that Python calls. To add one, import it and list it, with any arrays it takes."""

import numpy as np

from ..pools import BUNDLES as BUNDLES
from ..records import EDIT, JOINT
from .collision.contact_events import hand_over_events
from .collision.queries import cast, find_overlaps, find_touching
from .edits import edit_bodies, edit_joints, pass_through_platforms
from .solver.island_solver import solve_islands
from .step import abandon_step, take_step

__all__ = [
    "abandon_step",
    "cast",
    "edit_bodies",
    "edit_joints",
    "find_overlaps",
    "find_touching",
    "hand_over_events",
    "pass_through_platforms",
    "solve_islands",
    "take_step",
]

ARRAYS = {
    "edit_bodies": {"edits": EDIT, "moved": np.int64},
    "edit_joints": {"edits": JOINT, "places": np.int64},
    "find_overlaps": {"found": np.int64},
    "find_touching": {"found": np.int64},
}
