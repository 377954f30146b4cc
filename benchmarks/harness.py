"""Measures the sides of a row in turns, so that a busy machine slows them all alike."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from statistics import median
from time import perf_counter
from typing import Any, TypeAlias

Side: TypeAlias = Callable[[], Iterator[Callable[[], Any]]]
"""A generator: it sets up and warms up, yields the function to measure, then cleans up.

It imports its own peer library, and is left out if that is not installed.
"""


@dataclass(frozen=True)
class Target:
    """The least that `peer's median / our median` must be, and what we aim for."""

    peer: str
    must: float | None = None
    goal: float | None = None
    ours: str = "stunecs"


@dataclass(frozen=True)
class Limit:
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
                print(f"  {name} is left out: {error}; install the bench extra")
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


def report(row: Row) -> bool:
    """Measure and print a row. True if it is shown to reach every "must"."""
    print(f"{row.name}: {row.title}", flush=True)
    samples, unit = measure(row), row.unit or "ms"
    medians = {name: median(values) for name, values in samples.items()}
    for name, values in samples.items():
        print(f"  {name:<26}{medians[name]:>10.4g} {unit}   worst {max(values):.4g}")
    reached = [_judge(target, medians, unit) for target in row.targets]
    print(flush=True)
    return all(reached)


def _judge(target: Target | Limit, medians: dict[str, float], unit: str) -> bool:
    try:
        if isinstance(target, Target):
            label, unit, sign = f"{target.peer} / {target.ours}", "x", 1
            value = medians[target.peer] / medians[target.ours]
        else:
            label, value, unit, sign = target.side, medians[target.side], f" {unit}", -1
    except KeyError:
        return target.must is None
    bounds = {"must": target.must, "goal": target.goal}
    met = {
        name: sign * value >= sign * bound for name, bound in bounds.items() if bound is not None
    }
    verdicts = [f"{n} {bounds[n]:.3g}{unit}: {'met' if met[n] else 'MISSED'}" for n in met]
    print(f"  => {'   '.join([f'{label} = {value:.3g}{unit}', *verdicts])}")
    return met.get("must", True)
