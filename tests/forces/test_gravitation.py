import math
import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from stunecs import Attractor, Mass, MutualGravity, Position, Static, Velocity, World
from stunecs.testing import assert_conserved, assert_trajectory, evaluate_force

BOTH_WAYS = pytest.mark.parametrize("exact_up_to", [10_000, 0], ids=["exact", "tree"])


def energy(world):
    return world.energy().total


@pytest.mark.parametrize(
    ("radii", "share"), [(1, 1), (2, 1 / 4), (10, 1 / 100), (0.5, 0.5), (0, 0)]
)
def test_a_planet_pulls_by_the_inverse_square(space, radii, share):
    radius = 6.371e6
    space.spawn(Position(5, 5), Attractor(9.8 * radius**2, radius))
    probe = space.spawn(Position(5 + 0.6 * radii * radius, 5 + 0.8 * radii * radius), Mass(70))
    space.step()
    assert space.acceleration(probe) == pytest.approx((-0.6 * 9.8 * share, -0.8 * 9.8 * share))


def test_a_kepler_orbit_keeps_its_energy_for_100_orbits():
    with World(gravity=(0, 0), dt=2 * math.pi / 200, integrator="verlet") as world:
        world.spawn(Attractor(1))
        position, velocity = Position(0.5, 0), Velocity(0, math.sqrt(3))  # a = 1, e = 0.5
        world.spawn(position, velocity, Mass(1))
        assert energy(world) == pytest.approx(-0.5)
        for _ in range(100 * 200):
            world.step()
            assert abs(velocity.length**2 / 2 - 1 / position.length + 0.5) < 0.003 * 0.5


def test_falling_through_a_planet_keeps_energy(space):
    space.integrator = "rk4"
    space.spawn(Attractor(8, radius=2))
    space.spawn(Position(3, 0), Mass(2))
    assert_conserved(space, energy, seconds=6, rel=1e-4)


def test_an_attractor_does_not_act_on_itself(space):
    planet = space.spawn(Mass(), Attractor(5, radius=1))
    space.spawn(Mass(), Attractor(5))
    space.step()
    assert space.get(planet, Velocity) == (0, 0)
    assert energy(space) == -1.5 * 5  # the second, at the centre of the first


def test_softening_rounds_off_the_distance():
    gravity = MutualGravity(constant=2, softening=4)
    force = evaluate_force(gravity, Mass(3), others=[(Position(3, 0), Mass(5), Static())])
    assert force == pytest.approx((2 * 3 * 5 * 3 / 5**3, 0))


@BOTH_WAYS
def test_a_binary_star_circles(space, exact_up_to):
    space.integrator = "rk4"
    star = space.spawn(Position(3, 0), Velocity(0, 3), Mass(1))
    space.spawn(Position(-1, 0), Velocity(0, -1), Mass(3))
    space.add_processor(MutualGravity(16, exact_up_to=exact_up_to))
    assert_trajectory(
        space, star, lambda t: (3 * math.cos(t), 3 * math.sin(t)), seconds=3, within=1e-6
    )


@BOTH_WAYS
def test_each_pair_is_in_the_potential_once(space, exact_up_to):
    space.spawn(Position(0, 0), Mass(2), Static())
    space.spawn(Position(3, 0), Mass(3))
    space.spawn(Position(0, 4), Mass(5))
    space.add_processor(MutualGravity(1, exact_up_to=exact_up_to))
    assert energy(space) == pytest.approx(-(2 * 3 / 3 + 2 * 5 / 4 + 3 * 5 / 5))


def scatter(kind, count=2500):
    random = np.random.default_rng(7)
    mass, angle = random.uniform(0.1, 2, count), random.uniform(0, 2 * np.pi, count)
    ring = np.column_stack([np.cos(angle), np.sin(angle)])
    disc = ring * random.exponential(1, (count, 1))
    if kind == "sun":
        mass[0], disc[0] = 1e6, (0, 0)
    places = {
        "cloud": random.normal(size=(count, 2)),
        "clusters": disc + 30 * random.normal(size=(5, 2))[np.arange(count) % 5],
        "ring": ring,
        "lattice": np.column_stack(np.divmod(np.arange(count), 50)) / 10,
    }
    return places.get(kind, disc), mass


INSTANT = 2.0**-20  # so short that no step is subdivided


def accelerations(world, places, mass, gravity):
    world.spawn_many(Position.many(places), Mass.many(mass))
    world.add_processor(gravity)
    world.step(INSTANT)
    return world.arrays(Mass).velocity / INSTANT


def pair_sums(places, mass, softening):
    """The true accelerations, and the sum of the sizes of the pulls that make them up."""
    distance = cdist(places, places)
    weight = mass / (distance**2 + softening**2) ** 1.5
    np.fill_diagonal(weight, 0)
    return weight @ places - weight.sum(axis=1)[:, None] * places, (weight * distance).sum(axis=1)


def test_the_exact_sum_is_exact(space):
    places, mass = scatter("cloud", 300)
    found = accelerations(space, places, mass, MutualGravity(1, softening=0.05))
    np.testing.assert_allclose(found, pair_sums(places, mass, 0.05)[0], atol=1e-8)


@pytest.mark.parametrize("scale", [1, 1e20])
@pytest.mark.parametrize("kind", ["cloud", "disc", "sun", "clusters", "ring", "lattice"])
def test_the_tree_keeps_its_stated_error_and_momentum(space, kind, scale):
    places, mass = scatter(kind)
    gravity = MutualGravity(scale**2, softening=0.02 * scale)
    found = accelerations(space, places * scale, mass, gravity)
    true, sizes = pair_sums(places, mass, 0.02)
    error = np.linalg.norm(found - true, axis=1)
    assert 0 < np.sqrt(np.mean((error / sizes) ** 2)) < 0.01
    if kind not in ("ring", "lattice"):  # there the pulls nearly cancel
        assert np.linalg.norm(error) < 0.01 * np.linalg.norm(true)
    assert space.momentum().length / INSTANT < 1e-12 * np.abs(mass[:, None] * found).sum()


@pytest.mark.parametrize("count", [2, 50_000])
def test_bodies_on_one_spot_are_no_error(space, count):
    places = np.full((count, 2), 0.1)
    assert not accelerations(space, places, np.full(count, 0.3), MutualGravity(1)).any()


def test_the_deepest_tree_fits(space):
    places = np.column_stack([1.9 ** np.arange(400), np.zeros(400)])
    found = accelerations(space, places, np.ones(400), MutualGravity(1, exact_up_to=0))
    assert found[0, 0] == pytest.approx((1 / (places[1:, 0] - 1) ** 2).sum(), rel=0.01)


def test_the_exact_sum_needs_no_square_array(space):
    places, mass = scatter("cloud", 2000)
    tracemalloc.start()
    accelerations(space, places, mass, MutualGravity(1))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2000 * 2000 * 8 / 3
