"""Lets Python's garbage collector free a fork that was never closed.

Two things would keep it: esper, which `Context.hold_weakly` deals with, and its columns of
objects. The collector cannot see inside a NumPy array, so a cycle through one, such as a timer
whose argument is the fork, would last for ever. For the length of a full collection, those
objects are therefore moved to lists, which it can see.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from .registry import Registry, collector_paused

_OLDEST_GENERATION = 2
_ROWS_BETWEEN_CHECKS = 50_000  # some 100 MB of forks
_threads: WeakKeyDictionary[Registry, int] = WeakKeyDictionary()
"""The registry of each fork, and the thread that made it."""
_rows_until_check = _ROWS_BETWEEN_CHECKS
_rows_held = 0
"""Those of the forks that outlived the last collection made here."""
_thresholds: tuple[int, int] | None = None
"""The collector's first threshold as it was, and as the last fork has raised it."""


def free_when_forgotten(registry: Registry) -> None:
    registry.context.hold_weakly()
    _threads[registry] = get_ident()
    _collect_if_due(registry.table.capacity)


@contextmanager
def objects_uncounted() -> Iterator[None]:
    """The objects that the block makes do not count towards a collection until the next such block.

    A fork's objects would start one that finds no garbage, and moves them to an older generation.
    Every so many forks that leads to a full collection, which takes a whole frame. This way, a
    short-lived fork is garbage by the time that the collector first sees it.
    """
    global _thresholds
    if _around_collection not in gc.callbacks:
        gc.callbacks.append(_around_collection)
    _lower_threshold()
    with collector_paused():
        before = gc.get_count()[0]
        yield
        usual, made = gc.get_threshold()[0], gc.get_count()[0] - before
        if usual and made > 0 and not _thresholds:  # with 0, it never collects
            _thresholds = usual, 2 * (usual + made)  # its first steps make about as many again
            gc.set_threshold(_thresholds[1])


def _lower_threshold() -> None:
    global _thresholds
    thresholds, _thresholds = _thresholds, None
    if thresholds and gc.get_threshold()[0] == thresholds[1]:  # or the game has set its own since
        gc.set_threshold(thresholds[0])


def _collect_if_due(rows: int) -> None:
    """Python would let over a hundred forks pile up between full collections, however large."""
    global _rows_until_check, _rows_held
    _rows_until_check -= rows
    if _rows_until_check < 0 and gc.isenabled():
        _rows_held = min(_rows_held, present := _rows_of_open_forks())
        if present - rows > 2 * _rows_held + _ROWS_BETWEEN_CHECKS / 2:
            gc.collect()
            _rows_held = _rows_of_open_forks()
        _rows_until_check = _ROWS_BETWEEN_CHECKS


def _rows_of_open_forks() -> int:
    return sum(registry.table.capacity for registry in [*_threads] if not registry.closed)


def _around_collection(phase: str, details: dict[str, Any]) -> None:
    _lower_threshold()
    if details["generation"] != _OLDEST_GENERATION:
        return
    for registry, thread in [*_threads.items()]:
        if thread == get_ident():  # another thread's fork may be in use just now
            (_move_out if phase == "start" else _move_back)(registry)


def _move_out(registry: Registry) -> None:
    if registry.is_usable and not registry.context.is_in_use:
        registry.context.interrupted = True  # so that it says so, should Ctrl-C strike in between
        columns = [array for array in registry.table.arrays.values() if array.dtype == object]
        registry.moved_out = [(array, array[0].tolist()) for array in columns]
        for array in columns:
            array[0] = None


def _move_back(registry: Registry) -> None:
    if registry.moved_out is not None:
        for array, values in registry.moved_out:
            array[0] = np.fromiter(values, object, len(values))
        registry.moved_out, registry.context.interrupted = None, False
