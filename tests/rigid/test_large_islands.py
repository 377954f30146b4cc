"""A large island may be solved in 32 bits, which must not show at any mass, size or speed."""

import numpy as np
import pytest

from stunecs import HingeJoint, IgnoreGravity, Mass, Position, PulleyJoint, SliderJoint

G = 9.8
ROWS = 12


def pyramid(world, **options):
    return [
        world.box(x + (y - ROWS) / 2, y + 0.5, **options)
        for y in range(ROWS)
        for x in range(ROWS - y)
    ]


@pytest.mark.parametrize(
    ("mass", "scale"),
    [(1, 1), (1e-8, 1e-3), (1e7, 1e3), (1e-8, 1e3), (1e7, 1e-3), (1e-27, 1e-8), (1e28, 1e7)],
)
def test_the_ground_bears_a_pyramids_weight(make, mass, scale):
    world = make(scale=scale, sleep=False)
    floor, boxes = world.floor(), pyramid(world, mass=mass)
    world.run(3)
    load = sum(contact.impulse for contact in world.contacts(floor)) / world.dt
    assert load == pytest.approx(len(boxes) * mass * G * scale, rel=1e-4, abs=0)
    assert tuple(world.at(boxes[-1])) == pytest.approx((-0.5, ROWS - 0.5), abs=0.05)


@pytest.mark.parametrize("speed", [3, 1000, 3e5])
def test_a_pyramid_stands_on_a_moving_floor_as_on_a_still_one(make, speed):
    def places(speed):
        world = make(sleep=False)
        floor = world.floor(v=(speed, 0))
        boxes = pyramid(world, v=(speed, 0))
        world.run(1)
        return np.array([tuple(world.at(box) - world.at(floor)) for box in boxes])

    assert places(speed) == pytest.approx(places(0), abs=1e-3)


def test_a_clump_in_space_keeps_its_momentum_to_rounding(make):
    world, dice = make(gravity=(0, 0), sleep=False), np.random.default_rng(0)
    for x, y in np.ndindex(15, 15):
        inward = (7 - x + 5, 7 - y)
        world.ball(1.01 * x, 1.01 * y, 0.5, mass=dice.uniform(1, 3), v=inward)

    def momentum():
        bodies = world.arrays(Mass)
        return (bodies.mass * bodies.velocity).sum(axis=0)

    before = momentum()
    world.run(1)
    assert momentum() == pytest.approx(before, abs=1e-9)


def test_a_pulley_far_from_the_origin_holds_up_a_loaded_tray(make):
    world, far = make(sleep=False), 1e7
    tray = world.box(0, far - 0.5, 30, 1, mass=10)
    anchor = world.spawn(Position(40, far))
    world.spawn(SliderJoint(anchor, tray, (0, 1)))
    world.spawn(PulleyJoint(tray, anchor, (0, far + 30.1), (40, far + 30.1)))
    for x, y in np.ndindex(20, 3):
        world.box(x - 9.5, far + y + 0.5, mass=0.1)
    assert max(world.watch(1, lambda: abs(world.at(tray).y - far + 0.5))) < 0.01


@pytest.mark.parametrize("time_left", [2e-4, 1e-3, 1e-2, 0.5])
@pytest.mark.parametrize("restitution", [0.3, 0.9])
def test_a_blow_just_before_the_end_of_a_step_adds_no_energy(make, time_left, restitution):
    """What is left of that step is a very short substep, in which the blow's force is huge."""
    world, speed = make(sleep=False), 100
    world.floor()
    top = pyramid(world)[-1]
    world.run(1)
    height = world.at(top).y + 1 + speed * world.dt * (1 - time_left)
    world.ball(
        world.at(top).x, height, 0.5, IgnoreGravity(), v=(0, -speed), restitution=restitution
    )
    energies = world.watch(0.2, lambda: (world.arrays(Mass).speed ** 2).sum() / 2)
    assert max(energies) < speed**2 / 2


@pytest.mark.parametrize("time_left", [2e-4, 1e-3, 1e-2, 0.5])
@pytest.mark.parametrize("gap", [0.01, 0.1])
def test_joints_that_are_open_during_a_blow_add_no_energy(make, time_left, gap):
    """However short the substep, shutting them must leave no speed behind."""
    world, size, speed = make(gravity=(0, 0), sleep=False), 12, 100
    balls = {(x, y): world.ball(x, -y, 0.4) for x, y in np.ndindex(size, size)}
    for (x, y), ball in balls.items():
        for other in filter(None, map(balls.get, [(x - 1, y), (x, y - 1)])):
            at = (world.at(ball) + world.at(other)) / 2
            world.spawn(HingeJoint(other, ball, at, max_torque=0.01))
    world.step()
    for y in range(size):
        world.get(balls[5, y], Position).x += gap * (-1) ** y
    height = 0.8 + speed * world.dt * (1 - time_left)
    world.ball(9, height, 0.4, mass=0.001, v=(0, -speed), restitution=0.5)
    energy = world.energy().total
    assert max(world.watch(0.2, lambda: world.energy().total)) < 1.5 * energy
