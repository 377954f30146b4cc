"""The energy account, against closed forms."""

import math

import pytest

from stunecs import (
    AngularVelocity,
    Box,
    Circle,
    Collider,
    DistanceJoint,
    Drag,
    EnergyAccount,
    ForceAt,
    HingeJoint,
    Inertia,
    Mass,
    Position,
    Rotation,
    SliderJoint,
    Spring,
    SpringTo,
    Velocity,
    WheelJoint,
    World,
)

G = 9.8


@pytest.fixture(params=["semi_implicit", "verlet", "rk4"])
def space(request):
    with World(gravity=(0, 0), integrator=request.param) as world:
        yield world


@pytest.fixture
def world():
    with World() as world:
        yield world


def run(world, seconds):
    account = EnergyAccount.of(world)
    world.run(seconds)
    return account


def slide(world, speed=4, **floor):
    world.spawn(Position(0, -0.6), Collider(Box(40, 1), **floor))
    return world.spawn(Position(0, 0), Velocity(speed, 0), Mass(2), Collider(Box(1, 0.2)))


SPRINGS = {
    "distance": lambda a, b, c: DistanceJoint(a, b, stiffness=10, damping=c),
    "slider": lambda a, b, c: SliderJoint(a, b, stiffness=10, damping=c),
    "wheel": lambda a, b, c: WheelJoint(a, b, (1, 0), stiffness=10, damping=c),
    "hinge": lambda a, b, c: HingeJoint(a, b, stiffness=10, damping=c),
    "force": lambda a, b, c: Spring(a, b, 10, length=1, damping=c),
}


def sprung(world, kind, damping):
    """With half a joule."""
    motion = AngularVelocity(1) if kind == "hinge" else Velocity(1, 0)
    body = world.spawn(Position(1, 0), Mass(1), Inertia(1), motion)
    world.spawn(SPRINGS[kind](world.spawn(Position(0, 0)), body, damping))


@pytest.mark.parametrize("kind", ["distance", "slider", "wheel", "hinge"])
def test_a_joints_spring_keeps_the_energy(space, kind):
    sprung(space, kind, 0)
    energy = space.record(
        {"total": lambda w: w.energy().total, "U": lambda w: w.energy().potential}
    )
    assert run(space, 2).heat["friction"] == 0
    assert energy["total"] == pytest.approx(0.5, rel=1e-3)
    assert energy["U"].max() == pytest.approx(0.5, rel=0.01)


def test_a_slack_bungee_stores_nothing(space):
    ends = space.spawn(Position(0, 0)), space.spawn(Position(1, 0), Mass(1))
    space.spawn(DistanceJoint(*ends, 2, rope=True, stiffness=10))
    assert (space.energy().total, space.energy().potentials["gravity"]) == (0, 0)


@pytest.mark.parametrize("kind", SPRINGS)
def test_a_damper_turns_the_swing_into_heat(space, kind):
    if (space.integrator, kind) == ("semi_implicit", "force"):
        space.dt = 1 / 240  # it damps a Spring to first order only
    sprung(space, kind, 1)
    assert sum(run(space, 7).heat.values()) == pytest.approx(0.5, rel=0.01)


def test_friction_makes_heat_of_force_times_distance(world):
    block = slide(world)
    for _ in range(3):
        account = run(world, 0.35)
        assert account.heat["friction"] == pytest.approx(G * world.get(block, Position).x, rel=1e-3)
    assert (account.start, account.heat["friction"]) == pytest.approx((16, 16), rel=1e-3)


def test_a_belt_does_twice_the_work_that_the_box_keeps(world):
    slide(world, speed=0, surface_speed=3)
    account = run(world, 1)
    assert (account.work["kinematic"], account.heat["friction"]) == pytest.approx((18, 9), rel=1e-3)


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_an_impact_makes_carnots_heat(space, restitution):
    for x, speed, mass in ((0, 5, 1), (1.03, -1, 3)):
        ball = Collider(Circle(0.2), restitution=restitution)
        space.spawn(Position(x, 0), Velocity(speed, 0), Mass(mass), ball)
    account = run(space, 1)
    assert account.heat["impacts"] == pytest.approx(0.75 * 18 * (1 - restitution**2), abs=1e-6)
    assert account.error == pytest.approx(0, abs=1e-6)


def test_an_elastic_ball_makes_no_heat_under_gravity(world):
    world.spawn(Position(0, -0.5), Collider(Box(9, 1)))
    world.spawn(Position(0, 1), Mass(1), Collider(Circle(0.1), restitution=1))
    assert sum(run(world, 5).heat.values()) == pytest.approx(0, abs=1e-6)


def test_a_bat_does_the_work_that_the_ball_takes_away(space):
    space.spawn(Position(0, 0), Velocity(2, 0), Collider(Box(0.2, 2)))
    space.spawn(Position(1, 0), Mass(1), Collider(Circle(0.1), restitution=1))
    assert run(space, 1).work == {"kinematic": pytest.approx(8)}


def test_a_motor_does_the_work_of_lifting(world):
    lift = world.spawn(Position(0, 0), Mass(2))
    motor = SliderJoint(world.spawn(Position(0, 0)), lift, (0, 1), motor_speed=1, max_force=30)
    name = f"SliderJoint {world.spawn(motor)}"
    work = run(world, 2).work[name]
    assert work == pytest.approx(2 * G * world.get(lift, Position).y + 1, rel=2e-3)


