"""A stack of scenes, each of which takes with it what was made while it was on top."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, final

import esper
import numpy as np

from ..dynamics.bodies import Bodies
from ..dynamics.components import MOTION, AngularVelocity, Static, Velocity
from ..dynamics.processors import PhysicsProcessor
from ..ecs.attribute_guard import OnlySettings
from ..ecs.checks import Check, fraction, instance, non_negative, optional, positive, vector
from ..ecs.component import Component
from ..ecs.declarations import (
    AWAITED,
    WORLD_PROCESSORS,
    belongs_to_world,
    listed_as,
    saved_as,
    world_processor,
)
from ..ecs.errors import InvalidValueError, StateError
from ..ecs.interrupts import guarded
from ..ecs.processor import Stage, TickingProcessor, is_nested, runs_per_frame, stepping
from ..ecs.resources import InternalResource, Resource, find_resource, registry_of, table_of
from ..ecs.scope import SceneScope, all_processors, first_in_play, rows_in_play
from ..history.container import natural, require
from ..history.encoding import within
from ..history.saves import Reader, Writer, read_fields, write_fields
from ..history.snapshots import reset, stateful_resources
from .graphics.camera import CAMERA_FIELDS, Camera
from .hierarchy import Parent
from .timing.timers import ROUNDING, Call, as_call
from .timing.tweens import Tween

if TYPE_CHECKING:
    from ..world import World

MAX_DEPTH = 1000
MAX_CHANGES = 10_000
_SETTINGS: dict[str, Check] = {"gravity": vector, "time_scale": positive}
"""What a scene puts back when it ends, besides the camera."""


@saved_as("Persistent")
@final
class Persistent(Component):
    """The entity, with its children, tweens and script, outlives the scene that spawned it."""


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


@saved_as("scenes", fields={})
class Scenes(Resource, OnlySettings):
    """`world.scenes`: a scene is a function `fn(world, *arguments)` that sets it up.

    The entities, timers, handlers, processors and forces added while a scene is on top go when it
    ends, and the camera and gravity are put back. A change asked for during a step is made at the
    end of that step. With a `fade` in seconds, it is made halfway through fading to black and back,
    and other changes with a fade are ignored until then.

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
        SceneStack.of(world)

    @property
    def current(self) -> Callable[..., object] | None:
        """The function of the scene on top, or None."""
        return stack[-1] if (stack := self.stack) else None

    @property
    def stack(self) -> tuple[Callable[..., object], ...]:
        """The scenes' functions, with the one on top last."""
        return tuple(scene.setup.function for scene in SceneStack.of(self._world).scenes)

    def switch(self, scene: Callable[..., object], *arguments: Any, fade: float = 0.0) -> None:
        """End the scene on top, if any, and start `scene(world, *arguments)`, with any `fade`."""
        self._ask("switch", as_call("a scene", (scene, *arguments)), fade)

    def push(self, scene: Callable[..., object], *arguments: Any, fade: float = 0.0) -> None:
        """Start `scene(world, *arguments)` over the rest of the game, with any `fade`.

        That is still drawn, but stands still. Raises `InvalidValueError` past 1,000 scenes.
        """
        self._ask("push", as_call("a scene", (scene, *arguments)), fade)

    def pop(self, *, fade: float = 0.0) -> None:
        """End the scene on top, with any `fade`, and go on with what is under it.

        Raises `StateError` if there is none.
        """
        self._ask("pop", None, fade)

    def restart(self, *, fade: float = 0.0) -> None:
        """End the scene on top, with any `fade`, and start it again with the same arguments.

        Raises `StateError` if there is none.
        """
        self._ask("restart", None, fade)

    def reset(self, scene: Callable[..., object], *arguments: Any, fade: float = 0.0) -> None:
        """End every scene, and start `scene(world, *arguments)`, with any `fade`."""
        self._ask("reset", as_call("a scene", (scene, *arguments)), fade)

    def _ask(self, change: str, setup: Call | None, fade: float) -> None:
        if not non_negative("fade", fade):
            SceneStack.of(self._world).ask(change, setup)
        elif setup is None and not self.stack:
            raise StateError(f"there is no scene to {change}")
        elif (transition := Transition.of(self._world)).change is None:
            transition.change, transition.setup, transition.rate = change, setup, 2 / fade


def _known_change(label: str, change: Any) -> Any:
    require(change in ("switch", "push", "pop", "restart", "reset"), "a change of scene")
    return change


@saved_as(
    "transition",
    fields={
        "darkness": fraction,
        "rate": positive,
        "change": optional(_known_change),
        "setup": optional(instance(Call)),
    },
)
class Transition(InternalResource):
    """A fade to black, the change of scene that waits for it, and the fade back."""

    def __init__(self, world: World) -> None:
        self.darkness, self.rate = 0.0, 1.0
        self.change: str | None = None
        self.setup: Call | None = None

    def advance(self, stack: SceneStack, dt: float) -> None:
        if self.change is None:
            self.darkness = max(self.darkness - self.rate * dt, 0.0)
        elif (darkness := self.darkness + self.rate * dt) < 1 - ROUNDING:
            self.darkness = darkness
        else:
            change, setup = self.change, self.setup
            self.darkness, self.change, self.setup = 1.0, None, None
            if setup or stack.scenes:
                stack.ask(change, setup)


