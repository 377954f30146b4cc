"""The processor that runs the rigid-body solver."""

from ..dynamics.motion import Motion
from ..dynamics.processors import PhysicsProcessor
from ..ecs.declarations import listed_as
from ..ecs.processor import sealed
from .engine import Engine


@listed_as("ContactSolver")
@sealed(Motion)
class ContactSolver(PhysicsProcessor):
    """Corrects the bodies that touch or are jointed. It joins a world with its first collider."""

    def _run(self, motion: Motion, dt: float) -> None:
        motion.world._part(Engine).step(dt)
