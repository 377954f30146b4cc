"""Walls, ceilings, crouching and momentum."""

import math

import pytest

from stunecs import (
    Box,
    Capsule,
    Character,
    Circle,
    Collider,
    DistanceJoint,
    Fixture,
    IgnoreGravity,
    InvalidTypeError,
    Level,
    Mass,
    Parent,
    Polygon,
    Position,
    SimulationError,
    Tile,
    Velocity,
    WeldJoint,
    World,
)

approx = pytest.approx
pytestmark = pytest.mark.kernels

G = 20
TALL = Capsule(0.6, 1.8, offset=(0, 0.9))
both_shapes = pytest.mark.parametrize("shape", [TALL, Box(0.6, 1.8, offset=(0, 0.9))])


def block(world, left, bottom, right, top, *more, **material):
    middle = Position((left + right) / 2, (bottom + top) / 2)
    return world.spawn(middle, Collider(Box(right - left, top - bottom), **material), *more)


def hero_in(world, shape=TALL, at=(0, 0), **settings):
    """On a floor at y = 0."""
    world.gravity = (0, -G)
    block(world, -99, -1, 99, 0)
    parts = Character(**settings), Position(*at), Velocity()
    hero = world.spawn(*parts, Mass(70), Collider(shape))
    world.step()
    return hero, *parts


@both_shapes
@pytest.mark.parametrize("way", [1, -1])
def test_it_knows_its_wall_on_the_ground_and_in_the_air(world, shape, way):
    _, legs, position, _ = hero_in(world, shape, move=(way, 0))
    wall = world.spawn(Position(2.5 * way, 5), Collider(Box(1, 10)))
    assert (legs.on_wall, legs.wall, legs.wall_normal) == (False, 0, (0, 0))
    world.run(seconds=1)
    legs.move, legs.jump = (0, 0), True  # it need not press on it
    for _ in range(40):
        world.step()
        assert (legs.wall, legs.on_ceiling) == (wall, False)
        assert legs.wall_normal == approx((-way, 0))
    assert position.y > 1
    legs.move = (-way, 0)
    world.run(seconds=3 * world.dt)
    assert not legs.on_wall


@both_shapes
def test_floors_slopes_and_steps_are_no_walls(world, shape):
    _, legs, position, _ = hero_in(world, shape, move=(1, 0))
    for x in range(2, 8):
        block(world, x, 0, x + 1, 0.2)
    world.spawn(Collider(Polygon([(8, 0.2), (8, 0), (14, 0), (14, 3)])))
    block(world, 0, 0, 14, 9, sensor=True)
    while position.x < 13:
        world.step()
        assert not legs.on_wall
        assert not legs.on_ceiling


@both_shapes
def test_it_knows_the_ceiling_that_it_bumps_but_not_a_plank(world, shape):
    _, legs, *_ = hero_in(world, shape, jump=False)
    block(world, -1, 2, 1, 2.1, one_way=True)
    roof, bumps = block(world, -1, 3, 1, 4), []
    legs.jump = True
    for _ in range(60):
        world.step()
        if legs.on_ceiling:
            bumps.append((legs.ceiling, legs.ceiling_normal, legs.wall))
    assert 1 <= len(bumps) <= 2
    assert bumps[0] == (roof, approx((0, -1)), 0)


def test_seen_from_above_all_that_it_touches_is_a_wall(world):
    world.gravity = (0, 0)
    world.spawn(legs := Character(move=(1, 0.2)), Collider(Circle(0.4)))
    east, north = block(world, 1, -9, 2, 9), block(world, -9, 1, 1, 2)
    world.run(seconds=2)
    assert legs.wall == east
    legs.move = (0.2, 1)
    world.step()
    assert (legs.wall, legs.wall_normal, legs.ceiling) == (north, approx((0, -1)), 0)


@both_shapes
def test_it_crawls_through_a_tunnel_and_stands_up_only_beyond_it(world, shape):
    world.gravity = (0, -G)
    level = Level.from_text("....####....\n............\n############")
    level.spawn(world, {"#": Tile()})
    position, legs, collider = Position(1, 1), Character(move=(1, 0)), Collider(shape)
    world.spawn(position, legs, collider)
    world.run(seconds=1)
    assert position.x == approx(3.7, abs=0.01)
    legs.crouch = True
    world.run(seconds=0.3)
    legs.crouch = False
    while legs.crouching:
        assert legs.on_ground
        assert position.y == approx(1, abs=0.005)
        world.step()
    assert 8.3 - 0.01 < position.x < 8.3 + 0.25
    assert collider.shape is shape


@both_shapes
def test_what_does_not_block_it_leaves_room_to_stand(world, shape):
    feeler = Fixture(Box(3, 6), sensor=True)
    hero, legs, *_ = hero_in(
        world, [shape, feeler], crouch=True, crouch_shape=Circle(0.3, offset=(0, 0.3))
    )
    for material in ({"sensor": True}, {"one_way": True}, {"mask": 0}):
        block(world, -1, 1, 1, 1.2, **material)
    block(world, 0.3, 0, 1, 5)
    block(world, -1, 1.8, 0.3, 3)
    world.spawn(Parent(hero, (0, 1.4)), Collider(Circle(0.2)))
    legs.move = (1, 0)
    world.run(seconds=0.5)
    assert legs.crouching
    legs.crouch = False
    world.step()
    assert not legs.crouching


