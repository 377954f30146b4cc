"""Random scenes as plain data, in metres. Points and vectors are complex numbers."""

import cmath
import math
from dataclasses import dataclass, field
from random import Random

INTEGRATORS = ("semi_implicit", "verlet", "rk4")
SHAPES = ("circle", "box", "capsule", "convex", "concave", "compound")
SOLIDS = ("polygon", "pieces", "bodies", "chain")
CARRIERS = ("static", "kinematic", "child")
JOINTS = ("rod", "rope", "spring", "hinge", "limited hinge", "weld", "slider", "wheel")
DRIVEN_JOINTS = ("motor", "piston", "mouse")
INNER_FORCES = ("springs", "mutual gravity", "user's pair")
"""Between the bodies, so they keep momentum."""
FIELDS = ("gravity", "tether", "attractor", "electric", "magnetic", "user's well", "buoyancy")
OTHER_FORCES = ("drag", "user's wave")
EXTRAS = {
    "joint": ("gear", "rack", "pulley"),
    "force": ("coulomb", "neighbours", "liquid", "force at a point", "angular drag"),
    "body": ("fixture", "sensing fixture", "density", "gravity scale"),
}
"""These replace parts of every other scene."""
ROOM = 4.0
"""Half the width of the room."""
_CELL = 2.0


@dataclass
class Body:
    shape: str
    outline: list[complex]
    """A polygon's corners. For the other shapes, the first is half the width and height."""
    offset: complex
    at: complex
    angle: float
    velocity: complex
    spin: float
    mass: float
    charge: float
    extra: str | None = None


@dataclass
class Obstacle:
    """A polygon about the origin, from which every corner can be seen."""

    outline: list[complex]
    at: complex
    solid: str
    carrier: str
    velocity: complex = 0j
    spin: float = 0.0


@dataclass
class Joint:
    kind: str
    a: int | None
    """None is a fixed anchor."""
    b: int
    at: complex
    axis: complex


@dataclass
class Scene:
    integrator: str
    scale: float
    friction: float
    restitution: float
    order: int
    """The seed of the order in which things are spawned."""
    bodies: list[Body] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)
    joints: list[Joint] = field(default_factory=list)
    forces: list[str] = field(default_factory=list)
    room: str | None = None


class Dice(Random):
    def __init__(self, seed, extras=False):
        super().__init__(seed)
        self.extras = extras

    def vector(self, most):
        return cmath.rect(self.uniform(0, most), self.uniform(0, math.tau))

    def spread(self, low, high):
        """As likely in each decade as in any other."""
        return low * (high / low) ** self.random()

    def some(self, choices, most):
        return self.sample(choices, self.randint(0, most))

    def star(self, radius, dent):
        """Corners of every angle, from sharp to nearly flat, and hollow if `dent` allows."""
        count = self.randint(3, 5) if dent == 1 else self.randint(5, 8)
        turns = [(i + self.uniform(-0.2, 0.2)) * math.tau / count for i in range(count)]
        return [cmath.rect(radius * self.uniform(dent, 1), turn) for turn in turns]

    def body(self, at, heaviest, speed):
        shape, half = self.choice(SHAPES), complex(self.uniform(0.2, 0.5), self.uniform(0.15, 0.4))
        dent = {"convex": 1, "concave": 0.4}.get(shape)
        return Body(
            shape,
            self.star(self.uniform(0.4, 0.65), dent) if dent else [half],
            self.choice([0j, self.vector(0.2)]),
            at + self.vector(0.1),
            self.uniform(0, math.tau),
            self.vector(speed) - at * speed / 8,
            self.uniform(-3, 3),
            heaviest ** self.random(),
            self.uniform(-1, 1),
        )

    def obstacle(self, at, moving):
        carrier = self.choice(CARRIERS)
        obstacle = Obstacle(self.star(0.9, 0.5), at, self.choice(SOLIDS), carrier)
        if moving and carrier != "static":
            obstacle.velocity, obstacle.spin = (
                self.vector(0.5),
                self.choice([0, self.uniform(-2, 2)]),
            )
        return obstacle

    def scene(self, *, forces, joints=(), most=4, walls=False, moving=False, speed=6):
        """Nothing overlaps at first, since each thing has a cell of its own."""
        scene = Scene(
            self.choice(INTEGRATORS),
            self.choice([0.05, 1, 100]),
            self.choice([0, 0.3, 1]),
            self.choice([0, 0.5, 1]),
            self.randrange(10**6),
            forces=self.some(forces, 2),
        )
        cells = [complex(x, y) * _CELL for x in (-1, 0, 1) for y in (-1, 0, 1)]
        self.shuffle(cells)
        heaviest = self.choice([1, 10, 100])
        for _ in range(self.randint(min(2, most), most)):
            scene.bodies.append(self.body(cells.pop(), heaviest, speed))
        if walls:
            scene.room = self.choice(["boxes", "thin boxes", "chain"])
            scene.obstacles = [
                self.obstacle(cells.pop(), moving) for _ in range(self.randint(0, 2))
            ]
        for _ in range(self.randint(0, 3) if joints else 0):
            a, b = self.sample([*range(len(scene.bodies))] + [None] * walls, 2)
            a, b = (b, a) if b is None else (a, b)
            start = cells[0] if a is None else scene.bodies[a].at
            middle = (start + scene.bodies[b].at) / 2
            axis = cmath.rect(1, self.uniform(0, math.tau))
            scene.joints.append(Joint(self.choice(joints), a, b, middle, axis))
        if self.extras:
            self.add_extras(scene, forces, joints)
        return scene

    def add_extras(self, scene, forces, joints):
        """Each only where the law has allowed one of its kind."""
        if self.random() < 0.2:
            scene.integrator = "adaptive"
        for body in scene.bodies:
            body.extra = self.choice([None, *EXTRAS["body"]])
        for joint in scene.joints[:1]:  # a pulley is tied to the world, as a mouse joint is
            joint.kind = self.choice(EXTRAS["joint"][: 3 if "mouse" in joints else 2])
        kin = "mutual gravity", "user's pair", "buoyancy", "user's well", "drag"
        allowed = [new for new, old in zip(EXTRAS["force"], kin, strict=True) if old in forces]
        scene.forces[:1] = self.sample(allowed, min(1, len(allowed)))
