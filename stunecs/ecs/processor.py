"""Processors, the stages that put them in order, and running them in turn."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cached_property, partial
from pathlib import PurePath
from types import FunctionType
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import esper

from .bridge import Context, inside_esper_process, switch_world
from .errors import InvalidTypeError, SimulationError, StateError
from .interrupts import blame_interrupt, guarded
from .processor_list import ProcessorList
from .variables import FORKED_FROM

if TYPE_CHECKING:
    from ..world import World

P = TypeVar("P", bound=type)

stepping: list[World] = []
"""The worlds whose processors are running, the innermost last."""


class Stage(IntEnum):
    """The parts of one step, in running order.

    Each is an esper priority. They lie a million apart, so an esper game's own
    priorities keep their order inside `UPDATE`.
    """

    INPUT = 1_000_000
    """Input is latched for this step."""
    UPDATE = 0
    """Game logic."""
    GRAVITY = -1_000_000
    """`GravityProcessor` adds each body's weight."""
    FORCES = -2_000_000
    """Force processors add theirs."""
    INTEGRATE = -3_000_000
    """`ForceIntegrator` moves the bodies and advances time."""
    CONTACTS = -4_000_000
    """`ContactSolver` corrects bodies that touch or are jointed."""
    CLEAR = -5_000_000
    """`ClearForces` empties every `Force`."""
    LATE = -6_000_000
    """Event handlers, timers and the camera."""
    RENDER = -7_000_000
    """Drawing: once per shown frame, not per step."""


LAST_IN_STEP = (Stage.LATE + Stage.RENDER) // 2


def runs_per_frame(processor: esper.Processor) -> bool:
    return processor.priority < LAST_IN_STEP


class Processor(esper.Processor):
    """An `esper.Processor` that has its world at hand. Override `process(self, dt)`."""

    _belongs = "to world.add_processor"

    @property
    def world(self) -> World:
        """The current world: during a step, the one being stepped. Raises `StateError` if none."""
        try:
            world: World = Context.open[esper.current_world].owner
        except KeyError:
            raise StateError(f"{self.name} needs a current World; call world.activate()") from None
        return world

    @cached_property
    def name(self) -> str:
        """What errors and reports call this processor. You may set it."""
        return type(self).__name__


class TickingProcessor(Processor):
    """Acts only while time passes, under `World.step` and `esper.process` alike."""

    def process(self, dt: float | None = None, *_: Any, **__: Any) -> None:
        world = self.world
        try:
            if dt != 0 and world.enabled:
                self.tick(world, dt or world.dt)
        except BaseException as error:
            blame_interrupt(world, error)
            raise

    def tick(self, world: World, dt: float) -> None:
        raise NotImplementedError


FUSED: dict[type, type] = {}


def fused(resource: type) -> Callable[[P], P]:
    """Marks a built-in processor, not its subclasses, as making no change that `resource` misses.

    A world calls `resource.refresh()` once before a run of them, and then `_run(resource, dt)` of
    each in place of `process`, and `resource.settle()` after the last. That saves a fifth of a
    small step.
    """

    def mark(kind: P) -> P:
        FUSED[kind] = resource
        return kind

    return mark


class FunctionProcessor(Processor):
    """Runs `function(world, dt)`."""

    def __init__(self, function: Callable[[Any, float], object]) -> None:
        self.function = function
        self.name = name_of(function)

    def process(self, dt: float | None = None, *_: Any, **__: Any) -> None:
        world = self.world
        self.function(world, world.dt if dt is None else dt)


WRAPPERS: dict[str, type] = {"function": FunctionProcessor}
"""By their tags in a save, the processors that go by the function that they run."""


def name_of(thing: object) -> str:
    """What to call a processor or a function in a message."""
    if isinstance(thing, Processor):
        return thing.name
    if isinstance(thing, partial):
        return name_of(thing.func)
    code = getattr(thing, "__code__", None)
    if code is not None and code.co_name == "<lambda>":
        return f"<lambda> at {PurePath(code.co_filename).name}:{code.co_firstlineno}"
    return str(getattr(thing, "__name__", type(thing).__name__))