def test_a_motor_that_stands_still_is_friction(space):
    wheel = space.spawn(Position(0, 0), Mass(1), Inertia(2), AngularVelocity(3))
    space.spawn(HingeJoint(space.spawn(Position(0, 0)), wheel, max_torque=5))
    assert run(space, 2).heat["friction"] == pytest.approx(9, rel=1e-3)


def test_each_force_does_force_times_distance_and_torque_times_angle(space):
    body = space.spawn(Mass(2), Inertia(1))

    def thruster(bodies):
        return ForceAt((3, 0), bodies.position - (0, 1))

    def by_hand(world, dt):
        world.apply_force(body, (0, 5))
        world.apply_torque(body, 2)

    space.add_force(thruster)
    space.add_processor(by_hand)
    account = run(space, 1)
    (x, y), angle = space.get(body, Position), space.get(body, Rotation).angle
    assert account.work == pytest.approx(
        {"thruster": 3 * x + 3 * angle, "applied": 5 * y + 2 * angle}, rel=1e-3
    )


@pytest.mark.parametrize("linear", [3, 3000])
def test_wind_does_twice_the_work_that_the_body_keeps(space, linear):
    space.spawn(Mass(1))
    space.add_processor(Drag(linear=linear, wind=(4, 0)))
    account = run(space, 5)
    assert (account.work["Drag"], account.heat["Drag"]) == pytest.approx((16, 8), rel=1e-3)


def test_angular_drag_makes_heat_of_the_spin(space):
    space.spawn(Mass(1), Inertia(2), AngularVelocity(3))
    space.add_processor(Drag(angular=4))
    assert run(space, 5).heat["Drag"] == pytest.approx(9, rel=1e-3)


def test_a_moving_anchor_works_through_its_spring(space):
    """After half a period the body has twice the anchor's speed, and the spring is slack."""
    anchor, body = space.spawn(Velocity(1, 0)), space.spawn(Mass(1))
    space.spawn(Spring(anchor, body, math.pi**2))
    assert run(space, 1).work == {"Springs": pytest.approx(2, rel=0.01)}


def test_what_the_game_sets_is_not_the_integrators_error(space):
    ball = space.spawn(Mass(2))
    account = run(space, 0.1)
    space.apply_impulse(ball, (6, 0))
    space.step()
    assert (account.work, account.error) == ({"edits": 9}, 0)


def test_the_default_integrators_error_in_a_fall_has_its_closed_form(world):
    world.spawn(Mass(2))
    account = run(world, 3)
    assert (account.work, account.heat) == ({}, {})
    assert account.error == pytest.approx(-G * G * world.dt * 3)


def test_eulers_gain_is_all_error():
    with World(gravity=(0, 0), integrator="euler") as world:
        world.spawn(Position(1, 0), Mass(1), SpringTo((0, 0), 36))
        account = run(world, 1)
        assert account.error == pytest.approx(18 * (1.01**60 - 1))


def busy(world):
    block = slide(world)
    world.add(block, SpringTo((0, 1), 5, damping=1))
    world.add_processor(Drag(quadratic=0.3))
    return block


def books(world):
    account = EnergyAccount.of(world)
    return account.start, dict(account.work), dict(account.heat), account.error


def test_keeping_an_account_changes_no_bit():
    def ending(keeps):
        with World() as world:
            block = busy(world)
            run(world, 1) if keeps else world.run(1)
            return *world.get(block, Position), *world.get(block, Velocity)

    assert ending(True) == ending(False)


def test_it_rewinds_forks_and_saves(world, tmp_path):
    busy(world)
    before = world.snapshot()
    run(world, 0.2)
    early, snapshot, fork = books(world), world.snapshot(), world.fork()
    world.save(tmp_path / "books")
    world.run(0.5)
    late = books(world)
    assert late != early
    world.restore(snapshot)
    with fork, World() as loaded:
        loaded.load(tmp_path / "books")
        for one in (world, fork, loaded):
            assert books(one) == early
            one.run(0.5)
            assert books(one) == late
    world.restore(before)
    assert books(world) == (0, {}, {}, 0)
    world.run(0.7)
    assert books(world) == late


def test_a_new_scene_starts_a_new_account_and_a_pause_does_not(world):
    world.scenes.switch(slide)
    account = run(world, 0.3)
    world.scenes.push(lambda world: None)
    world.run(0.3)
    world.scenes.pop()
    world.run(1)
    assert (account.work, account.heat["friction"]) == ({}, pytest.approx(16, rel=1e-3))
    world.scenes.restart()
    assert account.heat == {}
    assert run(world, 1).heat["friction"] == pytest.approx(16, rel=1e-3)


def test_the_bars_follow_the_account(world):
    slide(world)
    graph = world.energy_bars()
    world.run(1)
    shown = {label: joules for _, label, joules in graph.bars}
    assert [shown[k] for k in ("kinetic", "heat: friction", "total")] == pytest.approx(
        [0, 16, 16], abs=0.02
    )


def test_a_stiff_springs_damper_is_followed_through_the_substeps(space):
    space.spawn(Position(0.1, 0), Mass(0.05), SpringTo((0, 0), 1000, damping=0.5))
    account = run(space, 1)
    assert account.heat["SpringsToPoints"] == pytest.approx(5, rel=0.03)


def test_a_force_with_random_numbers_of_its_own_is_not_called_again(world):
    world.spawn(Mass(1), Inertia(1))
    world.add_force(lambda bodies: (world.random.random(), 0))
    with world.fork() as plain:
        plain.run(0.5)
        expected = plain.random.random()
    run(world, 0.5)
    assert world.random.random() == expected
