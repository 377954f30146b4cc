"""The entity and processor half of `World`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self, TypeVar, overload

import esper

from .bridge import inside_esper_process
from .callbacks import require_arguments
from .checks import finite, non_negative, positive
from .errors import InvalidTypeError, InvalidValueError, NotFoundError, SimulationError, StateError
from .processor import LAST_IN_STEP, SEALED, FunctionProcessor, name_of, runs_per_frame
from .registry import Registry
from .save_names import saved_as
from .settings import HasSettings
from .store import Store
from .table import Kinds, Table

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")

_NOTHING = object()


class EntityWorld(HasSettings):
    """Entities, components and processors on one esper context. Knows no physics."""

    _stepping: ClassVar[list[EntityWorld]] = []

    def __init__(self, dt: float) -> None:
        self.dt = dt
        self.enabled = True
        """While this is false, `step` does nothing."""
        self._parts: dict[Any, Any] = {}
        self._registry = Registry(self)
        if not self._nested():
            self.activate()

    def _nested(self) -> bool:
        """Whether some world's processors are running, so that it must keep the esper context."""
        return bool(self._stepping) or inside_esper_process()

    @property
    def dt(self) -> float:
        """The length of a step in seconds."""
        return self._dt

    @dt.setter
    def dt(self, seconds: float) -> None:
        self._dt = positive("dt", seconds)

    @property
    def _table(self) -> Table:
        """The columns, up to date with plain esper calls."""
        self._registry.sync()
        return self._registry.table

    def _part(self, kind: Callable[[Self], A]) -> A:
        """This world's one `kind(world)`, made on first use, so unused features cost nothing."""
        if kind not in self._parts:
            self._registry.sync()
            if kind not in self._parts:  # catching up may have made it
                self._parts[kind] = kind(self)
        part: A = self._parts[kind]
        return part

    def activate(self) -> None:
        """Make plain esper calls act on this world."""
        self._registry.sync()
        self._registry.context.activate()

    def close(self) -> None:
        """Free the world, and make the esper context from before it current again."""
        if self in self._stepping:
            raise StateError("a world cannot be closed during its own step")
        if not self._registry.closed:
            self._registry.close()
            self._parts.clear()

    def __enter__(self) -> Self:
        self.activate()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def spawn(self, *components: object) -> int:
        """Create an entity, and return its esper id."""
        return self._registry.spawn(components)

    def spawn_many(self, *components: object, count: int | None = None) -> list[int]:
        """Create many entities from arrays, such as `Position.many(points)`.

        An ordinary component is copied to each entity. `count` is needed only if no
        array gives the number.
        """
        return self._registry.spawn_many(components, count)

    @saved_as("World.despawn")
    def despawn(self, entity: int) -> None:
        """Remove an entity at once. Safe twice, and from anywhere."""
        self._registry.despawn(entity)

    def exists(self, entity: int) -> bool:
        """Whether the entity is alive."""
        self._registry.sync()
        return entity in self._registry.table.row_of

    @saved_as("World.add")
    def add(self, entity: int, *components: object) -> None:
        """Give an entity components, each replacing any of the same type."""
        self._registry.add(entity, components)

    @saved_as("World.remove")
    def remove(self, entity: int, kind: type[A]) -> A:
        """Take a component off an entity, and return it."""
        component: A = self._registry.remove(entity, self._holder(entity, kind))
        return component

    def get(self, entity: int, kind: type[A]) -> A:
        """An entity's component. Writing to it changes the entity."""
        row = self._registry.row(entity)
        component: A
        try:
            component = self._registry.context.entities[entity][kind]
        except (KeyError, TypeError):
            component = self._holder(entity, kind).objects[row]
        return component

    def has(self, entity: int, kind: type) -> bool:
        """Whether the entity has such a component. A gone entity has none."""
        self._registry.sync()
        table = self._registry.table
        row = table.row_of.get(entity)
        for store in table.family(kind):  # noqa: SIM110 (any() would double the cost of this call)
            if row is not None and store.present[row]:
                return True
        return False

    def _holder(self, entity: int, kind: type) -> Store:
        row = self._registry.row(entity)
        for store in self._registry.table.family(kind):
            if store.present[row]:
                return store
        raise NotFoundError(f"entity {entity} has no {kind.__name__}")

    @overload
    def query(self, a: type[A], /) -> list[tuple[int, tuple[A]]]: ...
    @overload
    def query(self, a: type[A], b: type[B], /) -> list[tuple[int, tuple[A, B]]]: ...
    @overload
    def query(self, a: type[A], b: type[B], c: type[C], /) -> list[tuple[int, tuple[A, B, C]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], /
    ) -> list[tuple[int, tuple[A, B, C, D]]]: ...
    @overload
    def query(self, *kinds: type) -> list[tuple[int, tuple[Any, ...]]]: ...
    def query(self, *kinds: type) -> list[Any]:
        """`(entity, components)` for each entity that has all of `kinds`, in entity order.

        A subclass matches its base. The list is yours: spawn and despawn while you loop.
        """
        registry = self._registry
        registry.sync()
        table = registry.table
        return table.cached(_matches, kinds).copy() if kinds else _matches(table, ())

    def single(self, kind: type[A]) -> A:
        """The component of a type that exactly one entity has, such as the score."""
        found = self.query(kind)
        if not found:
            raise NotFoundError(f"no entity has {kind.__name__}")
        if len(found) > 1:
            raise StateError(f"{len(found):,} entities have {kind.__name__}, not one: use query")
        return found[0][1][0]

    @property
    def processors(self) -> tuple[esper.Processor, ...]:
        """The processors in running order."""
        self._registry.sync()
        return self._registry.context.processors

    def add_processor(
        self, processor: esper.Processor | Callable[[Self, float], object], stage: int | None = None
    ) -> None:
        """Run a processor, or a function `fn(world, dt)`, every step from the next one on.

        Without a stage, a processor keeps its class's `priority`: `Stage.FORCES` for a
        force, otherwise `Stage.UPDATE`. Within a stage they run in the order added.
        """
        if isinstance(processor, type):
            raise InvalidTypeError(f"got the class {processor.__name__}, not an instance of it")
        if self._find_processor(processor):
            raise InvalidValueError(f"{name_of(processor)} has been added already")
        if not isinstance(processor, esper.Processor):
            if not callable(processor):
                raise InvalidTypeError(f"expected a processor or fn(world, dt), not {processor!r}")
            require_arguments("a processor", processor, "world, dt")
            processor = FunctionProcessor(processor)
        if stage is not None:
            finite("stage", stage)
        self._registry.context.add_processor(
            processor, processor.priority if stage is None else stage
        )

    def remove_processor(self, processor: esper.Processor | Callable[..., object]) -> None:
        """Stop running a processor or function, from the next step on."""
        self._registry.context.remove_processor(self._own_processor(processor))

    def _own_processor(self, wanted: object) -> esper.Processor:
        if (found := self._find_processor(wanted)) is None:
            hint = ": give the instance, not its class" if isinstance(wanted, type) else ""
            raise NotFoundError(f"{name_of(wanted)} is not among this world's processors{hint}")
        return found

    def _find_processor(self, wanted: object) -> esper.Processor | None:
        for processor in self.processors:
            # ==, since each look-up of a bound method gives a new object
            if processor is wanted or (
                not isinstance(wanted, esper.Processor)
                and getattr(processor, "function", _NOTHING) == wanted
            ):
                return processor
        return None

    def step(self, dt: float | None = None) -> None:
        """Run every stage but `RENDER` once, for `dt` seconds or else `self.dt`."""
        dt = self._dt if dt is None else non_negative("dt", dt)
        self._registry.sync()
        if self in self._stepping:
            raise StateError("a world cannot be stepped during its own step")
        if dt and self.enabled:
            self._advance(dt)

    def run(self, seconds: float) -> None:
        """Take `round(seconds / dt)` steps, with no window."""
        self._registry.sync()
        for _ in range(round(non_negative("seconds", seconds) / self._dt)):
            self.step()

    def _advance(self, dt: float) -> None:
        """Take a step. Overrides call it by its class's name, since `super` is slow."""
        context = self._registry.context
        if context.dead:  # as esper does before it processes
            context.bury_dead()
        processors = context.processors
        while processors and processors[-1].priority < LAST_IN_STEP:
            processors = processors[:-1]
        self._run_in_turn(processors, dt, False)

    def _render(self, dt: float) -> None:
        self._run_in_turn([*filter(runs_per_frame, self._registry.context.processors)], dt, True)

    def _run_in_turn(self, processors: Iterable[Any], dt: float, per_frame: bool) -> None:
        context, stepping = self._registry.context, self._stepping
        name, outer, stopwatch = context.name, esper.current_world, self._registry.stopwatch
        give_back = outer != name and self._nested()
        stepping.append(self)
        fresh = None  # the part that sealed processors work on, while it is up to date
        try:
            for processor in processors:
                part = SEALED.get(type(processor))
                if fresh and part:
                    processor._run(fresh, dt)
                    continue
                if esper.current_world != name:  # the one before may have switched away
                    context.activate()
                fresh = None
                if stopwatch:
                    stopwatch(processor, dt, per_frame)
                elif part and self.enabled:
                    fresh = self._parts[part]
                    fresh.refresh()
                    processor._run(fresh, dt)
                else:
                    processor.process(dt)
        except SimulationError as error:
            error.processor = error.processor or name_of(processor)
            raise
        finally:
            stepping.pop()
            if esper.current_world != name:
                context.activate()
            if give_back and outer in esper.list_worlds():
                esper.switch_world(outer)


def _matches(table: Table, kinds: Kinds) -> list[Any]:
    rows = table.select(*kinds)
    entities, numbers = table.entities[rows].tolist(), rows.tolist()
    columns = []
    for kind in kinds:
        stores = table.family(kind)
        if len(stores) == 1:
            columns.append(list(map(stores[0].objects.__getitem__, numbers)))
        else:
            columns.append([table.owner.world.get(entity, kind) for entity in entities])
    found = zip(*columns, strict=True) if kinds else [()] * len(entities)
    return list(zip(entities, found, strict=True))
