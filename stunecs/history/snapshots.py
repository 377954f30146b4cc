"""A world as it was, to go back to."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, NoReturn, Self

from ..ecs.declarations import immutable
from ..ecs.errors import InvalidTypeError, InvalidValueError, StateError
from ..ecs.processor import runs_per_frame
from ..ecs.resource_fields import start_resource
from ..ecs.resources import InternalResource, Resource, registry_of
from ..ecs.snapshot import RegistrySnapshot
from .closures import PastState
from .losses import hidden_state, unreachable_state, warn_of_losses
from .object_snapshot import ObjectSnapshot, attributes_of

if TYPE_CHECKING:
    from ..world import World


@immutable
class Snapshot(PastState):
    """Everything that decides a world's future, from `World.snapshot`. Restore it at will."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._image: RegistrySnapshot | None = None
        self._memory = ObjectSnapshot()
        self._attributes: dict[str, Any] = {}
        self._resources: dict[Any, Resource] = {}
        self._processors: list[Any] = []
        self.time = world.time
        """The world's time when it was taken."""

    @property
    def nbytes(self) -> int:
        """Roughly how much memory it takes."""
        return self._image.nbytes + self._memory.nbytes if self._image else 0

    def __repr__(self) -> str:
        return f"<Snapshot at {self.time:.6g} s>"

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise InvalidTypeError(
            "a snapshot cannot be pickled, since it refers to its world's own objects; "
            "use world.save(path), and in the other process build the world and load(path)"
        )


def take(snapshot: Snapshot, *, warning: bool = False) -> Snapshot:
    """Fill it from its world as that is now."""
    world, memory = snapshot._world, snapshot._memory
    image, resources = RegistrySnapshot(registry_of(world)), stateful_resources(world)
    processors = [p for p in world.processors if not runs_per_frame(p)]
    with registry_of(world).variables:
        own = [attributes_of(world), *resources.values(), *processors]
        memory.take_in_all([own, *(objects for _, objects in image.loose_ends())])
    image.keep_watches(memory.seen)
    if warning:
        lost = [*unreachable_state(memory), *hidden_state(memory)]
        warn_of_losses(memory, lost, "a snapshot cannot put back {}")
    memory.shared.clear()
    memory.by_kind.clear()
    snapshot.time, snapshot._attributes = world.time, attributes_of(world)
    snapshot._resources, snapshot._processors, snapshot._image = resources, processors, image
    return snapshot


def objects_in(snapshot: Snapshot) -> Collection[int]:
    """The ids of the objects that it puts back."""
    return snapshot._memory.seen


def require_own(world: World, snapshot: Snapshot) -> None:
    if snapshot._world is not world:
        raise InvalidValueError("this snapshot is of another world; use fork, or save and load")


def put_back(snapshot: Snapshot, keep: Iterable[Any] = ()) -> None:
    """The objects in `keep` stay as they are now."""
    if snapshot._image is None:
        raise StateError("this snapshot was never finished: the step that asked for it failed")
    world, present = snapshot._world, ObjectSnapshot()
    context = registry_of(world).context
    drawing = [*filter(runs_per_frame, context.processors)]
    present.take_in([*keep])
    snapshot._image.put_back()
    with registry_of(world).variables:
        snapshot._memory.put_back()
    for name in attributes_of(world).keys() - snapshot._attributes.keys():
        del vars(world)[name]
    vars(world).update(snapshot._attributes)
    context.replace_processors([*snapshot._processors, *drawing])
    replace_resources(world, snapshot._resources)
    present.put_back()


def stateful_resources(world: World) -> dict[Any, Resource]:
    resources = registry_of(world).resources
    return {kind: resource for kind, resource in resources.items() if kind.scope != "derived"}


def replace_resources(world: World, wanted: dict[Any, Resource]) -> None:
    """Have just these. Any other that a game may hold stays too, as if it were new."""
    others = {
        kind: resource
        for kind, resource in stateful_resources(world).items()
        if kind not in wanted and not isinstance(resource, InternalResource)
    }
    registry_of(world).resources = wanted | others
    for resource in others.values():
        reset(resource, world)


def reset(resource: Any, world: World) -> None:
    """Start it afresh, but for what it calls transient."""
    state = attributes_of(resource)
    kept = {name: value for name, value in vars(resource).items() if name not in state}
    vars(resource).clear()
    start_resource(resource, world)
    vars(resource).update(kept)
