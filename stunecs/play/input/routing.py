"""Who gets a control: first the interface, then the game, and last the window."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ...ecs.vector import Vec2
from .bindings import is_bound
from .controls import OF_EACH_PAD, PLACES, TWINS
from .frames import InputFrame
from .state import HELD, Input
from .touch import OTHER_FINGERS


class Pointer(NamedTuple):
    """Something that points at the screen and presses on it, such as the mouse."""

    finger: int
    """1 for the mouse too."""
    name: str
    """The control that is held while it presses."""
    point: Vec2
    is_new: bool
    """Whether it began to press in this step."""
    is_down: bool


def pointers(controls: Input) -> list[Pointer]:
    """All of them in this step, whether or not the interface has taken them."""
    frame = controls._frame
    fingers = ((finger, OTHER_FINGERS[finger], Vec2(x, y)) for finger, x, y in frame.fingers)
    return [
        Pointer(finger, name, point, name in frame.pressed, is_down(controls, name))
        for finger, name, point in ((1, "mouse_left", frame.mouse), *fingers)
    ]


def frame_of(controls: Input) -> InputFrame:
    return controls._frame


def is_down(controls: Input, name: str) -> bool:
    strengths = controls._frame.strengths
    return bool(strengths) and dict(strengths).get(name, 0.0) >= HELD


def is_taken(controls: Input, name: str) -> bool:
    return name in controls._hidden_now


def is_kept(controls: Input, name: str) -> bool:
    """Whether the interface took the press that still holds this control down."""
    return name in controls._hidden_while_held and is_down(controls, name)


def take(controls: Input, names: tuple[str, ...]) -> None:
    """Hide these from the game and the window, under all their names.

    One that went down in this step stays hidden until it has been let go, whatever becomes of the
    widget that took it. Besides controls, the names may be "text" and "wheel".
    """
    frame, hidden = controls._frame, _with_other_names(names)
    controls._asked.update(names)
    if not (frame.strengths or frame.released or frame.text or frame.wheel):
        return
    used = {*hidden.intersection(frame.pressed)}
    if not used.isdisjoint(TWINS):  # on other layouts than the US one, letters and places differ
        used |= {one for one in frame.pressed if one in TWINS and TWINS[one] not in frame.pressed}
    if "space" in used or not used.isdisjoint(PLACES):
        controls._hidden_now.add("text")
    controls._hidden_now |= hidden | used
    controls._hidden_while_held |= used


@cache
def _with_other_names(names: tuple[str, ...]) -> frozenset[str]:
    twins = TWINS | {"enter": "num_enter"}
    return frozenset(
        other
        for name in names
        for other in (name, twins.get(name, name), *OF_EACH_PAD.get(name, ()))
    )


def is_free(controls: Input, key: str) -> bool:
    """Whether the window may have that key: the game has never read it, and does not bind it."""
    return not any(
        name in controls._asked or name in controls._ever_read or is_bound_in(controls, name)
        for name in (key, TWINS.get(key, key))
    )


def is_bound_in(controls: Input, control: str) -> bool:
    return is_bound(controls._actions, controls._axes, control)


def input_between_steps(controls: Input, keys: Iterable[str] = ()) -> InputFrame:
    """The pointers and these `keys` since the last look. The game gets none of their presses."""
    names = ["mouse_left", *(OTHER_FINGERS[finger] for finger, _, _ in controls._fingers)]
    pressed = tuple(name for name in (*names, *keys) if controls._struck.pop(name, None))
    strengths = tuple((name, 1.0) for name in names if name in pressed or name in controls._down)
    wheel, controls._wheel = controls._wheel, 0.0
    return InputFrame(
        strengths,
        pressed,
        mouse=controls._mouse,
        wheel=wheel,
        aspect=controls._aspect,
        fingers=controls._fingers,
        window=controls._window,
        is_touch_screen=controls._is_touch_screen,
    )


def adopt_window(controls: Input, frame: InputFrame) -> None:
    """Take the window's size from that frame, as when a phone is turned during a pause."""
    shape = {name: getattr(frame, name) for name in ("aspect", "window", "is_touch_screen")}
    controls._frame = replace(controls._frame, **shape)


@contextmanager
def seeing(controls: Input, frame: InputFrame) -> Iterator[None]:
    before = controls._frame, controls._hidden_now, controls._asked
    controls._frame, controls._hidden_now, controls._asked = frame, set(), set()
    try:
        yield
    finally:
        controls._frame, controls._hidden_now, controls._asked = before
