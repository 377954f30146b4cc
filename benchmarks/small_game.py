"""A step of a small game: 50 bodies, every position read, and about 5 collision events."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import esper
import numpy as np

import stunecs

from .harness import Row, Target

RADIUS = 0.25
WALLS = [(x, 0.0, 1.0, 10.0) for x in (-4.5, 4.5)] + [(0.0, y, 10.0, 1.0) for y in (-4.5, 4.5)]
BALLS = [
    ((i % 8 * 0.9 - 3.2, i // 8 * 0.9 - 3.2), tuple(velocity))
    for i, velocity in enumerate(np.random.default_rng(0).normal(0, 5, (50, 2)).tolist())
]


class Ball:
    pass


def _ours() -> Iterator[Callable[[], object]]:
    hits = [0]

    def count(*_: object) -> None:
        hits[0] += 1

    with stunecs.World(gravity=(0, 0), sleep=False) as world:
        for x, y, width, height in WALLS:
            world.spawn(
                stunecs.Position(x, y),
                stunecs.Collider(stunecs.Box(width, height), friction=0, restitution=1),
            )
        for position, velocity in BALLS:
            world.spawn(
                stunecs.Position(*position),
                stunecs.Velocity(*velocity),
                stunecs.Mass(1),
                stunecs.Collider(stunecs.Circle(RADIUS), friction=0, restitution=1),
                Ball(),
            )
        world.on_collision(Ball, begin=count)

        def step() -> float:
            world.step()
            return sum(at.x + at.y for _, (at, _) in world.query(stunecs.Position, Ball))

        for _ in range(120):
            step()
        yield step


@dataclass(slots=True)
class Place:
    x: float
    y: float


def _glued() -> Iterator[Callable[[], object]]:
    import pymunk

    hits, space = [0], pymunk.Space()

    def count(*_: object) -> None:
        hits[0] += 1

    esper.switch_world("glued")
    for x, y, width, height in WALLS:
        body = pymunk.Body(body_type=pymunk.Body.STATIC)
        body.position = x, y
        wall = pymunk.Poly.create_box(body, (width, height))
        wall.elasticity = 1
        space.add(body, wall)
    for position, velocity in BALLS:
        body = pymunk.Body()
        body.position, body.velocity = position, velocity
        ball = pymunk.Circle(body, RADIUS)
        ball.mass, ball.elasticity, ball.collision_type = 1, 1, 1
        space.add(body, ball)
        esper.create_entity(Place(*position), body, Ball())
    space.on_collision(1, 1, begin=count)
    space.on_collision(1, 0, begin=count)  # the walls

    def step() -> float:
        esper.switch_world("glued")
        space.step(1 / 60)
        for _, (place, body) in esper.get_components(Place, pymunk.Body):
            place.x, place.y = body.position
        return sum(at.x + at.y for _, (at, _) in esper.get_components(Place, Ball))

    for _ in range(120):
        step()
    yield step
    esper.switch_world("default")
    esper.delete_world("glued")


ROWS = [
    Row(
        "game",
        "50 bouncing bodies, with their positions read and about 5 events",
        {"stunecs": _ours, "esper + pymunk": _glued},
        [Target("esper + pymunk", must=1 / 0.6, goal=1 / 0.4)],
        burst=200,
    )
]
