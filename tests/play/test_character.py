import itertools
import math
import random

import pytest

from stunecs import (
    AngularVelocity,
    Box,
    Capsule,
    Chain,
    Character,
    Circle,
    Collider,
    Fixture,
    IgnoreGravity,
    InvalidValueError,
    Mass,
    Polygon,
    Position,
    Rotation,
    SimulationError,
    Vec2,
    Velocity,
    World,
)

approx = pytest.approx

G = 9.8
# Each has its feet at the origin.
SHAPES = {
    "capsule": lambda k: Capsule(0.6 * k, 1.8 * k, offset=(0, 0.9 * k)),
    "thin": lambda k: Capsule(0.2 * k, k, offset=(0, 0.5 * k)),
    "box": lambda k: Box(0.6 * k, 1.8 * k, offset=(0, 0.9 * k)),
    "ball": lambda k: Circle(0.5 * k, offset=(0, 0.5 * k)),
    "boulder": lambda k: Circle(1.5 * k, offset=(0, 1.5 * k)),
}
every_shape = pytest.mark.parametrize("shape", SHAPES)
three_shapes = pytest.mark.parametrize("shape", ["capsule", "box", "ball"])
# Scale, speed and direction.
GAITS = [(1, 6, 1), (1, 1, -1), (1, 15, -1), (0.05, 4, 1), (100, 6, -1)]
every_gait = pytest.mark.parametrize(("scale", "speed", "way"), GAITS)


class Course:
    """A character on a floor at y = 0. Lengths given and read are mirrored and scaled."""

    def __init__(self, shape="capsule", scale=1, speed=6, way=1, *, at=(0, 0), floor=True, **more):
        self.world, self.scale, self.way = World(gravity=(0, -G * scale)), scale, way
        self.floor = floor and self.block(-200, -1, 200, 0)
        sized = {"speed": speed, "jump_height": 2, "step_height": 0.3}
        sized |= {"acceleration": 60, "air_acceleration": 30}
        self.character = Character(**{k: v * scale for k, v in sized.items()} | more)
        self.position, self.velocity = Position(*self.point(*at)), Velocity()
        body = Collider(SHAPES[shape](scale)), Mass(70), self.position, self.velocity
        self.hero = self.world.spawn(self.character, *body)
        OPEN.append(self.world)

    def point(self, x, y):
        return Vec2(x * self.way, y) * self.scale

    def block(self, left, bottom, right, top, *components, **material):
        shape = Box((right - left) * self.scale, (top - bottom) * self.scale)
        middle = Position(*self.point((left + right) / 2, (bottom + top) / 2))
        return self.world.spawn(middle, Collider(shape, **material), *components)

    def solid(self, *points):
        return self.world.spawn(Collider(Polygon([self.point(*point) for point in points])))

    @property
    def x(self):
        return self.position.x / self.scale * self.way

    @property
    def y(self):
        return self.position.y / self.scale

    def go(self, move, seconds, jump=False):
        """The (x, y, on_ground) after each step."""
        self.character.move, self.character.jump = (move * self.way, 0), jump
        path = []
        for _ in range(round(seconds / self.world.dt)):
            self.world.step()
            path.append((self.x, self.y, self.character.on_ground))
        return path


OPEN = []


@pytest.fixture(autouse=True)
def close_worlds():
    yield
    while OPEN:
        OPEN.pop().close()


def peak(path):
    return max(y for _, y, _ in path)


def grounded(path):
    return all(on_ground for *_, on_ground in path)


def test_it_speeds_up_and_stops_at_its_acceleration():
    course = Course(acceleration=20)
    course.go(1, 0.2)
    assert course.velocity.x == approx(4)
    course.go(5, 0.5)
    assert course.velocity.x == approx(6)
    course.go(-0.5, 1)
    assert course.velocity.x == approx(-3)
    course.go(0, 0.2)
    assert course.velocity.length < 1e-3
    assert course.character.ground == course.floor
    assert course.character.ground_normal == approx((0, 1))


