"""The neighbour search against brute force, and what is built on it."""

import math

import numpy as np
import pytest

from stunecs import (
    Circle,
    Collider,
    Component,
    ForceProcessor,
    InvalidTypeError,
    InvalidValueError,
    Mass,
    Pairs,
    Position,
    SimulationError,
    Velocity,
    World,
    WrapAround,
    normalized,
)
from stunecs.testing import assert_conserved, assert_force

pytestmark = pytest.mark.kernels


class Prey(Component): ...


class Hunter(Component): ...


def scatter(dice, count):
    match dice.integers(5):
        case 0:
            return dice.uniform(-5, 5, (count, 2))
        case 1:  # clumps that are far apart
            middles = dice.normal(size=(3, 2)) * 10.0 ** dice.integers(0, 13)
            return middles[dice.integers(3, size=count)] + dice.normal(size=(count, 2))
        case 2:  # on cell edges, at exactly the reach, and on one spot
            return dice.integers(-4, 5, (count, 2)).astype(float)
        case 3:
            return np.column_stack([dice.uniform(-50, 50, count), np.zeros(count)])
    return dice.normal(size=(count, 2)) * 10.0 ** dice.integers(-3, 100, (count, 1))


def brute_force(first, second, within, periods):
    offsets = second[None] - first[:, None]
    for axis, period in enumerate(periods):
        if period:
            offsets[..., axis] -= period * np.round(offsets[..., axis] / period)
    return offsets, np.hypot(offsets[..., 0], offsets[..., 1]) <= within


@pytest.mark.parametrize("seed", range(150))
def test_the_pairs_are_those_of_brute_force(world, seed):
    dice = np.random.default_rng(seed)
    within, periods = dice.choice([0.3, 1.0, 2.0, 7.0, math.inf]), (0, 0)
    places = scatter(dice, dice.integers(0, 120))
    if seed % 3 == 0:
        periods = dice.choice([0, 3, 8, 16]), dice.choice([1, 8, 32])
        places = np.clip(places, -40, 40).round(3) + 1e-7 * dice.random(places.shape)
        half = periods[0] / 2 or math.inf
        world.spawn(WrapAround((-half, 0, half, periods[1])))
    for place in places:
        world.spawn(Position(*place), *[kind() for kind in (Prey, Hunter) if dice.random() < 0.7])
    ours = world.arrays(Position, Prey)
    others = ours.others(Hunter) if seed % 2 else None
    theirs = ours if others is None else others
    offsets, near = brute_force(ours.position, theirs.position, within, periods)
    near &= (np.less if others is None else np.not_equal)(ours.entities[:, None], theirs.entities)

    pairs = ours.pairs(within, others=others)
    a, b = map(
        np.searchsorted, (ours.entities, theirs.entities), (pairs.a.entities, pairs.b.entities)
    )
    found = np.column_stack([a, b])
    found = np.sort(found) if others is None else found
    assert sorted(found.tolist()) == np.argwhere(near).tolist()
    assert pairs.offset == pytest.approx(offsets[a, b], abs=1e-12)
    assert pairs.distance[:, 0] == pytest.approx(np.hypot(*offsets[a, b].T), 1e-15, 1e-12)
    counts = near.sum(axis=1) + (near.sum(axis=0) if others is None else 0)
    assert pairs.total(1, 1)[:, 0].tolist() == counts.tolist()


def test_sides_and_totals(world):
    world.spawn_many(Position.many([(0, 0), (1, 0), (1, 1), (9, 9)]), Mass.many([1, 2, 4, 8]))
    bodies = world.arrays(Mass)
    near = bodies.pairs(within=1.2)
    assert isinstance(near, Pairs)
    assert near.total(near.b.mass, near.a.mass)[:, 0].tolist() == [2, 5, 2, 0]
    assert near.total(near.offset).tolist() == [[1, 0], [-1, 1], [0, -1], [0, 0]]
    ours, theirs = near.sides(10 * bodies.mass)
    assert (ours.tolist(), theirs.tolist()) == (
        (10 * near.a.mass).tolist(),
        (10 * near.b.mass).tolist(),
    )


