"""Makes a world of a scene, as seen from some frame."""

import cmath
import math
from dataclasses import dataclass
from itertools import pairwise
from random import Random

import numpy as np

import stunecs as s

from .scenes import ROOM

_GRAVITY, _WELL, _TETHER = -9.8j, 0.5 - 0.3j, 1 + 1j


@dataclass(frozen=True)
class Frame:
    """Mirrors the scene, turns it, moves it, sets it moving, and scales it, in that order."""

    mirrored: bool = False
    turn: float = 0.0
    shift: complex = 0j
    boost: complex = 0j
    scale: float = 1.0


def pair(z):
    return z.real, z.imag


class Well(s.ForceProcessor):
    """Its stiffness grows with the distance, and `reach` says how fast."""

    def __init__(self, centre, reach):
        self.centre, self.reach = centre, reach

    def _measure(self, bodies):
        offset = bodies.center_of_mass - self.centre
        return offset, (offset * offset).sum(axis=1, keepdims=True)

    def force(self, bodies):
        offset, squared = self._measure(bodies)
        return -bodies.mass * (1 + squared / self.reach**2) * offset

    def potential(self, bodies):
        _, squared = self._measure(bodies)
        return bodies.mass * (squared / 2 + squared * squared / (4 * self.reach**2))


class Cohesion(s.ForceProcessor):
    """A spring between every two centres of mass."""

    def force(self, bodies):
        return 2 * (bodies.center_of_mass.sum(axis=0) - len(bodies) * bodies.center_of_mass)

    def potential(self, bodies):
        offset = bodies.center_of_mass - bodies.center_of_mass.mean(axis=0)
        return len(bodies) * (offset * offset).sum(axis=1, keepdims=True)


class Neighbours(s.ForceProcessor):
    """A push that fades to nothing at `reach`."""

    def __init__(self, reach):
        self.reach = reach

    def force(self, bodies):
        near = bodies.pairs(self.reach)
        return near.total(5 * (near.distance - self.reach) * s.normalized(near.offset))

    def potential(self, bodies):
        near = bodies.pairs(self.reach)
        half = 5 * (near.distance - self.reach) ** 2 / 4
        return near.total(half, half)


class Leash(s.ForceProcessor):
    """A spring from `post` to the point `collar` of every body."""

    def __init__(self, post, collar):
        self.post, self.collar = post, collar

    def _stretch(self, bodies):
        return self.post - bodies.position - s.rotated(self.collar, bodies.angle)

    def force(self, bodies):
        return s.ForceAt(bodies.mass * self._stretch(bodies), self.post - self._stretch(bodies))

    def potential(self, bodies):
        return bodies.mass * s.length(self._stretch(bodies)) ** 2 / 2