class SceneStack(InternalResource):
    """Makes the changes that `Scenes` asks for, and holds still what a pushed scene covers.

    Under a scene with no moving bodies the physics does not run at all, so the game goes on
    afterwards bit for bit. Under one that has some, the covered bodies are made `Static`.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self.scenes: list[Scene] = []
        self._changes: list[tuple[str, Call | None]] = []
        self._busy = False
        world.add_processor(ChangeScenes())

    def ask(self, change: str, setup: Call | None) -> None:
        registry_of(self.world).sync()
        if setup is None and not self.scenes and not self._changes:
            raise StateError(f"there is no scene to {change}")
        # Two enemies may hit the hero in one step: that is one game over, not two.
        if self._busy or self._changes[-1:] != [(change, setup)]:
            self._changes.append((change, setup))
        if not (self.world in stepping or (is_nested() and not stepping)):
            self.settle()

    @guarded
    def settle(self) -> None:
        """Make the changes that were asked for, and pause whatever is then covered."""
        if self._busy or not (self._changes or (self.scenes and self.scenes[-1].pushed)):
            return
        self._busy = True
        try:
            for count, change in enumerate(self._changes):  # a scene's setup may ask for more
                if count == MAX_CHANGES:
                    raise StateError("scenes keep starting one another, with no step between")
                with (registry := registry_of(self.world)).variables:
                    registry.context.within(self._change, *change)
        finally:
            self._busy, self._changes = False, []
            self._cover()

    def _change(self, change: str, setup: Call | None) -> None:
        self._uncover()
        if change == "push" and len(self.scenes) == MAX_DEPTH:
            raise InvalidValueError(f"the stack holds at most {MAX_DEPTH:,} scenes; use switch")
        ended, tweened = None, _tweened_camera(self.world)
        while self.scenes and (change == "reset" or (change != "push" and ended is None)):
            ended = self._pop()
        if ended and change == "restart":
            setup = ended.setup
        scene = setup and self._new(setup, pushed=change == "push")
        for entity, name, value in tweened:  # or a fade that goes on would flicker for a frame
            if self.world.exists(entity):
                setattr(self.world.camera, name, value)
        if not (setup and scene):
            return
        if ended:  # which keeps its persistent entities in play
            scene = replace(scene, first_entity=ended.first_entity)
            scene = replace(scene, pushed=ended.pushed and change != "reset")
        self._push(scene)
        self._cover()
        try:
            setup(self.world)
        except BaseException:
            self._uncover()
            self._pop()
            raise

    def _new(self, setup: Call, pushed: bool) -> Scene:
        world = self.world
        world.despawn(last := world.spawn())
        settings = tuple((name, getattr(world, name)) for name in _SETTINGS)
        world.camera._shake = (0.0, 1.0, 0.0)
        camera = tuple((name, getattr(world.camera, name)) for name in CAMERA_FIELDS)
        processors = tuple(p for p in world.processors if not belongs_to_world(p))
        return Scene(setup, pushed, last + 1, processors, settings, camera)

    def _push(self, scene: Scene) -> None:
        if not self.scenes:
            scope = SceneScope.of(self.world)
            scope.first_owned, scope.unowned = scene.first_entity, scene.processors
        self.scenes.append(scene)

    def _pop(self) -> Scene:
        world, table, scene = self.world, table_of(self.world), self.scenes.pop()
        if not self.scenes:
            scope = SceneScope.of(world)
            scope.first_owned, scope.unowned = math.inf, None
        # A script that outlives the scene keeps the wait, tween or speech that it is at.
        awaited: set[int] = {
            awaited_by(component)
            for kind, awaited_by in AWAITED.items()
            for entity, (component,) in world.query(kind)
            if _persists(world, entity, scene.first_entity)
        }
        for entity in sorted(table.entities[table.entities >= scene.first_entity].tolist()):
            if not _persists(world, entity, scene.first_entity, awaited):
                world.despawn(entity)
        for processor in world.processors:
            if not belongs_to_world(processor) and processor not in scene.processors:
                world.remove_processor(processor)
        for name, value in scene.settings:
            setattr(world, name, value)
        vars(world.camera).update(scene.camera)
        with world._gateway.settings_left_alone():
            for kind, resource in stateful_resources(world).items():
                if kind.scope == "scene" and not scene.pushed:  # else it is the covered game's
                    reset(resource, world)
        return scene

    def _cover(self) -> None:
        if not (self.scenes and (top := self.scenes[-1]).pushed):
            return
        world, table, scope = self.world, table_of(self.world), SceneScope.of(self.world)
        # Keys that work everywhere are read in the input stage, by a processor outside all scenes.
        everywhere = [p for p in self.scenes[0].processors if p.priority >= Stage.INPUT]
        covered = [processor for processor in top.processors if processor not in everywhere]
        scope.first_entity = top.first_entity
        scope.still = not _is_in_play(world, MOTION)
        scope.hold([p for p in all_processors(world) if p in covered or _is_idle(world, p)])
        if not scope.still:
            moving = (table.mask(Velocity) | table.mask(AngularVelocity)) & ~table.mask(Static)
            entities = np.sort(table.entities[: table.size][moving])
            for entity in entities[entities < top.first_entity].tolist():
                world.add(entity, Static())
                scope.pinned.append(entity)

    def _uncover(self) -> None:
        world, scope = self.world, SceneScope.of(self.world)
        scope.first_entity, scope.still = 0, False
        scope.hold([])
        for entity in scope.pinned:
            if world.has(entity, Static):
                world.remove(entity, Static)
        scope.pinned = []

    def processor_lists(self) -> list[Any]:
        return [scene.processors for scene in self.scenes]

    def after_fork(self, original: SceneStack) -> None:
        self._busy = False

    def save(self, file: Writer) -> None:
        encode, numbers = file.encode, file.numbers
        with within("a scene"):
            stack = [
                {
                    "setup": encode(scene.setup),
                    "pushed": scene.pushed,
                    "first_entity": scene.first_entity,
                    "processors": [numbers[id(p)] for p in scene.processors if id(p) in numbers],
                    "settings": write_fields(dict(scene.settings), _SETTINGS, encode),
                    "camera": write_fields(dict(scene.camera), CAMERA_FIELDS, encode),
                }
                for scene in self.scenes
            ]
        section: dict[str, Any] = {"stack": stack}
        if self._changes and file.between_steps:  # the step that asked for them has failed
            with within("a scene"):
                section["changes"] = [[change, encode(setup)] for change, setup in self._changes]
        file.document["world"]["parts"]["scenes"] = section

    def load(self, file: Reader) -> None:
        decode, section = file.decode, file.document["world"]["parts"].get("scenes", {"stack": ()})
        usual = {name: getattr(Camera(self.world), name) for name in CAMERA_FIELDS}
        newer = [processor for processor in file.newer if not belongs_to_world(processor)]
        outside = [*newer, *filter(runs_per_frame, self.world.processors)]
        require(len(section["stack"]) <= MAX_DEPTH, "the stack of scenes")
        for entry in section["stack"]:
            before = [file.processors[natural(number)] for number in entry["processors"]]
            scene = Scene(
                instance(Call)("a scene", decode(entry["setup"])),
                bool(entry["pushed"]),
                natural(entry["first_entity"]),
                (*filter(None, before), *outside),
                tuple(read_fields(entry["settings"], _SETTINGS, decode).items()),
                tuple((usual | read_fields(entry["camera"], CAMERA_FIELDS, decode)).items()),
            )
            self._push(scene)
        for change, setup in section.get("changes", ()):
            _known_change("", change)
            self._changes.append((change, optional(instance(Call))("a scene", decode(setup))))


def in_play(world: World, *kinds: type) -> Bodies:
    """Like `world.arrays(*kinds)`, but without the entities that a pushed scene covers."""
    return Bodies(table_of(world), rows_in_play(world, *kinds), kinds, world.time, world.dt)


def _is_in_play(world: World, kinds: tuple[type, ...]) -> bool:
    """Whether some entity with any of them is."""
    table, first = table_of(world), first_in_play(world)
    return any(len(rows := table.select(k)) and table.entities[rows[-1]] >= first for k in kinds)


def _is_idle(world: World, processor: esper.Processor) -> bool:
    """Whether it is the world's, and the scene on top has nothing for it to act on."""
    if not belongs_to_world(processor):
        return False
    kinds = WORLD_PROCESSORS[type(processor)].acts_on
    kinds = MOTION if isinstance(processor, PhysicsProcessor) else kinds
    return bool(kinds) and not _is_in_play(world, kinds)


