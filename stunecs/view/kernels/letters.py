"""Sets letters in lines, and makes their quads."""

import math

import numpy as np

from ...ecs.fields import Array
from ...kernels import inline, kernel
from ...rigid.records.layout import Pool
from ..records import IN_TURN, NEW_LINE, NO_INK, SOLID, UNTINTED, Letter, QuadStyle
from .listing import faded
from .pens import Styles, dress, set_box


@inline
def _line_width(letters: Pool[Letter], start: int) -> float:
    width, number = 0.0, start + 1
    while number < len(letters) and letters[number].page != NEW_LINE:
        width, number = width + letters[number].advance, number + 1
    return width


@kernel
def set_letters(
    letters: Pool[Letter], align: float, baseline: int, pitch: int
) -> tuple[int, int, int]:
    """Put each in its place, and move those with ink to the front.

    Returns their count, the text's width, and the count of pages up to the last one that they use.
    """
    widest = -np.inf
    for number in range(len(letters)):
        if letters[number].page == NEW_LINE:
            widest = max(widest, _line_width(letters, number))
    width, count, pages = math.ceil(widest), 0, 0
    pen, indent, level, line_start, turn = 0.0, 0.0, pitch - baseline, 0, 0
    for number in range(len(letters)):
        one = letters[number]
        if one.page == NEW_LINE:
            indent = np.rint((width - _line_width(letters, number)) * align)
            pen, level, line_start, turn = 0.0, level - pitch, one.index, 0
            continue
        x, y = np.rint(pen + one.x) + indent, level + one.y
        one.left, one.top = x + one.left, y + one.top
        one.right, one.bottom = x + one.right, y + one.bottom
        one.index = line_start + (turn if one.index == IN_TURN else one.index)
        pen, turn = pen + one.advance, turn + 1
        if one.page != NO_INK:
            letters[count], pages = one, max(pages, one.page + 1)
            count += 1
    return count, width, pages


@kernel
def draw_backdrop(
    middle: complex, half: complex, rounding: float, color: int, opacity: float, styles: Styles
) -> int:
    """Returns 1 if it is finite."""
    set_box(styles[0], middle, half.real, half.imag, rounding)
    return int(dress(styles[0], SOLID, faded(color, opacity), 0, 0.0))


@kernel
def draw_letters(
    letters: Pool[Letter], page: int, revealed: int, corner: complex, scale: float,
    color: int, opacity: float, is_smooth: bool, poses: Array, quads: Pool[QuadStyle],
) -> int:  # fmt: skip
    """Those that are on a page, among the first `revealed` characters. Returns their count."""
    count, plain, share = 0, faded(color, opacity), (color >> 24) * opacity / 255
    for number in range(len(letters)):
        one = letters[number]
        if one.page != page or one.index >= revealed:
            continue
        quad = quads[count]
        quad.left, quad.top, quad.right, quad.bottom = one.left, one.top, one.right, one.bottom
        quad.texel_left, quad.texel_top = one.texel_left, one.texel_top
        quad.texel_right, quad.texel_bottom = one.texel_right, one.texel_bottom
        quad.tint = plain if one.tint == UNTINTED else faded(one.tint, share)
        quad.flags = int(is_smooth or one.is_smooth)
        poses[count, 0], poses[count, 1] = corner.real, corner.imag
        poses[count, 2], poses[count, 3] = 0.0, scale
        count += 1
    return count
