"""Live graphs, in panels along the sides of the window."""

import math
from typing import Any

import numpy as np

from ...ecs.fields import Array
from ...ecs.vector import Vec2
from ...play.recording import PALETTE, SIDES, EnergyBars, Graph, Histogram
from ...world import World
from ..canvas import Canvas, Pen

# In screen units:
_ROW_HEIGHT, _COLUMN_WIDTH, _GAP = 170, 310, 10
_TEXT, _LINE, _BAR_ROW = 11, 16, 26

_PANEL, _GRID, _INK = (12, 15, 23, 225), (255, 255, 255, 22), (151, 163, 186)
_BAR_COLORS = {
    **dict(zip(("kinetic", "potential", "heat", "work"), PALETTE, strict=False)),
    "total": PALETTE[7],
    "error": PALETTE[4],
}


def paint_graphs(world: World, canvas: Canvas) -> None:
    graphs = [processor for processor in world.processors if isinstance(processor, Graph)]
    # What is still free, as [[left, bottom], [right, top]]. Each side takes a strip off it.
    free = np.outer((-1, 1), canvas.view.half / canvas.view.unit - (_GAP / 2, _GAP / 2))
    for side in SIDES:
        if not (sharing := [graph for graph in graphs if graph.side == side]):
            continue
        axis, far = side in ("bottom", "top"), side in ("top", "right")
        strip, depth = free.copy(), _ROW_HEIGHT if axis else _COLUMN_WIDTH
        free[int(far), int(axis)] += -depth if far else depth
        strip[int(not far), int(axis)] = free[int(far), int(axis)]
        first, last = strip[:, int(not axis)]
        cuts = np.linspace(first, last, len(sharing) + 1)
        for index, graph in enumerate(sharing if axis else sharing[::-1]):
            strip[:, int(not axis)] = cuts[index : index + 2]
            low, high = Vec2(*strip[0] + _GAP / 2), Vec2(*strip[1] - _GAP / 2)
            if isinstance(graph, EnergyBars):
                _paint_bars(graph, canvas, low, high)
            else:
                _paint_graph(world, graph, canvas, low, high)


def _paint_bars(graph: EnergyBars, canvas: Canvas, low: Vec2, high: Vec2) -> None:
    """A row for each, with its label, its bar and its value. The panel is no taller than those."""
    pen, count = canvas.screen(z=-1), len(graph.bars)
    row = min(_BAR_ROW, (high.y - low.y - 36) / count)
    size, top, bottom = min(_TEXT + 1, 0.8 * row), high.y - 28, high.y - 36 - row * count
    if size <= 0:
        return
    pen.boxes((low.x, bottom), high, _PANEL, _GRID, 1, rounding=6)
    _paint_heading(graph, canvas, pen, Vec2(low.x + 10, high.y - 13), high.x - 10)
    widest = max(_width(canvas, label, size) for _, label, _ in graph.bars)
    left, right = low.x + 18 + min(widest, (high.x - low.x) / 2), high.x - 62
    least, most = graph.extent
    span = most - least or 1.0
    zero = left - least / span * (right - left)
    # All are rounded alike, so that they can be added up, and noise reads as 0.
    digits = 3 - math.floor(math.log10(span))
    pen.lines((zero, top), (zero, bottom + 8), _INK, 1)
    for index, (kind, label, joules) in enumerate(graph.bars):
        y, color = top - row * (index + 0.5), _BAR_COLORS[kind]
        tip, shown = zero + joules / span * (right - left), round(joules, digits) + 0.0
        if kind == "total":
            pen.lines((low.x + 10, y + row / 2), (high.x - 10, y + row / 2), _GRID, 1)
        pen.label(label, (low.x + 10, y), color, size, "left")
        pen.boxes((zero, y - 0.3 * row), (tip, y + 0.3 * row), color)
        text = f"{shown:.{digits}f}" if 0 <= digits <= 5 else f"{shown:.3g}"
        pen.label(text, (high.x - 10, y), color, size, "right")


