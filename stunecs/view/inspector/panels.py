"""The panels of text: one entity's components, and the time per processor."""

from __future__ import annotations

import dataclasses
import reprlib
import textwrap
from itertools import islice
from pathlib import PurePath
from time import perf_counter
from typing import Any

import esper

from ...ecs.component import Component, fields_of
from ...ecs.processor import name_of
from ...ecs.resources import registry_of
from ...ecs.vector import Vec2
from ...play.graphics.sprites import Sheet
from ...rigid import queries
from ...world import World
from ..canvas import Canvas, Pen
from . import style
from .overlay import colored_forces

_MAX_FIELDS = 60

Line = tuple[str, Any]
"""Words, and their colour."""

# In screen units:
BAR_HEIGHT = 54.0
_SIZE, _PITCH, _LETTER = 11.0, 14.5, 6.9
_MARGIN, _PADDING = 8.0, 8.0

_COLUMNS = 44
ENTITY_WIDTH = _COLUMNS * _LETTER + 2 * _PADDING + _MARGIN
_MAX_CONTACTS = 4
_MAX_TIMINGS = 14

_PERIOD = 0.5
"""Readings are means over this many seconds, so that they stand still long enough to read."""


class _Brief(reprlib.Repr):
    """Four digits, few items, and the fields of objects that have no repr of their own."""

    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxtuple, self.maxlist, self.maxstring, self.maxother = 3, 4, 4, 40, 60

    def repr1(self, x: Any, level: int) -> str:
        if isinstance(x, float):
            return f"{x + 0.0:.4g}"
        if isinstance(x, Vec2):
            return f"({x.x + 0.0:.4g}, {x.y + 0.0:.4g})"
        if isinstance(x, Sheet):
            return PurePath(str(x.image)).name
        if callable(x) and hasattr(x, "__name__"):
            return str(x.__name__)
        if (fields := _fields_of(x)) is None:
            return super().repr1(x, level)
        listed = (f"{name}={self.repr1(value, level - 1)}" for name, value in fields)
        inside = ", ".join(islice(listed, _MAX_FIELDS)) if level > 0 else "..."
        return f"{type(x).__name__}({inside})"


def _fields_of(thing: Any) -> list[tuple[str, Any]] | None:
    if isinstance(thing, Component):
        names = [field.name for field in fields_of(type(thing))]
    elif dataclasses.is_dataclass(thing):
        names = [field.name for field in dataclasses.fields(thing) if field.repr]
    elif not any("__repr__" in vars(kind) for kind in type(thing).__mro__[:-1]):
        names = [*getattr(thing, "__dict__", ()), *getattr(thing, "__slots__", ())]
    else:
        return None
    return [(name, getattr(thing, name, None)) for name in names if not name.startswith("_")]


describe = _Brief().repr


def entity_lines(world: World, entity: int) -> list[Line]:
    if not world.exists(entity):
        return [(f"Entity {entity} is not there now", style.DIM)]
    sleeps = queries.asleep(world)[registry_of(world).row(entity)]
    lines: list[Line] = [(f"Entity {entity}{', asleep' if sleeps else ''}", style.SELECTED)]
    if forces := colored_forces(world, entity):
        net = sum((force for _, force, _ in forces), Vec2())
        if net.length < 1e-9 * max(force.length for _, force, _ in forces):
            net = Vec2()
        for name, force, color in [*forces, ("net force", net, style.INK)]:
            lines.append((_spread(name, f"{describe(force)} N", _COLUMNS), color))
    lines += _contact_lines(world, entity)
    for component in registry_of(world).context.entities[entity].values():
        wrapped = textwrap.wrap(describe(component), _COLUMNS, subsequent_indent="  ")
        lines += [(text, style.INK) for text in wrapped]
    return lines


def _contact_lines(world: World, entity: int) -> list[Line]:
    pairs, _, _, impulses = queries.touches(world)
    involved, totals = (pairs == entity).any(axis=1), dict[int, float]()
    for (a, b), impulse in zip(pairs[involved].tolist(), impulses[involved].tolist(), strict=True):
        totals[a + b - entity] = totals.get(a + b - entity, 0.0) + impulse
    lines = [
        _spread(f"touches entity {other}", f"{impulse:.3g} N s", _COLUMNS)
        for other, impulse in sorted(totals.items())
    ]
    return _at_most([(text, style.DIM) for text in lines], _MAX_CONTACTS)


