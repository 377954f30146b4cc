"""Live graphs, in panels along the sides of the window."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...ecs.errors import InvalidValueError
from ...ecs.fields import Array
from ...ecs.resources import Resource
from ...ecs.vector import Vec2
from ...play.lab.frame import hides_graphs, regions_of
from ...play.lab.regions import Area
from ...play.recording import PALETTE, SIDES, EnergyBars, Graph, Histogram
from ...world import World
from ..canvas import Canvas, Drawing, PixelPen
from ..glyphs import Layout
from ..instances import SHAPE, color_bytes
from ..projection import Viewport
from ..records import kernels

# In screen units:
_ROW_HEIGHT, _COLUMN_WIDTH, _GAP = 170, 310, 10
_LEAST_HEIGHT = 120
_TEXT, _LINE, _BAR_ROW = 11, 16, 26

_LEFT, _CENTRE, _RIGHT = Vec2(-1, 0), Vec2(), Vec2(1, 0)
_MOST_NUMERALS = 200
_THEORY = np.linspace(0, 1, 120)
"""Where across a histogram its curve is worked out."""
_PANEL, _GRID, _INK = (12, 15, 23, 225), (255, 255, 255, 22), (151, 163, 186)
_BAR_COLORS = {
    **dict(zip(("kinetic", "potential", "heat", "work"), PALETTE, strict=False)),
    "total": PALETTE[7],
    "error": PALETTE[4],
}


class GraphPainter(Resource):
    """Keeps the panels, until the graphs or the window change."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._processors: tuple[Any, ...] = ()
        self._graphs: list[Graph] = []
        self._key: Any = None
        self._panels: list[_Panel] = []

    def paint(self, world: World, canvas: Canvas) -> None:
        if (processors := world.processors) != self._processors:
            self._processors = processors
            self._graphs = [one for one in processors if isinstance(one, Graph)]
        if not self._graphs:
            return
        if (regions := regions_of(world)) and hides_graphs(world, regions):
            return
        graphs = self._graphs
        key = [(graph, graph.side) for graph in graphs], canvas.screen_key(), regions
        if key != self._key:
            panels = _grid(graphs, regions.graphs) if regions else _panels(graphs, canvas.view)
            self._key, self._panels = key, [*panels]
        pen = canvas.screen(z=-1)
        for panel in self._panels:
            panel.paint(world, canvas, pen)


def paint_graphs(world: World, canvas: Canvas) -> None:
    GraphPainter.of(world).paint(world, canvas)


def _panels(graphs: list[Graph], view: Viewport) -> Iterator[_Panel]:
    # What is still free, as [[left, bottom], [right, top]]. Each side takes a strip off it.
    free = np.outer((-1, 1), view.half / view.unit - (_GAP / 2, _GAP / 2))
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
            low, high = Vec2(*(strip[0] + _GAP / 2).tolist()), Vec2(*(strip[1] - _GAP / 2).tolist())
            yield _panel(graph, low, high)


