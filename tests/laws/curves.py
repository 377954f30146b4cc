"""Curves that are sampled as a user might, and balls that must move as on the true curve."""

import cmath
import math

import numpy as np

import stunecs as s

from .building import pair
from .scenes import INTEGRATORS

G = 9.8


def _samples(dice, first, last, count):
    """Unevenly spaced numbers from `first` to `last`."""
    inner = [i + dice.uniform(-0.25, 0.25) for i in range(1, count)]
    return [first + (last - first) * i / count for i in (0, *inner, count)]


def bowl(dice):
    """A ball that slides or rolls in a lopsided bowl comes back to the height that it left."""
    size, square, cube, fourth = (
        dice.spread(0.2, 10),
        *(dice.uniform(*r) for r in ((0.3, 0.6), (-0.1, 0.1), (0, 0.1))),
    )
    radius, friction = size * dice.spread(0.02, 0.2), dice.choice([0, 2])

    def centre(x):
        return size * complex(x, square * x**2 + cube * x**3 + fourth * x**4)

    def surface(x):
        way = complex(1, 2 * square * x + 3 * cube * x**2 + 4 * fourth * x**3)
        return centre(x) - 1j * radius * way / abs(way)

    outline = [surface(x) for x in _samples(dice, -1.4, 1.4, dice.randint(120, 400))]
    kind, start = (
        dice.choice([s.Chain, s.Polygon]),
        centre(dice.choice([-1, 1]) * dice.uniform(0.6, 1)),
    )
    if kind is s.Polygon:
        outline += [complex(end.real, -size) for end in (outline[-1], outline[0])]
    with s.World(integrator=dice.choice(INTEGRATORS)) as world:
        shape = kind([*map(pair, outline[:: dice.choice([1, -1])])])
        world.spawn(s.Collider(shape, friction=friction))
        collider = s.Collider(s.Circle(radius), friction=friction)
        ball = world.spawn(s.Position(*pair(start)), s.Mass(dice.spread(0.01, 100)), collider)
        period = math.tau * math.sqrt(1.5 * size / (2 * square * G))  # of a small swing, rolling
        world.run(period)
        track = world.record({"y": lambda world: world.get(ball, s.Position).y})
        world.run(period)
        kept = np.max(track["y"]) / start.imag
        assert abs(kept - 1) < 0.02, f"{kind.__name__} of {size:.2g} m: {kept:.3g} of the height"


def ring(dice):
    """A smooth ball keeps its speed round a ring, inside or outside, however the ring turns."""
    orbit, rate = dice.spread(0.05, 10), dice.choice([-1, 1]) * dice.spread(1, 8)
    radius, inside = orbit * dice.spread(0.03, 0.3), dice.random() < 0.5
    turns = _samples(dice, 0, math.tau, dice.randint(180, 500))[:-1]
    wall = orbit + radius if inside else orbit - radius
    points = [pair(cmath.rect(wall, turn)) for turn in turns]
    if dice.random() < 0.5:
        shape = s.Chain(points, closed=True)
    elif inside:
        shape = s.Polygon([pair(2 * wall * 1j**i) for i in range(4)], holes=[points])
    else:
        shape = s.Polygon(points)
    spin = dice.choice([0, dice.uniform(-4, 4)])
    with s.World((0, 0)) as world:
        world.spawn(
            s.Collider(shape, friction=0),
            *[s.Velocity(), s.AngularVelocity(spin)] if spin else [],
            *[] if inside else [s.Attractor(2 * rate**2 * orbit**3)],  # twice what an orbit needs
        )
        motion = s.Position(orbit, 0), s.Velocity(0, rate * orbit)
        ball = world.spawn(*motion, s.Mass(1), s.Collider(s.Circle(radius), friction=0))
        world.run(2 * math.tau / abs(rate))
        # From the angular momentum, which the lag of a velocity behind its position leaves alone.
        kept = world.angular_momentum() / (rate * orbit**2)
        what = f"{'in' if inside else 'on'} a {type(shape).__name__} that turns at {spin:.2g}"
        assert abs(kept - 1) < 0.02, f"{what}: {kept:.3g} of the speed"
        assert abs(world.get(ball, s.Position).length - orbit) < 0.01 * orbit, (
            f"{what}: off the ring"
        )
