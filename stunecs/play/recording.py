"""Quantities over time, as arrays, CSV files, figures and graphs in the window."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from io import BytesIO, StringIO
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np

from ..ecs import InvalidTypeError, InvalidValueError, NotFoundError, Processor, StateError
from ..ecs.checks import positive, whole
from ..ecs.declarations import listed_as
from ..ecs.errors import suggestion
from ..ecs.fields import Array
from ..ecs.processor import require_arguments
from ..history.atomic_write import replacing
from ..history.keepers import KEEPERS, append_only
from ..rigid.account import EnergyAccount
from .graphics.colors import ColorLike, rgba

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Quantities: TypeAlias = Mapping[str, Callable[[Any], Any]]

MAX_VALUES = 200_000_000
TIME_LABEL = "time (s)"

Side: TypeAlias = Literal["bottom", "top", "left", "right"]
SIDES = get_args(Side)
PALETTE = (
    *("#4fb4ff", "#ffc857", "#ff6b81", "#5fe0a0", "#c39bff", "#ff9f5a"),
    *("#62e3e8", "#f5f5f5", "#b5d94c", "#ff8fd8", "#8f9cff", "#c9a98b"),
)
_SAMPLES = 1200
_DEFAULT_STEPS = 600
_BARS_OF_A_KIND = 4
_TRACE = 1e-4


@listed_as("Recording")
class Recording(Processor):
    """Samples of named functions of the world. `World.record` starts one.

    `recording[name]` is an array with one row per sample, to go with `recording.time`. An unknown
    name raises `NotFoundError`.
    """

    def __init__(
        self, world: Any, quantities: Quantities, every: int = 1, keep: int | None = None
    ) -> None:
        if not isinstance(quantities, Mapping) or not quantities:
            raise InvalidTypeError(f"expected {{name: fn(world), ...}}, not {quantities!r}")
        for name, function in quantities.items():
            if not isinstance(name, str) or not callable(function):
                raise InvalidTypeError(f"expected name: fn(world), not {name!r}: {function!r}")
        self._quantities = dict(quantities)
        self._every = whole("every", every, 1)
        self._keep = None if keep is None else whole("keep", keep, 1)
        self._calls = 0
        first = {name: _numbers(name, quantities[name](world)) for name in quantities}
        self._shapes = {name: value.shape for name, value in first.items()}
        # One row per sample: its time, then each quantity's numbers.
        self._rows = np.concatenate([[world.time], *map(np.ravel, first.values())])[None]
        self._stop = 1

    def process(self, dt: float | None = None, *_: Any, **__: Any) -> None:
        world = self.world
        self._calls += 1
        if self._calls % self._every or self not in world.processors:  # its scene may have ended
            return
        self._take_sample(world)

    def _take_sample(self, world: Any) -> None:
        values, are_floats = [world.time], True
        for name, function in self._quantities.items():
            value, shape = function(world), self._shapes[name]
            if shape or not isinstance(value, float):  # a plain float needs no array
                value, are_floats = _numbers(name, value), False
                if value.shape != shape:
                    raise InvalidValueError(
                        f"{name!r} had shape {shape}, and now has {value.shape}"
                    )
            values.append(value)
        self._append(values if are_floats else np.concatenate([*map(np.ravel, values)]))

    def _append(self, row: Any) -> None:
        """It replaces the samples from its time on, as after the world was rewound."""
        if self._stop and row[0] <= self._rows[self._stop - 1, 0]:
            self._stop = int(np.searchsorted(self._rows[: self._stop, 0], row[0]))
            self._rows = self._rows[: self._stop + 1].copy()  # snapshots share the old array
        if self._stop == len(self._rows):
            self._make_room()
        self._rows[self._stop] = row
        self._stop += 1

    def _make_room(self) -> None:
        kept = self._table()
        room = min(len(kept), MAX_VALUES // kept.shape[1] - len(kept))
        if room <= 0:
            raise StateError(
                f"a recording holds at most {MAX_VALUES:,} numbers; pass `every` or `keep`"
            )
        self._rows, self._stop = np.concatenate([kept, kept[:room]]), len(kept)

    def _table(self) -> Array:
        start = 0 if self._keep is None else max(self._stop - self._keep, 0)
        return self._rows[start : self._stop]

    @property
    def time(self) -> Array:
        """The world's time at each sample."""
        return self._table()[:, 0].copy()

    def __getitem__(self, name: str) -> Array:
        table, start = self._table(), 1
        for known, shape in self._shapes.items():
            stop = start + int(np.prod(shape))
            if known == name:
                return table[:, start:stop].reshape(len(table), *shape).copy()
            start = stop
        raise NotFoundError(f"{name!r} is not recorded{suggestion(name, self._shapes)}")

    def _labels(self, name: str) -> Iterator[str]:
        """One label for each number of a quantity, such as `ball.x` and `balls[3].y`."""
        shape = self._shapes[name]
        outer, parts = (shape[:-1], (".x", ".y")) if shape[-1:] == (2,) else (shape, ("",))
        for index in np.ndindex(outer):
            for part in parts:
                yield name + "".join(f"[{i}]" for i in index) + part

    def _all_labels(self) -> list[str]:
        return [label for name in self._shapes for label in self._labels(name)]

    @property
    def data(self) -> dict[str, Array]:
        """The columns of `to_csv` by their headings, as `pandas.DataFrame` takes them."""
        return dict(zip([TIME_LABEL, *self._all_labels()], self._table().T.copy(), strict=True))

    def _repr_html_(self) -> str:
        from base64 import b64encode
        from html import escape

        with suppress(StateError):
            self.figure().savefig(file := BytesIO(), format="png")
            picture = b64encode(file.getvalue()).decode()
            return f'<img alt="A recording" src="data:image/png;base64,{picture}">'
        rows = [[*self.data][:12], *([f"{x:.6g}" for x in row[:12]] for row in self._table()[-10:])]
        cells = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write a header and one line per sample to `path`, with a column for each number."""
        with replacing(path) as file:
            file.writelines(self._csv())

    def _csv(self) -> Iterator[bytes]:
        """Its lines. NaN is an empty cell."""
        import csv

        # Spreadsheets run a cell that starts like a formula, and need the BOM to assume UTF-8.
        csv.writer(header := StringIO()).writerow(
            f"'{label}" if label.lstrip().startswith(("=", "+", "-", "@")) else label
            for label in [TIME_LABEL, *self._all_labels()]
        )
        yield header.getvalue().encode("utf-8" if header.getvalue().isascii() else "utf-8-sig")
        for row in self._table():
            yield (",".join(map(repr, row.tolist())).replace("nan", "") + "\r\n").encode()

    def figure(self, *names: str) -> Figure:
        """A matplotlib figure of the quantities in `names`, or of all, against time.

        Raises `StateError` if matplotlib is not installed.
        """
        try:
            from matplotlib.figure import Figure
        except ImportError as error:
            raise StateError("figures need matplotlib: pip install 'stunecs[plot]'") from error
        figure = Figure(layout="constrained")
        axes, time = figure.subplots(), self.time
        labels: list[str] = []
        for name in names or self._shapes:
            axes.plot(time, self[name].reshape(len(time), -1))
            labels += self._labels(name)
        axes.set_xlabel(TIME_LABEL)
        axes.grid(alpha=0.3)
        # Set afterwards: matplotlib reads "$" as maths, and hides a label that starts with "_".
        legend = axes.legend(axes.lines[:12], ["label"] * len(labels[:12]))
        for text, label in zip(legend.get_texts(), labels, strict=False):
            text.set(text=label, parse_math=False)
        return figure


KEEPERS[Recording] = append_only("_rows", "_stop")


@listed_as("Graph")
class Graph(Recording):
    """The last `seconds` of some quantities, for `World.graph`."""

    def __init__(
        self,
        world: Any,
        title: str,
        quantities: Quantities,
        seconds: float | None,
        side: str,
        colors: Sequence[ColorLike] | None,
        against: str | None = None,
    ) -> None:
        if not isinstance(title, str):
            raise InvalidTypeError(f"a graph's title must be text, not {title!r}")
        if side not in SIDES:
            raise InvalidValueError(f"unknown side {side!r}{suggestion(side, SIDES)}")
        self.title, self.side = title, side
        self.seconds = (
            _DEFAULT_STEPS * world.dt if seconds is None else positive("seconds", seconds)
        )
        steps = self.seconds / world.dt
        every = math.ceil(steps / _SAMPLES)
        super().__init__(world, quantities, every, keep=math.ceil(steps / every) + 1)
        self.labels = self._all_labels()
        if against is not None and against not in self.labels:
            raise NotFoundError(
                f"against names no quantity: {against!r}{suggestion(against, self.labels)}"
            )
        self.against = against
        self.across = 0 if against is None else 1 + self.labels.index(against)
        """The column of the samples that runs along the x axis."""
        self.labels = [label for label in self.labels if label != against]
        if not 0 < len(self.labels) <= len(PALETTE):
            raise InvalidValueError(
                f"a graph has 1 to {len(PALETTE)} curves, not {len(self.labels)}"
            )
        if colors is not None and (isinstance(colors, str) or len(colors) != len(self.labels)):
            raise InvalidValueError(f"colors needs one colour for each of {self.labels}")
        self.colors = [rgba("colors", color) for color in colors or PALETTE[: len(self.labels)]]


@listed_as("Histogram")
class Histogram(Graph):
    """The shares of some numbers in each bin, over the last `seconds`, for `World.histogram`."""

    def __init__(
        self, world: Any, title: str, values: Any, bins: Any, seconds: float, side: str, curve: Any
    ) -> None:
        super().__init__(world, title, {"": lambda _: 0}, seconds, side, None)
        require_arguments("a histogram's values", values, "world")
        if curve is not None:
            require_arguments("a histogram's curve", curve, "world, x")
        self.edges, self.curve = np.array(bins, float), curve
        if not (
            self.edges.ndim == 1 and 1 < len(self.edges) <= 1001 and (np.diff(self.edges) > 0).all()
        ):
            raise InvalidValueError("bins must be 2 to 1,001 rising edges, as from np.linspace")
        quantities = {title: partial(_density, values, self.edges)}
        Recording.__init__(self, world, quantities, self._every, self._keep)


@listed_as("EnergyBars")
class EnergyBars(Graph):
    """The energy account after the last step, for `World.energy_bars`."""

    def __init__(self, world: Any, title: str, side: str) -> None:
        super().__init__(world, title, {"": lambda _: 0}, None, side, None)
        self.bars: list[tuple[str, str, float]] = []
        """Each one's kind, its label and its joules."""
        self.extent = (0.0, 0.0)
        """The least and the most that any has been, so that the scale holds still."""
        self._take_sample(world)

    def process(self, dt: float | None = None, *_: Any, **__: Any) -> None:
        if self in self.world.processors:  # its scene may have ended
            self._take_sample(self.world)

    def _take_sample(self, world: Any) -> None:
        account, energy = EnergyAccount.of(world), world.energy()
        kinds = {"potential": energy.potentials, "heat": account.heat, "work": account.work}
        bars = [("kinetic", "kinetic", energy.kinetic)]
        for kind, sources in kinds.items():
            named = [(f"{kind}: {name}", joules) for name, joules in sources.items()]
            if kind != "potential":  # a resting contact's trace of heat is not worth a row
                named = [one for one in named if abs(one[1]) > _TRACE * np.ptp(self.extent)]
            if len(named) > _BARS_OF_A_KIND:
                rest = math.fsum(joules for _, joules in named[_BARS_OF_A_KIND - 1 :])
                named[_BARS_OF_A_KIND - 1 :] = [(f"{kind}: others", rest)]
            bars += [(kind, label, joules) for label, joules in named]
        # With the error apart, this is what the world started with.
        total = energy.total + math.fsum(account.heat.values()) - math.fsum(account.work.values())
        label = "total less work" if any(bar[0] == "work" for bar in bars) else "total"
        self.bars = [*bars, ("total", label, total), ("error", "integrator's error", account.error)]
        values = [*self.extent, *(joules for _, _, joules in self.bars)]
        self.extent = min(values), max(values)


def _numbers(name: str, result: Any) -> Array:
    try:
        value = np.array(result)
    except ValueError:
        value = np.array(None)
    if value.dtype.kind not in "biuf":
        raise InvalidTypeError(f"{name!r} must give a number or several, not {result!r:.80}")
    return value


def _density(values: Any, edges: Array, world: Any) -> Array:
    numbers = np.ravel(values(world))
    density: Array = np.histogram(numbers, edges)[0] / max(len(numbers), 1) / np.diff(edges)
    return density