@three_shapes
@every_gait
@pytest.mark.parametrize("degrees", [30, 45])
def test_it_crosses_a_hill_without_slowing_or_leaving_the_ground(shape, scale, speed, way, degrees):
    course, height = Course(shape, scale, speed, way), math.tan(math.radians(degrees))
    course.solid((1, 0), (2, height), (2.5, height), (3.5, 0))
    path = course.go(1, 5 / speed + 0.1)
    assert grounded(path)
    assert peak(path) == approx(height, abs=0.03)
    assert course.x > 5 + 0.1 * speed - speed**2 / 120 - 0.3
    assert course.y == approx(0, abs=0.01)


@three_shapes
@every_gait
@pytest.mark.parametrize("degrees", [48, 60, 80])
def test_it_cannot_climb_a_steep_slope(shape, scale, speed, way, degrees):
    course = Course(shape, scale, speed, way)
    course.solid((1, 0), (6, 5 * math.tan(math.radians(degrees))), (6, 0))
    path = course.go(1, 1.3)
    assert peak(path) < 0.01
    assert grounded(path)
    assert 0.4 < course.x < 1


@three_shapes
def test_jumping_at_a_steep_slope_gets_it_nowhere(shape):
    course = Course(shape, jump_height=1)
    course.solid((1, 0), (11, 17.3), (11, 0))
    for _ in range(10):
        course.go(1, 0.3, jump=True)
        course.go(1, 0.05)
    course.go(1, 1.5)
    assert course.y < 0.01


@three_shapes
@pytest.mark.parametrize("move", [0, 1])
def test_it_slides_down_a_steep_slope_as_on_ice(shape, move):
    course = Course(shape, at=(-0.1, 0.6), floor=False)
    course.solid((-20, -20 * 3**0.5), (5, 5 * 3**0.5), (5, -40))
    course.go(move, 0.8)
    before = course.velocity.length
    assert not any(on_ground for *_, on_ground in course.go(move, 0.5))
    assert course.velocity.length - before == approx(G * math.sin(math.pi / 3) * 0.5, rel=0.01)


@every_shape
@every_gait
@pytest.mark.parametrize(("height", "climbs"), [(0.02, True), (0.25, True), (0.35, False)])
def test_it_climbs_only_low_steps(shape, scale, speed, way, height, climbs):
    course = Course(shape, scale, speed, way)
    course.block(1.5, 0, 100, height)
    path = course.go(1, 2.5 / speed + 0.3)
    assert grounded(path)
    assert (course.x > 2) == climbs
    assert (peak(path), course.y) == approx((height * climbs,) * 2, abs=0.01)


@three_shapes
@pytest.mark.parametrize(("dt", "speed"), [(1 / 30, 6), (1 / 240, 6), (1 / 60, 0.05)])
@pytest.mark.parametrize(("height", "reached"), [(0.3, 0.3), (0.31, 0)])
def test_the_step_height_is_sharp_at_any_pace(shape, dt, speed, height, reached):
    course = Course(shape, speed=speed)
    course.world.dt = dt
    course.block(0.47, 0, 100, height)
    course.go(1, max(0.5 / speed, 0.7))
    assert course.y == approx(reached, abs=0.003)


@three_shapes
@pytest.mark.parametrize(("height", "climbs"), [(0.25, True), (0.35, False)])
def test_a_step_at_the_top_of_a_slope(shape, height, climbs):
    course = Course(shape)
    course.solid((1, 0), (3, 1), (3, 1 + height), (9, 1 + height), (9, 0))
    assert grounded(course.go(1, 1.2))
    assert (course.x > 6) == climbs


@three_shapes
def test_it_runs_over_rolling_terrain_and_moving_joins(shape):
    course = Course(shape, at=(0, 0.03), floor=False)
    hills = [(x / 4, (1 - math.cos(x / 4)) / 2) for x in range(-8, 100)]
    course.world.spawn(Collider(Chain(hills)))
    course.go(0, 0.2)
    assert grounded(course.go(1, 3))
    assert course.x == approx(17.75, rel=0.05)

    course = Course(shape, at=(-1, 0), floor=False)
    course.block(-3, -0.5, 0, 0, Velocity(2, 0))
    course.block(0, -0.5, 30, 0, Velocity(2, 0))
    assert grounded(course.go(0.2, 2))
    assert course.x == approx(-1 + (2 + 1.2) * 2, abs=0.03)


