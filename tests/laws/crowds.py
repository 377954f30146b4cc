"""Stacks, rows and walls of 2 to 500 bodies. No answer depends on how many there are."""

import math

import numpy as np

import stunecs as s

G = 9.8


def _count(dice):
    return round(dice.spread(2, 500))


def _floor(world, width):
    return world.spawn(s.Position(0, -width / 2), s.Collider(s.Box(width, width)))


def _spawn(dice, world, places, shape, masses, **material):
    """In any order. Gives the entities in the order of the places."""
    entities = {}
    for i in dice.sample(range(len(places)), len(places)):
        collider = s.Collider(shape, **material)
        entities[i] = world.spawn(s.Position(*places[i]), s.Mass(masses[i]), collider)
    return [entities[i] for i in range(len(places))]


def _rebound(world, height, fall, restitution):
    """The most that `height(world)` reads after the first bounce, over the height of the fall."""
    seconds = math.sqrt(2 * fall / G)
    world.run(seconds * (1 + restitution / 2))
    track = world.record({"height": height})
    world.run(seconds * restitution)
    return np.max(track["height"]) / fall


def bounce_on_a_stack(dice):
    """A stack on the floor is as hard as the floor: a ball rebounds from it to e² of its fall."""
    count, size, restitution = dice.randint(1, 8), dice.spread(0.03, 1), dice.uniform(0.3, 1)
    fall, radius = dice.spread(0.5, 3), size * dice.uniform(0.1, 0.5)
    with s.World(sleep=dice.random() < 0.5) as world:
        _floor(world, 10)
        places = [(0, (level + 0.5) * size) for level in range(count)]
        masses = [dice.spread(0.1, 10) for _ in places]
        top = _spawn(dice, world, places, s.Box(2 * size, size), masses)[-1]
        world.run(dice.choice([0.2, 1]))
        touching = world.get(top, s.Position).y + size / 2 + radius
        collider = s.Collider(s.Circle(radius), restitution=restitution)
        ball = world.spawn(s.Position(0, touching + fall), s.Mass(dice.spread(0.1, 10)), collider)
        share = _rebound(
            world, lambda _: world.get(ball, s.Position).y - touching, fall, restitution
        )
        what = f"{count} of {size:.2g} m: {share:.3g} of the fall, not {restitution**2:.3g}"
        assert abs(share - restitution**2) < 0.02, what


def falling_row(dice):
    """Bodies that touch side by side rebound from the floor as each would alone."""
    count, size, restitution = _count(dice), dice.spread(0.02, 1), dice.uniform(0.2, 0.9)
    fall, shape = dice.spread(0.5, 2), dice.choice([s.Circle(size / 2), s.Box(size, size)])
    with s.World() as world:
        _floor(world, 2 * count * size)
        places = [((i - count / 2) * size, size / 2 + fall) for i in range(count)]
        _spawn(
            dice, world, places, shape, [dice.spread(0.01, 100)] * count, restitution=restitution
        )
        share = _rebound(
            world, lambda _: world.arrays(s.Mass).y.mean() - size / 2, fall, restitution
        )
        what = f"{count} of {size:.2g} m: {share:.3g} of the fall, not {restitution**2:.3g}"
        assert abs(share - restitution**2) < 0.02, what


def shock_along_a_row(dice):
    """One ball hits a row of its like. If they are elastic the last takes all its speed.

    If they do not bounce at all, they share it equally.
    """
    count, size, restitution = _count(dice), dice.spread(0.01, 1), dice.choice([0, 1])
    speed = size * dice.spread(10, 100)
    with s.World((0, 0)) as world:
        places = [(-size, 0), *((i * size, 0) for i in range(1, count))]
        masses = [dice.spread(0.01, 100)] * count
        balls = _spawn(dice, world, places, s.Circle(size / 2), masses, restitution=restitution)
        world.get(balls[0], s.Velocity).x = speed
        world.run(0.4)
        shares = np.array([world.get(ball, s.Velocity).x for ball in balls]) / speed
        expected = np.arange(count) == count - 1 if restitution else 1 / count
        error = abs(shares - expected).max()
        assert abs(shares.sum() - 1) < 1e-9, "momentum"
        assert error < 0.02, f"{count} of {size:.2g} m, e = {restitution}: off by {error:.3g}"


def standing_wall(dice):
    """A wall of blocks keeps its height, and the floor reports its weight."""
    count, size = _count(dice), dice.spread(0.01, 1)
    rows = dice.randint(2, min(count, 12))
    columns = math.ceil(count / rows)
    places = [((i // rows - columns / 2) * 2 * size, (i % rows + 0.5) * size) for i in range(count)]
    masses = [dice.spread(1, 10) for _ in places]
    with s.World(sleep=False) as world:
        floor = _floor(world, 4 * (columns + 1) * size)
        _spawn(dice, world, places, s.Box(dice.choice([1.9, 2]) * size, size), masses)
        world.run(0.5)
        track = world.record({"load": lambda _: sum(one.impulse for one in world.contacts(floor))})
        world.run(0.2)
        what = f"{count} of {size:.2g} m in {rows} rows"
        height = (world.arrays(s.Mass).y.max() + size / 2) / (rows * size)
        assert abs(height - 1) < 0.02, f"{what}: {height:.3g} of the height"
        load = np.mean(track["load"][1:]) / (G * sum(masses) * world.dt)
        assert abs(load - 1) < 0.02, f"{what}: {load:.3g} of the weight"
