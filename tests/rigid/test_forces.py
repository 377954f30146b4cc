"""Forces that depend on position or velocity keep their energy through contacts and joints."""

import math
from statistics import fmean

import numpy as np
import pytest

from stunecs import (
    AngularVelocity,
    Attractor,
    Box,
    Charge,
    Collider,
    DistanceJoint,
    ForceProcessor,
    MagneticField,
    Mass,
    MutualGravity,
    Polygon,
    Position,
    Rotation,
    SliderJoint,
    Spring,
    SpringTo,
    Velocity,
)

INTEGRATORS = ["semi_implicit", "verlet", "rk4"]
ELASTIC = {"friction": 0, "restitution": 1}
NO_GRAVITY = (0, 0)


class Trap(ForceProcessor):
    """A user's anharmonic well."""

    def force(self, bodies):
        return -10 * bodies.position * (bodies.position**2).sum(axis=1, keepdims=True)

    def potential(self, bodies):
        return 2.5 * (bodies.position**2).sum(axis=1, keepdims=True) ** 2


def spring_and_wall(make, stiffness=25, v=(0, 0)):
    world = make(gravity=NO_GRAVITY)
    world.wall(-1.2, 0, 1, 9, **ELASTIC)
    world.ball(1, 0, 0.2, SpringTo((0, 0), stiffness), v=v, friction=0)
    return world


def skipping_charge(make, tesla=5, gravity=NO_GRAVITY):
    world = make(gravity=gravity)
    world.wall(0, -0.5, 900, 1, **ELASTIC)
    world.ball(0, 0.5, 0.1, Charge(1), v=(0, -5), friction=0)
    world.add_processor(MagneticField(tesla))
    return world


def charges_in_a_room(make):
    world = make(gravity=NO_GRAVITY)
    world.room(2, **ELASTIC)
    for i in range(5):
        world.ball(0.7 * i - 1.4, 0.1 * i, 0.2, Charge((-1) ** i), v=(3, i - 2), **ELASTIC)
    world.add_processor(MagneticField(2))
    return world


def trapped_balls(make):
    world = make(gravity=NO_GRAVITY)
    for i in range(4):
        world.ball(0.7 * i - 1, 0.3 * i - 0.5, 0.2, v=(1, i - 2), **ELASTIC)
    world.add_processor(Trap())
    return world


def rail(make, anchor=(0, 0), *more):
    world = make(gravity=NO_GRAVITY)
    bead = world.ball(1, 0, 0.2, SpringTo(anchor, 40), *more, friction=0)
    world.spawn(SliderJoint(world.spawn(Position(0, 0)), bead, (1, 0)))
    return world


def magnetic_rail(make):
    world = rail(make, (0, 0), Charge(1))
    world.add_processor(MagneticField(5))
    return world


def rail_and_wall(make):
    world = rail(make)
    world.wall(-1.2, 0, 1, 4, **ELASTIC)
    return world


def block_on_ice(make):
    world = make()
    world.floor(friction=0)
    world.box(1, 0.5, 1, 1, SpringTo((0, 0.5), 40), friction=0)
    return world


def ball_on_ice_and_wall(make):
    world = make()
    world.floor(friction=0)
    world.wall(-1.2, 2, 1, 4, **ELASTIC)
    world.ball(1, 0.2, 0.2, SpringTo((0, 0.2), 25), friction=0)
    return world


def pendulum(world, x, angle, *more):
    bob = world.ball(x + math.sin(angle), 1 - math.cos(angle), 0.1, *more, friction=0)
    world.spawn(DistanceJoint(world.spawn(Position(x, 1)), bob))
    return bob


def coupled_pendulums(make):
    world = make()
    world.spawn(Spring(pendulum(world, 0, 0.2), pendulum(world, 1, 0), 2, length=1))
    return world


def pendulum_on_a_spring(make, wall=False):
    world = make()
    pendulum(world, 0, 0.8, SpringTo((0, 0), 10))
    if wall:
        world.wall(-0.9, 0, 1, 1, **ELASTIC)
    return world


def dumbbell_in_a_room(make):
    world = make(gravity=NO_GRAVITY)
    world.room(2, **ELASTIC)
    a, b = world.ball(0, 0, 0.2, v=(3, 1), **ELASTIC), world.ball(1, 0, 0.2, v=(1, -2), **ELASTIC)
    world.spawn(Spring(a, b, 20, length=0.8))
    return world


def bouncing_on_a_planet(make):
    world = make(gravity=NO_GRAVITY)
    world.ball(0, 0, 1, Attractor(10), mass=None, **ELASTIC)
    world.ball(2.5, 0, 0.1, v=(0, 0.8), friction=0)
    return world


SCENES = {
    "spring and wall": spring_and_wall,
    "stiff spring and wall": lambda make: spring_and_wall(make, 150),
    "oblique spring and wall": lambda make: spring_and_wall(make, v=(0, 3)),
    "skipping charge": skipping_charge,
    "strong field": lambda make: skipping_charge(make, 15),
    "field and gravity": lambda make: skipping_charge(make, gravity=(0, -9.8)),
    "charges in a room": charges_in_a_room,
    "trapped balls": trapped_balls,
    "rail": rail,
    "spring beside the rail": lambda make: rail(make, (0, 0.7)),
    "magnetic rail": magnetic_rail,
    "rail and wall": rail_and_wall,
    "block on ice": block_on_ice,
    "ice and wall": ball_on_ice_and_wall,
    "coupled pendulums": coupled_pendulums,
    "pendulum on a spring": pendulum_on_a_spring,
    "pendulum, spring and wall": lambda make: pendulum_on_a_spring(make, wall=True),
    "dumbbell": dumbbell_in_a_room,
    "planet": bouncing_on_a_planet,
}


