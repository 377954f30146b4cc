"""What the jobs fill their worlds with."""

from pathlib import Path

import numpy as np

from stunecs import (
    Box,
    Circle,
    Collider,
    DistanceJoint,
    Mass,
    Parent,
    Position,
    Sheet,
    Sprite,
    Velocity,
)
from stunecs.view.painters import paint

BALL, TILE = Circle(0.25), Box(1, 1)
IMAGE = str(Path(__file__).parents[2] / "docs" / "assets" / "tiles.png")
SCREEN = (960, 600)


class Enemy:
    pass


def nothing(*_):
    pass


def grid(n, across=100, pitch=1.0):
    rows, columns = np.divmod(np.arange(n), across)
    return Position.many(columns * pitch, -0.5 - rows * pitch)


def add_ball(world, x, y, *more):
    return world.spawn(Position(x, y), Mass(1), Collider(BALL), *more)


def add_ground(world, n):
    return world.spawn(Position(n / 2, -0.5), Collider(Box(n + 2, 1)))


def add_stacks(world, n, shape):
    add_ground(world, n)
    rows, columns = np.divmod(np.arange(n), n // 10)
    places = Position.many(columns * 0.5, 0.25 + rows * 0.5)
    bodies = world.spawn_many(places, Mass(1), Collider(shape))
    world.run(0.2)
    return bodies


def add_tiles(world, n):
    tiles = world.spawn_many(grid(n), Collider(TILE))
    for i in range(50):
        add_ball(world, 2 * i, 0.25)
    world.step()
    return tiles


def add_sprites(world, n):
    x, y = np.random.default_rng(1).uniform(0, SCREEN, (n, 2)).T
    world.camera.show(0, 0, *SCREEN)
    return world.spawn_many(Position.many(x, y), Velocity(1, 0), Sprite(Sheet(IMAGE, 8, 8), 8))


def add_children(world, n):
    parents = world.spawn_many(grid(n), Velocity(1, 0))
    for parent in parents:
        world.spawn(Parent(parent, offset=(0, 1)))
    return parents


def come_and_go(world, make):
    """Spawn, step, despawn in the same order, and step."""

    def work():
        entities = make()
        world.step()
        for entity in entities:
            world.despawn(entity)
        world.step()

    return work


def add_chains(world, n):
    for chain in range(n // 10):
        link = world.spawn(Position(20 * chain, 0))
        for i in range(1, 11):
            ball = add_ball(world, 20 * chain + 0.6 * i, -0.6 * i)
            world.spawn(DistanceJoint(link, link := ball))


def frame(world):
    """All of drawing but the GPU's part."""
    return list(paint(world, SCREEN, 0.5).runs())
