"""A force that leads a crowd round the walls."""

from numpy.typing import ArrayLike

from ...dynamics import Bodies, ForceProcessor, Position
from ...ecs import checks
from ...ecs.declarations import saved_as
from ...ecs.errors import NotFoundError
from .grid import NavGrid


@saved_as("FlowField")
class FlowField(ForceProcessor):
    """Steers bodies to the entity `target` at `speed`, by the shortest way on the newest `NavGrid`.

    They take on that velocity at `rate`, in 1/s, and stop where there is no way or no target. It
    acts on the bodies that have all of `requires`. With no grid, the step raises `NotFoundError`.
    """

    def __init__(
        self, target: int, speed: float, *, rate: float = 8.0, requires: tuple[type, ...] = ()
    ) -> None:
        self.target = checks.whole("FlowField.target", target)
        self.speed = checks.non_negative("FlowField.speed", speed)
        self.rate = checks.non_negative("FlowField.rate", rate)
        self.requires = requires

    def damping(self, bodies: Bodies) -> tuple[ArrayLike, ...]:
        world = self.world
        if not (grids := world.query(NavGrid)):
            raise NotFoundError("a FlowField needs a NavGrid: spawn one")
        if not world.has(self.target, Position):
            return self.rate, (0.0, 0.0)
        ways = grids[-1][1][0].directions(bodies.position, world.get(self.target, Position))
        return self.rate, self.speed * ways
