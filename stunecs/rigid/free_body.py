"""Free-body diagrams: the last step's forces on some bodies, by source.

Vectors are complex numbers here. Nothing is passed to the solver, so looking cannot alter a game.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ..dynamics.by_source import Forces, joint_name
from ..dynamics.columns import ACCELERATION, INVERSE, START_VELOCITY
from ..dynamics.drag_terms import as_complex, drag_terms
from ..dynamics.integrators import ORDER
from ..dynamics.motion import Motion
from ..ecs.fields import Array
from ..ecs.resources import registry_of
from .contact import as_vector
from .engine import Engine
from .pools import kernels
from .queries import all_found

_FEW = 8
"""Up to so many bodies, following each one's contacts is quicker than scanning all."""


class JointForce(NamedTuple):
    name: str
    place: int
    """The body's, among the rows that were asked for."""
    force: complex


class FreeBodies:
    """For each of `rows`, forces that sum to its mass times its mean acceleration."""

    def __init__(self, motion: Motion, rows: Array) -> None:
        motion.refresh()
        table, log = motion.table, motion.last_log
        self._motion, self._rows = motion, rows
        self.counts = (table.entities[rows] <= log.newest_entity) & (table[INVERSE][0, rows] > 0)
        """Whether forces acted on each body in that step."""
        self.mass = motion.last_masses(rows)[0] * self.counts
        self.counts &= self.mass > 0
        logged = log.forces_by_row(rows, table.capacity)
        self.forces = {name: one.view(complex)[:, 0] * self.counts for name, one in logged.items()}
        """By source, except for the joints."""
        self.joints: list[JointForce] = []
        self.push = np.zeros(len(rows), complex)
        """The acceleration that the solver added to the integrator's."""
        self.held = np.zeros(len(rows), bool)
        """Whether each rests on something or has a joint, as against bouncing or flying."""
        self._acceleration = as_complex(table[ACCELERATION][:2, rows]) * self.counts
        self._engine: Engine | None = log.solver
        if self._engine:
            bodies = self._engine.pools.space.bodies
            self._slots = self._engine.columns.slot[0, rows] * self.counts
            self.push, self.held = bodies["push"][self._slots], bodies["supported"][self._slots]
        size = sum(map(np.abs, self.forces.values()), np.abs(self.push) * self.mass)
        rest = self.mass * (self._acceleration - self.push) - sum(self.forces.values())
        self.forces["applied"] = self.forces.get("applied", 0) + rest * (abs(rest) > 1e-9 * size)

    def add_solver_forces(self) -> FreeBodies:
        """Share out what the solver did among the joints, friction, drag and the normal force."""
        if not (engine := self._engine):
            return self
        rest = self.push * self.mass
        size, jointed = np.abs(rest), np.zeros(len(rest), bool)
        self.joints = self._joint_forces(engine)
        for _, place, force in self.joints:
            rest[place] -= force
            size[place] += abs(force)
            jointed[place] = True
        touching, friction = self._friction(engine)
        rest -= friction
        if self._motion.last_log.drags and self.push.any():
            rest = self._correct_drag(rest, ~touching & ~jointed)
        # A body that touches nothing has the remainder from its most loaded joint.
        for number in np.argsort([-abs(one.force) for one in self.joints]).tolist():
            name, place, force = self.joints[number]
            if not touching[place]:
                self.joints[number], rest[place] = JointForce(name, place, force + rest[place]), 0
        for name, part in (("normal", rest), ("friction", friction)):
            self.forces[name] = self.forces.get(name, 0) + part * (abs(part) > 1e-6 * size)
        return self

    def _joint_forces(self, engine: Engine) -> list[JointForce]:
        """A joint to a child acts on the body that carries the child."""
        if not (used := int(engine.pools.header["joints_used"])):
            return []
        space, found = engine.pools.space, []
        joints = space.joints[: used + 1]
        places = {slot: place for place, slot in enumerate(self._slots.tolist()) if slot}
        for end, field, sign in (("body_a", "force_a", -1), ("body_b", "force", 1)):
            holders = space.bodies["holder"][joints[end]]
            slots = np.where(holders, holders, joints[end]) * (joints["kind"] > 0)
            for index in np.flatnonzero(np.isin(slots, [*places])).tolist():
                listing = engine.joints.listings.get(index)
                name = joint_name(listing.kind, listing.entity) if listing else "broken joint"
                force = sign * complex(joints[field][index])
                found.append((index, JointForce(name, places[slots[index]], force)))
        return [one for _, one in sorted(found, key=lambda item: item[0])]

    def _friction(self, engine: Engine) -> tuple[Array, Array]:
        """Whether each body touched anything solid, and the friction on it."""
        space, slots = engine.pools.space, self._slots
        if len(slots) <= _FEW:
            searches = [partial(kernels().find_touching, space, int(s)) for s in slots if s]
            indices = np.array([*{link // 2 for one in searches for link in all_found(one)}], int)
        else:
            indices = np.flatnonzero(space.pairs["touching"] & (space.pairs["body_a"] != 0))
        pairs = space.pairs[indices]
        pairs = pairs[~pairs["is_sensor_pair"]]
        on_b = 1j * pairs["normal"] * pairs["friction_impulse"] / self._motion.last_dt
        ends = np.concatenate([pairs["body_b"], pairs["body_a"]])
        touching, total = np.zeros(len(space.bodies), bool), np.zeros(len(space.bodies), complex)
        touching[ends] = True
        np.add.at(total, ends, np.concatenate([on_b, -on_b]))
        return touching[slots], total[slots]

    def _correct_drag(self, rest: Array, is_alone: Array) -> Array:
        """The integrator took damping and turning at the velocity of a free body.

        The solver took them at the real one, so that difference is part of `rest`.
        """
        motion, log, pushed = self._motion, self._motion.last_log, self.push != 0
        start, dt = as_complex(motion.table[START_VELOCITY][:2, self._rows]), motion.last_dt
        damped_at = dt if ORDER[motion.integrator] == 1 else dt / 2
        free = start + (self._acceleration - self.push) * damped_at
        real = start + self._acceleration * np.where(self.held, dt / 2, damped_at)
        present = [one for one in log.drags if one in motion.world.processors]
        within = registry_of(motion.world).context.within
        by_name = within(drag_terms, motion, present, self._rows, dt)
        with_force = {one.name for one in log.forces if one._gives("force")}
        by_name = {name: terms for name, terms in by_name.items() if name in self.forces}
        for name, terms in by_name.items():
            old = self.mass * terms.acceleration(free) if name in with_force else self.forces[name]
            change = (self.mass * terms.acceleration(real) - old) * pushed
            self.forces[name], rest = self.forces[name] + change, rest - change
        for name, terms in by_name.items():  # on a body that nothing holds, the rest is drag
            change = rest * (is_alone & ((terms.rate != 0) | (terms.turning != 0)))
            self.forces[name], rest = self.forces[name] + change, rest - change
        return rest


def forces_on(motion: Motion, row: int) -> Forces:
    bodies = FreeBodies(motion, np.array([row])).add_solver_forces()
    forces = Forces()
    if bodies.counts[0]:
        for name, (force,) in bodies.forces.items():
            if force or name not in ("gravity", "applied", "normal", "friction"):
                forces[name] = as_vector(complex(force))
        for name, _, force in bodies.joints:
            forces[name] += as_vector(force)
    return forces
