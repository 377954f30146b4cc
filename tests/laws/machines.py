"""Closed linkages, and motions so slow that they could be taken for rest."""

import cmath
import math
from itertools import pairwise

import stunecs as s

from .building import pair
from .laws import energy_range

G = 9.8


def _bar(world, start, end, mass, velocity=0j, spin=0.0):
    length, middle = abs(end - start), (start + end) / 2
    return world.spawn(
        *(s.Position(*pair(middle)), s.Rotation(cmath.phase(end - start)), s.Mass(mass)),
        *(s.Velocity(*pair(velocity + 1j * spin * middle)), s.AngularVelocity(spin)),
        s.Collider(s.Box(length, length / 20), group=1),
    )


def _end(world, bar, side):
    half = side * world.get(bar, s.Collider).shape.width / 2
    return complex(*world.get(bar, s.Position)) + cmath.rect(half, world.get(bar, s.Rotation).angle)


def closed_linkage(dice):
    """A loop of hinged bars stays closed and keeps its energy, and in free space its momenta.

    It either hangs from the ground, which is one of its bars, or it whirls in free space.
    """
    size, count, heaviest = dice.spread(0.1, 5), dice.randint(4, 8), dice.choice([1, 10, 100])
    first, hangs = dice.uniform(0, math.tau), dice.random() < 0.6
    turns = [first + (i + dice.uniform(-0.3, 0.3)) * math.tau / count for i in range(count)]
    pins = [cmath.rect(size * dice.uniform(0.6, 1), turn) for turn in turns]
    rate = math.sqrt(G / size)
    motion = (0j, 0.0) if hangs else (dice.vector(size), rate * dice.uniform(0.3, 1))
    with s.World((0, -G * hangs)) as world:
        sides = [*pairwise(pins if hangs else pins + pins[:1])]
        bars = [_bar(world, *side, heaviest ** dice.random(), *motion) for side in sides]
        loop = [*bars, world.spawn(s.Position(0, 0))] if hangs else bars
        for i in dice.sample(range(count), count):
            world.spawn(s.HingeJoint(loop[i - 1], loop[i], at=pair(pins[i])))
        momentum, angular = world.momentum(), world.angular_momentum()
        usual = math.sqrt(2 * world.arrays(s.Mass).mass.sum() * world.energy().kinetic)
        loss, gain = energy_range(world, 10 / rate)
        what = f"{count} bars of {size:.2g} m, {'hanging' if hangs else 'free'}"
        assert gain < 0.02, f"{what}: energy gained {gain:.3g}"
        assert loss > -0.02, f"{what}: energy lost {loss:.3g}"
        neighbours = pairwise(bars if hangs else bars + bars[:1])
        gap = max(abs(_end(world, a, 1) - _end(world, b, -1)) for a, b in neighbours) / size
        assert gap < 0.002, f"{what}: open by {gap:.3g} of its size"
        if not hangs:
            assert (world.momentum() - momentum).length < 1e-9 * usual, "momentum"
            turned = abs(world.angular_momentum() - angular) / (usual * size)
            assert turned < 0.02, f"{what}: angular momentum {turned:.3g}"


def slow_motion(dice):
    """With sleep on, a body that moves by a small share of its size follows its closed form."""
    kind = dice.choice(["pendulum", "torsion", "rail", "slope"])
    period, radius, mass = dice.spread(3, 30), dice.spread(0.02, 1), dice.spread(0.01, 100)
    frequency, reach = math.tau / period, radius * dice.spread(0.01, 0.1)
    # On the slope a disc rolls as far as `reach` in the time that the others swing to -`reach`.
    seconds = 0.75 * period
    pull = -1.5 * 2 * reach / seconds**2 if kind == "slope" else 0
    with s.World((pull, -G)) as world:
        body = world.spawn(
            s.Position(0, 0), s.Rotation(0), s.Mass(mass), s.Collider(s.Circle(radius))
        )
        post = world.spawn(s.Position(0, G / frequency**2 if kind == "pendulum" else 0))
        if kind == "slope":
            world.spawn(s.Position(0, -2 * radius), s.Collider(s.Box(20 * radius, 2 * radius)))
        elif kind == "torsion":
            world.get(body, s.AngularVelocity).rate = frequency * reach / radius
            world.spawn(s.HingeJoint(post, body, stiffness=mass * radius**2 / 2 * frequency**2))
        else:
            world.get(body, s.Velocity).x = frequency * reach
            rail = s.SliderJoint(post, body, (1, 0), stiffness=mass * frequency**2)
            world.spawn(rail if kind == "rail" else s.DistanceJoint(post, body))
        world.run(seconds)
        rim = world.get(body, s.Rotation).angle * radius
        share = (rim if kind == "torsion" else world.get(body, s.Position).x) / -reach
        assert abs(share - 1) < 0.05, f"{kind} of {radius:.2g} m: {share:.3g} of the way"
