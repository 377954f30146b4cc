"""The ten scenes, each written once for every engine."""

import cmath
import math
from collections.abc import Callable
from itertools import product
from random import Random
from typing import Any, NamedTuple

from ..engines import Body, Drive, Piece, box
from ..piles import pyramid as pyramid_of
from .stage import Stage


class Scene(NamedTuple):
    build: Callable[[Stage], None]
    steps: int
    gravity: float = 10.0


def solid(at: complex, *pieces: Piece, density: float = 1.0, **more: Any) -> Body:
    mass = density * sum(piece.area for piece in pieces)
    return Body(at.real, at.imag, mass=mass, pieces=pieces, **{"friction": 0.6, **more})


def grid(across: int, up: int, spacing: float, centre: complex) -> list[complex]:
    first = centre - complex(across - 1, up - 1) * spacing / 2
    return [first + complex(x, y) * spacing for y, x in product(range(up), range(across))]


def _limb(upper: int, hip: float, half: float, radius: float, *limits: Any) -> list[Any]:
    """Two bones that hang from bone `upper`."""
    return [
        (upper, hip, hip - half, half, radius, limits[0]),
        (-1, hip - 2 * half, hip - 3 * half, half, 0.8 * radius, limits[1]),
    ]


# The bone that it hangs from, the heights of its joint and its middle, half its length, its
# radius, and its joint's limits in half turns.
_BONES = [
    (None, 0.0, 0.95, 0.02, 0.095, None),
    (0, 1.0, 1.2, 0.135, 0.09, (-0.25, 0.0)),
    (1, 1.4, 1.475, 0.04, 0.075, (-0.3, 0.1)),
    *_limb(0, 0.9, 0.14, 0.06, (-0.05, 0.4), (-0.5, 0.0)) * 2,
    *_limb(1, 1.35, 0.125, 0.035, (-0.1, 0.8), (-0.2, 0.3)) * 2,
]


