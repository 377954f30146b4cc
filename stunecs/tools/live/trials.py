"""Finds what an edit has changed, by setting the game up with the old code and with the new.

The state that a reload keeps would hide an edit to what was spawned earlier. So each scene on the
stack is started again in a fork, once for each version of the code, and the results are compared.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from ...history import saves
from ...history.container import SaveError
from ...history.type_registry import TypeRegistry, label
from ...play import assets
from ...play.scenes import Scene, SceneStack
from ...play.storage.gateway import building_in
from ...play.storage.journal import Sandbox
from ...play.timing.scripts import Script, calls_to_come
from ...play.timing.timers import Call, Timer, as_call
from ...world import World

_MOST_ROUNDS = 8


class Trial(NamedTuple):
    contents: bytes | str
    """The world as a save would hold it, or the name of the error that was raised."""
    files: frozenset[Path] = frozenset()
    """The assets that were asked for."""


class Trials(NamedTuple):
    restarts: list[Trial]
    """For each scene from the bottom up: starting it again, in the state of play."""
    from_scratch: Trial
    """Starting those scenes in a new game, which shows what they set up only once."""


class _AnyFunction(TypeRegistry):
    """Names lambdas too, as in a title's menu. What it writes is compared, and never loaded."""

    def name(self, thing: Any) -> str:
        is_nested = isinstance(thing, FunctionType) and not self.can_name(thing)
        return label(thing) if is_nested else super().name(thing)

    def can_name(self, thing: Any) -> bool:
        try:
            return bool(super().name(thing))
        except SaveError:
            return False


def contents(world: World) -> bytes:
    return saves.packed(world, saves.names_for(world, _AnyFunction), between_steps=True)


def scenes_of(world: World) -> list[Scene]:
    return SceneStack.of(world).scenes


def restart(world: World, depth: int) -> None:
    """End the scenes above the one at `depth`, and start that one again."""
    for _ in world.scenes.stack[depth + 1 :]:
        world.scenes.pop()
    world.scenes.restart()


def trials_of(new_game: World, state: Path) -> Trials:
    """`new_game` is only read. Raises `SaveError` if the save `state` does not fit it."""
    with _fork(new_game) as playing:
        playing.load(state)
        scenes = scenes_of(playing)
        restarts = [_try(playing, partial(_rehearse, depth)) for depth in range(len(scenes))]
        return Trials(restarts, _try(new_game, partial(_enter, scenes)) if scenes else Trial(b""))


def _rehearse(depth: int, world: World) -> None:
    """Restart a scene, and make those calls of its timers and scripts that play has made."""
    earlier = _calls_to_come(world)
    waiting = {call.function for calls in earlier.values() for call in calls}
    restart(world, depth)
    done = {*earlier}
    for _ in range(_MOST_ROUNDS):  # a call may start further timers and scripts
        new = {entity: one for entity, one in _calls_to_come(world).items() if entity not in done}
        done |= new.keys()
        for call in (call for entity in sorted(new) for call in new[entity]):
            if call.function not in waiting:
                with suppress(Exception):  # it may need more of play than this has
                    call(world)


def _calls_to_come(world: World) -> dict[int, list[Call]]:
    """By entity, for the timers and scripts that do not repeat."""
    timers, scripts = world.query(Timer), world.query(Script)
    calls = {entity: [as_call("", one.callback)] for entity, (one,) in timers if not one.repeat}
    return calls | {entity: calls_to_come(one) for entity, (one,) in scripts if not one.loop}


def _enter(scenes: list[Scene], world: World) -> None:
    for depth, scene in enumerate(scenes):
        start = world.scenes.push if depth else world.scenes.reset
        start(scene.setup.function, *scene.setup.arguments)


def _fork(world: World) -> World:
    return world.fork(*world.processors)


def _try(world: World, action: Callable[[World], None]) -> Trial:
    with _fork(world) as trial, files_asked_for() as files, same_chance():
        try:
            with building_in(Sandbox()):  # a scene or its timer may save a checkpoint
                action(trial)
            result: bytes | str = contents(trial)
        except Exception as error:
            result = type(error).__name__
    return Trial(result, frozenset(files))


@contextmanager
def files_asked_for() -> Iterator[set[Path]]:
    """The set is filled when the block ends."""
    earlier, files = assets.FOUND.copy(), set[Path]()
    assets.FOUND.clear()
    assets.forget_names()
    try:
        yield files
    finally:
        files |= assets.FOUND
        assets.FOUND.update(earlier)


@contextmanager
def same_chance() -> Iterator[None]:
    """Puts back the state of `random` and `np.random`, so that the next block draws the same."""
    pythons, numpys = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)
