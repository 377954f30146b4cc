"""Copies of a starting value, so that the entities or worlds that start from it share no list."""

from collections import deque
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

_CONTAINERS = (list, dict, set, deque, bytearray, np.ndarray)


def hashes_its_contents(kind: Any) -> bool:
    """Whether its objects are values, as those of a frozen dataclass are."""
    return kind.__hash__ not in (None, object.__hash__)


def copy_containers(value: Any, other: Callable[[Any], Any] = lambda value: value) -> Any:
    """A copy of nested lists, dicts, sets and arrays. Anything else goes through `other`."""
    copies: dict[int, Any] = {}

    def visit(value: Any) -> Any:
        if id(value) in copies:
            return copies[id(value)]
        if type(value) is tuple:
            items = tuple(map(visit, value))
            return value if all(a is b for a, b in zip(items, value, strict=True)) else items
        if not isinstance(value, _CONTAINERS):
            return other(value)
        if isinstance(value, np.ndarray) and not value.flags.writeable:
            return value
        own = copies[id(value)] = copy(value)
        if isinstance(own, dict):
            for key, item in own.items():
                own[key] = visit(item)
        elif isinstance(own, (list, deque)):
            own.clear()
            own.extend(map(visit, value))
        return own

    return visit(value)


def copies_of(component: Any, count: int) -> list[Any]:
    """Shallow copies of a plain component, each with containers of its own."""
    if isinstance(component, (*_CONTAINERS, tuple)):
        return [copy_containers(component) for _ in range(count)]
    copies = [copy(component) for _ in range(count)]
    state = object.__getstate__(component)  # its __dict__, or that and its slots
    for part in state if isinstance(state, tuple) else (state,):
        nested = {k: v for k, v in dict(part or ()).items() if copy_containers(v) is not v}
        for one in copies if nested else ():
            for name, value in copy_containers(nested).items():
                object.__setattr__(one, name, value)
    return copies
