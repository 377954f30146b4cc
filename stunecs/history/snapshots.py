"""A world as it was, to go back to."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache, partial
from itertools import filterfalse
from operator import is_not
from typing import TYPE_CHECKING, Any, NoReturn, Self

from ..ecs.declarations import immutable
from ..ecs.errors import InvalidTypeError, InvalidValueError, StateError
from ..ecs.processor import runs_per_frame
from ..ecs.processor_list import ProcessorList
from ..ecs.resource_fields import start_resource
from ..ecs.resources import InternalResource, Resource, registry_of
from ..ecs.snapshot import Structure, Structures, Watches
from ..ecs.table import Table
from .array_images import ArrayCopier, ArrayImage, LargeArrays
from .closures import PastState
from .keepers import ObjectColumn, attributes_of, transient_names, type_of
from .losses import hidden_state, unreachable_state, warn_of_losses
from .object_snapshot import COOKBOOK, ObjectSnapshot
from .walker import Walker

if TYPE_CHECKING:
    from ..world import World


@immutable
class Snapshot(PastState):
    """Everything that decides a world's future, from `World.snapshot`. Restore it at will."""

    _is_taken = False
    _structure: Structure
    _watches: Watches
    _columns: Columns
    _numbers: ArrayImage
    _memory: ObjectSnapshot
    _resources: dict[Any, Resource]
    _processors: list[Any]

    def __init__(self, world: World) -> None:
        self._world = world
        self.time = world.time
        """The world's time when it was taken."""

    @property
    def nbytes(self) -> int:
        """Roughly how much memory it takes by itself. Snapshots of one world share most of that."""
        if not self._is_taken:
            return 0
        return sum(map(len, self._numbers)) + self._memory.nbytes + self._structure.nbytes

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


class Columns:
    """A table's arrays as they are laid out now. Growth, or a new column, calls for another."""

    def __init__(self, table: Table) -> None:
        self.capacity, self.entities = table.capacity, table.entities
        self.names = [*table.arrays]
        arrays = table.arrays.values()
        self.numbers = ArrayCopier(array for array in arrays if array.dtype != object)
        self.objects = [ObjectColumn.of(array) for array in arrays if array.dtype == object]

    def fit(self, table: Table) -> bool:
        return self.entities is table.entities and len(self.names) == len(table.arrays)


@cache
def _stand_in_class(kind: type) -> Any:
    """A walk enters no world. It enters one of these, which shares the world's attributes."""
    return type("world", (), {"transient": transient_names(kind), "__module__": __name__})


class History(InternalResource):
    """What the next snapshot of a world may share with the last."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self.walker, self.arrays = Walker(COOKBOOK), LargeArrays()
        self.attributes = _stand_in_class(type_of(world))()
        self.attributes.__dict__ = vars(world)
        self.columns = Columns(registry_of(world).table)
        shallow = partial(ObjectSnapshot, walker=Walker(COOKBOOK), deep=False)
        self.structures = Structures(registry_of(world), shallow)
        self._plan: Any = None
        self._processors: list[Any] = []

    def processors_of(self, listed: ProcessorList) -> list[Any]:
        """Those that run in a step. It is the same list for as long as the step's plan lasts."""
        if listed.plan is None or listed.plan is not self._plan:
            self._processors = [*filterfalse(runs_per_frame, listed.all)]
            self._plan = listed.plan
        return self._processors


def _history_of(world: World) -> History:
    """Unlike `History.of`, it also serves a world that was interrupted."""
    registry = registry_of(world)
    if (history := registry.resources.get(History)) is None or registry.context.interrupted:
        history = registry.resources[History] = History(world)
    return history


