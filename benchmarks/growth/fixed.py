"""Jobs whose work is the same, whatever the size of the world."""

from functools import partial

import numpy as np

from stunecs import (
    Chain,
    Character,
    Collider,
    DistanceJoint,
    Emitter,
    Lifetime,
    Mass,
    Parent,
    Position,
    Sheet,
    Spring,
    Text,
    TileLayer,
    Tileset,
    Trail,
)

from .job import Jobs
from .worlds import (
    IMAGE,
    TILE,
    Enemy,
    add_ball,
    add_ground,
    add_tiles,
    come_and_go,
    frame,
    grid,
    nothing,
)

# A cost that follows the world shows as 10.
JOBS = Jobs("the same work in a larger world", most_time=2.5)


@JOBS.add(10_000)
def on_tiles(world, n):
    """A step of 50 balls on n static tiles."""
    add_tiles(world, n)
    return world.step


@JOBS.add(10_000)
def among_tiles(world, n):
    """Two such steps, with a bullet spawned and despawned."""
    add_tiles(world, n)
    return come_and_go(world, lambda: [add_ball(world, 1, 5, Lifetime(9))])


@JOBS.add(10_000)
def one_tile(world, n):
    """The same with a tile spawned and despawned, and another one moved."""
    place = world.get(add_tiles(world, n)[-1], Position)

    def build():
        place.x = -place.x
        return [world.spawn(Position(1, 0.5), Collider(TILE))]

    return come_and_go(world, build)


@JOBS.add(10_000)
def rays(world, n):
    """A ray cast and an overlap test among n tiles."""
    add_tiles(world, n)
    return lambda: (world.raycast((3, 5), (90, -50)), world.overlapping(TILE, (50.5, -20)))


@JOBS.add(10_000)
def ray_after_spawn(world, n):
    """A spawn, a ray cast and a despawn among n tiles."""
    add_tiles(world, n)

    def work():
        ball = add_ball(world, 1, 5)
        world.raycast((1, 9), (1, -9))
        world.despawn(ball)

    return work


@JOBS.add(10_000)
def query_after_spawn(world, n):
    """A spawn, a query that finds it alone, and a despawn among n bodies."""
    world.spawn_many(grid(n), Mass(1))

    def work():
        enemy = world.spawn(Mass(1), Enemy())
        world.query(Position, Enemy)
        world.despawn(enemy)

    return work


@JOBS.add(1_000)
def one_joint(world, n):
    """Replacing the oldest of n joints on one ground, and a ray cast."""
    ground = add_ground(world, n)
    held = [world.spawn(DistanceJoint(ground, add_ball(world, i, 0.25))) for i in range(n)]
    world.step()

    def work():
        ball = world.get(held[0], DistanceJoint).b
        world.despawn(held.pop(0))
        held.append(world.spawn(DistanceJoint(ground, ball)))
        world.raycast((1, 9), (1, -9))

    return work


@JOBS.add(1_000)
def one_handler(world, n):
    """A collision handler comes and goes among n tiles, with a step each time."""
    add_tiles(world, n)
    return come_and_go(world, lambda: [world.on_collision(Enemy, begin=nothing)])


@JOBS.add(200)
def one_event(world, n):
    """Ten events, beside n handlers of another class."""
    for _ in range(n):
        world.on(str, nothing)
    world.on(Enemy, nothing)
    return lambda: ([world.emit(Enemy()) for _ in range(10)], world.step())


@JOBS.add(1_000)
def one_tween(world, n):
    """Starting a tween beside n others."""
    entities = world.spawn_many(grid(n))
    for entity in entities:
        world.tween(entity, Position, 9, x=1)
    return lambda: world.tween(entities[0], Position, 9, x=2)


@JOBS.add(10_000)
def one_spring(world, n):
    """A step of one `Spring` among n static tiles."""
    add_tiles(world, n)
    world.spawn(Spring(add_ball(world, 0, 9), add_ball(world, 1, 9), stiffness=1))
    return world.step


@JOBS.add(10_000)
def one_force(world, n):
    """A step with a force of one's own, after a spawn among n static tiles."""
    add_tiles(world, n)
    world.add_force(lambda bodies: -bodies.velocity)
    return come_and_go(world, lambda: [add_ball(world, 1, 5)])


@JOBS.add(10_000)
def one_character(world, n):
    """A step of a character who carries a child, among n static tiles."""
    add_tiles(world, n)
    world.spawn(Parent(add_ball(world, 1, 0.25, Character())), Trail(), Emitter(rate=60))
    return world.step


@JOBS.add(1_000)
def on_terrain(world, n):
    """A step of 50 balls on a `Chain` of n segments, and its contacts."""
    terrain = world.spawn(Position(0, 0), Collider(Chain([(i, 0) for i in range(-1, n)])))
    for i in range(50):
        add_ball(world, 2 * i, 0.25)
    return lambda: (world.step(), world.contacts(terrain))


@JOBS.add(500)
def far_texts(world, n):
    """Preparing a frame with n texts out of view."""
    world.spawn_many(Position(999, 0), Text("Far away"), count=n)
    return partial(frame, world)


@JOBS.add(100_000)
def tile_layer(world, n):
    """Preparing a frame of a `TileLayer` of n cells."""
    world.spawn(TileLayer(np.ones((100, n // 100), int), [Tileset(Sheet(IMAGE, 8, 8))]))
    return partial(frame, world)
