"""The panels of text: one entity's components, and the time per processor."""

from __future__ import annotations

import textwrap
from typing import Any

from ...ecs.resources import registry_of
from ...ecs.vector import Vec2
from ...rigid import debug_data
from ...world import World
from ..canvas import Canvas, Pen
from . import style
from .describing import describe
from .diagram import colored_forces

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


def entity_lines(world: World, entity: int) -> list[Line]:
    if not world.exists(entity):
        return [(f"Entity {entity} is not there now", style.DIM)]
    sleeps = debug_data.asleep(world)[registry_of(world).row(entity)]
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
    pairs, _, _, impulses = debug_data.touches(world)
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


def paint_timings(readings: dict[str, float], canvas: Canvas) -> None:
    if not readings:
        return
    slowest = sorted(readings, key=readings.__getitem__, reverse=True)[:_MAX_TIMINGS]
    shown = {name: seconds for name, seconds in readings.items() if name in slowest}
    if len(shown) < len(readings):
        shown[f"{len(readings) - len(shown)} others"] = sum(readings.values()) - sum(shown.values())
    columns = 28
    lines: list[Line] = [(_spread("Processor", "ms per run", columns), style.DIM)]
    lines += [(_spread(n, f"{1000 * s:.2f}", columns), style.INK) for n, s in shown.items()]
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