@three_shapes
@pytest.mark.parametrize("start", [0, 0.02, 0.04, 0.06, 0.08])
def test_it_keeps_its_speed_over_crests_wherever_its_strides_fall(shape, start):
    course = Course(shape, at=(start, 0.04), floor=False)
    hills = [(x / 4, (1 - math.cos(x / 4)) / 2) for x in range(-8, 100)]
    course.world.spawn(Collider(Chain(hills)))
    course.go(0, 0.2)
    course.go(1, 0.2)
    for _ in range(170):
        course.go(1, 1 / 60)
        assert course.velocity.x > 4, f"at x = {course.x:.2f}"


@three_shapes
@pytest.mark.parametrize("speed", [1.5, 6])
def test_it_keeps_to_stairs_both_ways(shape, speed):
    course = Course(shape, speed=speed)
    for stair in range(6):
        course.block(1 + 0.35 * stair, 0.2 * stair, 9, 0.2 * stair + 0.2)
    assert grounded(course.go(1, 4.5 / speed))
    assert course.y == approx(1.2, abs=0.01)
    assert grounded(course.go(-1, 5.5 / speed))
    assert course.y == approx(0, abs=0.01)


@three_shapes
def test_it_does_not_step_into_a_gap_lower_than_itself(shape):
    course, tall = Course(shape), 1 if shape == "ball" else 1.8
    course.block(2, 0, 9, 0.25)
    course.block(-5, tall + 0.1, 9, 3)
    assert peak(course.go(1, 1.5)) < 0.11
    assert course.x < 2


@three_shapes
@pytest.mark.parametrize(
    ("scale", "degrees", "sleep"), [(1, 30, False), (0.05, -44, False), (100, 10, True)]
)
def test_idle_on_a_slope_it_stays_put(shape, scale, degrees, sleep):
    course = Course(shape, scale, at=(0, 0.5), floor=False)
    course.world.sleep, rise = sleep, 9 * math.tan(math.radians(degrees))
    course.solid((-9, -rise), (9, rise), (0, -20))
    *_, (x, y, _) = course.go(0, 0.6)
    assert abs(x) < 0.04
    assert grounded(course.go(0, 10))
    assert math.dist((x, y), (course.x, course.y)) < 1e-3


@three_shapes
@every_gait
@pytest.mark.parametrize("tile", [0.5, 20])
def test_pushing_at_a_wall_it_falls_freely(shape, scale, speed, way, tile):
    course = Course(shape, scale, speed, way, floor=False)
    for row in range(round(20 / tile)):
        course.block(0.55, 5 - tile * (row + 1), 2, 5 - tile * row, friction=1)
    assert not any(on_ground for *_, on_ground in course.go(1, 1.5))
    assert course.velocity.y == approx(-G * scale * 1.5, rel=1e-3)


@three_shapes
def test_it_runs_over_seams_at_full_speed(shape):
    course = Course(shape, floor=False)
    for tile in range(-2, 40):
        course.block(tile / 2, -0.5, tile / 2 + 0.5, 0, one_way=tile % 8 > 4)
    course.go(1, 0.2)
    path = course.go(1, 2.5)
    assert grounded(path)
    assert [b[0] - a[0] for a, b in itertools.pairwise(path)] == approx([0.1] * 149, rel=1e-3)


