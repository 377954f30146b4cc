"""Which controls perform an action or push an axis, for all players or for one."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from ...ecs.checks import whole
from .controls import MAX_PLAYERS, OF_EACH_PAD, TWINS, checked_name, known_controls, of_player

STEERING = {
    "horizontal": (("left", "key_a"), ("right", "key_d")),
    "vertical": (("down", "key_s"), ("up", "key_w")),
}


def binding_key(name: str, player: int | None) -> str:
    if player is None:
        return checked_name(name)
    return of_player(checked_name(name), whole("player", player, 1, MAX_PLAYERS))


@lru_cache(maxsize=1024)
def for_player(player: int | None, controls: tuple[str, ...], own: bool) -> tuple[str, ...]:
    """Bound controls, as they are for a player. `own` says that they were bound for that one."""
    if player is None:
        return controls
    return tuple(
        of_player(name, player) if name in OF_EACH_PAD else name
        for name in controls
        if own or player == 1 or name in OF_EACH_PAD
    )


def checked_axis(label: str, ends: Any) -> tuple[tuple[str, ...], ...]:
    negative, positive = ends
    return known_controls(negative), known_controls(positive)


Actions = dict[str, tuple[str, ...]]
Axes = dict[str, tuple[tuple[str, ...], tuple[str, ...]]]


def is_bound(actions: Actions, axes: Axes, control: str) -> bool:
    ends = (end for both in axes.values() for end in both)
    return any(control in controls for controls in (*actions.values(), *ends))


def rival_of(key: str, actions: Actions, defaults: Actions, axes: Axes) -> tuple[str, str] | None:
    """A control that the binding `key` shares with another action or an axis, and that one's name.

    What the game's own defaults share is no conflict, and neither are two players' gamepads.
    """
    player, _, action = key.rpartition(":")
    own = actions.get(key) or actions.get(action, ())
    usual = _both_names(defaults.get(key) or defaults.get(action, ()))
    for control in own:
        names = _both_names([control])
        for other, controls in actions.items():
            whose, _, name = other.rpartition(":")
            is_own_pad = control in OF_EACH_PAD and player and whose and whose != player
            is_replaced = not whose and f"{player}:{name}" in actions
            is_usual = control in usual and not names.isdisjoint(defaults.get(other, ()))
            is_same = name == action and (whose == player or not whose or not player)
            if not (names.isdisjoint(controls) or is_own_pad or is_replaced or is_usual or is_same):
                return control, name
        # A game that has an action for a steering key does not steer with the built-in axes.
        if all(names.isdisjoint(controls) for controls in defaults.values()):
            for axis, (negative, positive) in axes.items():
                if not names.isdisjoint((*negative, *positive)):
                    return control, axis.rpartition(":")[2]
    return None


def _both_names(controls: Iterable[str]) -> set[str]:
    return {name for control in controls for name in (control, TWINS.get(control, control))}
