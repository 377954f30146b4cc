"""Which components bring others along, as `Mass` brings `Position`."""

from collections.abc import Iterable
from functools import lru_cache

from .errors import InvalidTypeError

_RULES: list[tuple[frozenset[type], tuple[type, ...]]] = []


def bring(*required: type, along_with: Iterable[type]) -> None:
    """Give a default of each of `required` to an entity once it has all of `along_with`."""
    _RULES.append((frozenset(along_with), required))
    missing_requirements.cache_clear()


@lru_cache(256)  # each new world asks the same
def missing_requirements(added: tuple[type, ...], present: tuple[type, ...] = ()) -> list[type]:
    """The types to add as well when an entity with `present` gains `added`."""
    have = {*added, *present}
    arrivals = list(added)
    for kind in arrivals:  # grows on the way: those may require others
        for causes, required in _RULES:
            if kind in causes and causes <= have:
                _refuse_namesakes(kind, set(required) - have, have)
                arrivals += [one for one in required if one not in have]
                have.update(required)
    return arrivals[len(added) :]


def bringers_of(kind: type, present: Iterable[type]) -> list[type]:
    """The types that would bring `kind` to an entity that has `present`, at most two."""
    lacking = [causes.difference(present) for causes, required in _RULES if kind in required]
    return [next(iter(causes)) for causes in lacking if len(causes) == 1][:2]


def _refuse_namesakes(cause: type, required: set[type], have: set[type]) -> None:
    """A game's own `Position` would silently stay put beside the one that moves."""
    for name in sorted({kind.__name__ for kind in required} & {kind.__name__ for kind in have}):
        raise InvalidTypeError(
            f"{cause.__name__} works with stunecs's {name}, but this entity has another class of "
            f"that name; use `from stunecs import {name}` in its place, or rename yours"
        )
