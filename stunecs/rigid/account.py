"""The energy account: where a world's energy has come from, and where it has gone."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..dynamics.by_source import Joules, joint_name
from ..dynamics.force_work import StepWork
from ..dynamics.motion import Motion
from ..dynamics.processors import PhysicsProcessor
from ..ecs.checks import Check, finite, instance, optional
from ..ecs.declarations import listed_as, saved_as, world_processor
from ..ecs.resources import Resource, find_resource
from ..ecs.scope import add_once
from .engine import Engine
from .free_body import FreeBodies
from .joint_energy import energy_of
from .joint_sync import Listing
from .records import MOUSE

if TYPE_CHECKING:
    from ..world import World


def _joules(label: str, given: Any) -> Joules:
    items = instance(dict)(label, given).items()
    return Joules({instance(str)(label, name): finite(label, value) for name, value in items})


_SAVED: dict[str, Check] = {
    "work": _joules,
    "heat": _joules,
    "start": finite,
    "_total": optional(finite),
}


@saved_as("EnergyAccount", fields=_SAVED)
class EnergyAccount(Resource):
    """Where the energy has gone, in joules, since the first `EnergyAccount.of(world)`.

    After a step, `world.energy().total` is `start`, plus all `work`, less all `heat`, plus `error`.
    A source that has not acted reads as zero. Each scene that is not pushed starts a new account.

    >>> from stunecs import Drag, Mass, Velocity, World
    >>> with World(gravity=(0, 0)) as world:
    ...     ball = world.spawn(Mass(2), Velocity(3, 0))
    ...     world.add_processor(Drag(linear=10))
    ...     account = EnergyAccount.of(world)
    ...     world.run(seconds=5)
    ...     round(account.heat["Drag"], 6)
    9.0
    """

    scope: ClassVar[Any] = "scene"

    def __init__(self, world: World) -> None:
        self.start = 0.0
        """The world's energy as the account's first step began."""
        self.work: dict[str, float] = Joules()
        """What each source has put in: forces without a potential, motors, `"applied"`,
        `"kinematic"` for moving bodies and belts, and `"edits"` for what the game has set."""
        self.heat: dict[str, float] = Joules()
        """What each has taken out: `"friction"`, `"impacts"`, drags, and the dampers of springs."""
        self._total: float | None = None
        """The world's energy after the solver's last turn."""
        add_once(world, OpenAccount)
        add_once(world, CloseAccount)

    @property
    def error(self) -> float:
        """What is left: the energy that the integrator has made or, if negative, lost."""
        if self._total is None:
            return 0.0
        lost = (-joules for joules in self.work.values())
        return math.fsum([self._total, -self.start, *lost, *self.heat.values()])


class _StepUnderWay(Resource):
    scope = "derived"

    def __init__(self, world: World) -> None:
        self.work: StepWork | None = None
        self.joints: dict[int, Listing] = {}
        """As the step began, since one may break in it."""


def _book(sums: dict[str, float], name: str, joules: float) -> None:
    if joules:
        sums[name] += float(joules)


@listed_as("OpenAccount")
@world_processor()
class OpenAccount(PhysicsProcessor):
    """Notes the state that the integrator starts from, and what the game has done to the energy."""

    def _run(self, motion: Motion, dt: float) -> None:
        world = motion.world
        account, step, energy = EnergyAccount.of(world), _StepUnderWay.of(world), energy_of(world)
        if account._total is None:
            account.start = energy.total
        else:
            _book(account.work, "edits", energy.total - account._total)
        account._total = energy.total
        step.work = StepWork(motion)
        motion.log.after_substep = partial(_add_substep, motion, step.work)
        if engine := find_resource(world, Engine):
            engine.pools.header["accounting"] = True
            step.joints = dict(engine.joints.listings)


@listed_as("CloseAccount")
@world_processor()
class CloseAccount(PhysicsProcessor):
    """Books the work and the heat of the step that the solver has just finished."""

    def _run(self, motion: Motion, dt: float) -> None:
        world = motion.world
        account, step = EnergyAccount.of(world), _StepUnderWay.of(world)
        forces, step.work = step.work, None
        if engine := find_resource(world, Engine):
            _book_solver(account, engine, step.joints)
        if forces is None or forces.steps == motion.steps:
            return
        energy, bodies = energy_of(world), FreeBodies(motion, forces.dynamic_rows())
        forces.finish(bodies.forces["applied"], bodies.push != 0, bodies.held)
        for sums, new in ((account.work, forces.work), (account.heat, forces.heat)):
            for name, joules in new.items():
                _book(sums, name, joules)
        account._total = energy.total


def _add_substep(motion: Motion, work: StepWork, h: float) -> None:
    rows = work.dynamic_rows()
    pushed = held = np.zeros(len(rows), bool)
    if engine := find_resource(motion.world, Engine):
        bodies, slots = engine.pools.space.bodies, engine.columns.slot[0, rows]
        pushed, held = bodies["push"][slots] != 0, bodies["supported"][slots]
    work.add_substep(h, pushed, held)


def _book_solver(account: EnergyAccount, engine: Engine, listings: dict[int, Listing]) -> None:
    """Take what the kernels have summed. A motor that is set to stand still is friction."""
    header, joints = engine.pools.header, engine.pools.space.joints
    header["accounting"] = False
    for sums, name, field in (
        (account.heat, "friction", "friction_heat"),
        (account.heat, "impacts", "impact_heat"),
        (account.work, "kinematic", "kinematic_work"),
    ):
        _book(sums, name, header[field])
        header[field] = 0.0
    for index in np.flatnonzero((joints["work"] != 0) | (joints["heat"] != 0)).tolist():
        joint = joints[index]
        if listing := listings.get(index) or engine.joints.listings.get(index):
            _book(account.heat, listing.kind.__name__, joint["heat"])
            if joint["motor_speed"] or joint["kind"] == MOUSE:
                _book(account.work, joint_name(listing.kind, listing.entity), joint["work"])
            else:
                _book(account.heat, "friction", -joint["work"])
        joint["work"] = joint["heat"] = 0.0