@three_shapes
@pytest.mark.parametrize(
    ("scale", "motion"),
    [(1, (2, 0)), (1, (0, 2)), (1, (0, -2)), (0.05, (-7, 3)), (100, (1, -6))],
)
def test_a_rider_across_a_join_neither_drifts_nor_lifts(shape, scale, motion):
    course = Course(shape, scale, floor=False)
    halves = [Velocity(*course.point(*motion)) for _ in range(2)]
    course.block(-2, -0.5, 0, 0, halves[0])
    right = course.block(0, -0.5, 2, 0, halves[1])
    if motion[1] < 0:
        course.velocity.set(halves[0])
    for step in range(600):
        if step % 200 == 199:
            for velocity in halves:
                velocity.set(-velocity)
        assert grounded(course.go(0, 1 / 60))
        join = course.world.get(right, Position) - course.point(1, -0.25)
        assert (course.position - join).length < 0.01 * scale


def test_it_walks_and_jumps_relative_to_a_platform():
    course = Course(floor=False)
    course.block(-20, -1, 20, 0, Velocity(2, 0))
    course.go(0, 2, jump=True)
    assert course.x == approx(4, abs=0.01)
    course.go(-1, 0.5)
    assert course.velocity.x == approx(-4)


def test_conveyors_and_turntables_carry_it():
    course = Course(floor=False)
    course.block(-20, -1, 20, 0, surface_speed=-3)
    course.go(0, 1)
    assert course.x == approx(-3, abs=0.01)

    course = Course("ball", at=(3, 0), floor=False)
    beam = course.block(-5, -0.2, 5, 0, Velocity(), AngularVelocity(0.2))
    assert grounded(course.go(0, 2))
    middle = course.position + (0, 0.5) - (0, -0.1)
    assert middle.rotated(-course.world.get(beam, Rotation).angle) == approx((3, 0.6), abs=0.25)


@pytest.mark.parametrize("integrator", ["semi_implicit", "euler", "verlet", "rk4"])
@pytest.mark.parametrize("height", [0.5, 3])
def test_a_held_jump_reaches_its_height_once(integrator, height):
    course = Course(jump_height=height)
    course.world.integrator = integrator
    course.go(0, 0.1)
    path = course.go(0, 3, jump=True)
    assert peak(path) == approx(height, rel=0.005)
    assert grounded(path[-60:])


def test_letting_go_cuts_the_jump():
    course = Course()
    course.go(0, 0.2, jump=True)
    rise = (math.sqrt(2 * G * 2) - G * 0.2) / 2
    assert course.y + rise**2 / (2 * G) == approx(peak(course.go(0, 1)), abs=0.02)


@pytest.mark.parametrize(
    ("grace", "late", "jumps"), [(0.1, 0, True), (0.1, 4, True), (0.1, 8, False), (0.2, 8, True)]
)
def test_coyote_time(grace, late, jumps):
    course = Course("box", floor=False, coyote_time=grace)
    course.block(-2, -1, 1, 0)
    while course.go(1, 1 / 60)[0][2]:
        pass
    course.go(1, late / 60)
    course.go(1, 1 / 60, jump=True)
    assert course.character.jumped == jumps == (course.velocity.y > 0)


def test_there_is_no_second_jump_in_the_air():
    course = Course(jump_cut=1)
    path = [course.go(0, 1 / 60, jump=step % 2 == 0)[0] for step in range(50)]
    assert peak(path) == approx(2, rel=0.005)


@pytest.mark.parametrize(
    ("kept", "early", "jumps"), [(0.1, 0.07, True), (0.1, 0.2, False), (0.3, 0.2, True)]
)
def test_jump_buffer(kept, early, jumps):
    course = Course(at=(0, G / 2), jump_buffer=kept)  # one second up
    course.go(0, 1 - early)
    course.go(0, 0.6, jump=True)
    assert (course.y > 1) == jumps


@three_shapes
def test_one_way_platform(shape):
    course = Course(shape, jump_height=2.5)
    shelf = course.block(-2, 1.8, 2, 2, one_way=True)
    course.go(0, 1.5, jump=True)
    assert (course.y, course.character.ground) == (approx(2, abs=0.01), shelf)
    course.world.drop_through(course.hero)
    course.go(0, math.sqrt(2 * 2 / G) + 0.05)
    assert course.character.ground == course.floor
    course.character.jump_height = 1.7
    assert shelf not in {course.go(0, 1 / 60, True) and course.character.ground for _ in range(90)}


