"""The processor that runs the rigid-body solver."""

from collections.abc import Callable

from ..dynamics.motion import Motion
from ..dynamics.processors import PhysicsProcessor
from ..ecs.processor import Stage, sealed
from .compiling import compile_jobs
from .engine import Engine


@sealed(Motion)
class ContactSolver(PhysicsProcessor):
    """Corrects the bodies that touch or are jointed. It joins a world with its first collider.

    If that comes late in a game, add one up front: the window then compiles it before play.
    """

    priority = Stage.CONTACTS

    def _run(self, motion: Motion, dt: float) -> None:
        motion.world._part(Engine).step(dt)  # type: ignore[arg-type]

    def _compile_jobs(self) -> list[tuple[str, Callable[[], object]]]:
        return compile_jobs()