def take(snapshot: Snapshot, *, warning: bool = False) -> Snapshot:
    """Fill it from its world as that is now."""
    world = snapshot._world
    registry = registry_of(world)
    registry.sync()
    history = _history_of(world)
    if not history.columns.fit(registry.table):
        history.columns = Columns(registry.table)
    snapshot._columns = columns = history.columns
    snapshot._numbers = columns.numbers.take()
    structure, snapshot._watches = history.structures.present()
    snapshot._structure = structure
    snapshot._processors = processors = history.processors_of(registry.context.listed)
    snapshot._resources = resources = stateful_resources(world)
    roots = (
        *columns.objects,
        history.attributes,
        *resources.values(),
        *processors,
        *structure.plain_components,
    )
    with registry.variables:
        snapshot._memory = memory = ObjectSnapshot(
            roots, walker=history.walker, arrays=history.arrays
        )
    if warning and memory.may_lose_state:
        lost = [*unreachable_state(memory), *hidden_state(memory)]
        warn_of_losses(memory, lost, "a snapshot cannot put back {}")
    snapshot.time, snapshot._is_taken = world.time, True
    return snapshot


def objects_in(snapshot: Snapshot) -> Collection[int]:
    """The ids of the objects that it puts back."""
    return snapshot._memory.seen


def require_own(world: World, snapshot: Snapshot) -> None:
    if snapshot._world is not world:
        raise InvalidValueError("this snapshot is of another world; use fork, or save and load")


def put_back(snapshot: Snapshot, keep: Sequence[Any] = ()) -> None:
    """The objects in `keep` stay as they are now."""
    if not snapshot._is_taken:
        raise StateError("this snapshot was never finished: the step that asked for it failed")
    world, resources = snapshot._world, snapshot._resources
    registry, history = registry_of(world), _history_of(world)
    context, memory = registry.context, snapshot._memory
    running = context.processors
    present = ObjectSnapshot(keep) if keep else None
    if context.interrupted:
        registry.clear()
    history.structures.put_back(snapshot._structure, partial(_put_columns_back, snapshot, history))
    history.structures.put_watches_back(snapshot._watches, lambda: memory.seen)
    with registry.variables:
        memory.put_back()
    if snapshot._processors is not history.processors_of(context.listed):
        processors = [*snapshot._processors, *filter(runs_per_frame, running)]
        if len(processors) != len(now := context.processors) or any(map(is_not, processors, now)):
            context.replace_processors(processors)
    replace_resources(world, resources)
    registry.resources[History] = history
    if present:
        present.put_back()


def _put_columns_back(snapshot: Snapshot, history: History) -> None:
    table, wanted = registry_of(snapshot._world).table, snapshot._columns
    if wanted.fit(table):
        history.columns = wanted
    else:
        if wanted.names != [*table.arrays] or table.capacity != wanted.capacity:
            table.arrays = {column: table[column] for column in wanted.names}
            table.resize(wanted.capacity)
        if not history.columns.fit(table):
            history.columns = Columns(table)
        # The walk began with the columns of objects, and these may be new arrays.
        for column, values in zip(history.columns.objects, snapshot._memory.states, strict=False):
            column.refill(values)
    history.columns.numbers.put_back(snapshot._numbers)


def stateful_resources(world: World) -> dict[Any, Resource]:
    resources = registry_of(world).resources
    return {kind: resource for kind, resource in resources.items() if kind.scope != "derived"}


def replace_resources(world: World, wanted: dict[Any, Resource]) -> None:
    """Have just these. Any other that a game may hold stays too, as if it were new."""
    registry = registry_of(world)
    others = {
        kind: resource
        for kind, resource in registry.resources.items()
        if not (kind in wanted or kind.scope == "derived" or isinstance(resource, InternalResource))
    }
    registry.resources = wanted | others
    for resource in others.values():
        reset(resource, world)


def reset(resource: Any, world: World) -> None:
    """Start it afresh, but for what it calls transient."""
    state = attributes_of(resource)
    kept = {name: value for name, value in vars(resource).items() if name not in state}
    vars(resource).clear()
    start_resource(resource, world)
    vars(resource).update(kept)
