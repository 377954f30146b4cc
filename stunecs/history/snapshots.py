"""A world as it was, to go back to."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..ecs.errors import StateError
from ..ecs.processor import runs_per_frame
from ..ecs.snapshot import Image
from ..play.audio import Audio
from ..play.graphics.camera import Camera
from ..play.input import Input
from ..play.pausing import Pause
from ..play.scenes import Scenes
from .losses import warn_of_losses
from .object_snapshot import Memory, Opaque, attributes_of, transient_of

if TYPE_CHECKING:
    from ..world import World

HELD_BY_USERS = (Input, Camera, Scenes, Audio)
"""The parts that stay the same objects for a world's whole life."""


class Snapshot(Opaque):
    """Everything that decides a world's future, from `World.snapshot`. Restore it at will."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._image: Image | None = None
        self.time = world.time
        """The world's time when it was taken."""

    @property
    def nbytes(self) -> int:
        """Roughly how much memory it takes."""
        return self._image.nbytes + self._memory.nbytes if self._image else 0

    def __repr__(self) -> str:
        return f"<Snapshot at {self.time:.6g} s>"

    def _take(self, *, warning: bool = False) -> None:
        world = self._world
        image, memory = Image(world._registry), Memory()
        self.time, self._attributes, self._parts = world.time, attributes_of(world), parts_of(world)
        self._processors = [p for p in world.processors if not runs_per_frame(p)]
        memory.take_in([attributes_of(world), *self._parts.values(), *self._processors])
        for objects in image.loose_ends():
            memory.take_in(objects)
        image.keep_watches(lambda watch: id(watch) in memory.seen)
        if warning:
            warn_of_losses(memory, "a snapshot cannot put back {}")
        memory.shared.clear()
        self._image, self._memory = image, memory

    def _put_back(self, *, keep_input: bool = False) -> None:
        if self._image is None:
            raise StateError("this snapshot was never finished: the step that asked for it failed")
        world = self._world
        drawing = [processor for processor in world.processors if runs_per_frame(processor)]
        controls = world._parts.get(Input)
        present = Memory()
        if keep_input and controls:
            present.take_in([controls])
        self._image.put_back()
        self._memory.put_back()
        for name in attributes_of(world).keys() - self._attributes.keys():
            del vars(world)[name]
        vars(world).update(self._attributes)
        world._registry.context.replace_processors([*self._processors, *drawing])
        replace_parts(world, self._parts)
        present.put_back()
        if pause := world._parts.get(Pause):  # it must not bring back a window's processors
            pause._order = [p for p in pause._order if not runs_per_frame(p)]


def parts_of(world: World) -> dict[Any, Any]:
    """The parts that have state. Those of the view only speed up drawing, and are made anew."""
    return {
        kind: part
        for kind, part in world._parts.items()
        if not kind.__module__.startswith("stunecs.view.")
    }


def replace_parts(world: World, parts: dict[Any, Any]) -> None:
    """Have just these parts. One that users may hold stays too, as if it were new."""
    for kind in HELD_BY_USERS:
        if kind in world._parts:
            world._held_parts[kind] = world._parts[kind]
    world._parts.clear()
    world._parts.update(parts)
    for kind, part in world._held_parts.items():
        if kind not in parts:
            kept = {name: vars(part)[name] for name in transient_of(part)}
            world._parts[kind] = part
            part.__init__(world)
            vars(part).update(kept)
