"""What one step knows of the player, as a replay or a save holds it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ...ecs.checks import Check, finite, flag, fraction, instance, non_negative, vector
from ...ecs.declarations import immutable
from ...ecs.vector import Vec2
from .controls import PLACES, checked_name, known_controls
from .edits import Edit, checked_edits
from .touch import Places, checked_places

ORIGIN = Vec2()


@immutable
@dataclass(frozen=True)
class InputFrame:
    """All that one step knows of the player. A list of these is a play-through."""

    strengths: tuple[tuple[str, float], ...] = ()
    """Each control that is not at rest, by name."""
    pressed: tuple[str, ...] = ()
    released: tuple[str, ...] = ()
    mouse: Vec2 = ORIGIN
    """In screen units from the middle, so it does not depend on the window's size."""
    wheel: float = 0.0
    text: str = ""
    aspect: float = 0.0
    """The window's width over its height, or 0 without a window."""
    edits: tuple[Edit, ...] = ()
    """For a text field: `text` and the keys that edit, in the order they came."""
    fingers: Places = ()
    window: Vec2 = ORIGIN
    """Its size in points, which are CSS pixels in a page, or (0, 0) without a window."""
    is_touch_screen: bool = False


def by_name(check: Check) -> Check:
    return lambda label, given: {
        checked_name(name): check(label, v) for name, v in dict(given).items()
    }


def checked_controls(label: str, names: Any) -> tuple[str, ...]:
    return known_controls(names) if names else ()


def checked_strengths(label: str, given: Any) -> dict[str, float]:
    strengths: dict[str, float] = by_name(fraction)(label, given)
    checked_controls(label, strengths)
    return strengths


def frame_from(label: str, given: Mapping[str, Any]) -> InputFrame:
    """A checked frame from its fields."""
    return InputFrame(
        tuple(checked_strengths(label, given["strengths"]).items()),
        checked_controls(label, given["pressed"]),
        checked_controls(label, given["released"]),
        vector(label, given["mouse"]),
        finite(label, given["wheel"]),
        instance(str)(label, given["text"]),
        non_negative(label, given.get("aspect", 0.0)),
        checked_edits(label, given.get("edits", ())),
        checked_places(label, given.get("fingers", ())),
        vector(label, given.get("window", ORIGIN)),
        flag(label, given.get("is_touch_screen", False)),
    )


def with_places(frame: InputFrame) -> InputFrame:
    """A frame of release 0.1.0, which knew keys only by their letters."""

    def both(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted({*names, *(PLACES.get(name, name) for name in names)}))

    strengths = {name: value for key, value in frame.strengths for name in both([key])}
    lists = tuple(sorted(strengths.items())), both(frame.pressed), both(frame.released)
    return InputFrame(*lists, frame.mouse, frame.wheel, frame.text)
