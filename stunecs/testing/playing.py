"""Scripted input and recorded play-throughs: a test plays the game through `world.input`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ..ecs import InvalidValueError
from ..ecs.callers import calling_files
from ..ecs.checks import finite, non_negative, vector
from ..ecs.processor import name_of
from ..ecs.vector import Vec2, VectorLike
from ..history.container import as_path
from ..play import DivergenceError, replay
from ..play.status import hud_texts
from ..play.ui.clickable import target_at
from ..play.ui.focus import Focus
from ..play.ui.interaction import work_widgets_between_steps
from ..play.ui.layout import layouts_of
from ..play.ui.navigation import scroll_into_view, settle_focus
from ..play.ui.views import BoxHit, origins
from ..play.ui.widgets import Slider, Widget, shown_value
from ..world import World

T = TypeVar("T")


def hold(world: World, *names: str, seconds: float) -> None:
    """Run `world` for `seconds`, one step at least, with the keys or actions in `names` down."""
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
    """Press the left button over a `point` of `world` for one step, and release it for one."""
    world.input.move_mouse(point)
    hold(world, "mouse_left", seconds=0)
    world.step()


def click_on(world: World, label: str, *, value: float | None = None) -> None:
    """Click the widget or menu item of `world` with this `label`, or drag its slider to `value`.

    It scrolls there first. It fails if none can be used, as when it is disabled, hidden, covered
    or off the screen.
    """
    __tracebackhide__ = True
    world.input.move_mouse(_point_of(world, label, value), on_screen=True)
    for change in (world.input.press, world.input.release):
        change("mouse_left")
        world.step() if world.enabled else work_widgets_between_steps(world)


def _point_of(world: World, label: str, value: float | None) -> Vec2:
    __tracebackhide__ = True
    layouts = layouts_of(world)
    trees = layouts.trees() if layouts else []
    boxes = [(t, box) for t in reversed(trees) for box in t.choices if isinstance(box.part, Widget)]
    for tree, box in boxes:
        if not layouts or label not in (box.part.label, *box.part.label.splitlines()[:1]):
            continue
        settle_focus(world, Focus.of(world), layouts)
        scroll_into_view(layouts, tree, box)
        point = box.middle
        if isinstance(slider := box.part, Slider):
            left, right = box.track()
            wanted = shown_value(slider) if value is None else finite("value", value)
            share = min(max((wanted - slider.low) / (slider.high - slider.low), 0), 1)
            point += (left + share * (right - left), 0)
        for origin in origins(world, tree):
            if isinstance(hit := target_at(world, origin + point), BoxHit) and hit.box is box:
                return origin + point
        raise AssertionError(f"{label!r} is covered, or off the screen")
    labels = [box.part.label for _, box in boxes]
    raise AssertionError(f"nothing that can be used says {label!r}; there are {labels}")


def drag_mouse(world: World, start: VectorLike, end: VectorLike, *, seconds: float = 0.2) -> None:
    """Press the left button at `start` in `world`, move to `end` over `seconds`, and release it."""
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
    """Step `world` until `condition(world)` is true, and return that. Fails at `limit` seconds."""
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
    """Fail unless the game from `build()` goes as it did when the replay at `path` was recorded.

    The file may lie beside the test. With `check` off it fails only if the game raises, which is
    the test for a crash now fixed.
    """
    __tracebackhide__ = True
    beside = Path(calling_files()[0]).parent / as_path(path)
    try:
        replay(build, beside if beside.exists() else path, check=check).close()
    except DivergenceError as error:
        raise error.with_traceback(None) from None