def _paint_graph(world: World, graph: Graph, canvas: Canvas, low: Vec2, high: Vec2) -> None:
    pen, samples = canvas.screen(z=-1), graph._table()
    time, curves = samples[:, graph.across], np.delete(samples, [0, graph.across], axis=1)
    start, span, unit = max(time[0], time[-1] - graph.seconds), graph.seconds, " s"
    if isinstance(graph, Histogram):
        start, span, unit, bars = graph.edges[0], np.ptp(graph.edges), "", curves.mean(axis=0)
        time = np.linspace(start, start + span, 120)
        theory = np.broadcast_to(graph.curve(world, time) if graph.curve else np.nan, 120)
        curves = np.concatenate([[0], bars, theory])
    elif graph.against is not None:
        start, last = _extent(time)
        span, unit = last - start, ""
    pen.boxes(low, high, _PANEL, _GRID, 1, rounding=6)
    top = _paint_heading(graph, canvas, pen, Vec2(low.x + 10, high.y - 13), high.x - 10) - 14

    bottom_value, top_value = _extent(curves)
    value_ticks = ticks(bottom_value, top_value, min((top - low.y) / 32, 8))
    margin = max((_width(canvas, text) for _, text in value_ticks), default=0)
    corner, end = low + (margin + 14, 22), Vec2(high.x - 14, top)
    if end.x <= corner.x or end.y <= corner.y:
        return

    def x_of(moment: Any) -> Any:
        return corner.x + (moment - start) / span * (end.x - corner.x)

    def y_of(value: Any) -> Any:
        return corner.y + (value - bottom_value) / (top_value - bottom_value) * (end.y - corner.y)

    grid = []
    for value, text in value_ticks:
        y = float(y_of(value))
        grid.append((corner.x, y, end.x, y))
        pen.label(text, (corner.x - 6, y), _INK, _TEXT, "right")
    for moment, text in ticks(start, start + span, (end.x - corner.x) / 75):
        x = float(x_of(moment))
        grid.append((x, corner.y, x, end.y))
        pen.label(text + unit, (x, corner.y - 11), _INK, _TEXT)
    lines = np.reshape(grid, (-1, 4))
    pen.lines(lines[:, :2], lines[:, 2:], _GRID, 1)

    if isinstance(graph, Histogram):
        edges, floor = x_of(graph.edges), np.full(len(bars), y_of(0))
        corners = np.column_stack([edges[:-1] + 0.5, floor, edges[1:] - 0.5, y_of(bars)])
        pen.boxes(corners[bars > 0, :2], corners[bars > 0, 2:], PALETTE[0])
        return pen.path(np.column_stack([x_of(time), y_of(theory)]), PALETTE[1], 2.5)
    if graph.against is not None:
        pen.label(graph.against, (end.x - 4, corner.y + 10), _INK, _TEXT, "right")
    shown = time >= start
    with np.errstate(all="ignore"):  # the pen leaves out what is not finite
        for index, (curve, color) in enumerate(zip(curves[shown].T, graph.colors, strict=True)):
            width = np.interp(index, (0, len(graph.colors) - 1), (4.5, 1.5))
            points = np.column_stack([x_of(time[shown]), y_of(curve)])
            pen.lines(points[:-1], points[1:], color, width)


def _paint_heading(graph: Graph, canvas: Canvas, pen: Pen, place: Vec2, right: float) -> float:
    """The title and the legend, on as many lines as they need. Returns the y of the last."""
    x, y = place
    legend = list(zip(graph.labels, graph.colors, strict=True)) if graph.labels[1:] else []
    for text, color in [(graph.title, (235, 240, 250, 255)), *legend]:
        width = _width(canvas, text, _TEXT + 1)
        if x > place.x and x + width > right:
            x, y = place.x, y - _LINE
        pen.label(text, (x, y), color, _TEXT + 1, "left")
        x += width + 14
    return y


def _width(canvas: Canvas, text: str, size: float = _TEXT) -> float:
    layout, scale = canvas.set_text(text, "sans", size * canvas.view.unit, Vec2(-1, 0))
    return layout.width * scale / canvas.view.unit


def _extent(curves: Array) -> tuple[float, float]:
    """The span of the finite values, with some room. Rounding noise is not magnified."""
    values = curves[np.abs(curves) < 1e300]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    size = max(abs(low), abs(high))
    room = max(0.06 * (high - low), 1e-6 * size) if size > 1e-290 else 1.0
    return low - room, high + room


def ticks(low: float, high: float, about: float) -> list[tuple[float, str]]:
    """Round values between `low` and `high`, with labels that tell them apart."""
    rough = (high - low) / max(about, 2)
    if not rough > 0:
        return []
    power = 10.0 ** math.floor(math.log10(rough))
    step = power * next(factor for factor in (1, 2, 5, 10) if factor * power >= 0.8 * rough)
    values = [k * step for k in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]
    digits = max(math.ceil(math.log10(max(abs(low), abs(high)) / step)) + 1, 6)
    return [(value, f"{value:.{digits}g}") for value in values]
