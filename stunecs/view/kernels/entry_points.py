"""The kernels that Python calls."""

import numpy as np

from ...play.graphics.particles import PARTICLE
from ...play.graphics.trails import STROKE
from ...play.poses import BLANK_POSES
from ..records import BLANKS, FRAMES, LETTER, QUAD_STYLE, SHAPE_STYLE
from .effects import fill_particles, fill_trails
from .entities import fill_shapes, fill_sprites
from .graphs import draw_curves, find_extent
from .letters import draw_backdrop, draw_letters, set_letters
from .listing import sort_by_y
from .pens import draw_arrows, draw_boxes, draw_circles, draw_strokes
from .placing import place_points, place_rows, raise_by_y
from .shapes import measure_parts, style_shapes
from .sprites import cut_frames, style_sprites

__all__ = [
    "cut_frames",
    "draw_arrows",
    "draw_backdrop",
    "draw_boxes",
    "draw_circles",
    "draw_curves",
    "draw_letters",
    "draw_strokes",
    "fill_particles",
    "fill_shapes",
    "fill_sprites",
    "fill_trails",
    "find_extent",
    "measure_parts",
    "place_points",
    "place_rows",
    "raise_by_y",
    "set_letters",
    "sort_by_y",
    "style_shapes",
    "style_sprites",
]

BUNDLES = (BLANK_POSES, *BLANKS)

# A parameter's name gives its type, in every kernel.
_BY_NAME = {
    **dict.fromkeys(("starts", "ends", "middles", "lows", "highs"), (np.float64, 2)),
    **dict.fromkeys(("tails", "vectors", "samples"), (np.float64, 2)),
    **dict.fromkeys(("colors", "fills", "outlines"), np.uint32),
    **dict.fromkeys(("widths", "radii", "heights", "depths"), np.float64),
    **dict.fromkeys(("rows", "frames"), np.int64),
    **dict.fromkeys(("poses", "parts"), (np.float32, 2)),
    **dict.fromkeys(("offsets", "points"), np.complex128),
    **dict.fromkeys(("flip_x", "flip_y"), np.bool_),
    "letters": LETTER,
    "sheets": FRAMES,
    "styles": SHAPE_STYLE,
    "quads": QUAD_STYLE,
    "strokes": STROKE,
    "particles": PARTICLE,
}
ARRAYS = dict.fromkeys(__all__, _BY_NAME)
