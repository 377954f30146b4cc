"""Checksums of a world, by which a replay knows that it is on the recorded path.

How they are computed is part of replay format 1, so the same state must always give the same sums.
Looks, sounds and the HUD are left out, so changing those does not spoil a replay.
"""

from __future__ import annotations

import zlib
from bisect import bisect_left, bisect_right
from collections import deque
from enum import Enum
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from ..dynamics.components import POSE, VELOCITY
from ..ecs.callers import is_framework
from ..ecs.component import Component, ComponentType, VectorComponent, values_of
from ..ecs.resources import Resource, find_resource, table_of
from ..ecs.scope import all_processors
from ..ecs.table import gather
from ..ecs.vector import Vec2
from ..history.container import Arrays, require
from ..history.keepers import attributes_of, keeps_attributes
from ..history.saves import names_for, own_attributes
from ..history.snapshots import stateful_resources
from ..history.type_registry import label
from .status import Status

if TYPE_CHECKING:
    from ..world import World

ASPECTS = (
    "which entities exist",
    "positions or velocities",
    "the game's own components or attributes",
    "the random numbers drawn",
    "the time or the outcome",
)
_DEPTH = 4


def digest(world: World) -> tuple[int, ...]:
    """One checksum for each of `ASPECTS`."""
    table = table_of(world)
    rows = table.select()
    status = find_resource(world, Status)
    own = sum(zlib.crc32(ascii(outline).encode()) for outline in _attribute_outlines(world))
    for store in table.stores.values():
        if store.count and not is_ours(store.kind):
            members = rows[store.present[rows]]
            pieces = [table.entities[members].tobytes()]
            if not isinstance(store.kind, ComponentType):
                pieces.append(_words([store.objects[row] for row in members.tolist()]))
            for field in store.fields:
                values = gather(table[field.column][field.lanes], members)
                pieces.append(
                    _words(values.tolist()) if values.dtype == object else values.tobytes()
                )
            own += zlib.crc32(b"".join(pieces))  # a sum, so the order of the types is of no account
    return (
        zlib.crc32(table.entities[rows].tobytes()),
        zlib.crc32(b"".join(gather(table[c], rows).tobytes() for c in (POSE, VELOCITY))),
        own % 2**32,
        zlib.crc32(_words([world.random.getstate()[1][-3:]])),
        zlib.crc32(_words([world.time, status and status.outcome])),
    )


def resource_sums(world: World) -> dict[str, int]:
    """One checksum for each of the game's own resources, by its name in a save."""
    return {
        label(kind): zlib.crc32(ascii(_outline(resource, _DEPTH + 1)).encode())
        for kind, resource in stateful_resources(world).items()
        if not is_ours(kind)
    }


class ResourceLog:
    """The steps at which each resource's checksum changed, and what it became.

    They are apart from `digest` because a resource is made on first use, which may be a test's or
    a painter's. So a replay's world may have one that the recorded world lacked, or the reverse.
    """

    def __init__(self) -> None:
        self._changes: dict[str, list[list[int]]] = {}

    @classmethod
    def read(cls, places: Any, arrays: Arrays) -> ResourceLog:
        log = cls()
        for name, place in places.items():
            changes = arrays.get(place).astype(np.uint32, casting="equiv")
            require(changes.shape[1:] == (2,), "the checksums of a resource")
            log._changes[name] = changes.tolist()
        return log

    def write(self, arrays: Arrays) -> dict[str, Any]:
        changed = ((name, changes) for name, changes in sorted(self._changes.items()) if changes)
        return {name: arrays.add(np.array(changes, np.uint32)) for name, changes in changed}

    def note(self, step: int, world: World) -> None:
        for name, checksum in resource_sums(world).items():
            changes = self._changes.setdefault(name, [])
            if not changes or changes[-1][1] != checksum:
                changes.append([step, checksum])

    def forget_from(self, step: int) -> None:
        for changes in self._changes.values():
            del changes[bisect_left(changes, step, key=itemgetter(0)) :]

    def differing(self, step: int, world: World) -> list[str]:
        """The resources that are not as they were recorded. One that was renamed is passed over."""
        sums, found = resource_sums(world) if self._changes else {}, []
        for name, changes in [*self._changes.items()]:
            if not (place := bisect_right(changes, step, key=itemgetter(0))):
                continue
            if (checksum := _sum_of(name, sums, world)) is None:
                del self._changes[name]
            elif checksum != changes[place - 1][1]:
                found.append(f"the resource {name.partition(':')[2]}")
        return found


def _sum_of(name: str, sums: dict[str, int], world: World) -> int | None:
    """The game's module may have another name than it had, and the resource may be unused yet."""
    if name in sums:
        return sums[name]
    for other, checksum in sums.items():
        if other.partition(":")[2] == name.partition(":")[2]:
            return checksum
    kind = names_for(world).find(name)
    if not (isinstance(kind, type) and issubclass(kind, Resource)):
        return None
    kind.of(world)
    return resource_sums(world).get(label(kind))


def _attribute_outlines(world: World) -> list[Any]:
    """What the game keeps on the world and its processors, but no functions, worlds or windows."""
    states = [attributes_of(p) for p in all_processors(world) if not is_ours(type(p))]
    return [
        outline
        for state in (own_attributes(world), *states)
        for name, value in state.items()
        if name not in ("name", "priority") and (outline := _outline(value, _DEPTH)) is not None
    ]


def is_ours(kind: type) -> bool:
    """Format 1 tells the game's classes from the framework's by where they are defined."""
    return is_framework(str(getattr(kind, "__module__", "")))


def _words(values: list[Any]) -> bytes:
    return ascii([_outline(value, _DEPTH) for value in values]).encode()


def _outline(value: Any, depth: int) -> Any:
    """The value without addresses or the order of sets, which differ from run to run."""
    if value is None or isinstance(value, (int, float, complex, str, bytes, Enum)):
        return value
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype != object:
        return zlib.crc32(value.tobytes())
    # Our objects' insides may differ with the window's size, and in the next release.
    if not depth or (is_ours(type(value)) and not isinstance(value, (Vec2, VectorComponent))):
        return None
    if isinstance(value, Component):
        value = values_of(value)
    elif isinstance(value, dict):
        return sorted(ascii([_outline(x, depth - 1) for x in pair]) for pair in value.items())
    elif keeps_attributes(value.__class__):
        value = [one for _, one in sorted(attributes_of(value).items())]
    if isinstance(value, (set, frozenset)):
        return sorted(ascii(_outline(item, depth - 1)) for item in value)
    if isinstance(value, (list, tuple, deque)):
        return [_outline(item, depth - 1) for item in value]
    return None
