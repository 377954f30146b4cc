"""The kinds of field that looks share, and a way to read any field for many rows at once."""

from functools import lru_cache
from typing import Annotated, Any, TypeAlias

from ..ecs.checks import fraction, non_negative
from ..ecs.fields import Array, Field
from ..ecs.table import Table

Opacity: TypeAlias = Annotated[float, fraction]
Size: TypeAlias = Annotated[float, non_negative]


def lanes(table: Table, kind: type, name: str) -> Array:
    """One field of a component as a (width, capacity) array."""
    field = field_of(kind, name)
    assert field is not None
    return table[field.column][field.lanes]


@lru_cache(maxsize=1024)
def field_of(kind: Any, name: str) -> Field | None:
    """The field of that name, if `kind` is a `Component` that has one."""
    return next((field for field in getattr(kind, "_fields", ()) if field.name == name), None)
