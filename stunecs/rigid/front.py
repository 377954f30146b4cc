"""The rigid-body half of `World`."""

from collections.abc import Callable, Sequence
from typing import Self

from ..dynamics.front import DynamicsWorld
from ..ecs.save_names import saved_as
from ..ecs.vector import Vec2, VectorLike
from . import queries
from .collider import ALL_LAYERS
from .compiling import kernels
from .contact import Contact, Hit
from .engine import Engine
from .handlers import BreakHandler, CollisionHandler, Selector
from .joints import Joint
from .mounts import Hierarchy
from .shapes import Shape, as_shape
from .solver import ContactSolver


class RigidWorld(DynamicsWorld):
    """Adds contacts, joints and spatial queries."""

    sleep = True
    """Whether bodies at rest on something stop costing time until they are disturbed."""

    @property
    def _engine(self) -> Engine:
        return self._part(Engine)

    @property
    def _first_in_play(self) -> int:
        """Entities before this one are covered by a scene, so as handlers they hear nothing."""
        return 0

    @property
    def _hierarchy(self) -> Hierarchy | None:
        return None

    def _start_solver(self) -> None:
        engine = self._engine
        if not engine.has_solver and ContactSolver not in map(type, self.processors):
            self.add_processor(ContactSolver())
            self._motion.constrain = engine.step
        engine.has_solver = True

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
        """
        return self.spawn(CollisionHandler(a, b, begin, end))

    def on_break(self, handler: Callable[[Self, int, Joint, Vec2], object]) -> int:
        """Call `handler(world, entity, joint, point)` after a joint has broken and been despawned.

        `point` is where it held its second body, or the middle of a `DistanceJoint`.
        Returns an entity: despawn it to remove the handler.
        """
        return self.spawn(BreakHandler(handler))

    def contacts(self, entity: int) -> list[Contact]:
        """What the entity touched in the last step, with itself as each contact's `a`."""
        return queries.contacts_of(self._engine, entity, self._registry.row(entity))

    @saved_as("World.drop_through")
    def drop_through(self, entity: int) -> None:
        """Let a body fall through the one-way platforms that it stands on."""
        row, engine = self._registry.row(entity), self._engine
        engine.flush()
        if slot := int(engine.columns.slot[0, row]):
            kernels().pass_through_platforms(engine.pools.space, slot)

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
        """The first collider between two points, not counting one that `start` is inside.

        `mask` picks layers, and `ignore` is an entity to pass through. With a `layer`, it also
        passes through colliders whose own mask leaves that layer out.
        """
        queries.aim_probe(self._engine, None, start, end, 0.0, mask, ignore, sensors, layer)
        return queries.first_hit(self._engine)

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
        """The first collider that a shape would run into on its way from `start` to `end`."""
        shape = as_shape("shape", shape)
        queries.aim_probe(self._engine, shape, start, end, angle, mask, ignore, sensors, layer)
        return queries.first_hit(self._engine)

    def at_point(
        self, point: VectorLike, *, mask: int = ALL_LAYERS, sensors: bool = True
    ) -> list[int]:
        """The entities whose colliders cover a point, in entity order."""
        queries.aim_probe(self._engine, None, point, None, 0.0, mask, None, sensors)
        return queries.overlaps(self._engine)

    def overlapping(
        self,
        shape: Shape | Sequence[Shape],
        position: VectorLike = (0.0, 0.0),
        *,
        angle: float = 0.0,
        mask: int = ALL_LAYERS,
        sensors: bool = True,
    ) -> list[int]:
        """The entities whose colliders overlap a shape, in entity order."""
        shape = as_shape("shape", shape)
        queries.aim_probe(self._engine, shape, position, None, angle, mask, None, sensors)
        return queries.overlaps(self._engine)
