"""A three-way merge of settings, for when two copies of a game have changed them at once.

`base` is what both started from, `mine` is the later change, and `theirs` is the earlier one.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from ...ecs.vector import Vec2
from . import values

Codes: TypeAlias = dict[str, Any]
"""What a settings file holds: the code of each setting that differs from its default."""

_ABSENT: Any = object()


def merged_codes(base: Codes, mine: Codes, theirs: Codes, defaults: Mapping[str, Any]) -> Codes:
    result = dict(theirs)
    for key in base | mine:
        if not differs(base, mine, key):
            continue
        code = mine.get(key, _ABSENT)
        if key in defaults and differs(base, theirs, key):
            default = defaults[key]
            with suppress(*values.ERRORS):  # then theirs is damaged, and mine stands
                three = (
                    values.decode(codes[key], default) if key in codes else default
                    for codes in (base, mine, theirs)
                )
                code = values.encode(merged(*three), default)
        result[key] = code
    return {key: code for key, code in result.items() if code is not _ABSENT}


def differs(one: Codes, other: Codes, key: str) -> bool:
    if key not in one or key not in other:
        return key in one or key in other
    return one[key] is not other[key] and json.dumps(one[key]) != json.dumps(other[key])


def merged(base: Any, mine: Any, theirs: Any) -> Any:
    """Both changes if they fit together, and otherwise mine."""
    if _same(base, theirs) or _same(mine, theirs):
        return mine
    if _same(base, mine) or mine is _ABSENT:
        return theirs
    if {type(mine), type(theirs)} <= {int, float}:
        return _further(base if type(base) in (int, float) else 0, mine, theirs)
    if (kind := type(mine)) is not type(theirs):
        return mine
    if kind in (dict, list, set, frozenset) and type(base) is not kind:
        base = kind()
    if kind is dict:
        items = (
            (key, merged(*(one.get(key, _ABSENT) for one in (base, mine, theirs))))
            for key in theirs | mine
        )
        return {key: item for key, item in items if item is not _ABSENT}
    if kind in (set, frozenset):
        return (mine & theirs) | ((mine | theirs) - base)
    if kind is np.ndarray and np.shape(base) == mine.shape == theirs.shape:
        three = (np.ravel(one).tolist() for one in (base, mine, theirs))
        return np.array([*map(merged, *three)], mine.dtype).reshape(mine.shape)
    if kind in (list, tuple, Vec2) and type(base) is kind and _is_table(base, mine, theirs):
        cells = [*map(merged, base, mine, theirs)]
        return Vec2(*cells) if kind is Vec2 else kind(cells)
    return _merged_list(base, mine, theirs) if kind is list else mine


def _same(one: Any, other: Any) -> bool:
    return one is other or (one is not _ABSENT and other is not _ABSENT and values.same(one, other))


def _further(base: float, mine: float, theirs: float) -> float:
    """Two numbers that moved the same way are records, such as scores or times: the better wins."""
    return theirs if base < mine < theirs or base > mine > theirs else mine


def _is_table(base: Any, mine: Any, theirs: Any) -> bool:
    """Whether each place has a meaning of its own, as in a list of each level's best score."""
    if not len(base) == len(mine) == len(theirs):
        return False
    return all(
        _same(old, one) or _same(old, other) or not isinstance(one, (list, tuple, dict))
        for old, one, other in zip(base, mine, theirs, strict=True)
    )


def _merged_list(base: list[Any], mine: list[Any], theirs: list[Any]) -> list[Any]:
    """Theirs, without what I took out, and with what I added."""
    texts = [[json.dumps(values.encode(item)) for item in one] for one in (base, mine, theirs)]
    before, in_mine, in_theirs = map(Counter, texts)
    wanted = ((in_mine - before) | (in_theirs - before)) + (before & in_mine & in_theirs)
    result = []
    for text, item in zip([*texts[2], *texts[1]], [*theirs, *mine], strict=True):
        if wanted[text] > 0:
            wanted[text] -= 1
            result.append(item)
    return result