def rain(stage: Stage) -> None:
    """60 rag dolls of 11 capsules fall on tiles"""
    for at in grid(160, 1, 0.5, -0.25j):
        stage.add(solid(at, box(0.5, 0.5), density=0))
    for doll in range(60):
        feet = complex(doll // 5 * 5 - 28 + doll % 5 * 0.45, 3 + doll // 5 % 4 * 3 + doll % 5 * 0.6)
        bones: list[Any] = []
        spin = math.sin(doll + 1)  # or it would land on its feet, and stand
        for parent, joint, middle, half, radius, limits in _BONES:
            bone = Piece((-half * 1j, half * 1j), radius)
            turning = {"spin": spin, "velocity": spin * (1 - middle)}
            made = stage.add(
                solid(feet + middle * 1j, bone, friction=0.2, group=doll + 1, **turning)
            )
            if limits:
                drive = Drive((limits[0] * math.pi, limits[1] * math.pi), torque=0.01)
                stage.hinge(bones[parent], made, feet + joint * 1j, drive)
            bones.append(made)
    stage.is_inside = lambda at: at.imag > -0.25


def spinner(stage: Stage) -> None:
    """a motor's 40 m bar at 5 rad/s in a drum of 1,500 mixed shapes"""
    stage.engine.add_loop([32j + cmath.rect(40, -math.tau * n / 360) for n in range(360)], 0.1)
    axle = stage.add(solid(-20j, box(1, 1), density=0))
    bar = stage.add(solid(12.5j, box(1.2, 40)))
    stage.hinge(axle, bar, 12.5j, Drive(speed=5.0, torque=40_000))
    shapes = Piece((-0.25, 0.25), 0.25), Piece((0j,), 0.35), box(0.7, 0.7)
    places = [at for at in grid(52, 30, 1.0, 17j) if abs(at.real) > 1]
    for number, at in enumerate(places):
        stage.add(solid(at, shapes[number % 3], density=0.25, friction=0.1))
    stage.is_inside = lambda at: abs(at - 32j) < 40


def smash(stage: Stage) -> None:
    """an 8 m box at 40 m/s into 2,400 small ones, no gravity"""
    stage.add(solid(-20, box(8, 8), density=8, velocity=40))
    for at in grid(60, 40, 0.4, 22):
        stage.add(solid(at, box(0.4, 0.4)))


def joint_grid(stage: Stage, count: int = 40) -> None:
    """a net of 40 x 40 hinged balls, hung from 7"""
    balls: dict[complex, Any] = {}
    for x, y in product(range(count), repeat=2):
        at, hung = complex(x, -y), y == 0 and abs(x - count // 2) <= 3
        balls[at] = stage.add(solid(at, Piece((0j,), 0.4), density=not hung, group=1))
        for other in (at + 1j, at - 1):
            if other in balls and not (hung and abs(other.real - count // 2) <= 3):
                stage.hinge(balls[other], balls[at], (at + other) / 2)


def washer(stage: Stage) -> None:
    """a turning kinematic drum of 2,025 boxes"""

    def sector(start: float, end: float, inner: float, outer: float) -> Piece:
        corners = ((inner, start), (outer, start), (outer, end), (inner, end))
        return Piece(tuple(cmath.rect(radius, math.radians(at)) for radius, at in corners))

    wall = [sector(10 * n - 1, 10 * n + 11, 8, 9) for n in range(36)]
    paddles = [sector(90 * n, 90 * n + 10, 7, 8) for n in range(4)]
    stage.add(solid(0j, *wall, *paddles, density=0, spin=math.radians(25)))
    for at in grid(45, 45, 0.21, 0j):
        stage.add(solid(at, box(0.2, 0.2)))
    stage.is_inside = lambda at: abs(at) < 8.5


def barrel(stage: Stage) -> None:
    """800 mixed and compound shapes are poured"""
    walls = box(24, 1, -0.5j), box(1, 80, -11.5 + 40j), box(1, 80, 11.5 + 40j)
    stage.add(solid(0j, *walls, density=0))
    random = Random(1)
    for number, at in enumerate(grid(16, 50, 1.3, 34j)):
        size = random.uniform(0.25, 0.5)
        pieces = [
            [Piece((0j,), size)],
            [Piece((-0.6j * size, 0.6j * size), 0.5 * size)],
            [box(2 * size, 1.4 * size)],
            [Piece(tuple(cmath.rect(size, math.tau * n / 5) for n in range(5)))],
            [Piece((-size, size / 2 + 0j, size * 1j)), Piece((size / 2, size, size * (1 + 1j)))],
        ][number % 5]
        stage.add(solid(at + random.uniform(-0.1, 0.1), *pieces))
    stage.is_inside = lambda at: abs(at.real) < 11.5 and at.imag > -0.5


def tumbler(stage: Stage) -> None:
    """a motor turns a box of 2,025 boxes"""
    axle = stage.add(solid(-20j, box(1, 1), density=0))
    walls = [box(1, 20, x) for x in (-10, 10)] + [box(20, 1, y) for y in (-10j, 10j)]
    drum = stage.add(solid(0j, *walls, density=50))
    stage.hinge(axle, drum, 0j, Drive(speed=math.radians(25), torque=1e8))
    for at in grid(45, 45, 0.4, 0j):
        stage.add(solid(at, box(0.25, 0.25)))
    stage.is_inside = lambda at: abs(at) < 14.2


def pyramid(stage: Stage) -> None:
    """a pyramid of 5,050 boxes"""
    for body in pyramid_of(100):
        stage.add(body)


def pyramids(stage: Stage) -> None:
    """36 pyramids of 55 boxes"""
    for at in grid(6, 6, 24.0, 0j):
        for body in pyramid_of(10):
            stage.add(body._replace(x=body.x + at.real, y=body.y + at.imag))


def crowd(stage: Stage) -> None:
    """1,000 balls are pulled to a point, with no gravity"""
    places = (cmath.rect(0.45 * math.sqrt(n + 1), 2.4 * n) for n in range(1000))
    balls = [stage.add(Body(at.real, at.imag, 0.5)) for at in places]
    stage.before_step = stage.engine.pull(balls, 10.0)


SCENES = {
    "rain": Scene(rain, 300),
    "spinner": Scene(spinner, 300),
    "smash": Scene(smash, 150, gravity=0.0),
    "joint-grid": Scene(joint_grid, 200),
    "washer": Scene(washer, 200),
    "barrel": Scene(barrel, 300),
    "tumbler": Scene(tumbler, 250),
    "pyramid": Scene(pyramid, 100),
    "pyramids": Scene(pyramids, 100),
    "crowd": Scene(crowd, 300, gravity=0.0),
}
