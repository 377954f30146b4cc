"""What the interface remembers from step to step."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from ...ecs.checks import any_number, each, finite, flag, instance, non_negative, vector, whole
from ...ecs.declarations import saved_as
from ...ecs.resources import InternalResource, registry_of
from ...ecs.vector import Vec2
from ...history.container import require
from .widgets import Widget, follow_renames

if TYPE_CHECKING:
    from ...history.saves import Reader
    from ...world import World

Gesture = Literal["click", "slide", "swipe", "scroll bar"]


class Press(NamedTuple):
    """A pointer that went down on the interface, and is still down."""

    key: int
    """Of the box that it works."""
    gesture: Gesture
    start: Vec2
    last: Vec2
    velocity: Vec2 = Vec2()


class Place(NamedTuple):
    """Where the focus was last in a panel: the keys of that box and of its neighbours."""

    key: int
    after: int = 0
    before: int = 0
    number: int = 0


def _presses(label: str, given: Any) -> dict[str, Press]:
    presses = {}
    for name, (key, gesture, *points) in dict(given).items():
        require(gesture in get_args(Gesture), "a gesture")
        vectors = (vector(label, point) for point in points)
        presses[instance(str)(label, name)] = Press(whole(label, key), gesture, *vectors)
    return presses


def _places(label: str, given: Any) -> dict[int, Place]:
    return {
        whole(label, owner): Place(*(whole(label, number, 0) for number in place))
        for owner, place in dict(given).items()
    }


@saved_as(
    "widgets",
    fields={
        **dict.fromkeys(("focused", "hovered", "_saved_held", "owner", "gliding"), whole),
        **dict.fromkeys(("mouse", "glide", "loose_scroll"), vector),
        "labels": each(instance(str)),
        "listening": flag,
        "listened": non_negative,
        "until_repeat": any_number,
        "wheel": finite,
        "_saved_presses": _presses,
        "_saved_places": _places,
    },
)
class Focus(InternalResource):
    """Boxes go by their keys, with 0 for none."""

    def __init__(self, world: World) -> None:
        self.focused = self.hovered = 0
        self.owner = 0
        """The entity of the panel or menu that has the keys."""
        self.labels: list[str] = []
        """Those of its choices when it got the keys."""
        self.places: dict[int, Place] = {}
        """By each such entity, and by 0 for the time when there is none."""
        self.presses: dict[str, Press] = {}
        """By the pointer's name."""
        self.listening, self.listened = False, 0.0
        """Whether the focused `KeyBinding` waits for a key, and for how many seconds it has."""
        self.gliding, self.glide = 0, Vec2()
        """The panel that scrolls on after a swipe, and its velocity."""
        self.loose_scroll = Vec2()
        """How far the column of loose widgets has scrolled."""
        self.wheel = 0.0
        """What is left over of the wheel's clicks, which move through a menu by whole rows."""
        self.mouse, self.until_repeat = world.input.mouse_on_screen, math.inf
        self._world = world

    @property
    def _saved_held(self) -> int:
        """The mouse's box, which is all that a save of release 0.2.0 has of the presses."""
        return press.key if (press := self.presses.get("mouse_left")) else 0

    @_saved_held.setter
    def _saved_held(self, key: int) -> None:
        mouse = self._world.input.mouse_on_screen
        self.presses = {"mouse_left": Press(key, "click", mouse, mouse)} if key else {}

    @property
    def _saved_presses(self) -> Any:
        return {name: (*press,) for name, press in self.presses.items()}

    @_saved_presses.setter
    def _saved_presses(self, presses: dict[str, Press]) -> None:
        self.presses = presses

    @property
    def _saved_places(self) -> Any:
        return {owner: (*place,) for owner, place in self.places.items()}

    @_saved_places.setter
    def _saved_places(self, places: dict[int, Place]) -> None:
        self.places = places

    def load(self, file: Reader) -> None:
        for _, (widget,) in self._world.query(Widget):
            follow_renames(widget)


@saved_as("menus", fields={"mouse": vector, "until_repeat": any_number, "wheel": finite})
class _MenusOfOldSaves(InternalResource):
    """Saves up to release 0.2.0 keep these for menus apart. A load moves them to `Focus`."""

    def __init__(self, world: World) -> None:
        self.mouse, self.until_repeat, self.wheel = Vec2(), math.inf, 0.0
        self._world = world

    def load(self, file: Reader) -> None:
        focus = Focus.of(self._world)
        focus.mouse, focus.wheel = self.mouse, self.wheel
        focus.until_repeat = min(focus.until_repeat, self.until_repeat)
        del registry_of(self._world).resources[type(self)]
