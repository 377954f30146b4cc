"""What a host adds to a text field: the clipboard, and where in its text the mouse is.

Both depend on the machine, so they reach the world as input, which a replay records.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from time import monotonic
from typing import NamedTuple

from ..ecs.resources import find_resource
from ..ecs.vector import Vec2
from ..play.graphics.text import MAX_TEXT
from ..play.input.devices import add_edit
from ..play.input.edits import printable
from ..play.ui.layout import layouts_of
from ..play.ui.typing import selection_in
from ..play.ui.views import box_at
from ..world import World
from .painters.field_text import DrawnFields

_DOUBLE_CLICK = 0.4  # seconds
_BREAKS = re.compile("[\t-\r\x85\u2028\u2029]+")


class _Drag(NamedTuple):
    field: int
    middle: float
    """The x of its box on the screen."""
    place: int
    """Where in its text the mouse was last."""


class TextInput:
    def __init__(self, world: Callable[[], World]) -> None:
        self._world = world
        self._high_surrogate = ""
        self._drag: _Drag | None = None
        self._last_press: tuple[float, _Drag | None] = 0.0, None

    def selection(self) -> str | None:
        """What is selected in the field that has the focus, or None if no field has."""
        return selection_in(self._world())

    def type(self, text: str) -> None:
        """Windows types an emoji as two surrogates, one after the other."""
        units = (self._high_surrogate + text).encode("utf-16-le", "surrogatepass")
        self._high_surrogate = text[-1:] if "\ud800" <= text[-1:] <= "\udbff" else ""
        if text := printable(units.decode("utf-16-le", "ignore")):
            self._world().input.write(text)

    def paste(self, text: str) -> None:
        """Several lines become one."""
        self.type(" ".join(filter(None, _BREAKS.split(text[:MAX_TEXT]))))

    def press(self, point: Vec2) -> None:
        """`point` is in screen units from the middle."""
        world, (then, before) = self._world(), self._last_press
        drawn, layouts = find_resource(world, DrawnFields), layouts_of(world)
        hit = box_at(world, layouts.trees(), point) if drawn and layouts else None
        self._drag = None
        if drawn and hit and (field := drawn.fields.get(hit.box.key)):
            middle = hit.origin.x + hit.box.middle.x
            if point.x - middle >= field.left:
                self._drag = drag = _Drag(hit.box.key, middle, field.place_at(point.x - middle))
                is_second = drag == before and monotonic() - then < _DOUBLE_CLICK
                add_edit(
                    world.input, "point_twice" if is_second else "point", drag.field, drag.place
                )
        self._last_press = monotonic(), self._drag

    def move(self, point: Vec2) -> None:
        world, drag = self._world(), self._drag
        if drag and (field := DrawnFields.of(world).fields.get(drag.field)):
            self._drag = drag._replace(place=field.place_at(point.x - drag.middle))
            if self._drag != drag:
                add_edit(world.input, "drag", drag.field, self._drag.place)

    def release(self) -> None:
        self._drag = None
