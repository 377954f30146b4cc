"""`World`. Each method checks its arguments, and hands over to the package that does the work."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from importlib import import_module
from random import Random
from typing import Any, ClassVar, Self, TypeAlias, TypeVar, overload

import esper
from numpy.typing import ArrayLike

from . import schedule  # noqa: F401 (gives the built-in processors their order)
from .dynamics import adaptive
from .dynamics.bodies import Bodies
from .dynamics.columns import ACCELERATION, INVERSE, MOVING
from .dynamics.components import (
    AngularVelocity,
    Force,
    Mass,
    Torque,
    Velocity,
)
from .dynamics.conserved_quantities import ConservedQuantities, Energy
from .dynamics.crossing import Crossing, run_until
from .dynamics.force_processor import ForceFunction, ForceProcessor, FunctionForce
from .dynamics.integrators import IntegratorName, known_integrator
from .dynamics.motion import Motion
from .dynamics.processors import ClearForces, ForceIntegrator, GravityProcessor
from .ecs.checks import boolean, coordinates, finite, non_negative, positive, vector, whole
from .ecs.declarations import saved_as
from .ecs.errors import (
    InvalidTypeError,
    InvalidValueError,
    NotFoundError,
    StateError,
)
from .ecs.interrupts import INTERRUPTED, blame_interrupt, ctrl_c_deferred, guarded
from .ecs.matches import matches
from .ecs.processor import (
    FunctionProcessor,
    find_processor,
    is_nested,
    name_of,
    require_arguments,
    run_step,
    stepping,
    stop_stepping,
)
from .ecs.registry import Registry
from .ecs.resources import Owner, find_resource, table_of
from .ecs.scope import SceneScope, all_processors, held_processors
from .ecs.slips import no_such_component
from .ecs.store import Store
from .ecs.vector import Vec2, VectorLike
from .history import container, forks, saves, snapshots
from .history.container import SaveError
from .history.processors import key_of
from .history.snapshots import Snapshot
from .play import replays
from .play.audio import Audio
from .play.graphics.camera import Camera
from .play.graphics.colors import ColorLike
from .play.input.state import Input, actions_kept
from .play.recording import EnergyBars, Graph, Histogram, Quantities, Recording, Side
from .play.scenes import Scenes, SceneStack
from .play.status import Status
from .play.storage.gateway import Gateway, acting_for
from .play.timing import tweens
from .play.timing.events import Events, Listener
from .play.timing.timers import Callback, Timer
from .play.ui import layout
from .rigid import actions, free_body, queries
from .rigid.collider import ALL_LAYERS
from .rigid.collision_listeners import BreakHandler, CollisionHandler, Selector
from .rigid.contact import Contact, Hit, Hits
from .rigid.engine import Engine
from .rigid.joint_energy import energy_of
from .rigid.joints import Joint
from .rigid.pools import kernels
from .rigid.queries import filter_of
from .rigid.shapes import Shape, as_shape

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")
Without: TypeAlias = type | tuple[type, ...] | list[type]


class World(Owner):
    """Entities, their physics and the processors that run them, on one esper context.

    `seed` starts `random`, and None takes a fresh one. The other parameters set the attributes of
    their names. Leaving a `with` block closes the world.

    >>> from stunecs import Mass, Position
    >>> with World(gravity=(0, -10), integrator="verlet") as world:
    ...     ball = world.spawn(Position(0, 20), Mass(2))
    ...     world.run(seconds=1)
    ...     round(world.get(ball, Position).y, 9)
    15.0
    """

    sleep = True
    """Whether bodies at rest on something stop costing time until they are disturbed."""
    tolerance = 1e-11
    """For `"adaptive"`: the error that a substep may make, as a share of the greatest speed."""
    random: Random
    """This world's own generator, so that a game repeats exactly and can be rewound."""

    _plain_settings = ("enabled", "random", "sleep")
    transient: ClassVar[Any] = ("_registry", "_at_end_of_step", "_tape", "_gateway")
    """A subclass names here the attributes that snapshots, forks and saves leave alone."""

    def __init__(
        self,
        gravity: VectorLike = (0.0, -9.8),
        dt: float = 1 / 60,
        *,
        integrator: IntegratorName = "semi_implicit",
        seed: int | None = 0,
        sleep: bool = True,
        tolerance: float | None = None,
    ) -> None:
        # All is checked first, so that a refused world leaves no esper context behind.
        self._seed = replays.fresh_seed() if seed is None else None
        self.random = Random(self._seed if seed is None else whole("seed", seed))
        gravity, integrator = vector("gravity", gravity), known_integrator(integrator)
        self.dt, self.sleep = dt, sleep
        if tolerance is not None:
            self.tolerance = adaptive.tolerance("tolerance", tolerance)
        self.enabled = True
        """While this is false, `step` does nothing."""
        self._steps_taken = 0
        self._removed: set[str] = set()
        """The processors that the game has taken out, so that a load takes them out too."""
        self._open()
        if not is_nested():
            self.activate()
        self.gravity, self.integrator = gravity, integrator
        for processor in (GravityProcessor(), ForceIntegrator(), ClearForces()):
            self.add_processor(processor)

    def _open(self) -> None:
        """Make what a fork does not share."""
        self._at_end_of_step: list[Callable[[], object]] | None = None
        """A list while a step is under way."""
        self._tape: replays.Tape | None = None
        original: Gateway | None = vars(self).get("_gateway")
        self._gateway = original.for_fork(self) if original else Gateway.for_new(self)
        self._registry = Registry(self)

    @property
    def dt(self) -> float:
        """The length of a step in seconds."""
        return self._dt

    @dt.setter
    def dt(self, seconds: float) -> None:
        self._dt = positive("dt", seconds)

    def activate(self) -> None:
        """Make plain esper calls act on this world."""
        self._registry.sync_if_whole()
        self._registry.context.activate()

    def close(self) -> None:
        """Free the world, and make the esper context from before it current again.

        Raises `StateError` during its own step.
        """
        if self in stepping:
            raise StateError("a world cannot be closed during its own step")
        if not self._registry.closed:
            try:
                self._gateway.close()
            finally:
                self._registry.close()

    def __enter__(self) -> Self:
        self.activate()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Stepping

    def step(self, dt: float | None = None) -> None:
        """Run every stage but `RENDER` once, for `dt` seconds or else `self.dt`.

        Raises `SimulationError` if a force or a body's state is not finite, and `StateError` during
        the world's own step.
        """
        try:
            self._step(self._dt if dt is None else non_negative("dt", dt))
        except BaseException as error:
            blame_interrupt(self, error, stop_stepping)
            raise

    def _step(self, dt: float) -> None:
        self._registry.sync()
        if self in stepping:
            raise StateError("a world cannot be stepped during its own step")
        gateway = self._gateway
        if not (dt and self.enabled):
            return gateway.sync()

        step, tape, failed = self._steps_taken + 1, self._tape, True
        if not gateway.is_idle:
            gateway.before_step()
        if tape:  # it records the input, or supplies it
            dt = tape.before(dt)
        state = vars(self)  # past the guard against misspelt settings, which is slow
        state["_steps_taken"] = step
        actions = state["_at_end_of_step"] = []
        try:
            resources = self._registry.resources
            if scenes := resources.get(SceneStack):
                scenes.settle()  # a pushed scene may have gained its first body since
            motion: Motion = resources[Motion]
            steps, applied = motion.steps, motion.applied_forces() if motion.pushed else None
            try:
                run_step(self, dt)
            except BaseException:
                motion.take_back_forces(steps, applied)
                raise
            if not scenes and SceneStack in resources:  # its processor starts with the next step
                resources[SceneStack].settle()

            # Snapshots, restores, saves and loads that were asked for during the step.
            state["_at_end_of_step"] = None
            for action in actions:
                action()
                self._steps_taken = step  # a game that rewinds itself does so in a replay too
            failed = False
        finally:
            state["_at_end_of_step"] = None
            try:
                if not gateway.is_idle:
                    gateway.after_step(failed=failed)
            finally:
                if tape:
                    tape.after(dt, failed=failed)

    def run(self, seconds: float) -> None:
        """Step for `seconds`, rounded to whole steps, with no window. Ctrl-C waits for a step."""
        self._registry.sync()
        with ctrl_c_deferred() as pressed:
            for _ in range(round(non_negative("seconds", seconds) / self._dt)):
                if pressed:
                    break
                self.step()

    @guarded
    def run_until(self, function: Callable[[Self], float], *, limit: float) -> Crossing | None:
        """Step until `function(world)` changes sign. None if `limit` seconds pass first.

        A zero at the start does not count. The world is left at the end of the step that
        crossed, and the result has the time and the bodies' state at the crossing itself.
        The function is also called at moments inside that step, so it must only read.

        >>> from stunecs import Position
        >>> with World(gravity=(0, -10), integrator="verlet") as world:
        ...     ball = world.spawn(Position(0, 5), Mass(1))
        ...     round(world.run_until(lambda w: w.get(ball, Position).y, limit=9).time, 6)
        1.0
        """
        require_arguments("what run_until watches", function, "world")
        return run_until(Motion.of(self), function, round(non_negative("limit", limit) / self.dt))

    # Entities

    def spawn(self, *components: object) -> int:
        """Create an entity with `components`, at most one of each type, and return its esper id."""
        try:
            return self._registry.spawn(components)
        except BaseException as error:
            blame_interrupt(self, error)
            raise

    def spawn_many(self, *components: object, count: int | None = None) -> list[int]:
        """Create many entities from `components` that hold arrays, and return their ids.

        An ordinary component is copied to each entity. `count` is needed only if no array gives the
        number. Raises `InvalidValueError` if the arrays differ in length.

        >>> from stunecs import Position
        >>> with World() as world:
        ...     len(world.spawn_many(Position.many([(0, 0), (1, 0)]), Mass(1)))
        2
        """
        return self._registry.spawn_many(components, count)

    @guarded
    def spawn_children(self, parent: int, *children: object) -> list[int]:
        """Give `parent` a child for each of `children`, a component or a list, and return them.

        That is how a `Panel` gets its rows. If one is refused, none is spawned.
        """
        return layout.spawn_children(self, parent, children)

    @saved_as("World.despawn")
    def despawn(self, entity: int) -> None:
        """Remove `entity` at once, with its children and joints. Safe twice, and from anywhere."""
        try:
            self._registry.despawn(entity)
        except BaseException as error:
            blame_interrupt(self, error)
            raise

    def exists(self, entity: int) -> bool:
        """Whether `entity` is alive."""
        self._registry.sync()
        return entity in self._registry.table.row_of

    @saved_as("World.add")
    def add(self, entity: int, *components: object) -> None:
        """Give `entity` the `components`, each replacing any of the same type."""
        self._registry.add(entity, components)

    @saved_as("World.remove")
    def remove(self, entity: int, kind: type[A]) -> A:
        """Take the component of this `kind` off `entity`, and return it.

        Raises `NotFoundError` if it has none.
        """
        component: A = self._registry.remove(entity, self._holder(entity, kind))
        return component

    def get(self, entity: int, kind: type[A]) -> A:
        """The component of this `kind` on `entity`. Writing to it changes the entity.

        Raises `NotFoundError` if it has none.
        """
        registry = self._registry
        registry.sync()
        component: A
        try:
            if entity in registry.table.row_of:  # esper still has one whose delete is deferred
                component = registry.context.entities[entity][kind]
                return component
        except (KeyError, TypeError):
            pass
        component = self._holder(entity, kind).objects[registry.row(entity)]
        return component

    def has(self, entity: int, kind: type) -> bool:
        """Whether `entity` has a component of this `kind`. A gone entity has none."""
        self._registry.sync()
        table = self._registry.table
        row = table.row_of.get(entity)
        for store in table.family(kind):  # noqa: SIM110 (any() would double the cost of this call)
            if row is not None and store.present_cell[row]:
                return True
        return False

    def _holder(self, entity: int, kind: type) -> Store:
        row = self._registry.row(entity)
        for store in self._registry.table.family(kind):
            if store.present_cell[row]:
                return store
        raise no_such_component(entity, kind, [*self._registry.context.entities[entity]])

    @overload
    def query(self, a: type[A], /, *, without: Without = ()) -> list[tuple[int, tuple[A]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], /, *, without: Without = ()
    ) -> list[tuple[int, tuple[A, B]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], /, *, without: Without = ()
    ) -> list[tuple[int, tuple[A, B, C]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], /, *, without: Without = ()
    ) -> list[tuple[int, tuple[A, B, C, D]]]: ...
    @overload
    def query(self, *kinds: type, without: Without = ()) -> list[tuple[int, tuple[Any, ...]]]: ...
    def query(self, *kinds: type, without: Without = ()) -> list[Any]:
        """`(entity, components)` for each entity that has all of `kinds`, in entity order.

        It leaves out those with the kind, or any of the kinds, in `without`. A subclass matches
        its base. The list is yours: spawn and despawn while you loop.

        >>> with World() as world:
        ...     ball = world.spawn(Mass(2))
        ...     [mass.value for entity, (mass, velocity) in world.query(Mass, Velocity)]
        [2.0]
        """
        registry = self._registry
        registry.sync()
        return matches(registry.table, kinds, () if without == () else _kinds(without)).copy()

    def single(self, kind: type[A]) -> A:
        """The component of a `kind` that exactly one entity has, such as the score.

        Raises `NotFoundError` if none has it, and `StateError` if several do.
        """
        return self._only(kind)[1][0]

    def single_entity(self, kind: type) -> int:
        """The one entity that has a component of this `kind`, such as the player.

        Raises `NotFoundError` if none has it, and `StateError` if several do.
        """
        return self._only(kind)[0]

    def _only(self, kind: type[A]) -> tuple[int, tuple[A]]:
        found = self.query(kind)
        if not found:
            raise NotFoundError(f"no entity has {kind.__name__}")
        if len(found) > 1:
            raise StateError(f"{len(found):,} entities have {kind.__name__}, not one: use query")
        return found[0]

    # Processors

    @property
    def processors(self) -> tuple[esper.Processor, ...]:
        """The processors in running order."""
        self._registry.sync()
        return self._registry.context.processors

    @guarded
    def add_processor(
        self, processor: esper.Processor | Callable[[Self, float], object], stage: int | None = None
    ) -> None:
        """Run a `processor`, or a function `fn(world, dt)`, every step from the next one on.

        Without a `stage`, a processor keeps its class's `priority`: `Stage.FORCES` for a force,
        otherwise `Stage.UPDATE`. Within a stage they run in the order added. Raises
        `InvalidValueError` if it has been added already.
        """
        if isinstance(processor, type):
            raise InvalidTypeError(f"got the class {processor.__name__}, not an instance of it")
        self._registry.sync()
        context = self._registry.context
        if context.listed.may_have(processor) and find_processor(self.processors, processor):
            raise InvalidValueError(f"{name_of(processor)} has been added already")
        if not isinstance(processor, esper.Processor):
            if not callable(processor):
                raise InvalidTypeError(f"expected a processor or fn(world, dt), not {processor!r}")
            require_arguments("a processor", processor, "world, dt")
            processor = FunctionProcessor(processor)
        if stage is not None:
            finite("stage", stage)
        context.add_processor(processor, processor.priority if stage is None else stage)

    @guarded
    def remove_processor(self, processor: esper.Processor | Callable[..., object]) -> None:
        """Stop running a `processor` or function, from the next step on.

        Raises `NotFoundError` if the world does not have it.
        """
        found = self._own_processor(processor)
        self._registry.context.remove_processor(found)
        if scope := find_resource(self, SceneScope):
            scope.forget([found])
        self._removed.add(key_of(found))

    def _own_processor(self, wanted: object) -> esper.Processor:
        if (found := find_processor((*self.processors, *held_processors(self)), wanted)) is None:
            hint = ": give the instance, not its class" if isinstance(wanted, type) else ""
            raise NotFoundError(f"{name_of(wanted)} is not among this world's processors{hint}")
        return found

    # Bodies and forces

    @property
    def gravity(self) -> Vec2:
        """The acceleration of free fall, in m/s²."""
        return Motion.of(self).gravity

    @gravity.setter
    def gravity(self, value: VectorLike) -> None:
        Motion.of(self).set_gravity(vector("gravity", value))

    @property
    def integrator(self) -> IntegratorName:
        """One of `"semi_implicit"`, `"euler"`, `"verlet"`, `"rk4"` and `"adaptive"`."""
        return Motion.of(self).integrator

    @integrator.setter
    def integrator(self, name: IntegratorName) -> None:
        Motion.of(self).integrator = known_integrator(name)

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        return Motion.of(self).time

    def arrays(self, *kinds: type, without: Without = ()) -> Bodies:
        """The entities that have all of `kinds` and none of `without` as arrays, in entity order.

        To write to them, use `with world.arrays(...) as bodies:`.

        >>> with World() as world:
        ...     ball = world.spawn(Velocity(1, 0))
        ...     with world.arrays(Velocity) as bodies:
        ...         bodies.velocity *= 3
        ...     world.get(ball, Velocity)
        Velocity(x=3.0, y=0.0)
        """
        table = table_of(self)
        return Bodies(
            table, table.select_without(kinds, _kinds(without)), kinds, self.time, self.dt
        )

    def add_force(self, force: ForceFunction, *requires: type) -> ForceProcessor:
        """Let `force(bodies)` act on the dynamic bodies that have all of `requires`.

        It gives newtons, as `ForceProcessor.force` does. Returns the processor that runs it.

        >>> with World(gravity=(0, 0)) as world:
        ...     ball = world.spawn(Mass(2))
        ...     wind = world.add_force(lambda bodies: (6, 0))
        ...     world.run(seconds=1)
        ...     round(world.get(ball, Velocity).x, 9)
        3.0
        """
        if not callable(force) or isinstance(force, type):
            raise InvalidTypeError(
                f"add_force takes a function of bodies, not {force!r}; "
                "a ForceProcessor goes to add_processor"
            )
        require_arguments("a force", force, "bodies")
        for kind in requires:
            table_of(self).family(kind)  # refuses what is not a class
        processor = FunctionForce(force, requires)
        self.add_processor(processor)
        return processor

    @guarded
    def apply_force(self, entity: int, force: VectorLike, *, at: VectorLike | None = None) -> None:
        """Push `entity` with `force`, in newtons, during the next step.

        It acts at the centre of mass, or at the world point `at`. Raises `NotFoundError` without a
        `Mass`.
        """
        x, y = force = coordinates("force", force)
        self.get(entity, Mass)
        total = self.get(entity, Force)
        torque = 0.0 if at is None else self._moment(entity, force, at)
        total.set((total.x + x, total.y + y))
        if torque:
            self.apply_torque(entity, torque)

    def apply_torque(self, entity: int, torque: float) -> None:
        """Twist `entity` with `torque`, in N m counter-clockwise, during the next step.

        Raises `NotFoundError` without a `Torque`, which a collider or `AngularVelocity` brings.
        """
        self.get(entity, Torque).value += finite("torque", torque)

    @saved_as("World.apply_impulse")
    @guarded
    def apply_impulse(
        self, entity: int, impulse: VectorLike, *, at: VectorLike | None = None
    ) -> None:
        """Change the momentum of `entity` at once by `impulse`, in N s.

        It acts at the centre of mass, or at the world point `at`. Raises `NotFoundError` without a
        `Mass`.
        """
        impulse = vector("impulse", impulse)
        mass, velocity = self.get(entity, Mass), self.get(entity, Velocity)
        moment = 0.0 if at is None else self._moment(entity, impulse, at)
        velocity += impulse * mass.inverse
        if moment:
            inverse_inertia = float(table_of(self)[INVERSE][2, self._registry.row(entity)])
            self.get(entity, AngularVelocity).rate += moment * inverse_inertia

    def _moment(self, entity: int, push: VectorLike, at: VectorLike) -> float:
        arm = vector("at", at) - Motion.of(self).centre_of_mass(self._registry.row(entity))
        return arm.cross(push) if self.has(entity, AngularVelocity) else 0.0

    def acceleration(self, entity: int) -> Vec2:
        """The mean acceleration of `entity` over the last step, in m/s², contacts included."""
        row, motion = self._registry.row(entity), Motion.of(self)
        motion.refresh()
        if entity > motion.last_log.newest_entity or not motion.table[MOVING][0, row]:
            return Vec2()
        return Vec2(*motion.table[ACCELERATION][:2, row].tolist())

    def forces_on(self, entity: int) -> dict[str, Vec2]:
        """The forces on `entity` in the last step, by source. They sum to mass * acceleration.

        The keys are `"gravity"`, each force processor's name, `"normal"`, `"friction"`, each joint
        as in `"HingeJoint 7"`, and `"applied"` for what `apply_force` and plain processors added.
        Sources of one name are summed, and one that is not acting reads as zero. `["contacts"]`
        and `["joints"]` give sums.
        """
        return free_body.forces_on(Motion.of(self), self._registry.row(entity))

    def energy(self) -> Energy:
        """The kinetic and potential energy of the dynamic bodies, with that of joints' springs.

        The potentials of gravity and of `Acceleration` are zero at the origin.
        """
        return energy_of(self)

    def momentum(self) -> Vec2:
        """The sum of mass times velocity over the dynamic bodies."""
        return ConservedQuantities(Motion.of(self)).momentum()

    def angular_momentum(self, about: VectorLike = (0.0, 0.0)) -> float:
        """The dynamic bodies' angular momentum `about` a point, in kg m²/s, spin included."""
        return ConservedQuantities(Motion.of(self)).angular_momentum(vector("about", about))

    # Contacts, joints and spatial queries

    def on_collision(
        self,
        a: Selector,
        b: Selector = None,
        begin: Callable[[Self, int, int, Contact], object] | None = None,
        end: Callable[[Self, int, int, Contact], object] | None = None,
    ) -> int:
        """Call `begin(world, a, b, contact)` when two things touch, and `end` when they part.

        `a` and `b` are component types or entities; without `b`, anything. Handlers run
        after the solve, and may spawn and despawn freely. Every begin gets its end.
        Returns an entity: despawn it to remove the handlers.

        >>> from stunecs import Circle, Collider
        >>> with World() as world:
        ...     coin = world.spawn(Collider(Circle(1), sensor=True))
        ...     hero = world.spawn(Collider(Circle(1)), Mass(1))
        ...     _ = world.on_collision(hero, begin=lambda world, a, b, contact: world.despawn(b))
        ...     world.step()
        ...     world.exists(coin)
        False
        """
        return self.spawn(CollisionHandler(a, b, begin, end))

    def on_break(self, handler: Callable[[Self, int, Joint, Vec2], object]) -> int:
        """Call `handler(world, entity, joint, point)` after a joint has broken and been despawned.

        `point` is where it held its second body, or the middle of a `DistanceJoint`.
        Returns an entity: despawn it to remove the handler.
        """
        return self.spawn(BreakHandler(handler))

    def contacts(self, entity: int) -> list[Contact]:
        """What `entity` touched in the last step, with itself as each contact's `a`."""
        return queries.contacts_of(Engine.of(self), entity, self._registry.row(entity))

    @saved_as("World.drop_through")
    @guarded
    def drop_through(self, entity: int) -> None:
        """Let `entity` fall through the one-way platforms that it stands on."""
        row, engine = self._registry.row(entity), Engine.of(self)
        engine.flush()
        if slot := int(engine.columns.slot[0, row]):
            kernels().pass_through_platforms(engine.pools.space, slot)

    @guarded
    def blast(
        self, center: VectorLike, radius: float, impulse: float, *, mask: int = ALL_LAYERS
    ) -> list[int]:
        """Push away the dynamic bodies within `radius` of `center`, and list them.

        Each is pushed at its nearest point. `impulse`, in N s, fades evenly to nothing at `radius`,
        and a negative one pulls. `mask` picks the layers of colliders.
        """
        where = vector("center", center), positive("radius", radius)
        return actions.blast(self, *where, finite("impulse", impulse), mask)

    @property
    def solver_accuracy(self) -> float:
        """From 0 to 1: the least share of the substeps it needed that a group of bodies last got.

        Only a large or violent pile or linkage is well under 1, and it is softer for that.
        """
        return queries.accuracy(self)

    def is_asleep(self, entity: int) -> bool:
        """Whether `entity` sleeps."""
        return actions.is_asleep(self, entity)

    @guarded
    def set_asleep(self, entity: int, asleep: bool = True) -> None:
        """Stop `entity` and those jointed to it until disturbed or, if not `asleep`, wake it.

        To sleep, it needs a `Mass` and a collider or a joint, or this raises `InvalidValueError`.
        Raises `StateError` while `sleep` is false.
        """
        actions.set_asleep(self, entity, boolean("asleep", asleep))

    def raycast(
        self,
        start: VectorLike,
        end: VectorLike,
        *,
        mask: int = ALL_LAYERS,
        layer: int | None = None,
        ignore: int | None = None,
        sensors: bool = False,
    ) -> Hit | None:
        """The first collider between two points, or None.

        Args:
            start, end: World points. A collider that `start` is inside does not count.
            mask: The layers to meet, as bits. -1 is all.
            layer: If given, the ray passes colliders whose own mask leaves this layer out.
            ignore: An entity to pass through.
            sensors: Whether sensors count.

        >>> from stunecs import Circle, Collider
        >>> with World() as world:
        ...     post = world.spawn(Collider(Circle(1)))
        ...     world.raycast((-5, 0), (5, 0)).distance
        4.0
        """
        only = filter_of(mask, layer, ignore, sensors)
        return queries.first_hit(Engine.of(self), None, start, end, 0.0, only)

    def raycast_all(
        self,
        start: VectorLike,
        end: VectorLike,
        *,
        mask: int = ALL_LAYERS,
        layer: int | None = None,
        ignore: int | None = None,
        sensors: bool = False,
    ) -> list[Hit]:
        """Where a ray first meets each entity on its way, the nearest first.

        `start`, `end`, `mask`, `layer`, `ignore` and `sensors` are as for `World.raycast`.
        """
        only = filter_of(mask, layer, ignore, sensors)
        return queries.raycast_all(Engine.of(self), start, end, only)

    def raycast_many(
        self,
        starts: ArrayLike | VectorLike,
        ends: ArrayLike | VectorLike,
        *,
        mask: int = ALL_LAYERS,
        layer: int | None = None,
        ignore: int | None = None,
        sensors: bool = False,
    ) -> Hits:
        """Many rays at array speed. `starts` and `ends` are each `(n, 2)`, or one point for all.

        `mask`, `layer`, `ignore` and `sensors` are as for `World.raycast`. Raises
        `InvalidValueError` past 10,000,000 rays.
        """
        only = filter_of(mask, layer, ignore, sensors)
        return queries.raycast_many(Engine.of(self), starts, ends, only)

    def nearest(
        self,
        point: VectorLike,
        *,
        within: float = math.inf,
        mask: int = ALL_LAYERS,
        ignore: int | None = None,
        sensors: bool = False,
    ) -> Hit | None:
        """The nearest point of any collider `within` so many metres of `point`, or None.

        Inside one, that is `point`. `mask`, `ignore` and `sensors` are as for `World.raycast`.
        """
        only = filter_of(mask, None, ignore, sensors)
        return queries.nearest(Engine.of(self), point, within, only)

    def shape_cast(
        self,
        shape: Shape | Sequence[Shape],
        start: VectorLike,
        end: VectorLike,
        *,
        angle: float = 0.0,
        mask: int = ALL_LAYERS,
        layer: int | None = None,
        ignore: int | None = None,
        sensors: bool = False,
    ) -> Hit | None:
        """The first collider that `shape`, turned by `angle`, meets from `start` to `end`, or None.

        `mask`, `layer`, `ignore` and `sensors` are as for `World.raycast`.
        """
        shape, only = as_shape("shape", shape), filter_of(mask, layer, ignore, sensors)
        return queries.first_hit(Engine.of(self), shape, start, end, finite("angle", angle), only)

    def at_point(
        self, point: VectorLike, *, mask: int = ALL_LAYERS, sensors: bool = True
    ) -> list[int]:
        """The entities whose colliders cover `point`, in entity order.

        `mask` and `sensors` are as for `World.raycast`.
        """
        only = filter_of(mask, None, None, sensors)
        return queries.overlaps(Engine.of(self), None, point, 0.0, only)

    def overlapping(
        self,
        shape: Shape | Sequence[Shape],
        position: VectorLike = (0.0, 0.0),
        *,
        angle: float = 0.0,
        mask: int = ALL_LAYERS,
        sensors: bool = True,
    ) -> list[int]:
        """The entities whose colliders overlap `shape` at `position` and `angle`, in entity order.

        `mask` and `sensors` are as for `World.raycast`.
        """
        shape, only = as_shape("shape", shape), filter_of(mask, None, None, sensors)
        return queries.overlaps(Engine.of(self), shape, position, angle, only)

    # The game

    @property
    def input(self) -> Input:
        """What the player is doing in this step. Tests press keys here too."""
        return Input.of(self)

    @property
    def camera(self) -> Camera:
        """Which part of the world is shown."""
        return Camera.of(self)

    @property
    def scenes(self) -> Scenes:
        """The stack of scenes: title, play, pause and the like."""
        return Scenes.of(self)

    @property
    def audio(self) -> Audio:
        """Sound effects and music. Tests see here what was played."""
        return Audio.of(self)

    @property
    def outcome(self) -> str | None:
        """How the game ended, such as `"won"`, or None. Setting it ends a headless run."""
        return Status.of(self).outcome

    @outcome.setter
    def outcome(self, text: str | None) -> None:
        if text is not None and not isinstance(text, str):
            raise InvalidTypeError(f"outcome must be text or None, not {text!r}")
        Status.of(self).outcome = text

    @property
    def time_scale(self) -> float:
        """Simulated seconds per real second in a window. The steps stay `dt` long."""
        return Status.of(self).time_scale

    @time_scale.setter
    def time_scale(self, factor: float) -> None:
        Status.of(self).time_scale = positive("time_scale", factor)

    def hit_stop(self, seconds: float) -> None:
        """Freeze a window's picture for this many real `seconds`. The steps stay the same."""
        status = Status.of(self)
        status.frozen = max(status.frozen, non_negative("seconds", seconds))

    @saved_as("World.quit")
    def quit(self) -> None:
        """End the run after this step: close the window, or stop a headless game."""
        Status.of(self).quitting = True

    def after(self, seconds: float, function: Callable[..., object], *arguments: Any) -> int:
        """Call `function(world, *arguments)` after `seconds`. Despawn the result to cancel."""
        return self.spawn(Timer(seconds, (function, *arguments)))

    def every(self, seconds: float, function: Callable[..., object], *arguments: Any) -> int:
        """Call `function(world, *arguments)` each `seconds`. Despawn the result to stop."""
        return self.spawn(Timer(seconds, (function, *arguments), repeat=True))

    @guarded
    def tween(
        self,
        entity: int | None,
        kind: type,
        /,
        seconds: float,
        *,
        ease: tweens.Ease = "in_out",
        loop: bool = False,
        then: Callback | None = None,
        delay: float | None = None,
        **goals: Any,
    ) -> int:
        """Take fields of a component smoothly to new values. Despawn the result to stop.

        Raises `NotFoundError` if there is no such component or field.

        Args:
            entity, kind: Whose component, and its class. With None for the entity, `kind` is
                `Camera`, `Audio` or another `Resource`.
            seconds: How long it takes.
            ease: `"linear"`, `"in"`, `"out"`, `"in_out"`, `"back"`, `"elastic"` or `"bounce"`.
            loop: Whether to go there and back without end.
            then: What to call at the end.
            delay: Seconds to wait first. The fields start from where they are then.
            goals: Each field's last value, such as `x=3`: a number, a vector or a colour.
        """
        subject = tweens.subject_of(self, entity, kind)
        settings = tweens.tracks_for(subject, goals), seconds, ease, loop, then
        return tweens.start(self, tweens.Tween(entity or 0, kind, *settings, delay=delay or 0.0))

    def on(self, kind: type[E], handler: Callable[[Self, E], object]) -> int:
        """Call `handler(world, event)` for each event of a `kind`. Despawn the result to stop."""
        return self.spawn(Listener(kind, handler))

    @saved_as("World.emit")
    def emit(self, event: object) -> None:
        """Hand `event`, any object, to its class's handlers, late in this step or else the next."""
        Events.of(self).add(event)

    def record(
        self, quantities: Quantities, *, every: int = 1, keep: int | None = None
    ) -> Recording:
        """Sample `quantities`, `{name: fn(world)}`, now and then after `every` so many steps.

        It holds the last `keep` samples, or all. Past 200,000,000 numbers, a step raises
        `StateError`.

        >>> with World(dt=0.5) as world:
        ...     recording = world.record({"twice": lambda world: 2 * world.time})
        ...     world.run(seconds=1)
        >>> recording["twice"].tolist()
        [0.0, 1.0, 2.0]
        """
        self.add_processor(recording := Recording(self, quantities, every, keep))
        return recording

    def graph(
        self,
        title: str,
        quantities: Quantities,
        *,
        seconds: float | None = None,
        side: Side = "bottom",
        colors: Sequence[ColorLike] | None = None,
        against: str | None = None,
    ) -> Recording:
        """Draw a live graph in the window.

        Args:
            title: Its heading.
            quantities: `{name: fn(world)}`, for at most 12 curves.
            seconds: How much of the past it shows. By default, 600 steps.
            side: `"bottom"`, `"top"`, `"left"` or `"right"`.
            colors: One for each curve.
            against: For a phase plot, the quantity to put along x in place of time. An unknown one
                raises `NotFoundError`.
        """
        self.add_processor(graph := Graph(self, title, quantities, seconds, side, colors, against))
        return graph

    def histogram(
        self,
        title: str,
        values: Callable[[Self], ArrayLike],
        bins: ArrayLike,
        *,
        curve: Callable[[Self, Any], ArrayLike] | None = None,
        seconds: float = 0.5,
        side: Side = "bottom",
    ) -> Recording:
        """Draw the density of `values(world)` between the edges in `bins`, over the last `seconds`.

        `curve(world, x)` is drawn over it, for what theory says. `title` and `side` are as for
        `World.graph`.
        """
        self.add_processor(graph := Histogram(self, title, values, bins, seconds, side, curve))
        return graph

    def energy_bars(self, title: str = "energy (J)", *, side: Side = "right") -> esper.Processor:
        """Draw the `EnergyAccount` as live bars, and start it if need be.

        `title` and `side` are as for `World.graph`. Returns the processor that keeps them.
        """
        self.add_processor(bars := EnergyBars(self, title, side))
        return bars

    def _repr_png_(self) -> bytes | None:
        # By name, since the view lies above the world, and only a notebook calls this.
        png: bytes | None = import_module("stunecs.view.pictures").as_png(self)
        return png

    # Going back and looking ahead

    def snapshot(self) -> Snapshot:
        """Everything that decides the future. During a step, as it is at the end of that step."""
        self._registry.sync()
        snapshot = Snapshot(self)
        self._between_steps(lambda: snapshots.take(snapshot, warning=True))
        return snapshot

    @guarded
    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or forward, to `snapshot`. Entity ids and components you hold stay valid.

        During a step it happens at the end of that step, and leaves `input` to the player. Raises
        `InvalidValueError` for a snapshot of another world.
        """
        if not isinstance(snapshot, Snapshot):
            raise InvalidTypeError(f"restore takes what snapshot() gave, not {snapshot!r}")
        snapshots.require_own(self, snapshot)
        self._registry.sync_if_whole()
        playing = self._in_step

        def put_back() -> None:
            with self._gateway.settings_left_alone():
                snapshots.put_back(snapshot, self._players(playing))

        self._between_steps(put_back)

    def fork(self, *processors: esper.Processor | Callable[..., object]) -> Self:
        """An independent copy of the world as it is now. Close it, or use it in a `with`.

        It runs the built-in and force processors, with timers and handlers, and of this world's
        other processors those in `processors`. Raises `NotFoundError` for one that it lacks.
        """
        named = [self._own_processor(given) for given in processors]
        if {*map(id, named)}.issuperset(map(id, self.processors)):
            named += held_processors(self)
        return forks.fork(self, named, ForceProcessor)

    def save(self, path: container.PathLike) -> None:
        """Write what a snapshot holds to `path`. The old file stays until the new one is whole.

        Raises `SaveError` if the file cannot be written, or the world holds what cannot be saved.
        During a step it is written at once, so that you can catch that, and again at the step's
        end. What a fork's or a replay's own game saves stays in memory, where only it can load it.
        """
        if self._registry.context.interrupted and not self._registry.closed:
            raise SaveError(f"cannot save: {INTERRUPTED}")
        names, playing, gateway = saves.names_for(self), self._in_step, acting_for(self)
        write = gateway.writer_of(path)
        write(saves.packed(self, names, between_steps=not playing))

        def rewrite() -> None:
            with suppress(container.SaveError):  # what was written stands
                write(saves.packed(self, names, between_steps=True))

        if playing:
            self._between_steps(rewrite)

    @guarded
    def load(self, path: container.PathLike) -> None:
        """Replace this world's state by the save at `path`. Build the game first, as for a start.

        Nothing in the file is run or imported. A missing, damaged or unfitting file raises
        `SaveError`, and changes nothing. During a step the file is tried at once, and takes effect
        at the end of that step. Actions and axes that the save lacks stay bound.
        """
        names, data = saves.names_for(self), acting_for(self).read_save(path)
        with container.blaming(path):
            document, arrays = container.unpack("save", data)
        playing = self._in_step

        def load_into(world: World) -> None:
            with world._gateway.settings_left_alone(), actions_kept(world), container.blaming(path):
                saves.load(world, names, document, arrays, world._players(playing))

        if playing:
            with forks.fork(self, all_processors(self), ForceProcessor) as trial:
                load_into(trial)
        self._between_steps(lambda: load_into(self))

    def record_input(self, path: container.PathLike) -> AbstractContextManager[None]:
        """In a `with` block, note the input of each step, for `replay`.

        Start on a world just as it was built. The file `path` is written when the block ends, also
        if it ends in an error. Raises `SaveError` if it cannot be, and `StateError` if the input is
        being recorded or replayed already.
        """
        self._registry.sync()
        return replays.recording(self, path)

    def _players(self, playing: bool) -> list[Input | None]:
        """What a restore or a load leaves alone, if the game asks for it during play."""
        return [find_resource(self, Input)] * playing

    @property
    def _in_step(self) -> bool:
        return (
            self._at_end_of_step is not None or self._registry.context.listed.afterwards is not None
        )

    def _between_steps(self, action: Callable[[], object]) -> None:
        if self._at_end_of_step is not None:
            self._at_end_of_step.append(action)
        elif (afterwards := self._registry.context.listed.afterwards) is not None:
            afterwards.append(action)
        else:
            action()


def _kinds(given: Without) -> tuple[type, ...]:
    return tuple(given) if isinstance(given, (tuple, list)) else (given,)