def test_pairs_are_measured_between_centres_of_mass(world):
    world.spawn(Position(0, 0), Mass(1), Collider(Circle(0.1, offset=(5, 0))))
    world.spawn(Position(6, 0), Mass(1))
    assert world.arrays(Mass).pairs(1.5).distance.tolist() == [[1]]


@pytest.mark.parametrize(
    ("use", "error", "words"),
    [
        (lambda b: b.pairs(0), InvalidValueError, "within"),
        (lambda b: b.pairs(math.nan), InvalidValueError, "within"),
        (lambda b: b.pairs(1, others=Prey), InvalidTypeError, "others"),
        (lambda b: b.pairs(1).total(b.mass[:, 0]), InvalidValueError, r"shape \(1, 1\)"),
        (lambda b: b.pairs(1).total(b.pairs(1).offset, 1), InvalidValueError, "2 columns"),
        (lambda b: b.pairs(1).sides(b.mass, b.mass), InvalidValueError, "one array"),
    ],
)
def test_a_slip_is_named(world, use, error, words):
    world.spawn_many(Mass(1), count=2)
    with pytest.raises(error, match=words):
        use(world.arrays(Mass))


def test_too_many_pairs_are_refused_and_nothing_moves(world):
    world.spawn_many(Mass(1), Velocity(1, 0), count=20_000)
    world.add_force(lambda bodies: (near := bodies.pairs(1)).total(near.offset))
    with pytest.raises(SimulationError, match="more than 20,000,000 pairs"):
        world.step()
    assert not world.arrays(Mass).position.any()


class LennardJones(ForceProcessor):
    """Cut off at 2.5, and shifted so that the force and the potential end at zero."""

    REACH = 2.5

    @staticmethod
    def law(r):
        return 4 * (r**-12 - r**-6), 24 * (r**-7 - 2 * r**-13)

    def force(self, bodies):
        near = bodies.pairs(self.REACH)
        pull = self.law(near.distance)[1] - self.law(self.REACH)[1]
        return near.total(pull * normalized(near.offset))

    def potential(self, bodies):
        near, (depth, slope) = bodies.pairs(self.REACH), self.law(self.REACH)
        energy = self.law(near.distance)[0] - depth - slope * (near.distance - self.REACH)
        return near.total(energy / 2, energy / 2)


def test_the_law_is_mutual_and_has_its_potential():
    places = [(0, 0), (1.1, 0.2), (0.3, 1.3), (2, 2)]
    assert_force(LennardJones(), *[[Position(*place)] for place in places], mutual=True)


@pytest.mark.parametrize(
    ("integrator", "rel"), [("semi_implicit", 0.02), ("verlet", 1e-3), ("rk4", 1e-3)]
)
def test_a_lennard_jones_gas_keeps_its_energy_across_the_edges(integrator, rel):
    with World((0, 0), dt=0.004, integrator=integrator) as world:
        lattice = np.indices((10, 10)).reshape(2, -1).T * 1.6
        velocities = np.random.default_rng(0).normal(size=(100, 2)) * 1.5
        world.spawn_many(Position.many(lattice), Velocity.many(velocities), Mass(1))
        world.spawn(WrapAround((0, 0, 16, 16)))
        world.add_processor(LennardJones())
        momentum = world.momentum()
        assert_conserved(world, lambda world: world.energy().total, seconds=4, rel=rel)
        assert world.momentum() == pytest.approx(momentum, abs=1e-10)
        assert np.ptp(world.arrays(Mass).position) < 16


def test_pairs_are_found_again_at_trial_states():
    """Two on a spring swing as cos(2 t), to fourth order only if each stage sees its own."""
    with World((0, 0), dt=0.02, integrator="rk4") as world:
        right, _ = world.spawn_many(Position.many([(1, 0), (-1, 0)]), Mass(1))
        world.add_force(lambda bodies: (near := bodies.pairs(3)).total(2 * near.offset))
        world.run(seconds=2)
        assert world.get(right, Position).x == pytest.approx(math.cos(4), abs=1e-6)
