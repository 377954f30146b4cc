"""The kinds of field that looks share, and a way to read any field for many rows at once."""

from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from ..ecs.checks import fraction, non_negative
from ..ecs.errors import InvalidValueError, suggestion
from ..ecs.fields import Array, Field
from ..ecs.table import Table
from ..ecs.vector import Vec2

ANCHORS = {
    "top-left": Vec2(-1, 1),
    "top": Vec2(0, 1),
    "top-right": Vec2(1, 1),
    "left": Vec2(-1, 0),
    "center": Vec2(0, 0),
    "right": Vec2(1, 0),
    "bottom-left": Vec2(-1, -1),
    "bottom": Vec2(0, -1),
    "bottom-right": Vec2(1, -1),
}


def known_anchor(label: str, name: Any) -> str:
    if not isinstance(name, str) or name not in ANCHORS:
        raise InvalidValueError(f"{label}: unknown anchor {name!r}{suggestion(name, ANCHORS)}")
    return name


Opacity: TypeAlias = Annotated[float, fraction]
Size: TypeAlias = Annotated[float, non_negative]
if TYPE_CHECKING:
    Offset: TypeAlias = Any  # takes any pair and reads back a Vec2, which no type can say
else:
    Offset = Vec2


def lanes(table: Table, kind: type, name: str) -> Array:
    """One field of a component as a (width, capacity) array."""
    field = field_of(kind, name)
    assert field is not None
    return table[field.column][field.lanes]


@lru_cache(maxsize=1024)
def field_of(kind: Any, name: str) -> Field | None:
    """The field of that name, if `kind` is a `Component` that has one."""
    return next((field for field in getattr(kind, "_fields", ()) if field.name == name), None)