def drift(world, seconds=60):
    """The change of the mean energy, as a share of the most kinetic energy.

    Means are taken since a stored velocity and position are not of the same moment.
    """
    first = world.watch(6, world.energy)
    world.run(seconds - 12)
    last = world.watch(6, world.energy)
    change = fmean(e.total for e in last) - fmean(e.total for e in first)
    return change / max(e.kinetic for e in first)


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize("name", SCENES)
def test_energy_is_kept_for_a_minute(make, name, integrator):
    world = SCENES[name](lambda **options: make(integrator=integrator, sleep=False, **options))
    assert abs(drift(world)) < 0.02


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize("name", ["stiff spring and wall", "pendulum on a spring", "dumbbell"])
def test_a_shorter_step_keeps_it_better(make, name, integrator):
    def wandering(dt):
        world = SCENES[name](lambda **options: make(integrator=integrator, dt=dt, **options))
        return np.ptp([energy.total for energy in world.watch(5, world.energy)])

    assert wandering(1 / 120) < 0.7 * wandering(1 / 60)


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_a_rail_that_does_nothing_changes_nothing(make, integrator):
    world = make(gravity=NO_GRAVITY, integrator=integrator)
    free, held = (world.spawn(Position(1, 0), Mass(1), SpringTo((0, 0), 40)) for _ in range(2))
    world.spawn(SliderJoint(world.spawn(Position(0, 0)), held, (1, 0)))
    apart = world.watch(10, lambda: (world.at(held) - world.at(free)).length)
    assert max(apart) < 0.02


def plate(world, *more):
    """Its `Position` is a corner, and its centre of mass is at (5, 0)."""
    shape = Polygon([(0, 0), (2, 0), (2, 1), (0, 1)])
    parts = Position(4, -0.5), Velocity(0, 2), AngularVelocity(1), Mass(2), Collider(shape)
    return world.spawn(*parts, *more)


def plate_on_a_spring(world):
    plate(world, SpringTo((0, 0), 1))


def plate_in_orbit(world):
    plate(world)
    world.spawn(Position(0, 0), Attractor(20))


def plates_on_one_spring(world):
    other = world.spawn(Position(-3, 0), Mass(3), Collider(Box(1, 1, offset=(-1, 0.5))))
    world.spawn(Spring(plate(world), other, 2, length=7))


def plates_that_attract(world):
    plate(world)
    world.spawn(Position(-3, 0), Mass(3), Collider(Box(1, 1, offset=(-1, 0.5))))
    world.add_processor(MutualGravity(7))


@pytest.mark.parametrize("integrator", INTEGRATORS)
@pytest.mark.parametrize(
    "build", [plate_on_a_spring, plate_in_orbit, plates_on_one_spring, plates_that_attract]
)
def test_an_off_centre_body_keeps_energy_and_angular_momentum(make, build, integrator):
    world = make(gravity=NO_GRAVITY, integrator=integrator)
    build(world)
    before = world.angular_momentum()
    assert abs(drift(world, 30)) < 0.01
    assert world.angular_momentum() == pytest.approx(before, rel=1e-4)


def test_a_bar_hung_by_its_end_swings_down(make):
    world = make()
    bar = world.body(Box(2, 0.2, offset=(1, 0)), 0, 0, SpringTo((0, 1), 20, damping=3))
    world.run(60)
    assert world.get(bar, Rotation).angle == pytest.approx(-math.pi / 2, abs=0.01)


def test_bodies_give_the_centre_of_mass_and_the_inertia(make):
    world, seen = make(), []
    world.get(plate(world), Rotation).angle = math.pi / 2

    def look(bodies):
        seen.extend(np.ravel(a) for a in (bodies.position, bodies.center_of_mass, bodies.inertia))
        return 0, 0

    world.add_force(look)
    world.step()
    assert np.concatenate(seen[:3]) == pytest.approx([4, -0.5, 3.5, 0.5, 2 * (4 + 1) / 12])


def test_a_spin_without_a_rotation_leaves_no_angle_in_the_solver(make, tmp_path):
    world, loaded = make(gravity=NO_GRAVITY), make()
    bar = world.box(0, 0, 6, 0.2, AngularVelocity(1), angle=1)
    world.step()
    world.remove(bar, Rotation)
    world.run(1)
    assert world.at_point((2.9, 0)) == [bar]
    world.spawn(DistanceJoint(world.spawn(Position(0, 5)), bar, offset_b=(2, 0)))
    world.gravity = (0, -9)
    world.run(0.5)
    world.save(tmp_path / "bar.save")
    loaded.load(tmp_path / "bar.save")
    for each in (world, loaded):
        each.run(1)
    assert loaded.at(bar) == world.at(bar)
