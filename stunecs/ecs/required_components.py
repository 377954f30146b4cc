"""Which components bring others along, as `Mass` brings `Position`."""

from collections.abc import Collection, Iterable

from .errors import InvalidTypeError

_RULES: list[tuple[frozenset[type], tuple[type, ...]]] = []


def bring(*companions: type, along_with: Iterable[type]) -> None:
    """Give default `companions` to an entity once it has all of `along_with`."""
    _RULES.append((frozenset(along_with), companions))


def missing_companions(added: Collection[type], present: Iterable[type] = ()) -> list[type]:
    """The types to add as well when an entity with `present` gains `added`."""
    have = {*added, *present}
    arrivals = list(added)
    for kind in arrivals:  # grows on the way: companions have companions
        for causes, companions in _RULES:
            if kind in causes and causes <= have:
                _refuse_namesakes(kind, set(companions) - have, have)
                arrivals += [companion for companion in companions if companion not in have]
                have.update(companions)
    return arrivals[len(added) :]


def _refuse_namesakes(cause: type, companions: set[type], have: set[type]) -> None:
    """A game's own `Position` would silently stay put beside the one that moves."""
    for name in sorted({kind.__name__ for kind in companions} & {kind.__name__ for kind in have}):
        raise InvalidTypeError(
            f"{cause.__name__} works with stunecs's {name}, but this entity has another class of "
            f"that name; use `from stunecs import {name}` in its place, or rename yours"
        )