@three_shapes
@pytest.mark.parametrize(("kilograms", "moves"), [(5, True), (200, True), (2000, False)])
def test_it_pushes_what_it_is_strong_enough_for(shape, kilograms, moves):
    course = Course(shape, speed=2)  # 70 kg * 60 m/s² against 0.5 * weight
    crate = course.block(1, 0, 3, 1, Mass(kilograms))
    assert grounded(course.go(1, 2))
    moved = course.world.get(crate, Position).x - 2
    assert moved > 2.5 if moves else moved < 0.02


def test_its_weight_rests_on_what_it_stands_on():
    course = Course(at=(0, 1))
    course.world.sleep = False
    crate = course.block(-1, 0, 1, 1, Mass(30))
    course.go(0, 1)
    assert course.character.ground == crate
    (under,) = course.world.contacts(course.floor)
    assert under.impulse * 60 == approx(100 * G, rel=0.01)


def test_it_triggers_sensors_and_passes_what_masks_it_out():
    course, log = Course(), []
    course.block(2, 0, 3, 0.2, sensor=True)
    course.block(4, 0, 5, 0.2, mask=2)
    course.world.on_collision(
        Character, begin=lambda *_: log.append("begin"), end=lambda *_: log.append("end")
    )
    assert peak(course.go(1, 1.2)) < 1e-3
    assert log == ["begin", "begin", "end"]  # the floor, and then the sensor


def test_impulses_forces_and_trampolines_throw_it():
    course = Course()
    course.go(0, 0.2)
    course.world.apply_impulse(course.hero, (0, 70 * 7))
    assert peak(course.go(0, 2)) == approx(7**2 / (2 * G), rel=0.03)
    course.world.add_force(lambda bodies: bodies.mass * (0, G + 1))
    course.go(0, 2)
    assert course.y == approx(2, rel=0.03)

    course = Course(at=(0, 2))
    course.world.get(course.floor, Collider).restitution = 0.8
    assert peak(course.go(0, 1.5)[45:]) == approx(2 * 0.8**2, rel=0.03)


def test_it_can_jump_out_of_a_steep_valley():
    course = Course("ball", at=(0, 2), floor=False)
    course.world.spawn(Collider(Chain([(-3, 6), (0, 0), (3, 6)])))
    course.go(0, 1.5)
    assert peak(course.go(0, 0.7, jump=True)) > 2.5


def test_it_falls_when_the_ground_goes_or_it_is_moved():
    course = Course()
    course.go(0, 2)
    course.position.y = 5
    assert not any(on_ground for *_, on_ground in course.go(0, 0.5))
    assert course.character.air_time == approx(0.5)
    assert course.velocity.y == approx(-G / 2)
    course.go(0, 2)
    course.world.despawn(course.floor)
    assert not course.go(0, 1 / 60)[0][2]


@pytest.mark.parametrize("angle", [math.pi, 1.0])
def test_up_is_against_gravity(angle):
    with World(gravity=Vec2(0, -G).rotated(angle)) as world:
        world.spawn(Rotation(angle), Collider(Box(40, 1, offset=(0, -0.5))))
        world.spawn(Rotation(angle), Collider(Box(20, 0.25, offset=(12, 0.125))))
        hero = world.spawn(Character(move=(1, 0)), Rotation(angle), Collider(SHAPES["box"](1)))
        world.run(seconds=1)
        assert world.get(hero, Position).rotated(-angle) == approx((5.75, 0.25), abs=0.02)


@pytest.mark.parametrize("gravity", [0, -G])
def test_without_weight_it_moves_both_ways_and_slides_along_walls(gravity):
    with World(gravity=(0, gravity)) as world:
        world.spawn(Position(0, 5), Collider(Box(100, 1), friction=1))
        character, velocity = Character(speed=4, move=(1, 1)), Velocity()
        world.spawn(character, velocity, Collider(Circle(0.5)), *[IgnoreGravity()] * bool(gravity))
        world.run(seconds=0.5)
        assert velocity == approx((8**0.5, 8**0.5))
        world.run(seconds=2)
        assert velocity == approx((8**0.5, 0), abs=0.01)
        character.move = (0, 0)
        world.run(seconds=0.1)
        assert velocity.length < 1e-3


