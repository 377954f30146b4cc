"""Measures the sides of a row in turns, so that a busy machine slows them all alike."""

import gc
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

from .tables import figure, print_heading, print_row

Side: TypeAlias = Callable[[], Iterator[Callable[[], Any]]]
"""A generator: it sets up and warms up, yields the function to measure, then cleans up.

It imports its own peer library, and is left out if that is not installed.
"""


class Target(NamedTuple):
    """The least that `the side's median / our median` must be, and what we aim for."""

    side: str
    must: float | None = None
    goal: float | None = None
    ours: str = "stunecs"


class Limit(NamedTuple):
    """The most that one side's median may be, in the row's unit, and what we aim for."""

    side: str
    must: float | None = None
    goal: float | None = None


@dataclass(frozen=True)
class Row:
    """One job, done by each side `rounds` times `burst` calls."""

    name: str
    title: str
    sides: Mapping[str, Side]
    targets: Sequence[Target | Limit] = ()
    rounds: int = 10
    burst: int = 5
    unit: str | None = None
    """If given, the sides return their own measurement in this unit. Otherwise they are timed."""


def measure(row: Row) -> dict[str, list[float]]:
    """The samples of each side that could be set up: milliseconds, or the row's unit."""
    with ExitStack() as stack:
        calls = {}
        for name, side in row.sides.items():
            try:
                calls[name] = stack.enter_context(contextmanager(side)())
            except ModuleNotFoundError as error:
                print(f"{name} is left out: {error}; install the bench extra", file=sys.stderr)
        # Or the collector would charge one side for walking the objects of all the others.
        gc.collect()
        gc.freeze()
        stack.callback(gc.unfreeze)
        samples: dict[str, list[float]] = {name: [] for name in calls}
        for _ in range(row.rounds):
            for name, call in calls.items():
                samples[name] += [call() if row.unit else _timed(call) for _ in range(row.burst)]
    return samples


def _timed(call: Callable[[], Any]) -> float:
    start = perf_counter()
    call()
    return (perf_counter() - start) * 1000


def report(rows: Sequence[Row]) -> list[str]:
    """Measure and print the rows. Returns the names of those not shown to reach every "must"."""
    print_heading(["row", "work", "side"], ["median", "worst", "side / ours", "must", "goal"])
    return [row.name for row in rows if not _report(row)]


def _report(row: Row) -> bool:
    samples, unit = measure(row), row.unit or "ms"
    medians = {name: median(values) for name, values in samples.items()}
    verdicts = [(target, *_judge(target, medians, unit)) for target in row.targets]
    lines = []
    for side, values in samples.items():
        measured = [side, *(f"{figure(value)} {unit}" for value in (medians[side], max(values)))]
        for cells in [cells for target, _, cells in verdicts if target.side == side] or [[""] * 3]:
            lines.append(measured + cells)
    for number, line in enumerate(lines):
        print_row(["", "", *line] if number else [f"`{row.name}`", row.title, *line])
    return all(reached for _, reached, _ in verdicts)


def _judge(target: Target | Limit, medians: dict[str, float], unit: str) -> tuple[bool, list[str]]:
    """Whether its "must" is reached, and the cells of the ratio and of both bounds."""
    try:
        if isinstance(target, Target):
            value, unit, sign = medians[target.side] / medians[target.ours], "", 1
            cells = [figure(value) + ("" if target.ours == "stunecs" else f" ({target.ours})")]
        else:
            value, unit, sign, cells = medians[target.side], f" {unit}", -1, [""]
    except KeyError:
        return target.must is None, [""] * 3

    def met(bound: float | None) -> bool:
        return bound is None or sign * value >= sign * bound

    for bound in (target.must, target.goal):
        verdict = "met" if met(bound) else "**missed**"
        cells.append("" if bound is None else f"{figure(bound)}{unit}: {verdict}")
    return met(target.must), cells
