"""Runs a world's processors in turn, with its esper context current."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import esper

from .bridge import inside_esper_process
from .errors import SimulationError
from .interrupts import guarded
from .processor import FUSED, LAST_IN_STEP, name_of, runs_per_frame

if TYPE_CHECKING:
    from ..world import World

stepping: list[World] = []
"""The worlds whose processors are running, the innermost last."""


def is_nested() -> bool:
    """Whether some world's processors are running, so that it must keep the esper context."""
    return bool(stepping or inside_esper_process())


def stop_stepping(world: World) -> None:
    """For when an interrupt has cut short even the cleaning up after a step."""
    vars(world)["_at_end_of_step"] = None
    if world in stepping:
        del stepping[stepping.index(world) :]


def run_step(world: World, dt: float) -> None:
    context = world._registry.context
    if context.dead:  # as esper does before it processes
        context.bury_dead()
    processors = context.processors
    while processors and processors[-1].priority < LAST_IN_STEP:
        processors = processors[:-1]
    _run_in_turn(world, processors, dt, False)


@partial(guarded, cleanup=stop_stepping)
def run_frame(world: World, dt: float) -> None:
    _run_in_turn(world, [*filter(runs_per_frame, world._registry.context.processors)], dt, True)


def _run_in_turn(world: World, processors: Iterable[Any], dt: float, per_frame: bool) -> None:
    context = world._registry.context
    name, outer, stopwatch = context.name, esper.current_world, world._registry.stopwatch
    give_back = outer != name and is_nested()
    depth = len(stepping)
    stepping.append(world)
    fresh = None  # the resource that fused processors work on, while it is up to date
    try:
        for processor in processors:
            resource = FUSED.get(type(processor))
            if fresh and resource:
                processor._run(fresh, dt)
                continue
            if esper.current_world != name:  # the one before may have switched away
                context.activate()
            fresh = None
            if stopwatch:
                stopwatch(processor, dt, per_frame)
            elif resource and world.enabled:
                fresh = world._registry.resources[resource]
                fresh.refresh()
                processor._run(fresh, dt)
            else:
                processor.process(dt)
    except SimulationError as error:
        error.processor = error.processor or name_of(processor)
        raise
    finally:
        del stepping[depth:]
        if esper.current_world != name:
            context.activate()
        if give_back and outer in esper.list_worlds():
            esper.switch_world(outer)
