"""A lesson's table: what it measures, the text that shows that, and the record of it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

from ...ecs.errors import InvalidTypeError, InvalidValueError
from ...ecs.processor import require_arguments
from ..recording import Recording

if TYPE_CHECKING:
    from ...world import World

Column: TypeAlias = Callable[[Any], float | None] | float

MAX_SAMPLES = 200_000
_DIGITS = 9  # the width of a number, without its sign
_NOISE = 1e-7
"""A number reads as 0 if it is less than this share of the largest that its cell has had."""


class Cell:
    """One figure. It is measured once in a step, for the table, the graphs and the data alike."""

    def __init__(self, label: str, column: Column, world: World) -> None:
        self.label, self.value, self.text, self._largest = label, math.nan, "...", 0.0
        """NaN stands for a figure that is not known yet."""
        self.function = column if callable(column) else None
        if self.function:
            require_arguments(repr(label), column, "world")
            self.take(self.function(world))
        else:
            self.take(column)
            self.text = self.text if math.isnan(self.value) else f"{self.value:.5g}"

    def __call__(self, world: World) -> float:
        return self.value

    def take(self, value: Any) -> None:
        if type(value) is not float:
            if value is None:
                self.value, self.text = math.nan, "..."
                return
            if not isinstance(value, Real):
                raise InvalidTypeError(f"{self.label!r} must be a number or None: {value!r:.80}")
            value = float(value)
        if value == self.value:
            return
        self.value, size = value, abs(value)
        if self._largest < size < math.inf:
            self._largest = size
        if not size > _NOISE * self._largest:
            self.text = "..." if math.isnan(value) else "0"
        else:
            self.text = (
                f"{value:#.5g}".removesuffix(".") if 1e-3 <= size < 99999 else f"{value:.3e}"
            )


class Table:
    def __init__(self) -> None:
        self.rows: dict[str, dict[str, Cell]] = {}
        """By each row's name, its cells by their columns' headings."""
        self.data: Recording | None = None
        self._cells: list[Cell] = []
        self._template = ""

    def add(self, world: World, name: str, columns: Mapping[str, Column]) -> dict[str, Cell]:
        if not isinstance(name, str) or not columns:
            raise InvalidTypeError('expected a row such as measure("x (m)", simulated=fn)')
        if name in self.rows:
            raise InvalidValueError(f"the table has a row {name!r} already")
        row = {head: Cell(f"{name}, {head}", column, world) for head, column in columns.items()}
        self.rows[name] = row
        self._cells += row.values()
        return row

    def start(self, world: World) -> None:
        """Once all rows have been added."""
        if self._cells:
            self.data = Recording(world, {c.label: c for c in self._cells}, keep=MAX_SAMPLES)

    def fit(self, letters: int) -> int:
        """Lay it out for lines of so many letters, and return how many lines it takes."""
        widths: dict[str, int] = {}
        for heading, cell in (entry for row in self.rows.values() for entry in row.items()):
            width = _DIGITS if cell.function else len(cell.text)
            widths[heading] = max(widths.get(heading, len(heading)), width)
        spare = letters - sum(widths.values()) - max(map(len, self.rows), default=0)
        gap = 2 if spare >= 2 * len(widths) else 1
        widths = {heading: width + gap for heading, width in widths.items()}
        indent = max(letters - sum(widths.values()), 0)
        lines = [" " * indent + _literal("".join(h.rjust(w) for h, w in widths.items()))]
        numbers = {cell: number for number, cell in enumerate(self._cells)}
        for name, row in self.rows.items():
            if len(name) > indent:  # it gets a line of its own
                lines.append(_literal(name))
            line = _literal((name if len(name) <= indent else "").ljust(indent))
            for heading, width in widths.items():
                line += (
                    f" {{{numbers[row[heading]]}:>{width - 1}}}" if heading in row else " " * width
                )
            lines.append(line.rstrip())
        self._template = "\n".join(lines) if self.rows else ""
        return len(self._template.splitlines())

    def read(self, world: World) -> str:
        """Measure everything, record it, and return the table's text."""
        if self.data is None:
            return ""
        values, texts = [world.time], []
        for cell in self._cells:
            if cell.function:
                cell.take(cell.function(world))
            values.append(cell.value)
            texts.append(cell.text)
        self.data._append(values)
        return self._template.format(*texts)


def _literal(text: str) -> str:
    """For a format string."""
    return text.replace("{", "{{").replace("}", "}}")
