"""The kernels that Python calls."""

import numpy as np

from ..graphics.particles import BLANK_EMITTERS, PARTICLE
from ..graphics.trails import STROKE
from ..poses import BLANK_POSES
from ..records import Caster, Lamp, new_cells
from .cells import count_cells_near, join_cells, mark_cells
from .clocks import advance_clocks, find_due
from .crowds import give_way
from .dijkstra import mend
from .effects import add_exits, count_births, lay_strokes, make_particles
from .exits import find_goal
from .poses import carry_children, cut_paths, gather_poses, move_children, place_children
from .routes import find_directions, find_first_cell, find_nearest_cell, find_turns
from .shadow_map import cast_shadows, disturb_lamps, move_casters

__all__ = [
    "add_exits",
    "advance_clocks",
    "carry_children",
    "cast_shadows",
    "count_births",
    "count_cells_near",
    "cut_paths",
    "disturb_lamps",
    "find_directions",
    "find_due",
    "find_first_cell",
    "find_goal",
    "find_nearest_cell",
    "find_turns",
    "gather_poses",
    "give_way",
    "join_cells",
    "lay_strokes",
    "make_particles",
    "mark_cells",
    "mend",
    "move_casters",
    "move_children",
    "place_children",
]

BUNDLES = (new_cells(3, 3, 0.0), BLANK_EMITTERS, BLANK_POSES)

# A parameter's name means the same in all of them, but for the lights' poses in pixels.
_DTYPES = {
    **dict.fromkeys(
        ("slots", "changed", "marked", "seeds", "rows", "children", "parents"), np.int64
    ),
    **dict.fromkeys(("owners", "bodies", "turns", "members", "others", "counts"), np.int64),
    **dict.fromkeys(("points", "directions", "velocities", "normals", "rays"), np.complex128),
    **dict.fromkeys(("lamps", "wanted"), Lamp.dtype),
    **dict.fromkeys(("blanks", "strokes"), STROKE),
    "particles": PARTICLE,
    "colors": np.uint8,
    "dice": np.uint16,
    "arrived": np.bool_,
    "casters": Caster.dtype,
    "costs": np.int32,
    **dict.fromkeys(("distances", "late"), np.float64),
    **dict.fromkeys(("pose", "poses", "elapsed", "seconds"), (np.float64, 2)),
    "reach": (np.float32, 2),
}
ARRAYS = dict.fromkeys(__all__, _DTYPES) | {
    "cast_shadows": _DTYPES | {"poses": (np.float32, 2)},
}
