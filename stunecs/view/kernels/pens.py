"""The shapes that pens draw. Each kernel returns how many of them were finite, and so kept.

Points are (n, 2), and `centre` and `scale` take them to pixels. An array of colours, widths or
radii has one item for all, or one each.
"""

import math
from typing import Any

from ...ecs.fields import Array
from ...kernels import inline, kernel
from ...kernels.elementary import atan2
from ...rigid.records.layout import Pool
from ..records import BAND, SOLID, TRIANGLE, ShapeStyle

Styles = Pool[ShapeStyle]


@inline
def _item(values: Array, index: int) -> Any:
    return values[min(index, len(values) - 1)]


@inline
def _pixel(points: Array, index: int, centre: complex, scale: float) -> complex:
    at = min(index, len(points) - 1)
    return complex((points[at, 0] - centre.real) * scale, (points[at, 1] - centre.imag) * scale)


@inline
def dress(style: ShapeStyle, form: int, fill: int, stroke: int, width: float) -> bool:
    """Finish a style that has its geometry. Returns whether that is finite."""
    style.form, style.width, style.fill, style.stroke = form, width, fill, stroke
    style.repeat, style.unused = 0.0, 0.0
    total = float(style.x) + style.y + style.half_x + style.half_y + style.angle + style.radius
    return math.isfinite(total)


@inline
def stroke_between(
    style: ShapeStyle, start: complex, end: complex, form: int, color: int, width: float
) -> bool:
    dx, dy = end.real - start.real, end.imag - start.imag
    style.x, style.y = (start.real + end.real) / 2, (start.imag + end.imag) / 2
    style.half_x, style.half_y = math.sqrt(dx * dx + dy * dy) / 2, 0.0
    style.angle, style.radius = atan2(dy, dx), 0.0
    return dress(style, form, color, 0, width)


@inline
def set_box(
    style: ShapeStyle, middle: complex, half_x: float, half_y: float, radius: float
) -> None:
    style.x, style.y, style.half_x, style.half_y = middle.real, middle.imag, half_x, half_y
    style.angle, style.radius = 0.0, radius


@kernel
def draw_strokes(
    starts: Array, ends: Array, centre: complex, scale: float,
    form: int, colors: Array, widths: Array, styles: Styles,
) -> int:  # fmt: skip
    count = 0
    for i in range(len(styles)):
        start, end = _pixel(starts, i, centre, scale), _pixel(ends, i, centre, scale)
        count += stroke_between(styles[count], start, end, form, _item(colors, i), _item(widths, i))
    return count


@kernel
def draw_circles(
    middles: Array, radii: Array, centre: complex, scale: float,
    fills: Array, outlines: Array, widths: Array, styles: Styles,
) -> int:  # fmt: skip
    count = 0
    for i in range(len(styles)):
        radius = _item(radii, i) * scale
        set_box(styles[count], _pixel(middles, i, centre, scale), radius, radius, radius)
        count += dress(styles[count], SOLID, _item(fills, i), _item(outlines, i), _item(widths, i))
    return count


@kernel
def draw_boxes(
    lows: Array, highs: Array, centre: complex, scale: float, rounding: float,
    fills: Array, outlines: Array, widths: Array, styles: Styles,
) -> int:  # fmt: skip
    """`rounding` is in pixels."""
    count = 0
    for i in range(len(styles)):
        low, high = _pixel(lows, i, centre, scale), _pixel(highs, i, centre, scale)
        half_x, half_y = abs(high.real - low.real) / 2, abs(high.imag - low.imag) / 2
        set_box(styles[count], (low + high) * 0.5, half_x, half_y, min(rounding, half_x, half_y))
        count += dress(styles[count], SOLID, _item(fills, i), _item(outlines, i), _item(widths, i))
    return count


@kernel
def draw_arrows(
    tails: Array, vectors: Array, centre: complex, scale: float, unit: float,
    colors: Array, width: float, styles: Styles,
) -> int:  # fmt: skip
    """All the shafts, and then all the heads. `styles` has room for two for each arrow."""
    count = 0
    for is_head in range(2):
        for i in range(len(styles) // 2):
            tail, way = _pixel(tails, i, centre, scale), _pixel(vectors, i, 0j, scale)
            size = math.sqrt(way.real * way.real + way.imag * way.imag)
            if size < 2:
                continue
            style, color, tip = styles[count], _item(colors, i), tail + way
            head = way * min(4.5 * width * unit / size, 0.5)
            if is_head:
                left, right = tip - head * (1 + 0.42j), tip - head * (1 - 0.42j)
                style.x, style.y, style.half_x = tip.real, tip.imag, left.real
                style.half_y, style.angle, style.radius = left.imag, right.real, right.imag
                count += dress(style, TRIANGLE, color, 0, 0.0)
            else:
                count += stroke_between(style, tail, tip - 0.8 * head, BAND, color, width)
    return count
