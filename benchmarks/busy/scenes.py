"""The ten scenes, each written once for every engine.

All but `crowd` have an original in Box2D's `shared/benchmarks.c`, whose sizes, materials, joints
and motors they take. A docstring's first line goes into the table, and the rest says how that
scene differs from its original. Two differences hold for all: nothing sleeps, where Box2D lets all
but the pyramids and the grid sleep, and fewer steps are timed.
"""

import cmath
import math
from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

from ..engines import Body, Drive, Piece, box
from ..piles import pyramid as pyramid_of
from .springs import Spring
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


class Bone(NamedTuple):
    """A part of a rag doll that stands at the origin."""

    parent: int | None
    """The index of the bone that it hangs from."""
    pieces: tuple[Piece, ...]
    joint: complex = 0j
    limits: tuple[float, float] = (0.0, 0.0)
    """In half turns."""
    friction: float = 0.0
    """The torque with which its joint resists turning, in N m."""


def _capsule(start: complex, end: complex, radius: float) -> tuple[Piece]:
    return (Piece((start, end), radius),)


_FOOT = Piece((-0.045 + 0.275j, 0.125 + 0.275j, 0.125 + 0.33j, -0.045 + 0.35j))
_WRIST = 1.1j + cmath.rect(0.25, -math.pi / 4)
_LEG = [
    Bone(0, _capsule(0.65j, 0.9j, 0.06), 0.9j, (-0.05, 0.4), 0.05),
    Bone(-1, (*_capsule(0.32j, 0.6j, 0.045), _FOOT), 0.625j, (-0.5, -0.02), 0.025),
]
_ARM = [
    Bone(1, _capsule(1.1j, 1.35j, 0.035), 1.35j, (-0.1, 0.8), 0.025),
    Bone(-1, _capsule(_WRIST, 1.1j, 0.03), 1.1j, (-0.2, 0.3), 0.005),
]
_DOLL = [
    Bone(None, _capsule(0.93j, 0.97j, 0.095)),
    Bone(0, _capsule(1.065j, 1.335j, 0.09), 1j, (-0.25, 0.0), 0.025),
    Bone(1, _capsule(1.437j, 1.514j, 0.075), 1.4j, (-0.3, 0.1), 0.0125),
    *_LEG * 2,
    *_ARM * 2,
]


def _add_doll(stage: Stage, feet: complex, group: int) -> None:
    bodies: list[Any] = []
    for bone in _DOLL:
        middle = sum(bone.pieces[0].points) / 2
        pieces = (Piece(tuple(at - middle for at in one.points), one.radius) for one in bone.pieces)
        body = stage.add(solid(feet + middle, *pieces, friction=0.2, group=group))
        if bone.parent is not None:
            lower, upper = (limit * math.pi for limit in bone.limits)
            drive = Drive((lower, upper), torque=bone.friction)
            spring = Spring(hertz=5.0, damping_ratio=0.5)
            stage.hinge(bodies[bone.parent], body, feet + bone.joint, drive, spring)
        bodies.append(body)


def rain(stage: Stage) -> None:
    """60 rag dolls of 11 bones with sprung joints fall 40 m on tiles

    The original has 1,000 dolls on five floors, and replaces 25 of them in every eighth step. Here
    all are dropped at once. Their elbows start bent, where the springs are at rest. Heads and
    forearms lack a linear damping of 0.1. Feet are not rounded, have the friction of the other
    parts (0.2, not 0.05), and also touch other dolls.
    """
    stage.add(solid(0j, *(box(0.5, 0.5, at) for at in grid(501, 1, 0.5, 0j)), density=0))
    for first, number in product(grid(12, 1, 6.25, 40j), range(5)):
        _add_doll(stage, first + 0.5 * number, group=number + 1)
    stage.is_inside = lambda at: at.imag > 0


def spinner(stage: Stage) -> None:
    """an unlimited motor turns a 40 m bar at 5 rad/s in a drum of 1,500 bouncy shapes

    The original has 6,076 shapes, which start overlapping as these do. Its bar has rounded corners
    and is 0.5 m longer, so that it passes through the drum, which this one clears by 4 cm.

    Box2D and stunecs give a contact the larger of two restitutions, and pymunk their product. So
    the bar has the shapes' 0.1, which changes nothing in the first two. The drum has none, and in
    pymunk nothing bounces off it.
    """
    stage.engine.add_loop([32j + cmath.rect(40, -math.tau * n / 360) for n in range(360)], 0.1)
    axle = stage.add(solid(-20j, box(1, 1), density=0))
    bar = stage.add(solid(12j, box(1.2, 39.9), friction=0.0, restitution=0.1))
    stage.hinge(axle, bar, 12j, Drive(speed=5.0, torque=math.inf))
    shapes = Piece((-0.25, 0.25), 0.25), Piece((0j,), 0.35), box(0.7, 0.7)
    for number in range(1500):
        row, column = divmod(number, 92)
        at = -23 + 2j + 0.5 * complex(column, row)
        stage.add(solid(at, shapes[number % 3], density=0.25, friction=0.1, restitution=0.1))
    stage.is_inside = lambda at: abs(at - 32j) < 40