def _grid(graphs: list[Graph], area: Area) -> Iterator[_Panel]:
    """They fill a lab's area for graphs, in rows. Any shorter row comes first."""
    rows = min(max(int(area.size.y / _LEAST_HEIGHT), 1), len(graphs))
    tops = np.linspace(area.top, area.bottom - _GAP, rows + 1).tolist()
    for row in range(rows):
        sharing = graphs[row * len(graphs) // rows : (row + 1) * len(graphs) // rows]
        lefts = np.linspace(area.left, area.right + _GAP, len(sharing) + 1).tolist()
        for index, graph in enumerate(sharing):
            low, high = Vec2(lefts[index], tops[row + 1]), Vec2(lefts[index + 1], tops[row])
            yield _panel(graph, low + (0, _GAP), high - (_GAP, 0))


def _panel(graph: Graph, low: Vec2, high: Vec2) -> _Panel:
    return (_Bars if isinstance(graph, EnergyBars) else _Curves)(graph, low, high)


class _Numerals:
    """Writes short texts that recur in other places, such as an axis's, and sets each only once."""

    def __init__(self) -> None:
        self._set: dict[tuple[str, float], tuple[Layout, float]] = {}

    def layout(self, canvas: Canvas, text: str, size: float) -> tuple[Layout, float]:
        if (found := self._set.get((text, size))) is None:
            if len(self._set) > _MOST_NUMERALS:
                self._set.clear()
            found = self._set[text, size] = canvas.set_text(
                text, "sans", size * canvas.view.unit, _LEFT
            )
        return found

    def width(self, canvas: Canvas, text: str, size: float = _TEXT) -> float:
        layout, scale = self.layout(canvas, text, size)
        return layout.width * scale / canvas.view.unit

    def write(
        self, canvas: Canvas, pen: PixelPen, text: str, x: float, y: float, side: Vec2,
        color: Any = _INK, size: float = _TEXT,
    ) -> None:  # fmt: skip
        unit = canvas.view.unit
        pen.block(*self.layout(canvas, text, size), (x * unit, y * unit), side, color)


class _Panel:
    """One graph's place, with the parts of it that seldom change."""

    def __init__(self, graph: Any, low: Vec2, high: Vec2) -> None:
        self._graph, self._low, self._high = graph, low, high
        self._numerals = _Numerals()
        self._frame, self._up, self._across = Drawing(), Drawing(), Drawing()
        """The last two are the labels and lines along each axis."""

    def paint(self, world: World, canvas: Canvas, pen: PixelPen) -> None:
        raise NotImplementedError

    def _paint_frame(self, canvas: Canvas, pen: PixelPen, bottom: float) -> float:
        """The panel and its heading. Returns the y of the heading's last line."""
        key = self._graph.title, [*self._graph.labels], [*self._graph.colors], bottom
        return float(self._frame.draw(canvas, key, self._paint_heading, canvas, pen, bottom))

    def _paint_heading(self, canvas: Canvas, pen: PixelPen, bottom: float) -> float:
        """The title and the legend take as many lines as they need."""
        graph, low, high = self._graph, self._low, self._high
        pen.boxes((low.x, bottom), high, _PANEL, _GRID, 1, rounding=6)
        x, y = low.x + 10, high.y - 13
        legend = list(zip(graph.labels, graph.colors, strict=True)) if graph.labels[1:] else []
        for text, color in [(graph.title, (235, 240, 250, 255)), *legend]:
            width = self._numerals.width(canvas, text, _TEXT + 1)
            if x > low.x + 10 and x + width > high.x - 10:
                x, y = low.x + 10, y - _LINE
            pen.label(text, (x, y), color, _TEXT + 1, "left")
            x += width + 14
        return y


class _Bars(_Panel):
    """A row for each, with its label, its bar and its value. The panel is no taller than those."""

    def __init__(self, graph: Any, low: Vec2, high: Vec2) -> None:
        super().__init__(graph, low, high)
        self._whole = Drawing()

    def paint(self, world: World, canvas: Canvas, pen: PixelPen) -> None:
        graph = self._graph
        key = graph.title, [*graph.labels], [*graph.colors], [*graph.bars], graph.extent
        self._whole.draw(canvas, key, self._paint, canvas, pen)

    def _paint(self, canvas: Canvas, pen: PixelPen) -> None:
        bars, (low, high) = self._graph.bars, (self._low, self._high)
        row = min(_BAR_ROW, (high.y - low.y - 36) / len(bars))
        size, top, bottom = min(_TEXT + 1, 0.8 * row), high.y - 28, high.y - 36 - row * len(bars)
        if size <= 0:
            return
        self._paint_frame(canvas, pen, bottom)
        heights = [top - row * (index + 0.5) for index in range(len(bars))]
        names = [(kind, label, y) for (kind, label, _), y in zip(bars, heights, strict=True)]
        widest, colors = self._up.draw(canvas, names, self._paint_names, canvas, pen, names, size)
        left, right = low.x + 18 + min(widest, (high.x - low.x) / 2), high.x - 62
        least, most = self._graph.extent
        span = most - least or 1.0
        zero = left - least / span * (right - left)
        pen.lines((zero, top), (zero, bottom + 8), _INK, 1)
        rule = next(y for kind, _, y in names if kind == "total") + row / 2
        self._across.draw(
            canvas, rule, pen.lines, (low.x + 10, rule), (high.x - 10, rule), _GRID, 1
        )
        tips = [zero + joules / span * (right - left) for _, _, joules in bars]
        lows, highs = (
            [(zero, y - 0.3 * row) for y in heights],
            [(tip, y + 0.3 * row) for tip, y in zip(tips, heights, strict=True)],
        )
        pen.boxes(lows, highs, colors)
        # All are rounded alike, so that they can be added up, and noise reads as 0.
        digits = 3 - math.floor(math.log10(span))
        for (kind, _, joules), y in zip(bars, heights, strict=True):
            shown = round(joules, digits) + 0.0
            text = f"{shown:.{digits}f}" if 0 <= digits <= 5 else f"{shown:.3g}"
            self._numerals.write(canvas, pen, text, high.x - 10, y, _RIGHT, _BAR_COLORS[kind], size)

    def _paint_names(
        self, canvas: Canvas, pen: PixelPen, names: list[Any], size: float
    ) -> tuple[float, Array]:
        """Returns the width of the widest, and the bars' colours."""
        for kind, label, y in names:
            pen.label(label, (self._low.x + 10, y), _BAR_COLORS[kind], size, "left")
        colors = np.array([color_bytes(_BAR_COLORS[kind]) for kind, _, _ in names])
        return max(self._numerals.width(canvas, label, size) for _, label, _ in names), colors


class _Scale(NamedTuple):
    """Takes values from `least` over a `span` to screen units from `start` over a `length`."""

    least: float
    span: float
    start: float
    length: float

    def place(self, value: Any) -> Any:
        return self.start + (value - self.least) / self.span * self.length


class _Curves(_Panel):
    """A graph or a histogram."""

    def paint(self, world: World, canvas: Canvas, pen: PixelPen) -> None:
        graph, low, high = self._graph, self._low, self._high
        samples, unit = graph._table(), ""
        if isinstance(graph, Histogram):
            start, span = float(graph.edges[0]), float(graph.edges[-1] - graph.edges[0])
            bars, places = samples.sum(axis=0)[1:] / len(samples), start + span * _THEORY
            theory = np.broadcast_to(
                graph.curve(world, places) if graph.curve else np.nan, len(places)
            )
            values = _extent(np.concatenate([[0], bars, theory])[:, None], 0, 1)
        else:
            values = _extent(samples, 1, samples.shape[1], graph.across)
            if graph.against is None:
                start = max(samples.item(0, 0), samples.item(-1, 0) - graph.seconds)
                span, unit = graph.seconds, " s"
            else:
                start, last = _extent(samples, graph.across, graph.across + 1)
                span = last - start
        top = self._paint_frame(canvas, pen, low.y) - 14
        up = _Scale(values[0], values[1] - values[0], low.y + 22, top - (low.y + 22))
        left = self._up.draw(canvas, up, self._paint_values, canvas, pen, up, values[1])
        across = _Scale(start, span, left, high.x - 14 - left)
        if across.length <= 0 or up.length <= 0:
            return
        self._across.draw(canvas, (across, top), self._paint_moments, canvas, pen, across, up, unit)
        if isinstance(graph, Histogram):
            edges, tops = across.place(graph.edges), up.place(bars)
            corners = np.array(
                [edges[:-1] + 0.5, np.full(len(bars), up.place(0)), edges[1:] - 0.5, tops]
            ).T[bars > 0]
            pen.boxes(corners[:, :2], corners[:, 2:], PALETTE[0])
            pen.path(np.array([across.place(places), up.place(theory)]).T, PALETTE[1], 2.5)
            return
        if graph.against is not None:
            self._numerals.write(canvas, pen, graph.against, high.x - 18, up.start + 10, _RIGHT)
        # The fields of both scales as complex numbers, with the last two in pixels.
        least, spans, corner, size = map(complex, across, up)
        box = least, spans, corner * canvas.view.unit, size * canvas.view.unit
        styles, inks = np.empty(samples.size, SHAPE), _inks(*graph.colors)
        if len(graph.colors) != samples.shape[1] - 1 - (graph.against is not None):
            raise InvalidValueError(f"the graph {graph.title!r} needs one colour for each curve")
        pen.shapes(styles, kernels().draw_curves(samples, graph.across, *box, *inks, styles))

    def _paint_values(self, canvas: Canvas, pen: PixelPen, up: _Scale, most: float) -> float:
        """Their labels and grid lines. Returns the x at which the plot begins."""
        marks = ticks(up.least, most, min((up.length + 22) / 32, 8))
        margin = max([self._numerals.width(canvas, text) for _, text in marks], default=0)
        left, right = self._low.x + (margin + 14), self._high.x - 14
        if marks and left < right and up.length > 0:
            heights = [up.place(value) for value, _ in marks]
            for y, (_, text) in zip(heights, marks, strict=True):
                self._numerals.write(canvas, pen, text, left - 6, y, _RIGHT)
            pen.lines([(left, y) for y in heights], [(right, y) for y in heights], _GRID, 1)
        return left

    def _paint_moments(
        self, canvas: Canvas, pen: PixelPen, across: _Scale, up: _Scale, unit: str
    ) -> None:
        marks = ticks(across.least, across.least + across.span, across.length / 75)
        places, top = [across.place(moment) for moment, _ in marks], up.start + up.length
        for x, (_, text) in zip(places, marks, strict=True):
            self._numerals.write(canvas, pen, text + unit, x, up.start - 11, _CENTRE)
        pen.lines([(x, up.start) for x in places], [(x, top) for x in places], _GRID, 1)


@lru_cache(maxsize=64)
def _inks(*colors: Any) -> tuple[Array, Array]:
    """The curves' colours as words, and their widths. Earlier ones show from behind later ones."""
    words = np.array([*map(color_bytes, colors)]).view(np.uint32).ravel()
    return words, np.interp(range(len(colors)), (0, len(colors) - 1), (4.5, 1.5))


def _extent(samples: Array, first: int, stop: int, skipped: int = -1) -> tuple[float, float]:
    """The span of some columns' values, with some room. Rounding noise is not magnified."""
    low, high = kernels().find_extent(samples, first, stop, skipped)
    size = max(abs(low), abs(high))
    room = max(0.06 * (high - low), 1e-6 * size) if size > 1e-290 else 1.0
    return low - room, high + room


def ticks(low: float, high: float, about: float) -> Sequence[tuple[float, str]]:
    """Round values between `low` and `high`, with labels that tell them apart."""
    rough = (high - low) / max(about, 2)
    if not rough > 0:
        return []
    power = 10.0 ** math.floor(math.log10(rough))
    step = power * next(factor for factor in (1, 2, 5, 10) if factor * power >= 0.8 * rough)
    digits = max(math.ceil(math.log10(max(abs(low), abs(high)) / step)) + 1, 6)
    return _marks(step, math.ceil(low / step), math.floor(high / step + 1e-9), digits)


@lru_cache(maxsize=64)
def _marks(step: float, first: int, last: int, digits: int) -> tuple[tuple[float, str], ...]:
    return tuple((k * step, f"{k * step:.{digits}g}") for k in range(first, last + 1))