def nothing(world):
    pass


def another_character(world):
    world.spawn(Position(50, 0), Character(), Collider(Circle(1)))


@pytest.mark.parametrize("cover", [nothing, another_character])
def test_it_pauses_under_a_pushed_scene(cover):
    paths = []
    for pause in (0, 1):
        course = Course()
        course.go(1, 0.2, jump=True)
        if pause:
            course.world.scenes.push(cover)
            course.world.run(seconds=0.5)
            course.world.scenes.pop()
        paths.append([number for place in course.go(1, 1.5, jump=True) for number in place])
    assert paths[1] == approx(paths[0], abs=1e-6)


@three_shapes
@pytest.mark.parametrize("seed", range(3))
def test_random_input_on_rough_ground_never_buries_or_launches_it(shape, seed):
    chance, course = random.Random(seed), Course(shape, at=(0, 2), jump_height=1)
    for side in (-8, 7):
        course.block(side, 0, side + 1, 30)
    for _ in range(10):
        x, width, height = chance.uniform(-7, 6), chance.uniform(0.3, 2), chance.uniform(0.05, 0.8)
        course.solid((x, 0), (x + chance.random() * width, height), (x + width, 0))
        course.block(x := chance.uniform(-7, 6), 0, x + width, height / 2)
    core = Circle(0.22, offset=(0, 0.3))
    for _ in range(150):
        path = course.go(chance.choice([-1, -0.3, 0, 1, 1]), 0.1, jump=chance.random() < 0.15)
        assert course.world.overlapping(core, course.position) == [course.hero]
        assert peak(path) < 0.8 + 1 + 6**2 / (2 * G)


@pytest.mark.parametrize("shape", ["thin", "box"])
@pytest.mark.parametrize("where", [1, 1.007, 1.2, 1.3])
def test_it_does_not_matter_where_in_a_stride_it_meets_an_obstacle(shape, where):
    course = Course(shape, speed=3)
    course.block(where, 0, 9, 0.28)
    course.solid((where + 0.5, 0.28), (where + 2.5, 3.7), (where + 2.5, 0.28))
    path = course.go(1, 0.9)
    assert grounded(path)
    assert (peak(path), course.y) == approx((0.28, 0.28), abs=0.002)


def test_bad_settings_are_named():
    with pytest.raises(InvalidValueError, match=r"Character\.max_slope must be in radians"):
        Character(max_slope=45)
    with pytest.raises(InvalidValueError, match=r"Character\.speed"):
        Character(speed=-1)
    with World() as world:
        hero = world.spawn(Character())
        with pytest.raises(SimulationError, match=f"entity {hero} is a Character with no shape"):
            world.step()


def test_a_character_without_a_position_waits(world):
    hero = world.spawn(Position(0, 1), Collider(Circle(0.5)), Character())
    world.step()
    world.remove(hero, Position)
    world.step()
    assert world.time == 2 * world.dt


def test_a_sensor_fixture_finds_no_ground_and_no_wall():
    course = Course()
    aura = Fixture(Circle(3), sensor=True)
    course.world.get(course.hero, Collider).shape = [SHAPES["box"](1), aura]
    course.block(8, 0, 9, 5)
    assert grounded(course.go(1, 3)[1:])
    assert (course.x, course.y) == approx((7.7, 0), abs=0.01)


def test_it_stands_on_more_pieces_than_it_lists():
    course = Course("box", floor=False)
    for x in range(-100, 400):
        course.block(x / 200, -0.1, (x + 1) / 200, 0)
    assert grounded(course.go(0.1, 1)[1:])
    assert (course.x, course.y) == approx((0.6, 0), abs=0.02)
