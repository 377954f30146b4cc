"""The physics of a shot: what pulls on the ball, what stops it, and where it will go."""

from stunecs import Component, Position, Static, Trail, Vec2, Velocity, World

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


def predict(world: World, ball: int, velocity: Vec2, steps: int) -> list[Vec2]:
    """The ball's place after each of the next steps, from a trial in a fork of the world."""
    path: list[Vec2] = []
    with world.fork() as trial:
        trial.remove(ball, Static)
        trial.remove(ball, Trail)
        trial.get(ball, Velocity).set(velocity)
        place = trial.get(ball, Position)
        while len(path) < steps and touched(trial, place) is None:
            trial.step()
            path.append(Vec2(*place))
    return path
