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
    Output,
    Scene,
    Shapes,
    ShapeStyle,
)
from .listing import Placed, enter, faded, put, reorder, signed, unsigned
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
            _style(d, own, row, s.entity[row])
        else:
            enter(d, row, 0, 0.0, 0)
    reorder(d)
    return d.header[0].instances


@inline
def _is_drawn(own: Shapes, row: int) -> bool:
    """Whether it has a look of its own, or the default one."""
    drifts = own.has_velocity[row] and not (own.has_text[row] or own.has_emitter[row])
    is_body = own.has_collider[row] or own.has_mass[row] or drifts
    is_bare = is_body and not (own.has_sprite[row] or own.has_tiles[row])
    return bool(own.placed[row] and (own.has_look[row] or is_bare))


@inline
def _style(d: Listed, own: Shapes, row: int, entity: int) -> None:
    entry, outfit, styled = d.entries[row], own.outfits[row], own.has_look[row]
    shape = own.own if own.own[row, 1] else own.solid
    outfit.first, entry.is_dot = shape[row, 0], shape[row, 1] == 0
    enter(d, row, max(shape[row, 1], 1), own.z[row], entity)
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
    s: Scene,
    d: Listed,
    own: Shapes,
    row: int,
    pose: Placed,
    count: int,
    out: Output,
    styles: Pool[ShapeStyle],
) -> int:
    if d.entries[row].count == 1:
        if put(out, count, pose, signed(row)):
            _set_style(styles[count], own, row, own.outfits[row].first)
        return count + 1
    x, y, _, scale = pose
    for part in range(own.outfits[row].first, own.outfits[row].first + d.entries[row].count):
        if in_view(s, x, y, own.parts[part, 7] * scale):
            if put(out, count, pose, -1):
                _set_style(styles[count], own, row, part)
            count += 1
    return count


@inline
def _set_style(style: ShapeStyle, own: Shapes, row: int, index: int) -> None:
    outfit, parts, part = own.outfits[row], own.parts, unsigned(index)
    style.x, style.y, style.half_x = parts[part, 0], parts[part, 1], parts[part, 2]
    style.half_y, style.angle, style.radius = parts[part, 3], parts[part, 4], parts[part, 5]
    style.form = SOLID if parts[part, 6] == WHEEL and not outfit.spoke else parts[part, 6]
    style.width, style.fill, style.stroke = outfit.width, outfit.fill, outfit.stroke
    style.repeat, style.unused = outfit.repeat, 0.0
