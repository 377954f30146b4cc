"""Scripted input and recorded play-throughs: a test plays the game through `world.input`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ..ecs import InvalidValueError
from ..ecs.callers import calling_files
from ..ecs.checks import non_negative, vector
from ..ecs.processor import name_of
from ..ecs.vector import VectorLike
from ..history.container import as_path
from ..play import DivergenceError, replay
from ..play.status import hud_texts
from ..world import World

T = TypeVar("T")


def hold(world: World, *names: str, seconds: float) -> None:
    """Run for `seconds`, one step at least, with these keys, buttons or actions down."""
    if not names:
        raise InvalidValueError("hold needs a key, button or action; to just wait, use world.run")
    steps = _steps(world, seconds)
    for name in names:
        world.input.held(name)  # refuses an unknown name before anything is pressed
    for name in names:
        world.input.press(name)
    try:
        for _ in range(steps):
            world.step()
    finally:
        for name in names:
            world.input.release(name)


def click(world: World, point: VectorLike) -> None:
    """Press the left button over a point of the world for one step, and release it for one."""
    world.input.move_mouse(point)
    hold(world, "mouse_left", seconds=0)
    world.step()


def drag_mouse(world: World, start: VectorLike, end: VectorLike, *, seconds: float = 0.2) -> None:
    """Press the left button at `start`, move evenly to `end` over `seconds`, and release it."""
    start, end, steps = vector("start", start), vector("end", end), _steps(world, seconds)
    world.input.press("mouse_left")
    try:
        for step in range(steps + 1):
            world.input.move_mouse(start + (end - start) * (step / steps))
            world.step()
    finally:
        world.input.release("mouse_left")
    world.step()


def wait_for(world: World, condition: Callable[[World], T], *, limit: float) -> T:
    """Step until `condition(world)` is true, and return its value. Fails after `limit` seconds."""
    __tracebackhide__ = True
    steps = _steps(world, limit)
    for step in range(steps + 1):
        if step:
            world.step()
        if result := condition(world):
            return result
    name = name_of(condition)
    raise AssertionError(
        f"step {steps}, t = {world.time:.6g} s: {name} is still {result!r}; "
        f"the outcome is {world.outcome!r} and the HUD says {hud_texts(world)}"
    )


def _steps(world: World, seconds: float) -> int:
    return max(round(non_negative("seconds", seconds) / world.dt), 1)


def assert_replay(
    build: Callable[[], World], path: str | os.PathLike[str], *, check: bool = True
) -> None:
    """Fail unless the game goes as it did when recorded. The file may lie beside the test.

    With `check` off it fails only if the game raises, which is the test for a crash now fixed.
    """
    __tracebackhide__ = True
    beside = Path(calling_files()[0]).parent / as_path(path)
    try:
        replay(build, beside if beside.exists() else path, check=check).close()
    except DivergenceError as error:
        raise error.with_traceback(None) from None
