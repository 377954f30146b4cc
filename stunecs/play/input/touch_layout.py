"""Which sticks and buttons a touch screen shows, and which controls each of them works."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from .controls import DIRECTIONS, KEYS, MOUSE_BUTTONS, PLACES, TWINS, of_player
from .state import Input
from .touch import LEAST_TARGET, TouchControl

_MOST_KEYS = 6
"""Keys that the game reads without an action get buttons, if that makes at most this many."""
_STICK, _BUTTON, _SMALL_BUTTON = 128.0, 72.0, 56.0
_FEW = 3
_PAUSES = ("escape", "pad_start")
_LETTERS = dict(zip(DIRECTIONS, "adws", strict=True))
_OPPOSITES = {"left": "right", "right": "left", "up": "down", "down": "up"}


class Thumbed(NamedTuple):
    """A control on the screen, with its label, anchor and size filled in."""

    shown: TouchControl
    kind: str
    """`"stick"`, `"button"` or `"pause"`."""
    works: dict[str, str]
    """By direction, the control that it pushes. A button's is `"right"`."""


def thumbed_controls(controls: Input) -> list[Thumbed]:
    """The game's own layout, or else one that follows from what it has bound and read."""
    game = _Listening(controls)
    chosen = game.automatic() if controls.touch_controls is None else controls.touch_controls
    buttons = sum(one.name not in ("stick", "right_stick", "pause") for one in chosen)
    return [game.complete(one, _BUTTON if buttons <= _FEW else _SMALL_BUTTON) for one in chosen]


def what_decides(controls: Input) -> object:
    """It compares equal for as long as `thumbed_controls` gives the same."""
    return len(controls._ever_read), controls._fingerprint_of_bindings(), controls.touch_controls


def names_on_device(controls: Input, name: str, word_for: Callable[[str], str]) -> list[str]:
    """What performs an action, or pushes an axis each way. Empty if `name` is neither.

    That is a control on the screen if there is one, or else the first that is bound.
    """
    actions, axes = controls._actions, controls._axes
    action, axis = (table.get(name) or table.get(of_player(name, 1)) for table in (actions, axes))
    shown = thumbed_controls(controls) if controls.is_touch_screen else []

    def called(bound: Iterable[str]) -> str:
        for one in sorted(shown, key=lambda one: one.shown.name != name):
            if not _plain(one.works.values()).isdisjoint(bound):
                return one.shown.label
        is_tap = controls.is_touch_screen and "mouse_left" in bound
        return "Tap" if is_tap else word_for(next(iter(bound)))

    bindings: Any = [action] if action else axis or ()
    return [*dict.fromkeys(map(called, bindings))]


def _plain(names: Iterable[str]) -> set[str]:
    """The first player's controls, without that number."""
    return {name.removeprefix("1:") for name in names}


def _words(name: str) -> str:
    words = name.removeprefix("key_").replace("_", " ")
    return words[:1].upper() + words[1:]


class _Listening:
    """What a game has bound and read, for the first player."""

    def __init__(self, controls: Input) -> None:
        self._input, self._read = controls, _plain(controls._ever_read)
        names = (name.removeprefix("1:") for name in controls._actions)
        self._actions = {name: controls._controls(name, 1) for name in names if ":" not in name}
        self._bound = _plain(one for each in self._actions.values() for one in each)
        self._axes = {
            name: ends
            for name, ends in controls._axes.items()
            if _plain([*ends[0], *ends[1]]) <= self._read and ":" not in name.removeprefix("1:")
        }
        self._on_axes = _plain(one for ends in self._axes.values() for end in ends for one in end)

    def automatic(self) -> list[TouchControl]:
        sticks = {name: ways for name in ("stick", "right_stick") if (ways := self._ways(name))}
        steered = _plain(one for ways in sticks.values() for one in ways.values())
        buttons = [
            TouchControl(action)
            for action, own in self._actions.items()
            if action != self._pause_action() and _plain(own).isdisjoint({*steered, "mouse_left"})
        ]
        for axis, ends in self._axes.items():
            if steered.isdisjoint(_plain([*ends[0], *ends[1]])):
                for sign, end in zip("\N{MINUS SIGN}+", ends, strict=True):
                    buttons.append(
                        TouchControl(end[0], f"{_words(axis.removeprefix('1:'))} {sign}")
                    )
        keys = [*self._loose_keys(sticks.get("stick", {}))]
        buttons += map(TouchControl, keys * (len(buttons) + len(keys) <= _MOST_KEYS))
        if "stick" not in sticks:  # so the left thumb is free
            buttons = [
                replace(one, anchor="bottom-left") if "left" in one.name.split("_") else one
                for one in buttons
            ]
        return [*map(TouchControl, sticks), *buttons, TouchControl("pause")]

    def complete(self, control: TouchControl, button_size: float) -> Thumbed:
        name, label = control.name, _words(control.name)
        if name in ("stick", "right_stick"):
            kind, anchor, size = (
                "stick",
                "bottom-" + ("left" if name == "stick" else "right"),
                _STICK,
            )
            works = self._ways(name) or {way: of_player(f"{name}_{way}", 1) for way in DIRECTIONS}
        elif name == "pause":
            kind, anchor, size = "pause", "top-right", LEAST_TARGET
            own = self._pause_action() or next((k for k in _PAUSES if k in self._read), None)
            works = {"right": self._best_control(own)} if own else {}
        else:
            kind, anchor, size = "button", "bottom-right", button_size
            works = {"right": self._best_control(name)}
        given = {"anchor": control.anchor or anchor, "size": control.size or size}
        return Thumbed(replace(control, label=control.label or label, **given), kind, works)  # type: ignore[arg-type]

    def _ways(self, stick: str) -> dict[str, str]:
        """The pad's stick where the game heeds it, or else pairs of keys that steer."""
        heeded = self._read | self._bound
        ways = {w: of_player(f"{stick}_{w}", 1) for w in DIRECTIONS if f"{stick}_{w}" in heeded}
        keys = {way: self._steering_key(way) for way in DIRECTIONS if stick == "stick"}
        return {way: key for way, key in keys.items() if key and keys[_OPPOSITES[way]]} | ways

    def _steering_key(self, way: str) -> str:
        """One that is read by name or through an axis, or is bound to an action like walk_left."""
        named = (own for action, own in self._actions.items() if action.split("_")[-1] == way)
        steering = (self._read - self._bound) | self._on_axes
        usual = way, _LETTERS[way], PLACES[_LETTERS[way]], f"pad_{way}"
        return next((key for key in usual if key in steering), next(named, ("",))[0])

    def _loose_keys(self, ways: dict[str, str]) -> Iterator[str]:
        steering = {key for way in ways for key in (way, _LETTERS[way], PLACES[_LETTERS[way]])}
        loose = self._read - self._bound - self._on_axes - steering - {*_PAUSES}
        for key in KEYS:
            if key in loose and not (key.startswith("key_") and TWINS[key] in loose):
                yield key

    def _pause_action(self) -> str | None:
        keyed = (name for name, own in self._actions.items() if _plain(own) & {*_PAUSES})
        return "pause" if "pause" in self._actions else next(keyed, None)

    def _best_control(self, name: str) -> str:
        """Of an action's controls, one that does nothing else."""
        others = _plain(c for action, own in self._actions.items() if action != name for c in own)
        busy = others | self._on_axes | {*MOUSE_BUTTONS}
        own = (name,) if ":" in name else self._input._controls(name, 1)
        return min(own, key=lambda control: control.removeprefix("1:") in busy)
