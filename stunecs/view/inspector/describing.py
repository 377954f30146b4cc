"""Any component as a short line of text."""

import dataclasses
import reprlib
from itertools import islice
from pathlib import PurePath
from typing import Any

from ...ecs.component import Component, fields_of
from ...ecs.vector import Vec2
from ...play.graphics.pictures import Sheet

_MAX_FIELDS = 60


class _Brief(reprlib.Repr):
    """Four digits, few items, and the fields of objects that have no repr of their own."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxtuple, self.maxlist, self.maxstring, self.maxother = 3, 4, 4, 40, 60

    def repr1(self, x: Any, level: int) -> str:
        if isinstance(x, float):
            return f"{x + 0.0:.4g}"
        if isinstance(x, Vec2):
            return f"({x.x + 0.0:.4g}, {x.y + 0.0:.4g})"
        if isinstance(x, Sheet):
            return PurePath(x.image).name
        if callable(x) and hasattr(x, "__name__"):
            return str(x.__name__)
        if (fields := _fields_of(x)) is None:
            return super().repr1(x, level)
        listed = (f"{name}={self.repr1(value, level - 1)}" for name, value in fields)
        inside = ", ".join(islice(listed, _MAX_FIELDS)) if level > 0 else "..."
        return f"{type(x).__name__}({inside})"


def _fields_of(thing: Any) -> list[tuple[str, Any]] | None:
    if isinstance(thing, Component):
        names = [field.name for field in fields_of(type(thing))]
    elif dataclasses.is_dataclass(thing):
        names = [field.name for field in dataclasses.fields(thing) if field.repr]
    elif not any("__repr__" in vars(kind) for kind in type(thing).__mro__[:-1]):
        names = [*getattr(thing, "__dict__", ()), *getattr(thing, "__slots__", ())]
    else:
        return None
    return [(name, getattr(thing, name, None)) for name in names if not name.startswith("_")]


describe = _Brief().repr
