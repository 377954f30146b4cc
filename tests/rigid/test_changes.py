"""Bodies that are changed during play, left alone, or put to sleep."""

import math

import esper
import numpy as np
import pytest

from stunecs import (
    AngularVelocity,
    Box,
    Capsule,
    Circle,
    Collider,
    ContactSolver,
    FixedRotation,
    Force,
    Mass,
    Polygon,
    Position,
    Rotation,
    SimulationError,
    Static,
    Vec2,
    Velocity,
)
from stunecs.rigid import pools
from stunecs.rigid.engine import Engine


@pytest.mark.parametrize("speed", [0.5, 7, 300])
@pytest.mark.parametrize("gap", [1e-4, 1e-2])
@pytest.mark.parametrize("shape", [Circle(0.25), Box(0.5, 0.5)])
def test_a_near_miss_changes_not_one_bit(make, integrator, speed, gap, shape):
    world = make(integrator=integrator)
    for i in range(10):
        world.wall(0.75 + gap, -2.3 * i, 1, 1)
        world.ball(-0.5 - gap, -2.3 * i, 0.25, mass=None)
    body = world.body(shape, 0, 3, v=(0, -speed))
    bare = world.spawn(Position(0, 3), Velocity(0, -speed), Mass(1))
    for _ in range(120):
        world.step()
        assert (world.at(body), world.v(body)) == (world.at(bare), world.v(bare))


def test_free_flight_is_the_same_to_the_bit_in_a_world_with_colliders(make):
    def flight(world):
        world.spawn(Velocity(1, 2), Mass(1), Static())
        world.spawn(Velocity(0.1, 0.7), AngularVelocity(0.3))
        runaway = world.spawn(Velocity(0.3, 0.1), Mass(3))
        world.run(1)
        world.get(runaway, Velocity).x = 1e308
        with pytest.raises(SimulationError, match=f"entity {runaway} "):
            world.step(2)
        bodies = world.arrays(Velocity)
        return np.hstack([bodies.position, bodies.velocity, bodies.angle]).tobytes()

    walled, bare = make(), make()
    walled.wall(50, 50, 1, 1)
    bare.spawn(Position(50, 50))
    assert flight(walled) == flight(bare)


def sleeper(world, **material):
    ledge, box = world.wall(0, -0.5, 4, 1, **material), world.box(0, 0.5)
    world.run(2)
    assert world.is_asleep(box)
    return ledge, box


def _write_arrays(world, ledge, box):
    with world.arrays(Mass) as bodies:
        bodies.y += 1


DISTURBANCES = {
    "despawned": lambda world, ledge, box: world.despawn(ledge),
    "deleted": lambda world, ledge, box: esper.delete_entity(ledge),
    "moved": lambda world, ledge, box: setattr(world.get(ledge, Position), "y", -5),
    "replaced": lambda world, ledge, box: esper.add_component(ledge, Position(9, 0)),
    "lowered": lambda world, ledge, box: world.add(ledge, Velocity(0, -20)),
    "loosened": lambda world, ledge, box: world.add(ledge, Mass(1)),
    "shrunk": lambda world, ledge, box: setattr(world.get(ledge, Collider), "shape", Box(1, 0.1)),
    "sensor": lambda world, ledge, box: setattr(world.get(ledge, Collider), "sensor", True),
    "filtered": lambda world, ledge, box: setattr(world.get(box, Collider), "layer", 0),
    "stripped": lambda world, ledge, box: world.remove(ledge, Collider),
    "gravity": lambda world, ledge, box: setattr(world, "gravity", (0, 9.8)),
    "lifted": _write_arrays,
}


@pytest.mark.parametrize("how", DISTURBANCES)
def test_a_sleeper_wakes_at_once(make, how):
    world = make()
    ledge, box = sleeper(world)
    DISTURBANCES[how](world, ledge, box)
    world.step()
    assert abs(world.v(box).y) == pytest.approx(
        9.8 / 60, rel=0.1
    )  # the contact's spring lets go too


def test_a_sleeper_keeps_still_to_the_bit_under_drag(make, integrator):
    world = make(integrator=integrator)
    world.add_force(lambda bodies: -0.5 * bodies.velocity)
    _, box = sleeper(world)
    assert len(set(world.watch(1, lambda: (*world.at(box), *world.v(box))))) == 1
    assert world.acceleration(box) == (0, 0)
    assert world.forces_on(box)["contacts"].y == pytest.approx(9.8, rel=0.01)


