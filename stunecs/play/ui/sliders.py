"""The values that a slider can be given. They are worked out exactly, and rounded once."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING

from .widgets import Slider, change, shown_value

if TYPE_CHECKING:
    from ...world import World

_NOTCHES = 20
"""Keys take a slider without a step through this many."""
_FINEST = 10**9
"""The mouse tells apart this many values of one without a step."""
_ROUNDING = Fraction(1, 10**9)


def _meant(number: float) -> Fraction:
    """The fraction that was written: 1/10 for 0.1, and 1/3 for 1 / 3."""
    simple = Fraction(number).limit_denominator(1000)
    return simple if float(simple) == number else Fraction(repr(float(number)))


def _range(slider: Slider) -> tuple[Fraction, Fraction]:
    low = _meant(slider.low)
    return low, _meant(slider.high) - low


def slide_to(world: World, slider: Slider, share: float) -> None:
    """To the value that is nearest to a share of the way from `low` to `high`."""
    low, span = _range(slider)
    _set(world, slider, low + span * Fraction(round(min(max(share, 0), 1) * _FINEST), _FINEST))


def nudge(world: World, slider: Slider, way: int) -> None:
    """To its next value up (1) or down (-1)."""
    (low, span), shown = _range(slider), shown_value(slider)
    notch = _meant(slider.step) or span / _NOTCHES
    notch = max(notch, Fraction(1)) if _holds_ints(slider) else notch
    value = _meant(shown) if math.isfinite(shown) else low
    if slider.step:  # a value between two steps goes to the nearer one that way
        steps = (value - low) / notch
        value = low + notch * way * math.floor(way * steps + _ROUNDING)
    elif type(shown) is int:
        notch = max(notch, Fraction(1))
    _set(world, slider, value + way * notch)


def _set(world: World, slider: Slider, value: Fraction) -> None:
    (low, span), step = _range(slider), _meant(slider.step)
    if step:
        last = math.floor(span / step + _ROUNDING)
        value = low + step * min(max(round((value - low) / step), 0), last)
        value = low + span if abs(low + span - value) < step * _ROUNDING else value
        value = Fraction() if abs(value) < step * _ROUNDING else value  # as with steps of pi / 6
    value = min(max(value, low), low + span)
    is_whole = type(shown_value(slider)) is int and step and value.denominator == 1
    change(world, slider, round(value) if is_whole or _holds_ints(slider) else float(value))


def _holds_ints(slider: Slider) -> bool:
    owner, name = slider.of or (None, "")
    return any(
        f.name == name and f.column.dtype is int for f in getattr(type(owner), "_fields", ())
    )


def written(slider: Slider, value: float) -> str:
    """With enough digits to tell one step from the next."""
    digits = 3
    if slider.step and math.isfinite(value) and abs(value) >= slider.step:
        digits = min(max(len(str(math.ceil(abs(value) / slider.step) - 1)) + 1, digits), 6)
    is_large = 1000 <= abs(value) < 1e6 and not 0 < slider.step < 1
    return f"{value:,.0f}" if is_large else f"{value:.{digits}g}"
