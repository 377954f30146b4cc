"""The physics of a shot: what pulls on the ball, what stops it, and where it will go."""

from copy import copy

from stunecs import Attractor, Component, Mass, Position, Vec2, Velocity, World

BALL_RADIUS = 0.2


class Surface(Component):
    """The ball's flight ends when it comes within `radius` of this entity."""

    radius: float
    burns: bool = False


def touched(world: World, ball: Position | Vec2) -> int | None:
    """The entity whose surface the ball has reached, if any."""
    for entity, (centre, surface) in world.query(Position, Surface):
        if (ball - centre).length < surface.radius + BALL_RADIUS:
            return entity
    return None


def predict(world: World, start: Position, velocity: Vec2, steps: int) -> list[Vec2]:
    """The ball's place after each of the next steps, from a trial in a copy of the course."""
    path: list[Vec2] = []
    with World(world.gravity, world.dt, integrator=world.integrator) as trial:
        for _, parts in world.query(Position, Attractor, Surface):
            trial.spawn(*map(copy, parts))
        trial.spawn(ball := copy(start), Velocity(*velocity), Mass())
        while len(path) < steps and touched(trial, ball) is None:
            trial.step()
            path.append(Vec2(*ball))
    return path