def _tweened_camera(world: World) -> list[tuple[int, str, Any]]:
    """Each tween on the camera, with each field that it moves and that field's present value."""
    tweens = [(entity, one) for entity, (one,) in world.query(Tween) if one.kind is Camera]
    return [
        (entity, name, getattr(world.camera, name))
        for entity, tween in tweens
        for name, _, _ in tween.tracks
        if not tween.delay
    ]


def _persists(world: World, entity: int, first_owned: int, kept: Collection[int] = ()) -> bool:
    """Whether it outlives the scene that owns the entities from `first_owned` on."""
    if entity < first_owned:
        return True
    seen = set()
    while entity not in seen and entity not in kept and not world.has(entity, Persistent):
        seen.add(entity)
        if world.has(entity, Parent):
            entity = world.get(entity, Parent).entity
        elif world.has(entity, Tween) and world.get(entity, Tween).target:
            entity = world.get(entity, Tween).target
    return entity not in seen


@listed_as("ChangeScenes")
@world_processor()
class ChangeScenes(TickingProcessor):
    """Makes the changes of scene that a step has asked for."""

    def tick(self, world: World, dt: float) -> None:
        scope = SceneScope.of(world)
        if scope.still:
            scope.seconds += dt
        if transition := find_resource(world, Transition):
            transition.advance(SceneStack.of(world), dt)
        SceneStack.of(world).settle()
