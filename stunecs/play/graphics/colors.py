"""Colours: a CSS name, `"#rrggbb"`, `"#rrggbbaa"`, or three or four numbers.

The numbers go up to 255, or are all fractions from 0 to 1.
"""

import re
from collections.abc import Iterable, Sequence
from colorsys import hls_to_rgb, hsv_to_rgb
from functools import lru_cache
from typing import Annotated, Any, TypeAlias

import numpy as np

from ...ecs.checks import Range
from ...ecs.errors import InvalidTypeError, InvalidValueError, suggestion
from ...ecs.fields import Array
from .color_names import HEX_OF_NAME

Rgba: TypeAlias = tuple[int, int, int, int]
ColorLike: TypeAlias = str | Sequence[float]

WHITE: Rgba = (255, 255, 255, 255)
CLEAR: Rgba = (0, 0, 0, 0)

_ONE = 1 + 1e-6  # with room for rounding

_channel = Range(0.0, 255.0, "between 0 and 255")


def rgba(label: str, value: Any) -> Rgba:
    """`value` as four whole numbers."""
    if isinstance(value, str):
        return _parse(label, value)
    if (
        type(value) is tuple
        and len(value) in (3, 4)
        and all(type(p) is int and 0 <= p < 256 for p in value)
        and (max(value) > 1 or not any(value[:3]))  # which keeps the last step of a fade faint
    ):
        return value[0], value[1], value[2], (*value, 255)[3]
    if not hasattr(value, "__len__") or len(value) not in (3, 4):
        raise InvalidTypeError(
            f"{label} must be a colour name, '#rrggbb' or 3 or 4 numbers, not {value!r}"
        )
    parts = [_channel(label, part) for part in value]
    return from_bytes([255 * part for part in parts] if max(parts) <= _ONE else parts)


def word_of(color: Iterable[int]) -> int:
    """A colour's four bytes as one number, with red in the lowest, as kernels take it."""
    return int.from_bytes(color, "little")


def from_bytes(parts: Iterable[float]) -> Rgba:
    """From numbers that are known to go up to 255, however small they are."""
    red, green, blue, alpha, *_ = (*map(round, parts), 255)
    # Nobody can see such a colour, and if it were assigned again it would be taken for fractions.
    return CLEAR if max(red, green, blue, alpha) <= 1 else (red, green, blue, alpha)


def _on_one_scale(colors: Array) -> Array:
    """For rows of colours: if any is no fraction, none is."""
    if colors.dtype.kind not in "iuf" or colors.shape[1] not in (3, 4) or not colors.size:
        return colors
    if not (colors.min() >= 0 and _ONE < colors.max() <= 255):
        return colors
    rows = np.full((len(colors), 4), 255, np.int64)
    rows[:, : colors.shape[1]] = np.rint(colors)
    rows[rows.max(axis=1) <= 1] = 0
    return rows


def rgba_or_none(label: str, value: Any) -> Rgba | None:
    return None if value is None else rgba(label, value)


# What `Field.rows` looks for.
vars(rgba)["for_rows"] = vars(rgba_or_none)["for_rows"] = _on_one_scale


@lru_cache(maxsize=1024)
def _parse(label: str, text: str) -> Rgba:
    if (channels := _channels(text.lower())) is None:
        hint = suggestion(text.lower(), HEX_OF_NAME)
        raise InvalidValueError(f"{label}: unknown colour {text!r}{hint}")
    return from_bytes(_channel(label, part) for part in channels)


def _channels(text: str) -> Sequence[int] | None:
    """Read here and not by Pillow, which a browser lacks."""
    if text in HEX_OF_NAME:
        return bytes.fromhex(HEX_OF_NAME[text])
    if re.fullmatch(r"#([0-9a-f]{2}){3,4}", text):
        return bytes.fromhex(text[1:])
    if re.fullmatch(r"#[0-9a-f]{3,4}", text):
        return [int(digit * 2, 16) for digit in text[1:]]
    if len(text) > 100:
        return None
    text = re.sub(r"\s*([(,)])\s*", r"\1", text)
    if re.fullmatch(r"rgb\(\d+,\d+,\d+\)|rgba\(\d+,\d+,\d+,\d+\)", text):
        return [int(number) for number in re.findall(r"\d+", text)]
    if found := re.fullmatch(r"rgb\((\d+)%,(\d+)%,(\d+)%\)", text):
        return [int(int(percent) * 255 / 100 + 0.5) for percent in found.groups()]
    if found := re.fullmatch(r"hs([lvb])\((\d+\.?\d*),(\d+\.?\d*)%,(\d+\.?\d*)%\)", text):
        hue, saturation, level = float(found[2]) / 360, float(found[3]) / 100, float(found[4]) / 100
        if found[1] == "l":
            shares = hls_to_rgb(hue, level, saturation)
        else:
            shares = hsv_to_rgb(hue, saturation, level)
        return [int(share * 255 + 0.5) for share in shares]
    return None


Color: TypeAlias = Annotated[ColorLike, rgba]
"""A component's colour field. It reads back as `(r, g, b, a)`."""
OptionalColor: TypeAlias = Annotated[ColorLike | None, rgba_or_none]