@pytest.mark.parametrize("force", [60, 0.001])
def test_a_push_on_a_sleeper_on_ice_is_not_lost(make, force):
    world = make()
    _, box = sleeper(world, friction=0)
    world.apply_force(box, (force, 0))
    world.step()
    assert world.v(box).x == pytest.approx(force / 60)


def test_a_slow_glide_never_falls_asleep_and_a_free_body_neither(make):
    world = make()
    world.floor(friction=0)
    glider, floater = world.box(0, 0.5, v=(0.002, 0)), world.box(0, 9)
    world.add_force(lambda bodies: (bodies.y > 5) * np.array([0, 9.8]))
    world.run(5)
    assert world.at(glider).x == pytest.approx(0.01, rel=0.01)
    assert not world.is_asleep(floater)


@pytest.mark.parametrize("speed", [3, 100])
def test_a_whole_stack_wakes_when_one_is_hit_and_sleeps_again(make, speed):
    world = make()
    world.floor()
    stack = [world.box(0, i + 0.5) for i in range(4)]
    world.run(3)
    assert all(map(world.is_asleep, stack))
    ball = world.ball(-0.7, 0.5, 0.1, v=(speed, 0), mass=0.01)
    world.run(0.1)
    assert not any(map(world.is_asleep, stack))
    world.despawn(ball)
    world.run(4)
    assert all(map(world.is_asleep, stack))


def test_a_body_can_be_frozen_and_released(make):
    world = make()
    world.floor()
    shelf, ball = world.box(0, 3, 2, 0.2, Static()), world.ball(0, 4, 0.25)
    world.run(2)
    assert world.at(ball).y == pytest.approx(3.35, abs=0.001)
    world.remove(shelf, Static)
    world.run(2)
    assert world.at(ball).y == pytest.approx(0.45, abs=0.005)
    assert world.get(shelf, Mass).value == 1


def test_a_worlds_first_collider_collides_in_the_step_it_is_spawned(make):
    world = make()
    ball = world.spawn(Position(0, 0.5), Velocity(0, -50), Mass(1))

    def add_colliders(world, dt):
        world.floor()
        world.add(ball, Collider(Circle(0.5)))
        world.remove_processor(add_colliders)

    world.add_processor(add_colliders)
    world.step()
    assert world.at(ball).y == pytest.approx(0.5, abs=0.005)
    assert [type(p) for p in world.processors].index(ContactSolver) == 2


def test_plain_esper_calls_are_enough(make):
    world = make()
    esper.create_entity(Position(0, -0.5), Collider(Box(9, 1)))
    ball = esper.create_entity(Position(0, 2), Mass(1), Collider(Circle(0.5)))
    for _ in range(120):
        esper.process(1 / 60)
    assert world.at(ball).y == pytest.approx(0.5, abs=0.001)


@pytest.mark.parametrize(
    ("shape", "gyration"),
    [
        (Circle(2), 2),
        (Box(3, 4), 25 / 12),
        (Capsule(2, 2), 0.5),
        (Polygon([(0, 0), (3, 0), (0, 3)]), 1),
        ([Circle(1, offset=(-2, 0)), Circle(1, offset=(2, 0))], 4.5),
    ],
)
def test_inertia_follows_from_shape_and_mass(make, shape, gyration):
    world = make(gravity=(0, 0))
    body = world.body(shape, 0, 0, mass=5)
    world.apply_torque(body, 600)
    world.step()
    assert world.get(body, AngularVelocity).rate == pytest.approx(10 / (5 * gyration))


def test_an_off_centre_body_spins_about_its_centre_of_mass(make):
    world = make(gravity=(0, 0))
    body, fixed = world.body(Circle(1, offset=(2, 0)), 0, 0), world.box(9, 9, 1, 1, FixedRotation())
    world.apply_impulse(body, (0, 1), at=(3, 0))
    world.apply_impulse(fixed, (0, 1), at=(9.5, 9))
    world.run(1)
    angle = world.get(body, Rotation).angle
    assert angle == pytest.approx(2)
    assert world.at(body) + Vec2(2, 0).rotated(angle) == pytest.approx((2, 1))
    assert world.angular_momentum((0, 0)) == pytest.approx(3 + 9)


