"""Instances kept in draw order between frames, so that a change restyles only its own rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...ecs.resources import table_of
from ...world import World
from .visibility import Placement, visibility_of

Instances: TypeAlias = dict[str, Array]
"""Arrays of one length. `"row"` and `"z"` are required; a row's instances lie together."""


class Group:
    """What one batch draws, sorted by z and then by entity."""

    def __init__(self, instances: Instances) -> None:
        self.instances = instances
        self.placement: Placement | None = None

    def replace(self, stale: Array, fresh: Instances | None) -> None:
        """Drop the instances of the rows marked in `stale`, and take in `fresh` ones."""
        old = self.instances
        gone = stale.take(old["row"])
        places = np.flatnonzero(gone)
        if fresh and all(np.array_equal(old[name][places], fresh[name]) for name in ("key", "row")):
            for name, array in old.items():  # the usual write, of a colour or a frame
                array[places] = fresh[name]
        elif fresh or len(places):
            fresh = fresh or {name: array[:0] for name, array in old.items()}
            self.instances = _spliced(old, places, fresh)
            self.placement = None


def _spliced(old: Instances, gone: Array, fresh: Instances) -> Instances:
    size, seats = len(old["key"]), np.searchsorted(old["key"], fresh["key"])
    if len(gone) + len(seats) > size // 500:
        order = np.insert(np.arange(size), seats, size + np.arange(len(seats)))
        order = np.delete(order, gone + np.searchsorted(seats, gone, "right"))
        return {name: _joined([old[name], fresh[name]]).take(order) for name in old}
    # Few changes leave long runs, which are copied once and whole.
    runs, start = [], 0
    cuts = [(seat, False, index) for index, seat in enumerate(seats.tolist())]
    for place, dropped, index in sorted(cuts + [(place, True, 0) for place in gone.tolist()]):
        runs += [(old, slice(start, place)), (fresh, slice(index, index + (not dropped)))]
        start = place + dropped
    runs.append((old, slice(start, size)))
    return {name: _joined([source[name][run] for source, run in runs]) for name in old}


def _joined(arrays: list[Array]) -> Array:
    """As plain bytes, since NumPy joins records field by field."""
    kind = arrays[0].dtype
    return np.concatenate([array.view(f"V{kind.itemsize}") for array in arrays]).view(kind)


class DrawList:
    """The groups of one painter: one for the world and one for the HUD."""

    def __init__(
        self,
        world: World,
        style: Callable[[Array], Instances | None],
        *kinds: type,
        writes: tuple[type, ...],
    ) -> None:
        """`style(rows)` gives the instances of those of the rows that it draws.

        A row is styled again when it gains or loses one of `kinds`, or has one of `writes` written.
        """
        self._world, self._style = world, style
        self._changed = table_of(world).watch(Position, *kinds, writes=writes)
        self._groups: dict[bool, Group] = {}
        self._planes: Array = np.empty(0, np.int8)
        self._staged = -1

    def __iter__(self) -> Iterator[tuple[Placement, Instances]]:
        """Each group's placement and instances, up to date."""
        visibility = visibility_of(self._world)
        if visibility.version != self._staged:
            planes = visibility.shown.view(np.int8) << visibility.hud.view(np.int8)
            known = min(len(planes), len(self._planes))
            if len(moved := np.flatnonzero(planes[:known] != self._planes[:known])):
                self._changed.add_many(moved)
            self._planes, self._staged = planes, visibility.version
            for group in self._groups.values():
                if group.placement:
                    group.placement.refresh_anchors()
        if self._changed:
            self._restyle(self._changed.peek())
            self._changed.clear()  # only now, so that a refusal is made again
        for hud, group in sorted(self._groups.items()):
            group.placement = group.placement or Placement(self._world, group.instances["row"], hud)
            yield group.placement, group.instances

    def _restyle(self, rows: Array) -> None:
        table, fresh = table_of(self._world), {}
        placed = rows[table.store(Position).present[rows]]
        for hud in (False, True):
            chosen = placed[self._planes[placed] == 1 + hud]
            if len(chosen) and (instances := self._style(chosen)):
                # Complex numbers sort by their real part, and then by their imaginary part.
                key = instances["key"] = instances["z"] + 1j * table.entities[instances["row"]]
                order = np.argsort(key, kind="stable")
                fresh[hud] = {name: one.take(order) for name, one in instances.items()}
        stale = np.zeros(table.capacity, bool)
        stale[rows] = True
        for name, group in list(self._groups.items()):
            group.replace(stale, fresh.pop(name, None))
            if not len(group.instances["row"]):
                del self._groups[name]
        self._groups |= {name: Group(instances) for name, instances in fresh.items()}
