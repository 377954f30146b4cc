"""Reads `Shader` components into what the GPU needs: their code and their uniforms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...dynamics.components import Position
from ...ecs.component import values_of
from ...ecs.errors import SimulationError
from ...ecs.resources import Resource, table_of
from ...ecs.scope import time_played
from ...ecs.store import Watch
from ...play.graphics.looks import Hidden, Look
from ...play.graphics.shading import Shader, ShaderCode, code_of
from ...play.graphics.viewports import InViewport
from ...rigid.collider import Collider
from ...rigid.shapes import Shape
from ...world import World
from ..instances import Form
from ..parts import parts_of

if TYPE_CHECKING:
    from ..canvas import Canvas

MAX_CHAIN = 16
"""The most shaders of one picture."""
MAX_STACK = 4
"""The most shaders of one entity."""

Vec4 = tuple[float, float, float, float]
_DOT: Vec4 = (-1.0, -1.0, 2.0, 2.0)
"""The bounds of a `Look` that has no shape."""


class Shading(NamedTuple):
    """One pass of shaders, each of which sees the result of the one before."""

    codes: tuple[ShaderCode, ...]
    uniforms: tuple[Vec4, ...]
    """One for each field of each."""
    bounds: Vec4
    """The left, bottom, width and height of the entity's shape, in its own units."""


def _vec4(value: Any) -> Vec4:
    if not isinstance(value, tuple):
        return float(value), 0.0, 0.0, 0.0
    if len(value) == 2:
        return value[0], value[1], 0.0, 0.0
    return value[0] / 255, value[1] / 255, value[2] / 255, value[3] / 255


def _bounds_of(shape: Shape) -> Vec4:
    parts = parts_of(shape)
    is_triangle = parts[:, 6] == Form.TRIANGLE
    middles, half, angles, radii = np.hsplit(parts[~is_triangle, :6], [2, 4, 5])
    cos, sin, core = abs(np.cos(angles)), abs(np.sin(angles)), half - radii
    reach = core * cos + core[:, ::-1] * sin + radii
    points = np.vstack([parts[is_triangle, :6].reshape(-1, 2), middles - reach, middles + reach])
    low = points.min(axis=0)
    (left, bottom), (width, height) = low.tolist(), np.maximum(points.max(axis=0) - low, 1e-6)
    return left, bottom, float(width), float(height)


def _shading(shaders: list[Shader], bounds: Vec4 = _DOT) -> Shading:
    values = (_vec4(value) for shader in shaders for value in values_of(shader))
    return Shading(tuple(map(code_of, shaders)), tuple(values), bounds)


class Shadings(Resource):
    """Keeps each entity's shading until one of its shaders is written."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._table = table_of(world)
        self._changed: dict[type, Watch] = {}
        self._reshaped = self._table.watch(writes=(Look, Collider))
        self._bounds: dict[int, tuple[Shape | None, Vec4]] = {}
        self._shaders: dict[int, list[Shader]] = {}
        self.by_row: dict[int, Shading] = {}

    def refresh(self) -> None:
        stores = self._table.family(Shader)
        for store in stores:
            if store.kind not in self._changed:
                self._changed[store.kind] = self._table.watch(writes=(store.kind,))
        watches = [watch for watch in self._changed.values() if watch]
        rows = {row for watch in watches for row in watch.rows()}
        if self._reshaped:
            rows |= self.by_row.keys() & self._reshaped.rows()
        for row in rows:
            shaders = [store.objects[row] for store in stores if store.present[row]]
            if len(shaders) > MAX_STACK:
                entity = self._table.entities[row]
                raise SimulationError(f"entity {entity} has over {MAX_STACK} shaders")
            if shaders:
                shaders.sort(key=lambda shader: (shader.order, type(shader).__name__))
                self._shaders[row] = shaders
                self.by_row[row] = _shading(shaders, self._bounds_at(row))
            elif row in self.by_row:
                del self._shaders[row], self.by_row[row], self._bounds[row]
        for watch in (*watches, self._reshaped):
            watch.forget()  # only now, so that a refusal is made again

    def _bounds_at(self, row: int) -> Vec4:
        look, collider = (self._table.store(kind).objects[row] for kind in (Look, Collider))
        shape = (look and look.shape) or (collider and collider.shape)
        if row not in self._bounds or self._bounds[row][0] is not shape:
            self._bounds[row] = shape, _bounds_of(shape) if shape else _DOT
        return self._bounds[row][1]

    def of_picture(self, owner: int) -> list[Shader]:
        """The chain of the main camera's picture, or of the viewport on `owner`."""
        rows = self._table.select_without((Shader,), (Position, Hidden)).tolist()
        insets = self._table.store(InViewport).objects
        rows = [row for row in rows if (insets[row].entity if insets[row] else 0) == owner]
        chain = [shader for row in rows for shader in self._shaders[row]]
        if len(chain) > MAX_CHAIN:
            raise SimulationError(
                f"a picture has at most {MAX_CHAIN} shaders, and this one has {len(chain)}: "
                "each Shader on an entity with no Position is one"
            )
        return sorted(chain, key=lambda shader: shader.order)


def shading_by_row(world: World) -> dict[int, Shading]:
    """For each row that has shaders, the value for `Batch.shader`. Shared: do not change it."""
    if not table_of(world).family(Shader):
        return {}
    (shadings := Shadings.of(world)).refresh()
    return shadings.by_row


def paint_effects(world: World, canvas: Canvas) -> None:
    """Give the canvas the shaders of its whole picture, and the time that all shaders see."""
    if shading_by_row(world):
        canvas.time = time_played(world) + (canvas.view.alpha - 1) * world.dt
        for shader in Shadings.of(world).of_picture(canvas.view.owner):
            canvas.effects[bool(shader.hud) and not canvas.view.owner].append(_shading([shader]))
