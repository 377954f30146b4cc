import math
from pathlib import Path

import numpy as np
import pytest

from stunecs import (
    AngularVelocity,
    Box,
    Collider,
    Inertia,
    InvalidValueError,
    Mass,
    NotFoundError,
    Position,
    Rotation,
    Spring,
    SpringTo,
    Static,
    Velocity,
    World,
)
from stunecs.testing import assert_conserved, assert_trajectory
from stunecs.view.painters import joints, paint


def test_a_damped_spring_to_a_point_rings_down(space):
    space.integrator = "rk4"
    bob = space.spawn(Position(4, 1), Velocity(3, 0), Mass(2), SpringTo((4, 1), 8, damping=0.8))
    rate = math.sqrt(4 - 0.2**2)

    def exact(t):
        return 4 + 3 / rate * math.exp(-0.2 * t) * math.sin(rate * t), 1

    assert_trajectory(space, bob, exact, seconds=4, within=1e-6)


def test_two_bodies_swing_with_their_reduced_mass(space):
    space.integrator = "rk4"
    light, heavy = space.spawn(Position(0, 0), Mass(1)), space.spawn(Position(0, 2.4), Mass(3))
    space.spawn(Spring(light, heavy, stiffness=3, length=2))
    assert_trajectory(
        space, light, lambda t: (0, 0.3 * (1 - math.cos(2 * t))), seconds=3, within=1e-6
    )


def test_a_hanging_chain_stretches_by_the_weight_below_each_link(world):
    links = [world.spawn(Position(0, 0))]
    for depth in range(1, 4):
        links.append(world.spawn(Position(0, -depth), Mass(1)))
        world.spawn(Spring(*links[-2:], stiffness=98, length=1, damping=12))
    world.run(15)
    assert [world.get(link, Position).y for link in links] == pytest.approx([0, -1.3, -2.5, -3.6])


def test_damping_between_bodies_keeps_both_momenta(space):
    a = space.spawn(Position(0, 0), Velocity(1, -2), Mass(1))
    b = space.spawn(Position(3, 0), Velocity(0, 2), Mass(5))
    space.spawn(Spring(a, b, 20, length=1, damping=2))
    assert_conserved(space, lambda w: (*w.momentum(), w.angular_momentum()), seconds=2)


def test_every_spring_stores_its_energy_once(world):
    world.integrator, world.dt = "rk4", 0.005
    post = world.spawn(Position(0, 0), Mass(1), Static())
    a = world.spawn(Position(2, 0), Mass(1), SpringTo((2, 3), 2, length=1))
    b = world.spawn(Position(2, -4), Mass(2))
    world.spawn(Spring(post, a, 6, length=1))
    world.spawn(Spring(b, a, 10, length=2))
    with World():  # another world is current
        potentials = world.energy().potentials
    assert (potentials["Springs"], potentials["SpringsToPoints"]) == (3 + 20, 4)
    assert_conserved(world, lambda w: w.energy().total, seconds=1, rel=1e-6)


def test_ends_on_one_spot_are_no_error(space):
    a, b = space.spawn(Mass()), space.spawn(Mass(), SpringTo((0, 0), 5, length=1))
    space.spawn(Spring(a, b, 5, length=1, damping=1))
    space.step()
    assert space.get(b, Velocity) == (0, 0)


@pytest.mark.parametrize("gone", [[0], [1], [0, 1]])
def test_a_spring_goes_with_either_end(space, gone):
    ends = [space.spawn(Position(x, 0), Mass()) for x in (0, 5)]
    spring = space.spawn(Spring(*ends, stiffness=5))
    for index in gone:
        space.despawn(ends[index])
    space.step()
    assert not space.exists(spring)
    assert space.energy().kinetic == 0


