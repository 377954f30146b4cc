"""What any host does with a key, the mouse and a gamepad, once it knows their names."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..ecs.vector import Vec2
from ..play.input.controls import (
    DIRECTIONS,
    KEYS,
    MAX_PLAYERS,
    MOUSE_BUTTONS,
    PAD_CONTROLS,
    PLACES,
    of_player,
)
from ..play.input.devices import set_control
from ..play.input.state import Input
from ..play.input.touch import OTHER_FINGERS
from ..world import World
from .projection import screen_point

DEAD_ZONE = 0.2


def with_place(names: list[str], place: str | None) -> list[str]:
    """A key whose letter is not Latin goes by its place, and so does the row of digits."""
    if place and (not names or (place.isdigit() and place not in names)):
        names = [place, *names]
    if place is None and names[1:] == [] and names[:1] and names[0] in PLACES:
        place = names[0]
    return names + [PLACES[place]] if place else [*names]


def beyond_dead_zone(tilt: Vec2) -> Vec2:
    """A round dead zone keeps the direction, and the strength rises from 0 at its rim."""
    return tilt.normalized() * max((tilt.length - DEAD_ZONE) / (1 - DEAD_ZONE), 0.0)


class DeviceInput:
    """Passes a host's events on to `world.input`."""

    def __init__(self, world: Callable[[], World], command: Callable[[str], bool]) -> None:
        """`command(key)` acts on one of the window's own keys, and says whether it was one."""
        self._world, self._command = world, command
        self._keys: dict[str | int, list[str]] = {}
        """The names of each key that is down, by its place or else its symbol."""
        self.commands_down: set[str] = set()
        """The window's own keys that are still held."""
        self._pads: dict[Any, int] = {}

    @property
    def _input(self) -> Input:
        return self._world().input

    def _press(self, key: str | int, names: list[str]) -> None:
        if names and self._command(names[0]):
            self.commands_down.add(names[0])
            names = names[:1]
        else:
            for name in names:
                self._set(name, 1.0)
        self._keys[key] = names

    def _release(self, key: str | int) -> None:
        for name in self._keys.pop(key, ()):
            if not any(name in names for names in self._keys.values()):
                self.commands_down.discard(name)
                self._set(name, 0.0)

    def _release_all(self) -> None:
        self._keys.clear()
        self.commands_down.clear()
        for name in (*KEYS, *MOUSE_BUTTONS, *OTHER_FINGERS.values()):
            self._set(name, 0.0)

    def _on_screen(self, x: float, y: float, size: tuple[int, int]) -> Vec2:
        """A point from a window's bottom left corner, in screen units from its middle."""
        return screen_point(self._world().camera, x, y, size)

    def _player_for(self, pad: Any) -> int | None:
        """A new pad takes the first free number, so one that is plugged in again gets its own."""
        free = [player for player in range(1, MAX_PLAYERS + 1) if player not in self._pads.values()]
        return free[0] if free and pad not in self._pads else None

    def on_disconnect(self, pad: Any) -> None:
        for name in PAD_CONTROLS:
            self._set_on(pad, name, 0.0)
        self._pads.pop(pad, None)

    def _tilt(self, pad: Any, stick: str, tilt: Vec2) -> None:
        self._steer(pad, stick, beyond_dead_zone(tilt))

    def _steer(self, pad: Any, part: str, push: Vec2) -> None:
        for way, amount in zip(DIRECTIONS, (-push.x, push.x, push.y, -push.y), strict=True):
            self._set_on(pad, f"{part}_{way}", amount)

    def _set_on(self, pad: Any, name: str, strength: float) -> None:
        if name in PAD_CONTROLS and pad in self._pads:
            self._set(of_player(name, self._pads[pad]), strength)

    def _set(self, name: str | None, strength: float) -> None:
        if name:
            set_control(self._input, name, min(max(strength, 0.0), 1.0))
