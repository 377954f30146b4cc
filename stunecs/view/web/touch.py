"""Tells `site/touch.js` what to show on a touch screen, and works the controls for it."""

from __future__ import annotations

import json
from collections.abc import Callable

import stunecs_page as page

from ...ecs.vector import Vec2
from ...play.input.controls import DIRECTIONS
from ...play.input.devices import set_control
from ...play.input.touch_layout import Thumbed, thumbed_controls, what_decides
from ...play.ui.layout import layouts_of
from ...play.ui.small_screens import is_corner_free, should_turn
from ...world import World
from ..device_input import beyond_dead_zone

_FRAMES_BETWEEN_CHECKS = 30


class TouchScreen:
    def __init__(self, world: Callable[[], World]) -> None:
        self._world = world
        self._shown: dict[str, Thumbed] = {}
        self._held: dict[str, Thumbed] = {}
        self._reason: object = None
        self._size: object = None
        self._frames = 0

    def update(self, is_in_use: bool) -> None:
        """After a frame's steps. A menu, or a panel that has the keys, hides the controls."""
        if not (is_in_use or self._reason):
            return
        world = self._world()
        has_menu = bool((layouts := layouts_of(world)) and layouts.owner)
        shows_tools = has_menu and is_corner_free(world)
        reason = (what_decides(world.input), has_menu, shows_tools) if is_in_use else None
        if reason != self._reason:
            self._reason = reason
            self._show(thumbed_controls(world.input) if is_in_use else [], has_menu, shows_tools)

    def check_fit(self, size: tuple[int, int]) -> None:
        """Ask for the phone to be turned, if the game is cramped on a screen of that size."""
        world = self._world()
        if [*world.input.window_size] == [*size]:  # a step has laid the game out for it
            self._frames, self._size = self._frames + 1 if size == self._size else 0, size
            if self._frames % _FRAMES_BETWEEN_CHECKS == 1:
                page.askToTurn(should_turn(world))

    def on_thumb(self, key: str, x: float, y: float) -> None:
        """A stick is tilted that far. A button is down if `x` is 1."""
        if thumbed := self._shown.get(key):
            self._held[key] = thumbed
            self._push(thumbed, Vec2(x, y))

    def close(self) -> None:
        self._show([], False, False)
        page.askToTurn(False)

    def _push(self, thumbed: Thumbed, tilt: Vec2) -> None:
        x, y = beyond_dead_zone(tilt)
        for way, amount in zip(DIRECTIONS, (-x, x, y, -y), strict=True):
            if control := thumbed.works.get(way):
                set_control(self._world().input, control, min(max(amount, 0.0), 1.0))

    def _show(self, controls: list[Thumbed], has_menu: bool, shows_tools: bool) -> None:
        self._shown = {} if has_menu else {repr(one): one for one in controls}
        for key in self._held.keys() - self._shown.keys():
            self._push(self._held.pop(key), Vec2())
        described = [
            vars(one.shown) | {"key": key, "kind": one.kind, "ways": [*one.works]}
            for key, one in self._shown.items()
        ]
        takes_room = any(one.kind != "pause" for one in controls)
        note = {"controls": described, "takesRoom": takes_room, "showsTools": shows_tools}
        page.showControls(json.dumps(note))
