"""Fading lines behind moving entities."""

from __future__ import annotations

from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated

import numpy as np

from ...dynamics.components import MOTION, Position
from ...dynamics.periodic import wrap_of
from ...ecs.checks import positive
from ...ecs.component import Component
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.fields import Array
from ...ecs.processor import TickingProcessor
from ...ecs.required_components import bring
from ...ecs.resources import InternalResource, Resource, table_of
from ...history.keepers import KEEPERS, append_only
from ..fields import Size, lanes
from ..hierarchy import poses_within_step
from ..poses import kernels
from .colors import WHITE, OptionalColor
from .looks import Hidden, Look

if TYPE_CHECKING:
    from ...world import World

MAX_STROKES = 200_000

STROKE = np.dtype(
    [
        ("start", float, 2),
        ("end", float, 2),
        ("time", float),
        *((name, np.float32) for name in ("seconds", "width", "z")),
        ("color", np.uint8, 4),
    ]
)


@saved_as("Trail")
class Trail(Component):
    """Leaves a line behind the entity, which fades over `seconds`.

    Without a `color` it takes that of the entity's `Look`. `width` is in screen units.
    """

    seconds: Annotated[float, positive] = 3.0
    _: KW_ONLY
    color: OptionalColor = None
    width: Size = 2.0
    z: float = -1.0
    """Higher is drawn in front."""


bring(Position, along_with=[Trail])


class Strokes(InternalResource):
    """A world's trails: one straight stroke for each entity and step, oldest first."""

    scope = "scene"

    def __init__(self, world: World) -> None:
        self._world = world
        self._strokes = np.empty(0, STROKE)
        self._count = 0

    def recent(self) -> Array:
        """Those that are seen, among some that have faded or were rewound."""
        return self._strokes[: self._count]

    def visible(self) -> Array:
        strokes = self.recent()
        age = self._world.time - strokes["time"]
        shown: Array = strokes[(age >= 0) & (age < strokes["seconds"])]
        return shown

    def add(self, rows: Array, blanks: Array) -> None:
        """The last step's stroke for each of these rows that has moved."""
        world, time = self._world, self._world.time
        if self._count and self._strokes["time"][self._count - 1] >= time:  # it was rewound
            self._count = int(np.searchsorted(self._strokes["time"][: self._count], time))
        most = 2 * len(rows) if (wrap := wrap_of(table_of(world))) else len(rows)
        if self._count + most > len(self._strokes):
            kept = self.visible()[-MAX_STROKES:]
            room = np.empty(len(kept) // 2 + 2 * most, STROKE)
            self._strokes, self._count = np.concatenate([kept, room]), len(kept)
        room, poses = self._strokes[self._count :], poses_within_step(world, 0.0, rows)
        count = kernels().lay_strokes(poses, rows, blanks, time, room)
        self._count += kernels().add_exits(room, count, *wrap[1].bounds) if wrap else count


KEEPERS[Strokes] = append_only("_strokes", "_count")


class _Pens(Resource):
    """Keeps how each trail looks, which seldom changes."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._table = table_of(world)
        self._changed = self._table.watch(writes=(Trail,))
        self._restyled = self._table.watch(Hidden, writes=(Look,))
        self._strokes: tuple[Array, Array] | None = None

    def strokes(self) -> tuple[Array, Array]:
        """The rows that leave a trail, and a stroke for each that lacks only its ends and time."""
        if self._strokes is None or self._changed or (self._restyled and self._any_restyled()):
            table = self._table
            rows = table.select_without((Trail,), (Hidden,)).astype(np.int64)
            strokes = np.empty(len(rows), STROKE)
            for name in ("seconds", "width", "z"):
                strokes[name] = lanes(table, Trail, name)[0][rows]
            own, look = (lanes(table, kind, "color")[0][rows] for kind in (Trail, Look))
            colors = [first or second or WHITE for first, second in zip(own, look, strict=True)]
            strokes["color"] = np.array(colors, np.uint8).reshape(-1, 4)
            self._strokes = rows, strokes
            self._changed.forget()
        self._restyled.forget()
        return self._strokes

    def _any_restyled(self) -> bool:
        return any(map(self._table.store(Trail).objects.__getitem__, self._restyled.rows()))


@listed_as("LayTrails")
@world_processor(joins_with=Trail, acts_on=MOTION)
class UpdateTrails(TickingProcessor):
    """Adds the path that each entity with a `Trail` took in this step."""

    def tick(self, world: World, dt: float) -> None:
        rows, blanks = _Pens.of(world).strokes()
        if len(rows):
            Strokes.of(world).add(rows, blanks)
