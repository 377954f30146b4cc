"""Colours: a CSS name, `"#rrggbb"`, `"#rrggbbaa"`, or three or four numbers from 0 to 255."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, TypeAlias

from ...ecs.checks import Range
from ...ecs.errors import InvalidTypeError, InvalidValueError, suggestion

Rgba: TypeAlias = tuple[int, int, int, int]
ColorLike: TypeAlias = str | Sequence[float]

WHITE: Rgba = (255, 255, 255, 255)
CLEAR: Rgba = (0, 0, 0, 0)

_channel = Range(0.0, 255.0, "between 0 and 255")


def rgba(label: str, value: Any) -> Rgba:
    """`value` as four whole numbers."""
    if isinstance(value, str):
        return _parse(label, value)
    if (
        type(value) is tuple
        and len(value) in (3, 4)
        and all(type(p) is int and 0 <= p < 256 for p in value)
    ):
        return value[0], value[1], value[2], (*value, 255)[3]
    if not hasattr(value, "__len__") or len(value) not in (3, 4):
        raise InvalidTypeError(
            f"{label} must be a colour name, '#rrggbb' or 3 or 4 numbers, not {value!r}"
        )
    red, green, blue, alpha, *_ = (*(round(_channel(label, part)) for part in value), 255)
    return red, green, blue, alpha


def rgba_or_none(label: str, value: Any) -> Rgba | None:
    return None if value is None else rgba(label, value)


@lru_cache(maxsize=1024)
def _parse(label: str, text: str) -> Rgba:
    if re.fullmatch(r"#([0-9a-fA-F]{2}){3,4}", text):
        return rgba(label, bytes.fromhex(text[1:]))
    from PIL import ImageColor

    try:
        return rgba(label, ImageColor.getrgb(text))
    except ValueError:
        hint = suggestion(text.lower(), ImageColor.colormap)
        raise InvalidValueError(f"{label}: unknown colour {text!r}{hint}") from None


Color: TypeAlias = Annotated[ColorLike, rgba]
"""A component's colour field. It reads back as `(r, g, b, a)`."""
OptionalColor: TypeAlias = Annotated[ColorLike | None, rgba_or_none]
