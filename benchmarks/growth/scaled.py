"""Jobs in which ten times the size is ten times the work."""

import math
from functools import partial
from itertools import count, pairwise

import numpy as np

from stunecs import (
    Animation,
    Box,
    Chain,
    Character,
    Circle,
    Collider,
    DistanceJoint,
    Emitter,
    Lifetime,
    Mass,
    Parent,
    Position,
    Spring,
    Sprite,
    Text,
    Trail,
    Velocity,
    World,
)
from stunecs.view.inspector.overlay import paint_overlay
from stunecs.view.painters import paint

from .job import Jobs
from .worlds import (
    BALL,
    SCREEN,
    Enemy,
    add_ball,
    add_chains,
    add_children,
    add_ground,
    add_sprites,
    add_stacks,
    add_tiles,
    come_and_go,
    frame,
    grid,
    nothing,
)

# A larger job outgrows the processor's caches and has deeper trees. A quadratic one shows as 100.
JOBS = Jobs("work that grows with n", most_time=20)


@JOBS.add(10_000)
def bodies(world, n):
    """A step of n free bodies."""
    world.spawn_many(grid(n), Mass(1))
    return world.step


@JOBS.add(1_000)
def contacts(world, n):
    """A step of n balls in stacks of ten on one ground."""
    add_stacks(world, n, BALL)
    return world.step


@JOBS.add(1_000)
def box_contacts(world, n):
    """The same with boxes."""
    add_stacks(world, n, Box(0.5, 0.5))
    return world.step


@JOBS.add(500)
def joints(world, n):
    """A step of n joints, in swinging chains of ten."""
    add_chains(world, n)
    return world.step


@JOBS.add(500)
def hub(world, n):
    """A step of n bodies, all jointed to one spinning body."""
    centre = world.spawn(Mass(n), Collider(Circle(n / 10)), Velocity(30, 0))
    for angle in np.linspace(0, math.tau, n, endpoint=False):
        x, y = (n / 10 + 0.3) * math.cos(angle), (n / 10 + 0.3) * math.sin(angle)
        world.spawn(DistanceJoint(centre, add_ball(world, x, y, Velocity(30, 0))))
    return world.step


@JOBS.add(500)
def raft(world, n):
    """A step of n balls on one dynamic plank."""
    world.spawn(Position(n / 2, -1.5), Collider(Box(n + 2, 1)))
    world.add(add_ground(world, n), Mass(n))
    world.spawn_many(Position.many(np.arange(n), np.full(n, 0.25)), Mass(1), Collider(BALL))
    world.run(0.2)
    return world.step


@JOBS.add(1_000)
def springs(world, n):
    """A step of n `Spring`s, as one more comes and one goes."""
    ends = world.spawn_many(grid(n + 1), Mass(1))
    for a, b in pairwise(ends):
        world.spawn(Spring(a, b, stiffness=1))
    return come_and_go(world, lambda: [world.spawn(Spring(*ends[:2], stiffness=1))])


@JOBS.add(50)
def characters(world, n):
    """A step of n characters."""
    add_ground(world, n)
    for i in range(n):
        add_ball(world, i, 0.25, Character())
    return world.step


@JOBS.add(3_000)
def tiles(world, n):
    """Making a world of n static tiles, up to its first step."""

    def work():
        with World() as level:
            add_tiles(level, n)

    return work


@JOBS.add(500)
def terrain(world, n):
    """Replacing a `Chain` of n segments."""
    points = [(i, math.sin(i)) for i in range(n + 1)]
    return come_and_go(world, lambda: [world.spawn(Position(0, 0), Collider(Chain(points)))])


@JOBS.add(10_000)
def sprites(world, n):
    """Preparing a frame of n moving sprites."""
    add_sprites(world, n)
    return partial(frame, world)


