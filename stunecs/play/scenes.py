"""A stack of scenes, each of which takes with it what was made while it was on top."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, final

import esper

from ..ecs.attribute_guard import OnlySettings
from ..ecs.component import Component
from ..ecs.declarations import listed_as, saved_as
from ..ecs.errors import InvalidValueError, StateError
from ..ecs.processor import Stage
from ..ecs.running import is_nested, stepping
from .graphics.particles import Particles
from .graphics.trails import Strokes
from .hierarchy import Parent
from .pausing import Pause, UnpausedProcessor, is_built_in
from .timing.calls import Call, as_call
from .timing.tweens import Tween

if TYPE_CHECKING:
    from ..world import World

MAX_DEPTH = 1000
MAX_CHANGES = 10_000


@saved_as("Persistent")
@final
class Persistent(Component):
    """The entity, with its children and its tweens, outlives the scene that spawned it."""


@dataclass(frozen=True)
class Scene:
    """One place on the stack, and what the world was like before it."""

    setup: Call
    pushed: bool
    first_entity: int
    """Ids only rise, so the scene owns every entity from this one on."""
    processors: tuple[esper.Processor, ...]
    settings: tuple[tuple[str, Any], ...]
    camera: tuple[tuple[str, Any], ...]


class Scenes(OnlySettings):
    """`world.scenes`: a scene is a function `fn(world, *arguments)` that sets it up.

    The entities, timers, handlers, processors and forces added while a scene is on top go
    when it ends, and the camera and gravity are put back. A change asked for during a step
    is made at the end of that step.

    >>> from stunecs import Text, World
    >>> def title(world):
    ...     world.spawn(Text("Press space"))
    >>> def play(world, level):
    ...     world.spawn(Text(f"Level {level}"))
    >>> with World() as world:
    ...     world.scenes.switch(title)
    ...     world.scenes.switch(play, 1)
    ...     [text.text for _, (text,) in world.query(Text)]
    ['Level 1']
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self._stack: list[Scene] = []
        self._changes: list[tuple[str, Call | None]] = []
        self._busy = False
        world.add_processor(ChangeScenes())

    @property
    def current(self) -> Callable[..., object] | None:
        """The function of the scene on top, or None."""
        return self._stack[-1].setup.function if self._stack else None

    @property
    def stack(self) -> tuple[Callable[..., object], ...]:
        """The scenes' functions, with the one on top last."""
        return tuple(scene.setup.function for scene in self._stack)

    def switch(self, scene: Callable[..., object], *arguments: Any) -> None:
        """End the scene on top, if there is one, and start another in its place."""
        self._ask("switch", as_call("a scene", (scene, *arguments)))

    def push(self, scene: Callable[..., object], *arguments: Any) -> None:
        """Start a scene over the rest of the game, which is still drawn but stands still."""
        self._ask("push", as_call("a scene", (scene, *arguments)))

    def pop(self) -> None:
        """End the scene on top, and go on with what is under it."""
        self._ask("pop")

    def restart(self) -> None:
        """End the scene on top, and start it again with the same arguments."""
        self._ask("restart")

    def reset(self, scene: Callable[..., object], *arguments: Any) -> None:
        """End every scene, and start this one."""
        self._ask("reset", as_call("a scene", (scene, *arguments)))

    def _ask(self, change: str, setup: Call | None = None) -> None:
        world = self._world
        world._registry.sync()
        if setup is None and not self._stack and not self._changes:
            raise StateError(f"there is no scene to {change}")
        # Two enemies may hit the hero in one step: that is one game over, not two.
        if self._busy or self._changes[-1:] != [(change, setup)]:
            self._changes.append((change, setup))
        if not (world in stepping or (is_nested() and not stepping)):
            self._settle()

    def _settle(self) -> None:
        """Make the changes that were asked for, and pause whatever is then covered."""
        if self._busy or not (self._changes or (self._stack and self._stack[-1].pushed)):
            return
        self._busy = True
        try:
            for count, change in enumerate(self._changes):  # a scene's setup may ask for more
                if count == MAX_CHANGES:
                    raise StateError("scenes keep starting one another, with no step between")
                self._world._registry.context.within(self._change, *change)
        finally:
            self._busy, self._changes = False, []
            self._cover()

    def _change(self, change: str, setup: Call | None) -> None:
        self._world._part(Pause).lift()
        if change == "push" and len(self._stack) == MAX_DEPTH:
            raise InvalidValueError(f"the stack holds at most {MAX_DEPTH:,} scenes; use switch")
        ended = None
        while self._stack and (change == "reset" or (change != "push" and ended is None)):
            self._end(ended := self._stack.pop())
        if ended and change == "restart":
            setup = ended.setup
        if setup is not None:
            scene = self._new(setup, pushed=change == "push")
            if ended:  # which keeps its persistent entities in play
                scene = replace(scene, first_entity=ended.first_entity)
                scene = replace(scene, pushed=ended.pushed and change != "reset")
            self._start(scene)

    def _new(self, setup: Call, pushed: bool) -> Scene:
        world = self._world
        world.despawn(last := world.spawn())
        settings = tuple((name, getattr(world, name)) for name in ("gravity", "time_scale"))
        world.camera._shake = (0.0, 1.0, 0.0)
        camera = tuple(item for item in vars(world.camera).items() if item[0] != "_world")
        processors = tuple(p for p in world.processors if not is_built_in(p))
        return Scene(setup, pushed, last + 1, processors, settings, camera)

    def _start(self, scene: Scene) -> None:
        self._stack.append(scene)
        self._cover()
        try:
            scene.setup(self._world)
        except BaseException:
            self._world._part(Pause).lift()
            self._end(self._stack.pop())
            raise

    def _end(self, scene: Scene) -> None:
        world, table = self._world, self._world._table
        for entity in sorted(table.entities[table.entities >= scene.first_entity].tolist()):
            if not _persists(world, entity):
                world.despawn(entity)
        for processor in world.processors:
            if not is_built_in(processor) and processor not in scene.processors:
                world.remove_processor(processor)
        for name, value in scene.settings:
            setattr(world, name, value)
        vars(world.camera).update(scene.camera)
        if not scene.pushed:  # under a pushed one, they are the covered game's
            for traces in (Particles, Strokes):
                world._parts.pop(traces, None)

    def _cover(self) -> None:
        if not (self._stack and (top := self._stack[-1]).pushed):
            return
        # Keys that work everywhere are read in the input stage, by a processor outside all scenes.
        everywhere = [p for p in self._stack[0].processors if p.priority >= Stage.INPUT]
        covered = [processor for processor in top.processors if processor not in everywhere]
        self._world._part(Pause).cover(top.first_entity, covered)


def _persists(world: World, entity: int) -> bool:
    seen = set()
    while entity not in seen and not world.has(entity, Persistent):
        seen.add(entity)
        if world.has(entity, Parent):
            entity = world.get(entity, Parent).entity
        elif world.has(entity, Tween):
            entity = world.get(entity, Tween).target
    return entity not in seen


@listed_as("ChangeScenes")
class ChangeScenes(UnpausedProcessor):
    """Makes the changes of scene that a step has asked for."""

    def _tick(self, world: World, dt: float) -> None:
        pause = world._part(Pause)
        if pause.still:
            pause.seconds += dt
        world.scenes._settle()
