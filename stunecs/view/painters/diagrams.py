"""Arrows, axes and maps of fields."""

from __future__ import annotations

import math
import re
import warnings
from collections.abc import Iterable
from copy import copy
from functools import lru_cache
from typing import Any

import numpy as np

from ...dynamics import Bodies, Mass, Position
from ...dynamics.components import VELOCITY
from ...dynamics.drag_terms import as_complex
from ...dynamics.force_evaluation import gives
from ...dynamics.force_log import ForceLog
from ...dynamics.motion import Motion
from ...ecs.component import values_of
from ...ecs.fields import Array
from ...ecs.resources import Resource, registry_of, table_of
from ...ecs.vector import Vec2
from ...play.fields import lanes
from ...play.graphics.diagrams import Arrows, Axes, FieldMap
from ...play.graphics.looks import Hidden
from ...play.hierarchy import drawn_pose
from ...play.lab.frame import regions_of
from ...play.lab.regions import STRIP, Area
from ...play.recording import PALETTE
from ...rigid.free_body import FreeBodies
from ...world import World
from ..canvas import Canvas, Drawing
from ..instances import QUAD, Batch, Page
from ..projection import Viewport
from .graphs import ticks
from .visibility import visibility_of

_ARROW_Z = 60.0
_ARROW_FIELDS = "velocity", "forces", "legend"
_ALL: Any = slice(None)
_MOST_VIEWS = 16
_PLAIN_NAMES = {"SpringsToPoints": "spring", "Attractors": "attraction"}
_SAMPLE, _ARROW_EVERY = 12.0, 3  # screen units from one probe to the next, and probes to an arrow
_LOW, _HIGH = np.array([40, 70, 200]), np.array([240, 130, 60])


class ArrowPainter(Resource):
    """Keeps who has arrows, the legend, and the forces until the next step."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._legend = Drawing()
        self._changed, self._version = table_of(world).watch(writes=(Arrows,)), -1
        self._logged: ForceLog | None = None
        self._forces: dict[str, tuple[Any, Array]] = {}

    def _follow_changes(self, world: World) -> None:
        table, visibility = table_of(world), visibility_of(world)
        if self._changed or self._version != visibility.version:
            rows = table.select(Arrows, Position)
            self._rows = rows = rows[visibility.shown[rows]]
            self._speed_scale, self._force_scale, legend = (
                lanes(table, Arrows, name)[0][rows] for name in _ARROW_FIELDS
            )
            self._has_forces, self._has_legend = self._force_scale.any(), legend.any()
            self._version, self._logged = visibility.version, None
            self._changed.forget()

    def paint(self, world: World, canvas: Canvas) -> None:
        self._follow_changes(world)
        table, motion, rows = table_of(world), Motion.of(world), self._rows
        if not len(rows):
            return
        tails = drawn_pose(world, rows, canvas.view.alpha)[:2]
        tails = np.ascontiguousarray(
            (tails + motion.arms(rows) if motion.any_off_centre else tails).T
        )
        if self._logged is not motion.last_log:
            forces = _forces(motion, rows).items() if self._has_forces else ()
            self._forces = {name: (at, one * self._force_scale[at]) for name, (at, one) in forces}
            self._logged = motion.last_log
        velocities = as_complex(table[VELOCITY].take(rows, axis=1) * self._speed_scale)
        arrows = {"velocity": (_ALL, velocities)} | self._forces
        pen, drawn = canvas.world(_ARROW_Z), []
        for number, (name, (places, vectors)) in enumerate(arrows.items()):
            if np.count_nonzero(vectors):
                drawn.append((_plain_name(name), color := PALETTE[number % len(PALETTE)]))
                pen.arrows(tails[places], np.asarray(vectors, complex).view(float), color)
        if self._has_legend and not canvas.view.owner:
            if regions := regions_of(world):
                key = drawn, regions.stage
                self._legend.draw(canvas, key, _paint_legend_along, canvas, *key)
            else:
                self._legend.draw(canvas, drawn, _paint_legend, canvas, drawn)


def paint_arrows(world: World, canvas: Canvas) -> None:
    ArrowPainter.of(world).paint(world, canvas)


@lru_cache(maxsize=256)
def _plain_name(source: str) -> str:
    """A force goes by its class or its function, such as `MagneticField` or `air_drag`."""
    words = re.sub("(?<=[a-z])(?=[A-Z])|_", " ", source).split()
    plain = " ".join(word.lower() if word[1:].islower() else word for word in words)
    return _PLAIN_NAMES.get(source, plain)


def _paint_legend(canvas: Canvas, entries: list[tuple[str, str]]) -> None:
    pen = canvas.screen("left")
    for line, (name, color) in enumerate(entries):
        pen.arrows((16, y := -70 - 20 * line), (26, 0), color)
        pen.label(name, (50, y), color, 13, "left")


def _paint_legend_along(canvas: Canvas, entries: list[tuple[str, str]], stage: Area) -> None:
    """Along the bottom of a lab's stage, on as many lines as it needs."""
    pen, unit = canvas.screen(), canvas.view.unit
    x, y = stage.left + 8, stage.bottom + STRIP / 2
    for name, color in entries:
        layout, scale = canvas.set_text(name, "sans", 12 * unit, Vec2(-1, 0))
        width = 24 + layout.width * scale / unit
        if x > stage.left + 8 and x + width > stage.right:
            x, y = stage.left + 8, y + 16
        pen.arrows((x, y), (19, 0), color)
        pen.label(name, (x + 24, y), color, 12, "left")
        x += width + 12


