"""The built-in processors of every world."""

from typing import Any

import numpy as np

from ..ecs.checks import non_negative
from ..ecs.declarations import listed_as, world_processor
from ..ecs.fields import Array
from ..ecs.interrupts import blame_interrupt
from ..ecs.processor import Processor, fused
from ..ecs.scope import stands_still
from ..ecs.table import gather, row_at
from .components import DRIVE, Acceleration
from .force_log import ALL_ROWS, ForceLog
from .integrators import integrate
from .motion import Motion
from .step_state import WEIGHED, WEIGHED_X, WEIGHED_Y
from .subdivision import advance


class PhysicsProcessor(Processor):
    """Makes a built-in behave alike under `World.step` and a bare `esper.process`."""

    def process(self, dt: float | None = None, *_: Any, **__: Any) -> None:
        world = self.world
        if type(dt) is not float or not 0.0 < dt < 1e300:
            dt = world.dt if dt is None else non_negative("dt", dt)
        if stands_still(world):  # a force added since then would never be cleared
            return
        motion = Motion.of(world)
        motion.refresh()
        if not (dt and world.enabled):
            self._skip(motion)
            return
        try:
            self._run(motion, dt)
            motion.settle()
        except BaseException as error:
            blame_interrupt(world, error)
            motion.clear_forces()  # or the force that caused it would outlive its processor
            raise

    def _run(self, motion: Motion, dt: float) -> None:
        raise NotImplementedError

    def _skip(self, motion: Motion) -> None:
        """What to do in place of `_run` when no time passes."""


@listed_as("GravityProcessor")
@world_processor()
@fused(Motion)
class GravityProcessor(PhysicsProcessor):
    """Adds `mass * gravity` to the `Force` of each dynamic body without `IgnoreGravity`."""

    def _run(self, motion: Motion, dt: float) -> None:
        if motion.pushed:
            motion.drop_empty_pushes()
        log = motion.log
        x, y = gravity = motion.gravity
        if not (x or y) or not log.enlist(self):
            return
        if motion.owed_weights:  # of another processor like this one
            motion.settle()
        motion.owed_weights = WEIGHED | (WEIGHED_X if x else 0) | (WEIGHED_Y if y else 0)
        if len(log.sources) > 1:
            motion.settle()
        log.note("gravity", ALL_ROWS, lambda i: np.outer(gravity, motion.last_masses(i)[1]))


@listed_as("ForceIntegrator")
@world_processor()
@fused(Motion)
class ForceIntegrator(PhysicsProcessor):
    """Turns forces into motion with the world's integrator, and advances its time."""

    def _run(self, motion: Motion, dt: float) -> None:
        log = motion.log
        log.newest_entity = next(reversed(motion.table.row_of), 0)
        try:
            (advance if log.forces else integrate)(motion, dt)
        except BaseException:
            motion.last_log = ForceLog()
            raise
        motion.tick(dt)
        if motion.any_driven:
            _note_drives(motion)
        log.integrated = True
        motion.last_log = log


def _note_drives(motion: Motion) -> None:
    rows = motion.dynamic_rows((Acceleration,))
    drives = gather(motion.table[DRIVE], rows).copy()

    def share(index: Array) -> Array:
        force: Array = drives[:, index] * motion.last_masses(row_at(rows, index))[0]
        return force

    motion.log.note("Acceleration", rows, share)


@listed_as("ClearForces")
@world_processor()
@fused(Motion)
class ClearForces(PhysicsProcessor):
    """Empties every `Force` and `Torque`, since forces last one step."""

    def _run(self, motion: Motion, dt: float) -> None:
        if motion.constrain:
            motion.constrain(dt)  # a solver added during this step has not had its turn
        if motion.pushed or (motion.log.sources and not motion.owed_weights):
            motion.clear_forces()
        else:
            motion.log, motion.owed_weights = ForceLog(), 0

    def _skip(self, motion: Motion) -> None:
        motion.clear_forces()
