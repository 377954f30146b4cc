"""Which components bring others along, as `Mass` brings `Position`."""

from collections.abc import Collection, Iterable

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
                arrivals += [companion for companion in companions if companion not in have]
                have.update(companions)
    return arrivals[len(added) :]
