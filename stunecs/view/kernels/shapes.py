"""A row's shape and colours from its components, and its instances in a frame."""

import math

from ...ecs.fields import Array
from ...kernels import inline, kernel
from ...rigid.records.layout import Pool
from ..records import (
    BLEND_COUNT,
    DEFAULT_DOT,
    DEFAULT_WIDTH,
    SOLID,
    TRIANGLE,
    WHEEL,
    Listed,
    Scene,
    Shapes,
    ShapeStyle,
)
from .listing import copy_pose, enter, faded, reorder
from .placing import in_view


def _color(*channels: int) -> int:
    return int.from_bytes(bytes(channels), "little")


# The default fills, by kind of entity. Each is outlined in the same colour, solid.
_IMMOVABLE, _KINEMATIC = _color(140, 152, 176, 110), _color(80, 170, 255, 128)
_DYNAMIC, _SENSOR = _color(255, 56, 56, 128), _color(250, 210, 80, 36)
_OPAQUE = _color(0, 0, 0, 255)


@kernel
def measure_parts(parts: Array) -> None:
    """Give each part, as its last number, how far from its entity's origin it may lie."""
    for part in range(len(parts)):
        first, second = _length(parts, part, 0), _length(parts, part, 2)
        is_triangle = parts[part, 6] == TRIANGLE
        parts[part, 7] = (
            max(first, second, _length(parts, part, 4)) if is_triangle else first + second
        )


@inline
def _length(parts: Array, part: int, lane: int) -> float:
    x, y = float(parts[part, lane]), float(parts[part, lane + 1])
    return math.sqrt(x * x + y * y)


@kernel
def style_shapes(s: Scene, d: Listed, own: Shapes, rows: Array) -> int:
    """Bring these rows up to date. Returns the count of all rows' instances."""
    for row in rows:
        if _is_drawn(own, row):
            _style(d, own, row)
        else:
            enter(d, row, 0, 0.0)
    reorder(s, d)
    return d.header[0].instances


@inline
def _is_drawn(own: Shapes, row: int) -> bool:
    """Whether it has a look of its own, or the default one."""
    drifts = own.has_velocity[row] and not (own.has_text[row] or own.has_emitter[row])
    is_body = own.has_collider[row] or own.has_mass[row] or drifts
    is_bare = is_body and not (own.has_sprite[row] or own.has_tiles[row])
    return bool(own.placed[row] and (own.has_look[row] or is_bare))


@inline
def _style(d: Listed, own: Shapes, row: int) -> None:
    entry, outfit, styled = d.entries[row], own.outfits[row], own.has_look[row]
    shape = own.own if own.own[row, 1] else own.solid
    outfit.first, entry.is_dot = shape[row, 0], shape[row, 1] == 0
    enter(d, row, max(shape[row, 1], 1), own.z[row])
    entry.kind, entry.reach = BLEND_COUNT * own.page[row], 0.0
    for part in range(outfit.first, outfit.first + entry.count):
        entry.reach = max(entry.reach, own.parts[part, 7])
    if styled:
        outfit.fill = faded(own.fill[row], own.opacity[row])
        outfit.stroke = faded(own.outline[row], own.opacity[row])
        outfit.width, outfit.repeat = own.outline_width[row], own.texture_size[row]
        outfit.spoke = False
        entry.scale = own.scale[row] * (own.dot[row] if entry.is_dot else 1.0)
    else:
        moves, is_sensor = own.has_mass[row] or own.has_velocity[row], own.sensor[row]
        solid = _DYNAMIC if own.has_mass[row] else _KINEMATIC if moves else _IMMOVABLE
        outfit.fill = _SENSOR if is_sensor else solid
        outfit.stroke = outfit.fill | _OPAQUE
        outfit.width, outfit.repeat, outfit.spoke = DEFAULT_WIDTH, 1.0, moves and not is_sensor
        entry.scale = DEFAULT_DOT if entry.is_dot else 1.0


@inline
def add_shape(
    s: Scene, d: Listed, own: Shapes, row: int, count: int, poses: Array, styles: Pool[ShapeStyle]
) -> int:
    outfit, parts, number = own.outfits[row], own.parts, d.entries[row].count
    x, y, scale = d.poses[row, 0], d.poses[row, 1], d.poses[row, 3]
    for part in range(outfit.first, outfit.first + number):
        if number > 1 and not in_view(s, x, y, parts[part, 7] * scale):
            continue
        copy_pose(d, row, poses, count)
        style, form = styles[count], parts[part, 6]
        style.x, style.y, style.half_x = parts[part, 0], parts[part, 1], parts[part, 2]
        style.half_y, style.angle, style.radius = parts[part, 3], parts[part, 4], parts[part, 5]
        style.form = SOLID if form == WHEEL and not outfit.spoke else form
        style.width, style.fill, style.stroke = outfit.width, outfit.fill, outfit.stroke
        style.repeat, style.unused = outfit.repeat, 0.0
        count += 1
    return count
