"""Scenes and levels against the contact solver."""

import gc
from pathlib import Path

import pytest

from stunecs import (
    Box,
    Circle,
    Collider,
    ContactSolver,
    DistanceJoint,
    HingeJoint,
    Level,
    Mass,
    Menu,
    Persistent,
    Polygon,
    Position,
    Rotation,
    Text,
    Tile,
    Velocity,
    World,
)
from stunecs.rigid.engine import Engine

POND = Path(__file__).parents[2] / "docs" / "assets" / "pond.tmx"


class Ball:
    pass


def ball(world, x, y, *more):
    return world.spawn(Position(x, y), Mass(1), Collider(Circle(0.25)), Ball(), *more)


def floor(world):
    return world.spawn(Position(0, -0.5), Collider(Box(40, 1)))


def rain(world):
    ball(world, world.random.uniform(-1, 1), 6)


def listen(world, log, *selectors):
    world.on_collision(
        *selectors,
        begin=lambda world, a, b, contact: log.append("begin"),
        end=lambda world, a, b, contact: log.append("end"),
    )


def pile(world, log):
    ground = floor(world)
    for number in range(24):
        place = Position(number % 4 * 0.55 + number // 4 * 0.11 - 1, 0.3 + number // 4 * 0.6)
        world.spawn(place, Mass(1), Collider(Box(0.5, 0.5), restitution=0.2))
    world.spawn(HingeJoint(ground, ball(world, 4, 3), at=(2, 3)))
    world.every(0.3, rain)
    listen(world, log, Ball)


def menu(world):
    world.spawn(Menu({"Quit": World.quit}))
    world.spawn_many(Text("enough to make the table grow"), count=300)


def walls(world):
    world.spawn(Position(0, 1), Collider(Box(3, 1)))


def juggling(world):
    ball(world, 10, 0.5)


def nothing(world):
    pass


def state(world):
    bodies = world.query(Position, Rotation, Velocity, Collider)
    return [(*place, turn.angle, *velocity) for _, (place, turn, velocity, _) in bodies]


@pytest.mark.parametrize("integrator", ["semi_implicit", "verlet", "rk4"])
@pytest.mark.parametrize("overlay", [menu, walls])
def test_a_pause_over_a_pile_resumes_bit_for_bit(integrator, overlay):
    def play(paused):
        with World(integrator=integrator) as world:
            world.scenes.switch(pile, log := [])
            for _ in range(6):
                world.run(0.5)
                if paused:
                    world.scenes.push(overlay)
                    world.run(0.1)
                    world.scenes.pop()
            return state(world), log

    (bodies, log), expected = play(paused=True), play(paused=False)
    assert len(log) > 10
    assert (bodies, log) == expected


def test_a_pause_asked_for_by_a_collision_handler_resumes_bit_for_bit():
    def play(begin):
        with World() as world:
            world.scenes.switch(pile, log := [])
            world.on_collision(Ball, begin=begin)
            while world.time < 2:
                world.step()
                while world.scenes.current is menu:
                    world.step()
                    world.scenes.pop()
            return state(world), log

    assert play(lambda world, *_: world.scenes.push(menu)) == play(lambda *_: None)


def test_a_sleeping_pile_is_where_it_was_after_a_scene_with_moving_bodies(world):
    floor(world)
    for level in range(5):
        world.spawn(Position(0, 0.25 + level / 2), Mass(1), Collider(Box(0.5, 0.5)))
    world.run(2)
    before = state(world)
    world.scenes.push(juggling)
    world.run(1)
    assert state(world)[:5] == before
    assert state(world)[5][1] == pytest.approx(0.25, abs=0.01)  # held by the covered floor
    world.scenes.pop()
    world.run(1)
    assert sum(state(world), ()) == pytest.approx(sum(before, ()), abs=0.005)


def test_a_covered_pendulum_keeps_its_swing(world):
    bob = ball(world, 2, 0)
    world.spawn(DistanceJoint(world.spawn(Position(0, 0)), bob))
    world.run(0.4)
    before, energy = state(world), world.energy().total
    world.scenes.push(juggling)
    world.run(0.5)
    world.scenes.pop()
    assert state(world) == before
    world.run(0.1)
    assert world.get(bob, Position).length == pytest.approx(2, abs=0.005)
    assert world.energy().total == pytest.approx(energy, abs=0.4)


def test_a_scene_takes_its_colliders_joints_and_handlers_with_it(world):
    survivor, entities = ball(world, 8, 0.25), len(world.query())
    world.scenes.switch(pile, log := [])
    world.run(2)
    assert world.contacts(survivor)
    heard = list(log)
    world.scenes.switch(nothing)
    assert len(world.query()) == entities
    assert world.raycast((0, 9), (0, -9)) is None
    world.run(1)
    assert log == heard
    assert not world.contacts(survivor)
    assert world.get(survivor, Velocity).y == pytest.approx(-9.8, abs=0.01)


def test_a_handler_from_outside_gets_the_ends_of_a_scene_that_goes(world):
    listen(world, log := [], Ball)
    world.scenes.switch(lambda world: (floor(world), ball(world, 0, 0.3)))
    world.run(1)
    world.scenes.switch(nothing)
    world.step()
    assert log == ["begin", "end"]


def test_a_persistent_body_loses_its_joint_and_lands_in_the_next_scene(world):
    def hanging(world):
        world.spawn(DistanceJoint(world.spawn(Position(0, 3)), ball(world, 0, 2, Persistent())))

    world.scenes.switch(hanging)
    world.run(1)
    world.scenes.switch(floor)
    world.run(1.5)
    assert state(world)[0][1] == pytest.approx(0.25, abs=0.01)


def test_a_collision_handler_may_change_the_scene(world):
    def level(world, number):
        floor(world), ball(world, -1, 0.5), ball(world, 1, 0.5), world.spawn(Text(str(number)))
        world.on_collision(Ball, begin=lambda world, *_: world.scenes.switch(level, number + 1))

    world.scenes.switch(level, 0)
    world.run(1)  # a fall of 0.25 m takes 0.226 s
    assert [text.text for _, (text,) in world.query(Text)] == ["4"]
    assert len(world.query(Ball)) == 2


def test_scene_changes_leak_nothing(world):
    def cycle(count):
        for _ in range(count):
            world.scenes.reset(pile, [])
            ball(world, 5, 0.25)
            world.on_collision(ball(world, 6, 0.25), end=lambda *_: None)
            world.step()
            world.scenes.push(juggling)
            world.step()
        gc.collect()
        header = Engine.of(world).pools.header
        records = [int(header[name]) for name in ("live_bodies", "live_pieces")]
        return len(world.query()), len(world.processors), records

    before, objects = cycle(10), len(gc.get_objects())
    assert cycle(100) == before
    assert len(gc.get_objects()) - objects < 50


@pytest.mark.parametrize("overlay", [menu, juggling])
def test_the_handlers_of_a_covered_scene_hear_nothing_of_the_pause(world, overlay):
    floor(world), ball(world, 0, 0.25)
    listen(world, log := [], Ball)
    world.run(0.2)
    world.scenes.push(overlay)
    world.run(1)
    assert log == ["begin"]
    world.scenes.pop()
    world.run(0.2)
    assert log == ["begin"]


@pytest.mark.parametrize("overlay", [menu, juggling])
def test_a_touch_that_ends_under_a_scene_is_reported_afterwards(world, overlay):
    floor(world)
    resting = ball(world, 0, 0.25)
    listen(world, log := [], resting)
    world.run(0.2)
    world.scenes.push(overlay)
    world.despawn(resting)
    world.run(0.2)
    assert log == ["begin"]
    world.scenes.pop()
    world.step()
    assert log == ["begin", "end"]


def test_only_the_top_scene_hears_its_bodies_collide_and_its_joints_break(world):
    def dropping(world, log):
        hook = world.spawn(Position(10, 2))
        world.spawn(DistanceJoint(hook, ball(world, 10, 1), break_force=1))
        world.on_break(lambda *_: log.append("break"))
        listen(world, log, Ball)

    floor(world)
    world.on_break(lambda *_: covered.append("break"))
    listen(world, covered := [], Ball)
    world.scenes.push(dropping, top := [])
    world.run(1)
    assert (covered, top) == ([], ["break", "begin"])


@pytest.mark.parametrize("start", ["switch", "push"])
@pytest.mark.parametrize("in_a_step", [False, True])
@pytest.mark.parametrize("delay", [None, 0.1])
def test_the_first_collider_may_come_inside_a_scene(world, start, in_a_step, delay):
    def furnish(world):
        floor(world), ball(world, 0, 1), listen(world, log, Ball)

    def scene(world):
        world.after(delay, furnish) if delay else furnish(world)

    log = []
    world.scenes.switch(menu)
    for attempt in range(1, 3):
        change = getattr(world.scenes, start)
        world.after(0.05, lambda _, change=change: change(scene)) if in_a_step else change(scene)
        world.run(1.5)
        assert state(world)[0][1] == pytest.approx(0.25, abs=0.01)
        assert log == ["begin"] * attempt
        world.scenes.reset(menu)
    assert [type(processor) for processor in world.processors].count(ContactSolver) == 1


def test_a_first_collider_in_a_pause_leaves_the_game_as_it_was():
    def play(paused):
        with World() as world:
            stone = world.spawn(Mass(1), Velocity(1, 0))
            world.run(0.5)
            if paused:
                world.scenes.push(walls)
                world.run(0.5)
                world.scenes.pop()
            world.run(0.5)
            return tuple(world.get(stone, Position))

    assert play(paused=True) == play(paused=False)


def test_a_text_level_holds_bodies_until_its_scene_ends(world):
    slope = Tile(shape=Polygon([(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5)]))
    legend = {"#": Tile(), "=": Tile(one_way=True), "~": Tile(solid=False), "s": slope}
    level = Level.from_text("..=.....\n.....s.#\n###~####")
    dropped, shot, sunk = ball(world, 0.5, 4), ball(world, 2.5, 1.5), ball(world, 3.5, 4)
    rolled = ball(world, 5.5, 2.5)
    world.get(shot, Velocity).y = 8
    world.scenes.switch(level.spawn, legend)
    world.run(3)
    assert world.get(dropped, Position).y == pytest.approx(1.25, abs=0.01)
    assert world.get(shot, Position).y == pytest.approx(3.25, abs=0.01)
    assert world.get(sunk, Position).y < 0
    assert tuple(world.get(rolled, Position)) == pytest.approx((6.75, 1.25), abs=0.1)
    world.scenes.switch(nothing)
    world.run(1)
    assert world.get(dropped, Position).y < 0


def test_a_tiled_level_holds_its_walker_in_every_run_of_a_scene(world):
    def walker(world, thing):
        thing.spawn(world, Mass(1), Collider(Circle(0.25)), Ball())

    level = Level.load(str(POND))
    for _ in range(2):
        world.scenes.switch(level.spawn, {"walker": walker, "path": None})
        world.run(2)
        [(x, y, _, _, fall)] = state(world)
        assert (x, y, fall) == pytest.approx((level.find("walker").position.x, 2.25, 0), abs=0.01)
