"""Which controls perform an action or push an axis, for all players or for one."""

from typing import Any

from ...ecs.checks import whole
from .controls import MAX_PLAYERS, OF_EACH_PAD, checked_name, known_controls, of_player

STEERING = {
    "horizontal": (("left", "key_a"), ("right", "key_d")),
    "vertical": (("down", "key_s"), ("up", "key_w")),
}


def binding_key(name: str, player: int | None) -> str:
    if player is None:
        return checked_name(name)
    return of_player(checked_name(name), whole("player", player, 1, MAX_PLAYERS))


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