@pytest.mark.parametrize("shape", ["ball", "box"])
@pytest.mark.parametrize(("jump", "rest"), [(8, 2.5), (6, 0.5)])
def test_a_one_way_platform_is_solid_from_above_only(scene, shape, jump, rest):
    world = scene()
    world.floor()
    world.wall(0, 1.9, 4, 0.2, one_way=True)
    body = (
        world.ball(0, 0.5, 0.5, v=(0, jump)) if shape == "ball" else world.box(0, 0.5, v=(0, jump))
    )
    assert max(world.watch(3, lambda: world.at(body).y)) - 0.5 == pytest.approx(
        jump**2 / 19.6, abs=0.08
    )
    assert world.at(body).y == pytest.approx(rest, abs=0.005)
    world.drop_through(body)
    world.run(2)
    assert world.at(body).y == pytest.approx(0.5, abs=0.005)
    world.get(body, Velocity).y = 8 * world.scale
    world.run(3)
    assert world.at(body).y == pytest.approx(2.5, abs=0.005)


def test_a_row_of_one_way_tiles_is_walkable_and_stops_a_fast_fall(make):
    world = make()
    for i in range(30):
        world.wall(i, -0.1, 1, 0.2, one_way=True)
    box = world.box(0, 20, 0.6, 1, FixedRotation(), v=(5, -300), friction=0)
    world.run(4)
    assert world.at(box) == pytest.approx((20, 0.5), abs=0.005)


def test_layers_and_masks_must_both_agree(make):
    world = make()
    world.floor(layer=0b01, mask=0b110)
    cases = [(0b010, 0b01), (0b010, 0b10), (0b001, 0b01)]
    balls = [world.ball(3 * i, 0.5, 0.5, layer=a, mask=b) for i, (a, b) in enumerate(cases)]
    world.run(1)
    assert [world.at(ball).y > 0 for ball in balls] == [True, False, False]


def test_a_bad_force_is_named_and_spreads_to_no_other(make):
    world = make()
    world.floor()
    boxes = [world.box(i % 10, i // 10 + 0.5) for i in range(100)]
    far = world.box(1e9, 0)
    world.run(0.2)
    bad = world.add_force(lambda b: np.where(b.entities[:, None] == boxes[42], [math.nan, 0], 0))
    with pytest.raises(SimulationError, match=f"entity {boxes[42]}"):
        world.step()
    with pytest.raises(SimulationError, match=f"entity {boxes[42]}"):
        world.get(boxes[42], Force).x = math.nan
    world.remove_processor(bad)
    world.run(1)
    for i, box in enumerate(boxes):
        assert world.at(box) == pytest.approx((i % 10, i // 10 + 0.5), abs=0.05)
    assert world.at(far).x == 1e9


@pytest.mark.parametrize("speed", [1e9, 1e150, 1e300])
def test_an_absurd_speed_leaves_everything_finite(make, speed):
    world = make()
    world.floor()
    for i in range(20):
        world.box(i, 0.5, restitution=0.5)
    world.box(-3, 0.7, v=(speed, 0))
    for _ in range(20):
        try:
            world.step()
        except SimulationError as error:
            assert "entity" in str(error)  # noqa: PT017
    assert np.isfinite(world.arrays(Position).position).all()


def test_too_many_overlaps_are_refused_and_the_world_goes_on(make, monkeypatch):
    monkeypatch.setattr(pools, "MAX_PAIRS", 1000)
    world = make()
    balls = [world.ball(0, 0, 1) for _ in range(200)]
    with pytest.raises(SimulationError, match="2,600 pairs"):
        world.step()
    assert {tuple(world.at(ball)) for ball in balls} == {(0, 0)}
    for ball in balls[2:]:
        world.despawn(ball)
    world.run(2)
    assert (world.at(balls[0]) - world.at(balls[1])).length == pytest.approx(2, abs=0.05)


def test_a_shape_that_grows_every_step_leaks_nothing(make):
    world = make()
    world.floor()
    box = world.box(0, 0.5)
    for step in range(4000):
        world.get(box, Collider).shape = Box(1, 1 + step / 4000)
        world.step()
    assert world.at(box).y == pytest.approx(1, abs=0.01)
    assert len(Engine.of(world).pools.space.corners) <= 8192