def smash(stage: Stage) -> None:
    """an 8 m box at 40 m/s into 2,400 small ones, no gravity

    The original has 9,600 small boxes, which are asleep until they are hit.
    """
    stage.add(solid(-20, box(8, 8), density=8, velocity=40))
    for at in grid(60, 40, 0.4, 41.8 - 0.2j):
        stage.add(solid(at, box(0.4, 0.4)))


def joint_grid(stage: Stage, count: int = 40) -> None:
    """a net of 40 x 40 hinged balls, hung from 7

    The original has 100 x 100, and also hinges the immovable balls to each other.
    """
    balls: dict[complex, Any] = {}
    for x, y in product(range(count), repeat=2):
        at, hung = complex(x, -y), y == 0 and abs(x - count // 2) <= 3
        balls[at] = stage.add(solid(at, Piece((0j,), 0.4), density=not hung, group=1))
        for other in (at + 1j, at - 1):
            if other in balls and not (hung and abs(other.real - count // 2) <= 3):
                stage.hinge(balls[other], balls[at], (at + other) / 2)


def washer(stage: Stage) -> None:
    """a turning kinematic drum of 2,025 boxes

    The original has 8,100 boxes in a drum of twice the size, and asks for events when they hit.
    """

    def sector(start: float, end: float, inner: float, outer: float) -> Piece:
        corners = ((inner, start), (outer, start), (outer, end), (inner, end))
        return Piece(tuple(cmath.rect(radius, math.radians(at)) for radius, at in corners))

    wall = [sector(10 * n - 1, 10 * n + 11, 8, 9) for n in range(36)]
    paddles = [sector(90 * n, 90 * n + 10, 7, 8) for n in range(4)]
    drift = 0.001 - 0.002j
    stage.add(solid(0j, *wall, *paddles, density=0, spin=math.radians(25), velocity=drift))
    for at in grid(45, 45, 0.21, -0.33 - 0.33j):
        stage.add(solid(at, box(0.2, 0.2)))
    stage.is_inside = lambda at: abs(at) < 8.5


def barrel(stage: Stage) -> None:
    """800 bodies of two triangles each fall into a barrel of tiles

    The original, `compounds`, has 3,000 bodies, and a line far below that catches any that spill.
    """
    floor = (box(1.1, 1, x) for x in range(-40, 41))
    walls = (box(1, 1.1, complex(x, y)) for x, y in product((-40, 40), range(1, 101)))
    stage.add(solid(0j, *floor, *walls, density=0))
    triangles = Piece((-1 + 0j, 0.5 + 1j, 2j)), Piece((1 + 0j, 2j, -0.5 + 1j))
    for column, row in product(range(20), range(40)):
        at = complex(2 * column - 19 + 0.25 * (-1) ** row, 5.575 + 2.25 * row)
        stage.add(solid(at, *triangles, friction=0.5))
    stage.is_inside = lambda at: abs(at.real) < 42 and at.imag > -2


def tumbler(stage: Stage) -> None:
    """a motor turns a box of 2,025 boxes

    It is the original, whole.
    """
    axle = stage.add(solid(-20j, box(1, 1), density=0))
    walls = [box(1, 20, x) for x in (-10, 10)] + [box(20, 1, y) for y in (-10j, 10j)]
    drum = stage.add(solid(0j, *walls, density=50))
    stage.hinge(axle, drum, 0j, Drive(speed=math.radians(25), torque=1e8))
    for at in grid(45, 45, 0.4, -0.2 - 0.2j):
        stage.add(solid(at, box(0.25, 0.25)))
    stage.is_inside = lambda at: abs(at) < 14.2


def pyramid(stage: Stage) -> None:
    """a pyramid of 5,050 boxes

    The original, `large_pyramid`, stands on a slab that is twice as thick.
    """
    for body in pyramid_of(100):
        stage.add(body)


def pyramids(stage: Stage) -> None:
    """36 pyramids of 55 boxes

    The original, `many_pyramids`, has 400. Its shelves are lines, and these are 0.2 m thick.
    """
    stage.add(solid(0j, *(box(66, 0.2, at) for at in grid(1, 6, 11.0, -0.1j)), density=0))
    _, *boxes = pyramid_of(10)
    for at in grid(6, 6, 11.0, 0j):
        for body in boxes:
            stage.add(body._replace(x=body.x + at.real, y=body.y + at.imag))


def crowd(stage: Stage) -> None:
    """1,000 balls are pulled to a point, with no gravity

    Box2D's set has no such scene.
    """
    places = (cmath.rect(0.45 * math.sqrt(n + 1), 2.4 * n) for n in range(1000))
    balls = [stage.add(Body(at.real, at.imag, 0.5)) for at in places]
    stage.before_step = stage.engine.pull(balls, 10.0)


SCENES = {
    "rain": Scene(rain, 300),
    "spinner": Scene(spinner, 300),
    "smash": Scene(smash, 180, gravity=0.0),
    "joint-grid": Scene(joint_grid, 200),
    "washer": Scene(washer, 200),
    "barrel": Scene(barrel, 300),
    "tumbler": Scene(tumbler, 250),
    "pyramid": Scene(pyramid, 100),
    "pyramids": Scene(pyramids, 100),
    "crowd": Scene(crowd, 300, gravity=0.0),
}