class Built(s.World):
    """`bodies` are the entities of the scene's bodies, and `walls` all the other colliders."""

    def __init__(self, scene, frame=None, dt=1 / 60):
        super().__init__((0, 0), dt=dt, integrator=scene.integrator, tolerance=1e-6)
        self.sleep, self.scene, self.frame = False, scene, frame or Frame()
        self.k, self.sign = scene.scale * self.frame.scale, -1 if self.frame.mirrored else 1
        self.material = {"friction": scene.friction, "restitution": scene.restitution}
        self.bodies, self.walls = [0] * len(scene.bodies), []
        jobs = [(self._add_body, i) for i in range(len(scene.bodies))]
        jobs += [(self._add_obstacle, obstacle) for obstacle in scene.obstacles]
        jobs += [(self._add_room, scene.room)] if scene.room else []
        joints = [(self._add_joint, joint) for joint in scene.joints]
        for batch in (jobs, joints):
            Random(scene.order).shuffle(batch)
            for add, what in batch:
                add(what)
        for force in scene.forces:
            self._add_force(force)

    def local(self, z):
        """A vector in a body's own frame."""
        return pair(self.k * (z.conjugate() if self.frame.mirrored else z))

    def vector(self, z):
        return pair(complex(*self.local(z)) * cmath.rect(1, self.frame.turn))

    def point(self, z):
        return pair(complex(*self.vector(z)) + self.k * self.frame.shift)

    def velocity(self, z):
        return pair(complex(*self.vector(z)) + self.k * self.frame.boost)

    def pose(self, at, angle=0.0):
        return s.Position(*self.point(at)), s.Rotation(self.sign * angle + self.frame.turn)

    def seen(self, entity):
        """Its position and its angle, back in the scene's own frame."""
        frame = self.frame
        at = complex(*self.get(entity, s.Position)) / self.k - frame.shift - frame.boost * self.time
        at *= cmath.rect(1, -frame.turn)
        angle = self.sign * (self.get(entity, s.Rotation).angle - frame.turn)
        return at.conjugate() if frame.mirrored else at, angle

    def fixture(self, at, *more):
        """Something at rest in the scene."""
        moving = [s.Velocity(*self.velocity(0j))] if self.frame.boost else []
        return self.spawn(*self.pose(at), *moving, *more)

    def _shape(self, body):
        if len(body.outline) > 1:
            return s.Polygon([self.local(corner + body.offset) for corner in body.outline])
        half, offset = body.outline[0] * self.k, self.local(body.offset)
        if body.shape == "circle":
            return s.Circle(half.real, offset=offset)
        if body.shape == "compound":
            head = s.Circle(half.imag / 2, offset=self.local(body.offset + body.outline[0].real))
            return [s.Box(2 * half.real, half.imag, offset=offset), head]
        return {"box": s.Box, "capsule": s.Capsule}[body.shape](*pair(2 * half), offset=offset)

    def _add_body(self, index):
        body = self.scene.bodies[index]
        shape = s.Collider(self._shape(body)).shape
        aura = s.Fixture(s.Circle(self.k), sensor=True)
        shapes = {"fixture": [s.Fixture(shape, **self.material)], "sensing fixture": [shape, aura]}
        extras = {"density": s.Density(body.mass / shape.area), "gravity scale": s.GravityScale(-1)}
        self.bodies[index] = self.spawn(
            *self.pose(body.at, body.angle),
            s.Velocity(*self.velocity(body.velocity)),
            s.AngularVelocity(self.sign * body.spin),
            s.Mass(body.mass),
            s.Charge(body.charge * body.mass),
            s.Collider(shapes.get(body.extra, shape), **self.material),
            *[extras[body.extra]] if body.extra in extras else [],
        )

    def _add_obstacle(self, obstacle):
        corners = [self.local(corner) for corner in obstacle.outline]
        wedges = [s.Polygon([(0, 0), *edge]) for edge in pairwise(corners + corners[:1])]
        shapes = {
            "polygon": [s.Polygon(corners)],
            "pieces": [wedges],
            "bodies": wedges,
            "chain": [s.Chain(corners, closed=True)],
        }[obstacle.solid]
        for shape in shapes:
            collider = s.Collider(shape, **self.material)
            if obstacle.carrier == "static":
                self.walls.append(self.fixture(obstacle.at, collider))
                continue
            motion = s.Velocity(*self.velocity(obstacle.velocity))
            root = self.spawn(
                *self.pose(obstacle.at), motion, s.AngularVelocity(self.sign * obstacle.spin)
            )
            if obstacle.carrier == "child":
                arm = self.spawn(s.Parent(root, self.local(1j)))
                root = self.spawn(s.Parent(arm, self.local(-1j)))
            self.add(root, collider)
            self.walls.append(root)

    def _add_room(self, kind):
        if kind == "chain":
            corners = [self.local(ROOM * (1 + 1j) * 1j**i) for i in range(4)]
            shapes = [s.Chain(corners, closed=True)]
        else:
            thickness = 0.02 if kind == "thin boxes" else 1
            size, out = (self.k * 2 * (ROOM + thickness), self.k * thickness), ROOM + thickness / 2
            shapes = [
                s.Box(*size, offset=self.local(out * 1j ** (i + 1)), angle=i * math.pi / 2)
                for i in range(4)
            ]
        self.walls += [self.fixture(0j, s.Collider(shape, **self.material)) for shape in shapes]

    def _add_joint(self, joint):
        b, mass, k = self.bodies[joint.b], self.scene.bodies[joint.b].mass, self.k
        a = self.fixture(joint.at) if joint.a is None else self.bodies[joint.a]
        at, axis = self.point(joint.at), self.vector(joint.axis)
        lower, upper = sorted([-0.2 * self.sign, 0.5 * self.sign])
        makers = {
            "rod": lambda: s.DistanceJoint(a, b),
            "rope": lambda: s.DistanceJoint(a, b, rope=True),
            "spring": lambda: s.DistanceJoint(a, b, stiffness=30),
            "hinge": lambda: s.HingeJoint(a, b, at),
            "limited hinge": lambda: s.HingeJoint(a, b, at, lower=lower, upper=upper),
            "weld": lambda: s.WeldJoint(a, b, at),
            "slider": lambda: s.SliderJoint(a, b, axis, lower=-k, upper=k / 2),
            "wheel": lambda: s.WheelJoint(a, b, axis, stiffness=40, damping=1),
            "motor": lambda: s.HingeJoint(a, b, at, motor_speed=self.sign, max_torque=9 * k * k),
            "piston": lambda: s.SliderJoint(a, b, axis, motor_speed=k, max_force=9 * mass * k),
            "gear": lambda: s.GearJoint(a, b, -2),
            "rack": lambda: s.RackJoint(a, b, k / 2, axis),
            "pulley": lambda: s.PulleyJoint(a, b, self.point(-1 + 9j), self.point(9j), ratio=2),
            "mouse": lambda: s.MouseJoint(b, self.get(b, s.Position), max_force=1e4 * mass * k),
        }
        self.spawn(makers[joint.kind]())
        if joint.kind == "gear":  # its axles need a carrier
            self.spawn(s.DistanceJoint(a, b))

    def _add_force(self, kind):
        k, first = self.k, self.bodies[0]
        if kind == "gravity":
            self.gravity = self.vector(_GRAVITY)
        elif kind == "springs":
            for a, b in pairwise(self.bodies):
                self.spawn(s.Spring(a, b, 8, length=k))
        elif kind == "tether" and self.frame.boost:
            self.spawn(s.Spring(self.fixture(_TETHER), first, 8, length=k))
        elif kind == "tether":
            self.add(first, s.SpringTo(self.point(_TETHER), 8, length=k))
        elif kind == "attractor":
            self.fixture(_WELL, s.Attractor(20 * k**3, radius=k))
        elif kind == "buoyancy":
            self.gravity = self.vector(_GRAVITY)
            self.add(first, s.Buoyant(self.scene.bodies[0].mass / 500, k))
            self.add_processor(s.Buoyancy(self.point(0j)[1]))
        elif kind == "liquid":
            self.gravity = self.vector(_GRAVITY)
            self.add_processor(s.Liquid(self.point(0j)[1], density=4 / k**2, drag=0))
        elif kind == "user's wave":
            push = np.array(self.vector(5 + 2j))
            self.add_force(lambda bodies: bodies.mass * math.sin(6 * bodies.time) * push)
        else:
            makers = {
                "mutual gravity": lambda: s.MutualGravity(0.1 * k**3, softening=0.3 * k),
                "user's pair": Cohesion,
                "coulomb": lambda: s.Coulomb(0.1 * k**3, softening=0.3 * k),
                "neighbours": lambda: Neighbours(2.5 * k),
                "force at a point": lambda: Leash(self.point(_WELL), self.local(0.2 + 0.1j)),
                "angular drag": lambda: s.Drag(angular=0.2 * k * k),
                "electric": lambda: s.ElectricField(self.vector(6 + 3j)),
                "magnetic": lambda: s.MagneticField(3 * self.sign),
                "user's well": lambda: Well(self.point(_WELL), 3 * k),
                "drag": lambda: s.Drag(linear=0.5, quadratic=0.1 / k, wind=self.velocity(1 + 0j)),
            }
            self.add_processor(makers[kind]())