def find_processor(among: Iterable[esper.Processor], wanted: object) -> esper.Processor | None:
    """That very processor, or the one that runs that function."""
    is_function = not isinstance(wanted, esper.Processor)
    for processor in among:
        function = getattr(processor, "function", ...)
        known_as = [function, *getattr(function, FORKED_FROM, ())] if is_function else []
        # `in` compares with ==, since each look-up of a bound method gives a new object
        if processor is wanted or wanted in known_as:
            return processor
    return None


def require_arguments(label: str, function: Any, names: str, given: tuple[Any, ...] = ()) -> None:
    """Refuse what cannot take the arguments in `names`, such as "world, dt", and then `given`."""
    if not callable(function):
        raise InvalidTypeError(f"{label} must be a function fn({names}), not {function!r}")
    count = names.count(",") + 1 + len(given)
    if type(function) is FunctionType:
        code = function.__code__
        if code.co_argcount == count and not code.co_kwonlyargcount:
            return  # the usual case, at a fiftieth of the cost
    try:
        # A decorator may supply arguments itself, so what it wraps does not count.
        inspect.signature(function, follow_wrapped=False).bind(*range(count))
    except ValueError:  # a builtin that does not tell
        return
    except TypeError as error:
        shown = ", ".join([names, *map(repr, given)])
        raise InvalidTypeError(
            f"{label}: cannot call {name_of(function)}({shown}): {error}"
        ) from None


def is_nested() -> bool:
    """Whether some world's processors are running, so that it must keep the esper context."""
    return bool(stepping or inside_esper_process())


def stop_stepping(world: World) -> None:
    """For when an interrupt has cut short even the cleaning up after a step."""
    vars(world)["_at_end_of_step"] = None
    if world in stepping:
        del stepping[stepping.index(world) :]


Turn: TypeAlias = tuple[Any, type | None, Any]
"""A processor and, if it is fused, its resource and its `_run`."""


def _plan(listed: ProcessorList) -> tuple[list[Turn], list[Turn]]:
    """The turns of a step and those of a frame, kept until the list changes."""
    plan: tuple[list[Turn], list[Turn]] = [], []
    for one in listed.all:
        resource = FUSED.get(type(one))
        plan[runs_per_frame(one)].append((one, resource, resource and one._run))  # type: ignore[attr-defined]
    listed.plan = plan
    return plan


@partial(guarded, cleanup=stop_stepping)
def run_frame(world: World, dt: float) -> None:
    listed = world._registry.context.listed
    _run_in_turn(world, (listed.plan or _plan(listed))[1], dt, True)


def run_step(world: World, dt: float) -> None:
    registry = world._registry
    context, listed = registry.context, registry.context.listed
    if context.dead:  # as esper does before it processes
        context.bury_dead()
    turns, _ = listed.plan or _plan(listed)
    if not registry.variables.entries:
        return _run_in_turn(world, turns, dt, False)
    with registry.variables:
        _run_in_turn(world, turns, dt, False)


def _run_in_turn(world: World, turns: list[Turn], dt: float, per_frame: bool) -> None:
    registry = world._registry
    context, outer, stopwatch = registry.context, esper.current_world, registry.stopwatch
    name = context.name
    give_back = outer != name and (context.weak_state or is_nested())
    depth = len(stepping)
    stepping.append(world)
    fresh = None  # the resource that fused processors work on, while it is up to date
    try:
        for processor, resource, run in turns:
            if fresh and resource:
                run(fresh, dt)
                continue
            if esper.current_world != name:  # the one before may have switched away
                context.activate()
            if fresh:
                fresh.settle()
                fresh = None
            if stopwatch:
                stopwatch(processor, dt, per_frame)
            elif resource and world.enabled:
                fresh = registry.resources[resource]
                fresh.refresh()
                run(fresh, dt)
            else:
                processor.process(dt)
        if fresh:
            fresh.settle()
    except SimulationError as error:
        error.processor = error.processor or name_of(processor)
        raise
    finally:
        del stepping[depth:]
        if esper.current_world != name:
            context.activate()
        if give_back and outer in esper.list_worlds():
            switch_world(outer)