def test_crouching_keeps_its_contact_with_the_floor(world):
    hero, legs, position, _ = hero_in(world)
    world.run(seconds=0.2)
    events = []
    world.on_collision(Character, Collider, begin=lambda *_: events.append("begin"))
    world.on_collision(Character, Collider, end=lambda *_: events.append("end"))
    world.step()
    events.clear()
    for step in range(20):
        legs.crouch = step % 4 < 2
        world.step()
        assert (legs.on_ground, legs.crouching) == (True, legs.crouch)
    assert position == approx((0, 0), abs=2e-3)
    assert (events, world.get(hero, Mass).value) == ([], 70)


def test_a_shape_that_cannot_be_halved_asks_for_a_crouch_shape(world):
    _, legs, *_ = hero_in(world, Circle(0.5, offset=(0, 0.5)))
    with pytest.raises(InvalidTypeError, match="crouch_shape must be a shape"):
        legs.crouch_shape = 0.5
    legs.crouch = True
    with pytest.raises(SimulationError, match="crouch_shape"):
        world.step()
    assert not legs.crouching


def test_a_crouch_and_a_dash_rewind_and_save(world, tmp_path):
    _, legs, _, velocity = hero_in(world, crouch=True)
    block(world, -1, 1, 3, 2)
    legs.crouch, legs.coast, velocity.x = False, 0.3, 15
    world.step()
    state, ends = world.snapshot(), []
    world.save(tmp_path / "crouched.save")
    with World() as other:
        other.load(tmp_path / "crouched.save")
        for one in (world, other, world):
            assert one.single(Character).crouching
            one.run(seconds=1)
            ends.append(repr(one.query(Character, Position, Collider)))
            world.restore(state)
    assert ends == ends[:1] * 3
    assert "height=1.8" in ends[0]


@pytest.mark.parametrize(("move", "speed"), [(0, 20), (1, 20), (-1, 20 - 30 * 0.5), (0, 3)])
def test_in_the_air_only_steering_against_a_throw_slows_it(world, move, speed):
    _, legs, _, velocity = hero_in(world, at=(0, 50))
    legs.move, velocity.x = (move, 0), 3 if speed == 3 else 20
    world.run(seconds=0.5)
    assert velocity.x == approx(speed)


def test_its_own_jump_still_stops_in_the_air_after_a_throw_has_landed(world):
    hero, legs, _, velocity = hero_in(world)
    world.apply_impulse(hero, (70 * 12, 70 * 4))
    world.run(seconds=0.3)
    assert velocity.x == approx(12)
    world.run(seconds=0.5)
    legs.move, legs.jump = (1, 0), True
    world.run(seconds=0.3)
    legs.move = (0, 0)
    world.run(seconds=0.25)
    assert (legs.on_ground, velocity.x) == (False, approx(0))


@pytest.mark.parametrize("more", [(), (IgnoreGravity(),)])
def test_a_dash_coasts_for_its_time_whatever_it_is_told(world, more):
    hero, legs, position, velocity = hero_in(world, move=(-1, 0))
    world.add(hero, *more) if more else None
    start, legs.coast = position.x, 0.2
    velocity.set((20, 0))
    world.run(seconds=0.2)
    assert (position.x - start, legs.coast) == (approx(4), 0)
    world.step()
    assert velocity.x == approx(20 - 60 * world.dt)


def test_it_swings_as_a_pendulum_and_flies_on_when_it_lets_go(world):
    start = 4 * math.sin(0.6), 10 - 4 * math.cos(0.6)
    world.gravity, velocity = (0, -G), Velocity()
    hero = world.spawn(Character(), position := Position(*start), velocity, Collider(Circle(0.3)))
    rope = world.spawn(DistanceJoint(world.spawn(Position(0, 10)), hero, rope=True))
    while position.x > 0:
        assert world.time < 1
        world.step()
    speed = math.sqrt(2 * G * (start[1] - 6))
    assert velocity.x == approx(-speed, rel=0.01)
    world.despawn(rope)
    world.run(seconds=1)
    assert velocity.x == approx(-speed, rel=0.01)


def test_steering_pumps_a_swing_but_cannot_hold_it_out(world):
    world.gravity, legs, velocity = (0, -G), Character(move=(1, 0)), Velocity()
    hero = world.spawn(legs, position := Position(0, 6), velocity, Collider(Circle(0.3)))
    world.spawn(DistanceJoint(world.spawn(Position(0, 10)), hero, rope=True))
    heights = []
    for step in range(600):
        legs.move = (1 if step < 200 else math.copysign(1, velocity.x), 0)
        world.step()
        heights.append(position.y - 6)
    # A quarter of gravity sideways swings it out to twice the angle whose tangent that is.
    assert max(heights[:200]) == approx(4 * (1 - math.cos(2 * math.atan(0.25))), rel=0.2)
    assert max(heights) > 1.5


def test_carrying_a_load_leaves_it_in_control(world):
    hero, legs, _, velocity = hero_in(world, move=(1, 0))
    world.spawn(WeldJoint(hero, world.spawn(Position(0, 2.2), Mass(5), Collider(Box(0.5, 0.5)))))
    world.run(seconds=0.3)
    legs.jump = True
    world.run(seconds=0.1)
    legs.move, legs.jump = (0, 0), False
    world.run(seconds=0.27)
    assert (legs.on_ground, velocity.x) == (False, approx(0, abs=0.05))