@JOBS.add(10_000)
def sprites_restyled(world, n):
    """The same, with one sprite tinted."""
    sprite, shades = world.get(add_sprites(world, n)[n // 2], Sprite), count()

    def work():
        sprite.tint = (next(shades) % 256, 0, 0)
        frame(world)

    return work


@JOBS.add(10_000)
def sprites_respawned(world, n):
    """The same, with one sprite despawned and one spawned."""
    entities = add_sprites(world, n)

    def work():
        sprite = world.remove(entities[n // 2], Sprite)
        world.despawn(entities.pop(n // 2))
        entities.append(world.spawn(Position(9, 9), Velocity(1, 0), sprite))
        frame(world)

    return work


@JOBS.add(1_000)
def sprites_sorted(world, n):
    """The same, with every `z` changed."""
    add_sprites(world, n)
    dice = np.random.default_rng(1)

    def work():
        with world.arrays(Sprite) as arrays:
            arrays[Sprite].z = dice.random((n, 1))
        frame(world)

    return work


@JOBS.add(100)
def texts(world, n):
    """Preparing a frame of n texts."""
    for i in range(n):
        world.spawn(Position(i % 20 - 10, i % 13 - 6), Text(str(i % 100)))
    return partial(frame, world)


@JOBS.add(100)
def effects(world, n):
    """A step and a frame of n animated sprites with trails and particles."""
    for sprite in add_sprites(world, n):
        world.add(sprite, Animation([0, 1], fps=60), Trail(seconds=0.2), Emitter(rate=60, life=0.2))
    world.run(0.2)
    return lambda: (world.step(), frame(world))


@JOBS.add(500)
def joints_drawn(world, n):
    """Preparing a frame of n joints."""
    add_chains(world, n)
    return partial(frame, world)


@JOBS.add(1_000)
def inspector(world, n):
    """Preparing the inspector's overlay of n jointed bodies."""
    add_chains(world, n)
    world.step()
    return lambda: paint_overlay(world, paint(world, SCREEN))


@JOBS.add(10_000)
def query(world, n):
    """A spawn, and then a query that finds n entities."""
    world.spawn_many(grid(n), Mass(1))
    return lambda: (world.spawn(Mass(1)), world.query(Position, Mass))


@JOBS.add(1_000)
def overlaps(world, n):
    """An overlap test that finds n bodies."""
    add_stacks(world, n, BALL)
    return partial(world.overlapping, Box(n, 10), (0, 5.1))


@JOBS.add(200)
def touches(world, n):
    """Asking each of n bodies for its contacts."""
    balls = add_stacks(world, n, BALL)
    return lambda: [world.contacts(ball) for ball in balls]


@JOBS.add(500)
def collisions(world, n):
    """A sensor meets and leaves n bodies, each with its own handler."""
    sensor = world.spawn(Position(n / 2, 9), Collider(Box(n + 2, 1), sensor=True))
    world.gravity = (0, 0)
    for i in range(n):
        world.on_collision(add_ball(world, i, 0), begin=nothing, end=nothing)

    def work():
        for y in (0, 9):
            world.get(sensor, Position).y = y
            world.step()

    return work


@JOBS.add(300)
def pickups(world, n):
    """One body collects n coins, each with a handler that names the two."""
    world.gravity = (0, 0)
    player = world.spawn(Position(n / 2, 0), Mass(1), Collider(Box(n + 2, 1)))

    def work():
        for i in range(n):
            coin = world.spawn(Position(i, 0), Collider(BALL, sensor=True))
            world.on_collision(player, coin, begin=lambda world, _, coin, __: world.despawn(coin))
        world.step()

    return work


@JOBS.add(500)
def events(world, n):
    """Emitting and handling n events."""
    world.on(Enemy, nothing)
    return lambda: ([world.emit(Enemy()) for _ in range(n)], world.step())


@JOBS.add(500)
def timers(world, n):
    """Setting n timers, which all ring."""
    return lambda: ([world.after(0.02, nothing) for _ in range(n)], world.run(0.05))


@JOBS.add(500)
def tweens(world, n):
    """Starting n tweens, which all finish."""
    entities = world.spawn_many(grid(n))
    return lambda: ([world.tween(one, Position, 0.02, x=1) for one in entities], world.run(0.05))


@JOBS.add(1_000)
def children(world, n):
    """A step of n children, as one more comes and one goes."""
    parents = add_children(world, n)
    return lambda: (world.spawn(Parent(parents[0]), Lifetime(0.02)), world.step())


@JOBS.add(1_000)
def spawns(world, n):
    """Spawning n bodies one by one, and despawning them."""
    return come_and_go(world, lambda: [world.spawn(Position(i, 0), Mass(1)) for i in range(n)])


@JOBS.add(500)
def collider_spawns(world, n):
    """The same with colliders, all on one ground."""
    add_ground(world, n)
    return come_and_go(world, lambda: [add_ball(world, i, 0.25) for i in range(n)])


@JOBS.add(500)
def joint_spawns(world, n):
    """The same, each jointed to that ground."""
    ground = add_ground(world, n)

    def make():
        balls = [add_ball(world, i, 0.25) for i in range(n)]
        for ball in balls:
            world.spawn(DistanceJoint(ground, ball, collide=False))
        return balls

    return come_and_go(world, make)


@JOBS.add(1_000)
def snapshots(world, n):
    """A snapshot and a restore of n jointed bodies."""
    add_chains(world, n)
    world.step()
    return lambda: world.restore(world.snapshot())
