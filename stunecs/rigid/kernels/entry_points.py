"""The kernels that Python calls. To add one, import it and list it, with any arrays it takes."""

import numpy as np

from ..parts import BLANK_PARTS
from ..pools import BUNDLES as POOL_BUNDLES
from ..records import Corner, Finding, Joint, Material
from .buoyancy import measure_submerged
from .character.controller import move_characters
from .collision.contact_events import hand_over_events
from .collision.queries import (
    aim,
    cast,
    cast_first,
    cast_rays,
    find_nearest,
    find_overlaps,
    find_touching,
)
from .edits import edit_joints, follow_rows, pass_through_platforms
from .outlines import link_edges
from .pieces import measure_pieces
from .polygons import find_flaw, split_polygon
from .row_edits import edit_row
from .solver.sleep import set_asleep
from .step import abandon_step, finish_step, take_step
from .trapezoids import find_crossings, sweep

__all__ = [
    "abandon_step",
    "aim",
    "cast",
    "cast_first",
    "cast_rays",
    "edit_joints",
    "edit_row",
    "find_crossings",
    "find_flaw",
    "find_nearest",
    "find_overlaps",
    "find_touching",
    "finish_step",
    "follow_rows",
    "hand_over_events",
    "link_edges",
    "measure_pieces",
    "measure_submerged",
    "move_characters",
    "pass_through_platforms",
    "set_asleep",
    "split_polygon",
    "sweep",
    "take_step",
]

BUNDLES = (*POOL_BUNDLES, BLANK_PARTS)

ARRAYS = {
    "find_crossings": {"edges": (np.float64, 2), "stops": np.float64},
    "sweep": {
        "edges": (np.float64, 2),
        "stops": np.float64,
        **dict.fromkeys(("windings", "scratch", "found"), (np.int64, 2)),
    },
    "cast": {"found": Finding.dtype},
    "cast_rays": {"starts": np.complex128, "ends": np.complex128, "found": Finding.dtype},
    "follow_rows": {"rows": np.int64},
    "edit_joints": {"edits": Joint.dtype, "places": np.int64},
    "edit_row": {"materials": Material.dtype},
    "find_flaw": {"points": np.complex128},
    "split_polygon": {
        "points": np.complex128,
        "links": (np.int64, 2),
        "found": np.complex128,
        "counts": np.int64,
    },
    "find_nearest": {"found": Finding.dtype},
    "find_overlaps": {"found": np.int64},
    "move_characters": {"rows": np.int64},
    "measure_pieces": {"points": np.complex128, "pieces": (np.float64, 2), "corners": Corner.dtype},
    "link_edges": {"corners": Corner.dtype, "order": np.int64, "links": (np.int64, 2)},
    "find_touching": {"found": np.int64},
    "measure_submerged": {
        "corners": Corner.dtype,
        "poses": (np.float64, 2),
        "moments": (np.float64, 2),
    },
}
