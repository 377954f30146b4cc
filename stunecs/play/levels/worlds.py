"""Several maps as one level: Tiled's worlds, and the levels of an LDtk project."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from typing import Any

from ...ecs.errors import suggestion
from .cells import Cells
from .documents import Node, read_document
from .figures import Figure, vec
from .files import find_beside
from .geometry import Geometry
from .layers import Grids
from .objects import LevelObject
from .tiled import TiledMap

MAX_MAPS = 10_000


class Maps:
    """The first one gives the background and the properties."""

    def __init__(self, maps: Sequence[Any]) -> None:
        self._maps, self.background, self.properties = maps, maps[0].background, maps[0].properties
        ends = tuple(complex(*one.bounds[n : n + 2]) for one in maps for n in (0, 2))
        low, high = Figure("polygon", ends).extent
        self.bounds = (*vec(low), *vec(high))
        self.cells: list[Cells] = [cells for one in maps for cells in one.cells]

    def objects(self, kind: str | None = None) -> list[LevelObject]:
        return [thing for one in self._maps for thing in one.objects(kind)]

    def plan(self, legend: Mapping[str, Any] | None) -> tuple[list[Any], list[Any]]:
        scenery, calls = zip(*(one.plan(legend) for one in self._maps), strict=True)
        return [one for some in scenery for one in some], [one for some in calls for one in some]


@dataclass(frozen=True)
class Part:
    """A map that is yet to be read. `build` is given the place of its bottom left corner."""

    corner: complex
    """That corner in pixels, y up."""
    build: Callable[[complex], Any]


def assembled(parts: list[Part], scale: float, origin: complex) -> Maps:
    low, _ = Figure("polygon", tuple(part.corner for part in parts)).extent
    return Maps([part.build(origin + (part.corner - low) * scale) for part in parts])


def chosen(whole: Node, nodes: list[Node], names: list[str], part: str | None) -> list[Node]:
    if not 0 < len(nodes) <= MAX_MAPS:
        raise whole.error(f"there must be 1 to {MAX_MAPS:,} maps, not {len(nodes):,}")
    if part is not None and part not in names:
        raise whole.error(f"there is no part {part!r}{suggestion(part, names)}")
    return nodes if part is None else [nodes[names.index(part)]]


def tiled_world(world: Node, cell: float, origin: complex, part: str | None) -> Maps:
    entries = [*world.children("maps"), *_matches(world)]
    names = [PurePath(entry.text("fileName")).stem for entry in entries]
    parts, scale, grids = [], 0.0, Grids()
    for entry in chosen(world, entries, names, part):
        path = find_beside(world.path.parent, entry.text("fileName"), entry.place)
        node = read_document(path, "map")
        width = node.whole("tilewidth", low=1)
        scale = scale or cell / width

        def build(at: complex, node: Node = node, cell: float = scale * width) -> TiledMap:
            return TiledMap(node, cell, at, grids)

        corner = complex(entry.number("x", 0), -entry.number("y", 0)) + Geometry(node).low
        parts.append(Part(corner, build))
    return assembled(parts, scale, origin)


def _matches(world: Node) -> list[Node]:
    """The files beside the world whose names give their places."""
    found = []
    for pattern in world.children("patterns"):
        for name in sorted(
            file.name for file in islice(world.path.parent.iterdir(), 10 * MAX_MAPS)
        ):
            try:
                if not (match := re.search(pattern.text("regexp"), name)):
                    continue
                place = {"x": int(match[1]), "y": int(match[2])}
            except (re.error, IndexError, TypeError, ValueError) as error:
                raise pattern.error(f"regexp must capture two whole numbers: {error}") from None
            for axis, n in place.items():
                factor = pattern.number(f"multiplier{axis.upper()}", 1)
                place[axis] = int(n * factor + pattern.number(f"offset{axis.upper()}", 0))
            found.append(Node({"fileName": name, **place}, world.path, pattern.trail))
    return found
