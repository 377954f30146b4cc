"""Carries a game over the first steps of a solver that has lost its memory in a load."""

import math
from typing import Any

import numpy as np

from ..dynamics.motion import Motion
from ..dynamics.processors import PhysicsProcessor
from ..ecs.declarations import listed_as
from ..rigid.engine import Engine

STEPS = 30


def dropping(engine: Engine) -> list[int]:
    """The entities that `drop_through` is letting through a platform."""
    space = engine.pools.space
    pairs = space.pairs[np.flatnonzero(space.pairs["passing"] & (space.pairs["body_a"] != 0))]
    a, b = space.bodies[pairs["body_a"]], space.bodies[pairs["body_b"]]
    return sorted({*a["entity"][b["one_way"]].tolist(), *b["entity"][a["one_way"]].tolist()})


@listed_as("ColdStart")
class ColdStart(PhysicsProcessor):
    """Keeps joints from breaking while they take up their loads, and then removes itself.

    Without the last step's impulses, a hanging weight drops a little and is caught with a jerk.
    """

    def __init__(self, dropping: list[int]) -> None:
        self.dropping = dropping
        self._steps = self._first_in_play = 0

    def _run(self, motion: Motion, dt: float) -> None:
        world: Any = motion.world
        engine: Engine = world._engine
        if (first := world._first_in_play) != self._first_in_play:  # a covered scene starts later
            self._steps, self._first_in_play = 0, first
        self._steps += 1
        if self._steps == 2:  # only now does the solver know what they stand on
            for entity in self.dropping:
                if entity >= first and world.exists(entity):
                    world.drop_through(entity)
            self.dropping = [entity for entity in self.dropping if entity < first]
        if self._steps <= STEPS:
            engine.flush()
            joints = engine.pools.space.joints
            joints["break_force"][1:] = joints["break_torque"][1:] = math.inf
        elif self._steps == STEPS + 1:
            engine.joints.unsent |= dict.fromkeys(engine.joints.listings)
            if not first:
                world._registry.context.remove_processor(self)
