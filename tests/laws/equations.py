"""Scenes with one degree of freedom, against SciPy's solution of their equation of motion."""

import cmath
import math

import numpy as np
from scipy.integrate import solve_ivp

import stunecs as s

from .building import pair
from .scenes import INTEGRATORS

_SECONDS = 0.6
_RADIUS = 0.2


def _dot(a, b):
    return (a * b.conjugate()).real


class Problem:
    """A ball whose place is q: along a rail or a slope, round a pivot, or away from a wall."""

    def __init__(self, dice):
        self.kind = dice.choice(["rail", "ice", "rolling", "rod", "hinge", "wall"])
        self.integrator, self.mass = dice.choice(INTEGRATORS), 10 ** dice.uniform(-2, 2)
        self.axis = cmath.rect(1, dice.uniform(0, math.tau))
        self.gravity, self.anchor = dice.vector(10), dice.vector(1)
        self.start = [dice.uniform(0.2, 1), dice.uniform(-3, 3)]
        self.stiffness, self.drag, self.wave, self.field = (
            dice.choice([0, dice.uniform(0, most)]) for most in (40, 2, 8, 3)
        )
        if self.kind in ("ice", "rolling"):  # pressed on too hard to lift off, or to slip
            self.gravity += -60j * self.axis
            self.anchor = self.axis * self.anchor.real
        if self.kind == "wall":  # all along one line, and toward the wall
            self.gravity, self.anchor = (self.axis * z.real for z in (self.gravity, self.anchor))
            self.start[1], self.field = -dice.uniform(5, 8), 0
        # The share of the kinetic energy that turning adds.
        self.inertia = 1 + {"rolling": 0.5, "hinge": _RADIUS**2 / 2}.get(self.kind, 0)

    def place(self, q):
        """The position, and its derivative by q."""
        if self.kind in ("rod", "hinge"):
            return self.axis * cmath.rect(1, q), 1j * self.axis * cmath.rect(1, q)
        return self.axis * q, self.axis

    def solution(self):
        def slope(time, state):
            at, along = self.place(state[0])
            pull = self.gravity + self.stiffness * (self.anchor - at)
            pull += self.wave * math.sin(9 * time) * self.axis - self.drag * along * state[1]
            return state[1], _dot(pull, along) / self.inertia

        def wall(time, state):
            return state[0] if self.kind == "wall" else 1.0

        wall.terminal, wall.direction = True, -1
        time, state = 0.0, self.start
        while time < _SECONDS:
            path = solve_ivp(slope, (time, _SECONDS), state, events=wall, rtol=1e-9, atol=1e-11)
            time, state = path.t[-1], (path.y[0, -1], -path.y[1, -1])
        return self.place(state[0])[0]

    def simulation(self, dt):
        (at, along), speed, mass = self.place(self.start[0]), self.start[1], self.mass
        spin = {"rolling": -speed / _RADIUS, "hinge": speed}.get(self.kind, 0)
        material = {"friction": 2 * (self.kind == "rolling"), "restitution": self.kind == "wall"}
        with s.World(pair(self.gravity), dt=dt, integrator=self.integrator) as world:
            ball = world.spawn(
                *(s.Position(*pair(at)), s.Velocity(*pair(along * speed)), s.AngularVelocity(spin)),
                *(s.Mass(mass), s.Charge(mass), s.Collider(s.Circle(_RADIUS), **material)),
                s.SpringTo(pair(self.anchor), self.stiffness * mass),
            )
            self._constrain(world, ball, material)
            push = mass * self.wave * np.array(pair(self.axis))
            world.add_force(lambda bodies: push * math.sin(9 * bodies.time))
            world.add_processor(s.Drag(linear=self.drag * mass))
            world.add_processor(s.MagneticField(self.field))
            world.run(_SECONDS)
            return complex(*world.get(ball, s.Position))

    def _constrain(self, world, ball, material):
        if self.kind in ("rail", "rod", "hinge"):
            pivot = world.spawn(s.Position(0, 0))
            joint = {
                "rail": s.SliderJoint(pivot, ball, pair(self.axis)),
                "rod": s.DistanceJoint(pivot, ball),
                "hinge": s.HingeJoint(pivot, ball, (0, 0)),
            }
            world.spawn(joint[self.kind])
            return
        up = self.axis if self.kind == "wall" else 1j * self.axis
        centre, angle = -up * (_RADIUS + 0.5), cmath.phase(up / 1j)
        slab = s.Collider(s.Box(40, 1), **material)
        world.spawn(s.Position(*pair(centre)), s.Rotation(angle), slab)


def equation_of_motion(dice):
    """A fine step agrees with SciPy, and better than a coarse one."""
    problem = Problem(dice)
    exact = problem.solution()
    coarse, fine = (abs(problem.simulation(1 / hz) - exact) for hz in (30, 240))
    # An error of the first order is about a h t / 2. The solver's substeps are of that order,
    # and since it chooses their count, a shorter step need not make them shorter.
    floor = 0.02 if problem.integrator == "semi_implicit" else 0.002
    what = f"{problem.kind}, {problem.integrator}: {coarse:.3g} m off, then {fine:.3g}"
    assert fine < min(max(coarse / 2, floor), 2.5 * floor), what
