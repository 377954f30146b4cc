"""Who gets a control: the interface, the game or the window."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from .controls import OF_EACH_PAD, TWINS
from .frames import InputFrame
from .state import Input


def is_read(controls: Input, key: str) -> bool:
    """Whether the game has looked at that key in the last step."""
    return not controls._asked.isdisjoint((key, TWINS.get(key)))


def frame_of(controls: Input) -> InputFrame:
    return controls._frame


def take(controls: Input, names: Iterable[str]) -> None:
    """Hide these from the rest of the step, under all their names."""
    for name in names:
        controls._taken.update((name, TWINS.get(name, name), *OF_EACH_PAD.get(name, ())))


def input_between_steps(controls: Input) -> InputFrame:
    """The left button and the mouse since the last look. The game gets no such click."""
    is_new = controls._struck.pop("mouse_left", None) is not None
    strengths = (("mouse_left", 1.0),) * (is_new or "mouse_left" in controls._down)
    return InputFrame(
        strengths, ("mouse_left",) * is_new, mouse=controls._mouse, aspect=controls._aspect
    )


@contextmanager
def seeing(controls: Input, frame: InputFrame) -> Iterator[None]:
    before = controls._frame, controls._taken, controls._asked
    controls._frame, controls._taken, controls._asked = frame, set(), set()
    try:
        yield
    finally:
        controls._frame, controls._taken, controls._asked = before