def _forces(motion: Motion, rows: Array) -> dict[str, tuple[Any, Array]]:
    """By source, places among the rows and the force on each. The joints share a colour."""
    bodies = FreeBodies(motion, rows).add_solver_forces()
    forces: dict[str, Any] = {name: (_ALL, force) for name, force in bodies.forces.items()}
    forces["applied"] = forces.pop("applied")  # last, since it is rare
    if bodies.joints:
        _, places, pulls = zip(*bodies.joints, strict=True)
        forces["joints"] = np.array(places), np.array(pulls)
    return forces


class AxesPainter(Resource):
    """Keeps them while the camera stands still."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._drawings: dict[int, Drawing] = {}

    def paint(self, world: World, canvas: Canvas) -> None:
        view, shown = canvas.view, world.query(Axes, Position, without=Hidden)
        key = view.centre, view.scale, [(values_of(axes), *origin) for _, (axes, origin) in shown]
        if len(self._drawings) > _MOST_VIEWS:
            self._drawings.clear()
        drawing = self._drawings.get(view.owner) or self._drawings.setdefault(view.owner, Drawing())
        drawing.draw(canvas, key, _paint_all_axes, canvas, shown)


def paint_axes(world: World, canvas: Canvas) -> None:
    AxesPainter.of(world).paint(world, canvas)


def _paint_all_axes(canvas: Canvas, shown: Iterable[Any]) -> None:
    for _, (axes, origin) in shown:
        _paint_axes(canvas, axes, origin)


def _paint_axes(canvas: Canvas, axes: Axes, origin: Position) -> None:
    view = canvas.view
    pen, color = canvas.world(axes.z), axes.color
    low, high = (view.centre + view.half * (way / view.scale) - origin for way in (-1, 1))
    margin = Vec2(44, 22) * pen.unit
    at = Vec2(*np.clip(0, low + margin, np.maximum(high - margin / 2, low + margin)))
    for axis, way in enumerate((Vec2(1, 0), Vec2(0, 1))):
        count = (high - low)[axis] / (80 * pen.unit)
        marks = ticks(low[axis], high[axis], count)
        if axes.spacing > 20 * pen.unit:
            whole = range(
                math.ceil(low[axis] / axes.spacing), math.floor(high[axis] / axes.spacing) + 1
            )
            marks = [(n * axes.spacing, f"{n * axes.spacing:.9g}") for n in whole]
        ends = np.array([[low, high]] * len(marks)).reshape(-1, 2, 2)
        ends[:, :, axis] = np.array([value for value, _ in marks])[:, None]
        shades = np.array([(*color[:3], 35 if value else 200) for value, _ in marks], np.uint8)
        ends += tuple(origin)
        pen.lines(ends[:, 0], ends[:, 1], shades.reshape(-1, 4), 1)
        for value, text in (mark for mark in marks if mark[0] or not axis):
            place = origin + at + way * (value - at[axis]) + (-4 * pen.unit, -3 * pen.unit)
            pen.label(text, place, color, 11, "top-right")


class FieldPainter(Resource):
    """Keeps each map until it is out of date."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._maps: dict[tuple[int, int], tuple[Any, Any, Drawing]] = {}

    def paint(self, world: World, canvas: Canvas) -> None:
        view, shown = canvas.view, world.query(FieldMap, without=Hidden)
        self._maps = {key: one for key, one in self._maps.items() if key[0] in dict(shown)}
        for entity, (field,) in shown:
            step = _SAMPLE * view.unit / view.scale
            corner = Vec2(
                *map(math.floor, (view.centre - view.half / view.scale) / (step * _ARROW_EVERY))
            )
            key = (
                corner,
                step,
                view.size,
                world.time // field.seconds,
                values_of(field),
                repr((field.probe, vars(field.force))),
            )
            if self._maps.get((entity, view.owner), [None])[0] != key:
                survey = _survey(world, field, corner * _ARROW_EVERY, step, view)
                self._maps[entity, view.owner] = key, survey, Drawing()
            _, survey, drawing = self._maps[entity, view.owner]
            drawing.draw(canvas, view.centre, _paint_map, canvas, field, step, *survey)


