"""Fingers, and the controls that a touch screen shows, as plain data."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, NamedTuple

from ...dynamics.screen import Anchor, known_anchor
from ...ecs.checks import finite, instance, optional, vector, whole
from ...ecs.declarations import immutable
from ...ecs.errors import InvalidTypeError, InvalidValueError
from ...ecs.vector import Vec2, VectorLike

MAX_FINGERS = 10
OTHER_FINGERS = {number: f"finger_{number}" for number in range(2, MAX_FINGERS + 1)}
"""The control that each finger holds down. The first finger is the mouse."""

# In CSS pixels:
LEAST_TEXT, LEAST_TARGET = 11.0, 44.0
_LARGEST_CONTROL = 400

Places = tuple[tuple[int, float, float], ...]
"""For each finger but the first: its number, and its x and y in screen units."""


class Touch(NamedTuple):
    """A finger in one step, as `world.input.touches` lists it."""

    finger: int
    """Its number, from 1, which stays the same until it is lifted."""
    position: Vec2
    """The point of the world under it, in metres."""
    on_screen: Vec2
    """The same in screen units from the middle."""
    pressed: bool
    """Whether it came down since the step before."""
    released: bool
    """Whether it was lifted since the step before."""


@immutable
@dataclass(frozen=True)
class TouchControl:
    """A stick or a button on a touch screen, for `world.input.touch_controls`.

    `name` is `"stick"`, `"right_stick"`, `"pause"`, or the action or key that a button presses.
    `label` replaces the name on a button. Controls with the same `anchor` stand side by side in
    that part of the page, unless `offset` puts a control's middle that many CSS pixels from the
    anchor, y up. `size` is its diameter in CSS pixels, from 44 to 400. Raises `InvalidValueError`
    for an unknown anchor or another size.

    >>> TouchControl("fire", "Shoot", anchor="bottom-left").label
    'Shoot'
    """

    name: str
    label: str = ""
    _: KW_ONLY
    anchor: Anchor | None = None
    offset: VectorLike | None = None
    size: float | None = None

    def __post_init__(self) -> None:
        settle = partial(object.__setattr__, self)
        instance(str)("TouchControl.name", self.name)
        instance(str)("TouchControl.label", self.label)
        settle("anchor", optional(known_anchor)("TouchControl.anchor", self.anchor))
        settle("offset", optional(vector)("TouchControl.offset", self.offset))
        settle("size", size := optional(finite)("TouchControl.size", self.size))
        if size is not None and not LEAST_TARGET <= size <= _LARGEST_CONTROL:
            raise InvalidValueError(f"TouchControl.size must be from 44 to 400, not {size:g}")


def checked_touch_controls(given: Any) -> tuple[TouchControl, ...] | None:
    if given is None:
        return None
    if not isinstance(given, (list, tuple)):
        raise InvalidTypeError(
            f'input.touch_controls must be None or a list like ["stick", "jump"], not {given!r}'
        )
    return tuple(one if isinstance(one, TouchControl) else TouchControl(one) for one in given)


def checked_finger(label: str, finger: Any) -> int:
    return whole(label, finger, 1, MAX_FINGERS)


def control_of(finger: int) -> str:
    return OTHER_FINGERS.get(checked_finger("finger", finger), "mouse_left")


def with_finger(places: Places, finger: int, point: Vec2) -> Places:
    others = (place for place in places if place[0] != finger)
    return tuple(sorted([*others, (finger, point.x, point.y)]))


def checked_places(label: str, given: Any) -> Places:
    return tuple(
        (whole(label, finger, 2, MAX_FINGERS), finite(label, x), finite(label, y))
        for finger, x, y in given
    )
