"""The built-in processors of every world."""

from typing import Any

import numpy as np

from ..ecs.checks import non_negative
from ..ecs.processor import Processor, Stage
from ..ecs.table import accumulate
from .components import FORCE
from .integrators import INTEGRATORS
from .ledger import Ledger
from .motion import HEAVY, WEIGHT, Motion
from .step import Step


class PhysicsProcessor(Processor):
    """Makes a built-in behave alike under `World.step` and a bare `esper.process`."""

    def process(self, dt: float | None = None, *_: Any, **__: Any) -> None:
        world = self.world
        if type(dt) is not float or not 0.0 < dt < 1e300:
            dt = world.dt if dt is None else non_negative("dt", dt)
        motion = world._part(Motion)
        motion.refresh()
        if not (dt and world.enabled):
            self._skip(motion)
            return
        try:
            self._run(motion, dt)
        except BaseException:
            motion.clear_forces()  # or the force that caused it would outlive its processor
            raise

    def _run(self, motion: Motion, dt: float) -> None:
        raise NotImplementedError

    def _skip(self, motion: Motion) -> None:
        """What to do in place of `_run` when no time passes."""


class GravityProcessor(PhysicsProcessor):
    """Adds `mass * gravity` to the `Force` of each dynamic body without `IgnoreGravity`."""

    priority = Stage.GRAVITY

    def _run(self, motion: Motion, dt: float) -> None:
        gravity, table, rows = motion.gravity, motion.table, motion.sweep
        if not any(gravity) or not motion.ledger.enlist(self):
            return
        for axis in (0, 1):
            if gravity[axis]:
                accumulate(table[FORCE][axis], rows, table[WEIGHT][axis, rows])
        motion.ledger.note(
            "gravity", slice(0, table.size), lambda row: gravity * float(table[HEAVY][0, row])
        )


@np.errstate(all="ignore")  # each integrator checks its result
def _integrate(step: Step) -> None:
    INTEGRATORS[step.motion.integrator](step)


class ForceIntegrator(PhysicsProcessor):
    """Turns forces into motion with the world's integrator, and advances its time."""

    priority = Stage.INTEGRATE

    def _run(self, motion: Motion, dt: float) -> None:
        step = Step(motion, dt)
        try:
            _integrate(step)
        except BaseException:
            step.undo()
            motion.last_ledger = Ledger()
            raise
        step.publish()
        motion.tick(dt)
        motion.ledger.integrated = True
        motion.ledger.newest_entity = next(reversed(motion.table.row_of), 0)
        motion.last_ledger = motion.ledger


class ClearForces(PhysicsProcessor):
    """Empties every `Force` and `Torque`, since forces last one step."""

    priority = Stage.CLEAR

    def _run(self, motion: Motion, dt: float) -> None:
        if motion.constrain:
            motion.constrain(dt)  # a solver added during this step has not had its turn
        motion.clear_forces()

    def _skip(self, motion: Motion) -> None:
        motion.clear_forces()