def paint_entity(world: World, canvas: Canvas, entity: int, scrolled: int = 0) -> int:
    """Skips `scrolled` lines below the title, or as many as do not fit. Returns how many."""
    height = 2 * canvas.view.half.y / canvas.view.unit - BAR_HEIGHT - 2 * (_MARGIN + _PADDING)
    (title, *rest), room = entity_lines(world, entity), max(int(height / _PITCH) - 1, 2)
    scrolled = max(min(scrolled, len(rest) - room), 0)
    lines = [title, *_at_most(rest[scrolled:], room, "more: scroll here")]
    corner = Vec2(-_MARGIN - _size_of(lines, _COLUMNS).x, -_MARGIN)
    _paint_panel(canvas.screen("top-right", style.TOP), corner, lines, _COLUMNS)
    return scrolled


def paint_timings(readings: dict[str, float], accuracy: float, canvas: Canvas) -> None:
    if not readings:
        return
    slowest = sorted(readings, key=readings.__getitem__, reverse=True)[:_MAX_TIMINGS]
    shown = {name: seconds for name, seconds in readings.items() if name in slowest}
    if len(shown) < len(readings):
        shown[f"{len(readings) - len(shown)} others"] = sum(readings.values()) - sum(shown.values())
    columns = 28
    lines: list[Line] = [(_spread("Processor", "ms per run", columns), style.DIM)]
    lines += [(_spread(n, f"{1000 * s:.2f}", columns), style.INK) for n, s in shown.items()]
    if accuracy < 0.995:
        lines.append((_spread("Solver accuracy", f"{accuracy:.0%}", columns), style.SELECTED))
    corner = Vec2(_MARGIN, BAR_HEIGHT + _MARGIN + _size_of(lines, columns).y)
    _paint_panel(canvas.screen("bottom-left", style.TOP), corner, lines, columns)


def _paint_panel(pen: Pen, top_left: Vec2, lines: list[Line], columns: int) -> None:
    width, height = _size_of(lines, columns)
    pen.boxes(top_left, top_left + (width, -height), style.PANEL, rounding=6)
    for index, (text, color) in enumerate(lines):
        place = top_left + (_PADDING, -_PADDING - index * _PITCH)
        pen.label(text, place, color, _SIZE, "top-left", "mono")


def _size_of(lines: list[Line], columns: int) -> Vec2:
    return Vec2(columns * _LETTER + 2 * _PADDING, len(lines) * _PITCH + 2 * _PADDING)


def _spread(left: str, right: str, columns: int) -> str:
    room = max(columns - len(right) - 1, 1)
    return f"{left[:room]:<{room}} {right}"


def _at_most(lines: list[Line], count: int, more: str = "more") -> list[Line]:
    if len(lines) <= count:
        return lines
    return [*lines[: count - 1], (f"and {len(lines) - count + 1} {more}", style.DIM)]


class Stopwatch:
    """A world calls its processors through this, while it has one."""

    def __init__(self) -> None:
        self.readings: dict[str, float] = {}
        """Mean seconds per run by name, in running order. Processors of one name are summed."""
        self._laps: dict[int, tuple[esper.Processor, float, int]] = {}
        self._stepped = False
        self._waited = _PERIOD

    def __call__(self, processor: esper.Processor, dt: float, per_frame: bool) -> None:
        began = perf_counter()
        processor.process(dt)
        _, seconds, runs = self._laps.get(id(processor), (processor, 0.0, 0))
        self._laps[id(processor)] = processor, seconds + perf_counter() - began, runs + 1
        self._stepped |= not per_frame

    def tick(self, elapsed: float) -> None:
        """Bring the readings up to date if they are due. A pause leaves them standing."""
        self._waited += elapsed
        if self._waited < _PERIOD or not self._stepped:
            return
        self.readings = {}
        for processor, seconds, runs in sorted(self._laps.values(), key=_running_order):
            name = name_of(processor)
            self.readings[name] = self.readings.get(name, 0.0) + seconds / runs
        self._laps, self._stepped, self._waited = {}, False, 0.0


def _running_order(lap: tuple[esper.Processor, float, int]) -> float:
    return -lap[0].priority
