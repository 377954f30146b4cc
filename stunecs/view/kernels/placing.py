"""Where on the canvas a row is drawn."""

import math

import numpy as np

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from ...kernels.elementary import atan2, unit
from ...play.graphics.pixel_grid import ROUND_UP
from ...play.kernels.poses import Pose, pose_at
from ...play.poses import Poses
from ..records import Scene

_MARGIN = 16.0
"""In screen units: room for an outline, when asking whether something is in view."""


@inline
def placed(p: Poses, s: Scene, row: int, hud: bool) -> Pose:
    """Pixels from the middle, and the angle. NaN if it belongs to another viewport.

    Far places lose no precision, since the camera is taken off before the scale goes on.
    """
    view = s.camera[0]
    if hud or not s.plain[row]:
        return _placed_specially(p, s, row, hud)
    x, y, angle = pose_at(p, row, view.alpha)
    return (x - view.centre.real) * view.scale, (y - view.centre.imag) * view.scale, angle


@helper
def _placed_specially(p: Poses, s: Scene, row: int, hud: bool) -> Pose:
    view = s.camera[0]
    if not hud and s.owner[row] != 0 and s.owner[row] != view.owner:
        return math.nan, math.nan, 0.0
    x, y, angle = _in_pixels(p, s, row, hud)
    if view.pixel and s.eldest[row] != row and not hud:
        # The GPU puts each pose on the art's pixels. A child takes its root's rounding first, or
        # the two would step to the next pixel at different moments.
        root_x, root_y, _ = _in_pixels(p, s, s.eldest[row], hud)
        x += _rounding(root_x, view.pixel)
        y += _rounding(root_y, view.pixel)
    return x, y, angle


@inline
def _in_pixels(p: Poses, s: Scene, row: int, hud: bool) -> Pose:
    view = s.camera[0]
    x, y, angle = pose_at(p, row, view.alpha)
    if hud:
        x += s.anchor[0, row] * (view.half.real / view.unit)
        y += s.anchor[1, row] * (view.half.imag / view.unit)
        return x * view.unit, y * view.unit, angle
    x -= s.scroll[0, row] * view.centre.real
    y -= s.scroll[1, row] * view.centre.imag
    return x * view.scale, y * view.scale, angle


@inline
def _rounding(place: float, pixel: float) -> float:
    """What the vertex shader adds to bring it to a whole pixel of the art."""
    return float(np.floor(place / pixel + ROUND_UP) * pixel - place)


@inline
def in_view(s: Scene, x: float, y: float, reach: float) -> bool:
    """Whether something that reaches so many pixels from a point may be seen."""
    view = s.camera[0]
    margin = reach + _MARGIN * view.unit
    return abs(x) - margin < view.half.real and abs(y) - margin < view.half.imag


@inline
def raised_by_y(s: Scene, y: float) -> float:
    """What sorting by y adds to the z of something at that height: between 0 and a half."""
    view = s.camera[0]
    return 0.25 - atan2((y - view.centre.imag) * view.scale / view.height, 1.0) / 7


@kernel
def place_rows(p: Poses, s: Scene, rows: Array, hud: bool, poses: Array) -> None:
    zoom = s.camera[0].unit if hud else s.camera[0].scale
    for index in range(len(rows)):
        poses[index, 0], poses[index, 1], poses[index, 2] = placed(p, s, rows[index], hud)
        poses[index, 3] = zoom


@kernel
def place_points(p: Poses, rows: Array, offsets: Array, alpha: float, points: Array) -> None:
    """Where offsets in the frames of rows are in the world. The row -1 is the world itself."""
    for index in range(len(rows)):
        points[index] = offsets[index]
        if rows[index] >= 0:
            x, y, angle = pose_at(p, rows[index], alpha)
            points[index] = complex(x, y) + unit(angle) * offsets[index]


@kernel
def raise_by_y(s: Scene, heights: Array, z: float) -> None:
    """Replace each height by the z at which something there is drawn."""
    for index in range(len(heights)):
        heights[index] = z + raised_by_y(s, heights[index])
