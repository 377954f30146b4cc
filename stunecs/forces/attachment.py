"""Forces that act at a body's `Position`, which need not be its centre of mass."""

from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceProcessor
from ..dynamics.components import VELOCITY
from ..dynamics.motion import INVERSE, Motion
from ..ecs.fields import Array
from ..ecs.table import Rows, gather
from .vectors import dot, perpendicular


class ForceAtPosition(ForceProcessor):
    """Gives the torque of its force's arm."""

    def torque(self, bodies: Bodies) -> ArrayLike:
        return dot(perpendicular(bodies.position - bodies.center_of_mass), self.force(bodies))

    def _gives(self, method: str) -> bool:
        is_ours = type(self).torque is ForceAtPosition.torque and "torque" not in vars(self)
        if method == "torque" and is_ours:  # most worlds are spared a second call of `force`
            return bool(Motion.of(self.world).any_off_centre)
        return super()._gives(method)


def velocity_at_position(motion: Motion, rows: Rows) -> Array:
    """(n, 2). A dynamic body's `Velocity` is that of its centre of mass."""
    velocity = gather(motion.table[VELOCITY], rows)
    if not motion.any_off_centre:
        return velocity[:2].T
    spin = velocity[2] * (gather(motion.table[INVERSE], rows)[0] > 0)
    moving: Array = velocity[:2].T - spin[:, None] * perpendicular(motion.arms(rows).T)
    return moving