def test_a_spring_follows_its_ends_through_changes_of_row(space):
    first, wall, second = (space.spawn(Position(x, 0), Mass()) for x in (1, 0, -2))
    space.add(wall, Static())
    spring = space.spawn(Spring(wall, first, stiffness=3))
    space.step(1e-6)
    space.get(spring, Spring).b = second
    space.step(1e-6)
    assert [space.get(end, Velocity).x for end in (first, second)] == pytest.approx([-3e-6, 6e-6])
    space.despawn(second)
    newcomer = space.spawn(Position(7, 0), Mass())  # on the row that has come free
    space.step()
    assert space.get(newcomer, Velocity) == (0, 0)
    assert not space.exists(spring)


def test_bad_ends_are_refused(world):
    body = world.spawn(Mass())
    with pytest.raises(InvalidValueError, match="itself"):
        world.spawn(Spring(body, body, 1))
    with pytest.raises(NotFoundError, match="entity 99"):
        world.spawn(Spring(body, 99, 1))
    assert not world.query(Spring)


def test_a_spring_at_an_offset_pulls_and_turns_from_there():
    spring = SpringTo((0, 5), 2, offset=(1, 0), damping=0.5)
    parts = Rotation(math.pi), AngularVelocity(4), Inertia(1), spring
    with World((0, 0)) as world:
        body = world.spawn(Mass(1), *parts)
        world.step(1e-9)
        # The end is at (-1, 0), and moves down at 4 m/s.
        assert world.acceleration(body) == pytest.approx((2, 10 + 2))
        assert (world.get(body, AngularVelocity).rate - 4) / 1e-9 == pytest.approx(-12, rel=1e-4)
        assert world.energy().potential == pytest.approx(26)


@pytest.mark.kernels
def test_springs_at_offsets_keep_energy_and_angular_momentum(space):
    space.integrator = "rk4"
    a = space.spawn(Velocity(0, 1), Mass(2), Collider(Box(1, 1, offset=(0, 0.3)), sensor=True))
    b = space.spawn(Position(3, 0), Mass(1), Inertia(0.2), AngularVelocity(2))
    space.spawn(Spring(a, b, 8, length=1, offset_a=(0.5, 0), offset_b=(0, -0.4)))
    space.spawn(Spring(b, a, 3, length=2))
    assert_conserved(space, lambda w: (w.energy().total, w.angular_momentum()), seconds=3, rel=1e-4)


def test_a_bar_on_two_springs_rocks_at_its_frequency(space):
    space.integrator = "rk4"
    bar = space.spawn(tilt := Rotation(0.001), Mass(3), Inertia(0.5), AngularVelocity())
    ceiling = space.spawn(Position(0, 2))
    for side in (-1, 1):
        space.spawn(Spring(ceiling, bar, 25, length=2, offset_a=(side, 0), offset_b=(side, 0)))
    space.run(1)
    assert tilt.angle == pytest.approx(0.001 * math.cos(math.sqrt(2 * 25 / 0.5)), rel=1e-3)


def test_the_first_save_with_offsets_and_substeps_opens_whole(space):
    space.load(Path(__file__).parents[1] / "history" / "samples" / "springs_1.save")
    [(_, (spring,))], [(bar, (tie,))] = space.query(Spring), space.query(SpringTo)
    assert (spring.offset_a, spring.offset_b, tie.offset) == ((1, 0), (-1, 0), (1, 0))
    swings = [space.step() or abs(space.get(bar, Position).x) for _ in range(40)]
    assert max(swings) == pytest.approx(0.01, rel=0.035)


def test_a_spring_is_drawn_between_its_offsets(space, monkeypatch):
    a = space.spawn(
        Position(1, 0), Rotation(math.pi / 2), Mass(1), SpringTo((0, 9), 1, offset=(2, 0))
    )
    space.spawn(Spring(a, space.spawn(Position(5, 0)), 1, offset_a=(1, 0), offset_b=(0, -1)))
    drawn = []
    monkeypatch.setattr(joints, "draw_springs", lambda pen, *ends: drawn.extend(ends))
    paint(space, (96, 60))
    assert [*np.concatenate(drawn)] == pytest.approx([9j, 1 + 1j, 1 + 2j, 5 - 1j])