def _paint_map(
    canvas: Canvas, field: FieldMap, step: float, points: Array, forces: Array, page: Page | None
) -> None:
    view = canvas.view
    if page:
        quad, pose = np.zeros(1, QUAD), np.array([[0, 0, 0, view.scale]], np.float32)
        (left, bottom), (right, top) = points[[0, -1], [0, -1]] - np.array(view.centre)
        quad["corners"] = np.array([left, bottom, right, top]) + step / 2 * np.array([-1, -1, 1, 1])
        quad["texels"], quad["flags"] = (0, 0, *points.shape[1::-1]), (1, 0, 0, 0)
        quad["tint"] = 255, 255, 255, 255 * field.opacity
        canvas.add(Batch(pose, quad, field.z, page, filtered=True))
    if field.arrows:
        some = np.s_[::_ARROW_EVERY, ::_ARROW_EVERY]
        size = np.hypot(*forces[some].T).T[..., None]
        # Lengths go by rank, since a field may span many powers of ten.
        ways = forces[some] / np.where(size > 0, size, 1) * step * (1.2 + 1.3 * _ranks(size))
        ink = (232, 236, 244, 255 * field.opacity)
        canvas.world(field.z + 0.5).arrows(points[some] - ways / 2, ways, ink, 1.4)


def _ranks(values: Array) -> Array:
    """From 0 to 1, and alike for equal values."""
    order = np.sort(values, axis=None)
    return (order.searchsorted(values) + order.searchsorted(values, "right")) / (2 * values.size)


def _survey(world: World, field: FieldMap, corner: Vec2, step: float, view: Viewport) -> Any:
    """In a fork, so that the probes change nothing."""
    columns, rows = (int(side / view.scale / step) + _ARROW_EVERY + 2 for side in view.size)
    points = (np.indices((columns, rows)).T + corner) * step
    if field.force not in world.processors:
        return points, np.zeros_like(points), None
    forces = [one for one in world.processors if type(one) is type(field.force)]
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), world.fork() as fork:
        force = [one for one in fork.processors if type(one) is type(field.force)][
            forces.index(field.force)
        ]
        parts = {type(part): copy(part) for part in (Mass(1e-30), *field.probe)}
        probes = fork.spawn_many(Position.many(points.reshape(-1, 2)), *parts.values())
        table = table_of(fork)
        seats = np.array([table.row_of[entity] for entity in probes])
        bodies = Bodies(table, seats, (), fork.time, fork.dt)
        given: Any = force.force(bodies) if gives(force, "force") and field.arrows else 0.0
        pushes = np.broadcast_to(getattr(given, "force", given), (len(probes), 2)).reshape(
            points.shape
        )
        has_potential = gives(force, "potential") and field.potential
        depths = (
            np.broadcast_to(force.potential(bodies), (len(probes), 1)) if has_potential else None
        )
    if depths is None:
        return points, np.nan_to_num(pushes), None
    share = _ranks(np.nan_to_num(depths).reshape(rows, columns, 1))
    colors = (_LOW + (_HIGH - _LOW) * share) * (0.8 + 0.2 * np.cos(share * 10 * math.tau))
    page = Page(columns, rows)
    page.write(np.dstack([colors, np.full_like(share, 255)]).astype(np.uint8), 0, 0)
    return points, np.nan_to_num(pushes), page


def paint_fields(world: World, canvas: Canvas) -> None:
    registry_of(world).context.within(FieldPainter.of(world).paint, world, canvas)
