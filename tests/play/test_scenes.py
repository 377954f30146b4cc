import esper
import pytest
from PIL import Image

from stunecs import (
    Animation,
    Drag,
    Emitter,
    Force,
    InvalidTypeError,
    Lifetime,
    Look,
    Mass,
    Menu,
    Parent,
    Persistent,
    Position,
    Sheet,
    SpringTo,
    Sprite,
    Stage,
    StateError,
    Static,
    Text,
    Trail,
    Velocity,
    World,
)
from stunecs.ecs.scope import time_played


def push_right(world, dt):
    for body, _ in world.query(Mass):
        world.apply_force(body, (world.random.random(), 0))


def drop_ball(world):
    world.spawn(Position(0, 9), Mass(1), SpringTo((0, 0), 2), Lifetime(1.3))


def play(world, level=1):
    world.spawn(Text(f"level {level}"))
    world.add_processor(push_right)
    world.add_processor(Drag(linear=0.1))
    world.add_force(lambda bodies: (0, bodies.time))
    world.every(0.4, drop_ball)
    world.tween(world.spawn(Look()), Position, 3, x=5)
    drop_ball(world)


def pause(world):
    world.spawn(Menu({"Resume": resume}, "Paused", back=resume))


def resume(world):
    world.scenes.pop()


def nothing(world):
    pass


def names(world):
    return [processor.name for processor in world.processors]


def state(world):
    return world.time, [tuple(position) for _, (position,) in world.query(Position)]


def test_a_scene_takes_what_it_made_and_leaves_the_rest(world):
    score = world.spawn(Text("score"))
    world.scenes.switch(play)
    world.gravity, world.camera.zoom = (1, 1), 3
    world.run(seconds=1)
    world.scenes.switch(nothing)
    world.run(seconds=1)
    assert [entity for entity, _ in world.query()] == [score]
    assert not {"push_right", "Drag"} & set(names(world))
    assert not any("lambda" in name for name in names(world))
    assert (world.gravity, world.camera.zoom) == ((0, -9.8), 48)


def test_a_scene_leaves_no_particles_or_trails(world, picture):
    blank = picture(world)
    world.scenes.switch(lambda world: world.spawn(Mass(1), Trail(), Emitter(rate=99)))
    world.run(seconds=0.5)
    assert (picture(world) != blank).any()
    world.scenes.switch(nothing)
    assert (picture(world) == blank).all()


def test_restarting_many_times_leaks_nothing_and_keeps_the_built_in_processors(world):
    world.scenes.switch(play, 2)
    before = len(world.query()), sorted(names(world))
    for _ in range(20):
        world.run(seconds=0.5)
        world.scenes.restart()
    assert (len(world.query()), sorted(names(world))) == before
    assert [text.text for _, (text,) in world.query(Text)] == ["level 2"]


def test_a_paused_game_goes_on_bit_for_bit():
    def played(paused_for):
        with World() as world:
            world.scenes.switch(play)
            world.run(seconds=0.5)
            if paused_for:
                order, before = names(world), state(world)
                world.scenes.push(pause)
                world.run(seconds=paused_for)
                assert state(world) == before
                assert time_played(world) == pytest.approx(0.5 + paused_for)
                world.scenes.pop()
                assert [name for name in names(world) if name in order] == order
            world.run(seconds=2)
            return state(world)

    assert played(5) == played(0)


def test_a_pushed_scene_has_physics_of_its_own(world):
    covered = world.spawn(Position(0, 0), Velocity(3, 0), Mass(1))
    drifting = world.spawn(Velocity(1, 0))
    world.scenes.push(nothing)
    world.step()
    ball = world.spawn(Mass(1))
    world.run(seconds=1)
    assert world.get(ball, Velocity).y == pytest.approx(-9.8)
    assert world.get(covered, Position) == world.get(drifting, Position) == (0, 0)
    world.scenes.pop()
    assert not world.has(covered, Static)
    assert world.get(covered, Velocity) == (3, 0)


def test_only_the_top_scene_animates_and_emits(world, tmp_path):
    Image.new("RGB", (4, 1)).save(tmp_path / "strip.png")

    def add():
        sprite, emitter = Sprite(Sheet(tmp_path / "strip.png", 1, 1)), Emitter(burst=5)
        world.spawn(sprite, Animation(range(4)), emitter)
        return sprite, emitter

    covered = add()
    world.scenes.push(nothing)
    on_top = add()
    world.run(seconds=0.25)
    assert [(one.frame, other.burst) for one, other in (covered, on_top)] == [(0, 5), (2, 0)]


def test_changes_wait_for_the_end_of_the_step_and_a_repeat_counts_once(world):
    def hit_twice(world, dt):
        world.scenes.push(pause)
        world.scenes.push(pause)
        assert world.scenes.current is None

    world.add_processor(hit_twice)
    world.step()
    assert world.scenes.stack == (pause,)


def test_the_key_that_opens_a_menu_does_not_close_it(world):
    def watch(world, dt):
        if world.input.pressed("escape"):
            world.scenes.push(pause)

    world.add_processor(watch)
    for expected in (pause, None, pause, None):
        world.input.tap("escape")
        world.run(seconds=0.1)
        assert world.scenes.current is expected


def test_an_input_processor_outside_all_scenes_runs_under_a_pause(world):
    steps = []
    world.add_processor(lambda world, dt: steps.append(dt), Stage.INPUT)
    world.scenes.push(pause)
    world.step()
    assert len(steps) == 1


def test_persistent_entities_and_their_children_stay_in_play(world):
    world.scenes.switch(nothing)
    hero = world.spawn(Position(0, 0), Persistent(), Lifetime(1))
    hat = world.spawn(Parent(hero))
    world.scenes.push(pause)
    world.scenes.reset(play)
    assert world.scenes.stack == (play,)
    assert world.exists(hat)
    world.run(seconds=1)
    assert not world.exists(hero)


def test_switching_a_pushed_scene_keeps_the_game_under_it_paused(world):
    world.scenes.switch(play)
    world.scenes.push(pause)
    world.scenes.switch(nothing)
    world.step()
    assert (world.time, world.scenes.stack) == (0, (play, nothing))


def test_scenes_change_under_bare_esper(world):
    world.scenes.switch(nothing)
    world.after(0.1, lambda world: world.scenes.push(pause))
    for _ in range(30):
        esper.process(world.dt)
    assert (world.scenes.current, world.time) == (pause, pytest.approx(0.1))


def test_a_scene_that_fails_to_start_leaves_the_game_running(world):
    def broken(world):
        world.spawn(Text("half"))
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        world.scenes.push(broken)
    world.step()
    assert (world.scenes.stack, world.query(), world.time) == ((), [], world.dt)


def test_mistakes_are_named(world):
    def forever(world):
        world.scenes.switch(forever)

    with pytest.raises(StateError, match="no scene to pop"):
        world.scenes.pop()
    with pytest.raises(InvalidTypeError, match=r"function fn\(world\), not 'title'"):
        world.scenes.switch("title")
    with pytest.raises(InvalidTypeError, match=r"cannot call nothing\(world, 3\)"):
        world.scenes.switch(nothing, 3)
    with pytest.raises(StateError, match="keep starting"):
        world.scenes.switch(forever)


def test_a_force_added_while_the_physics_stands_still_waits(world):
    body = world.spawn(Mass(1))
    world.scenes.push(lambda world: None)
    world.step()
    world.add_force(lambda bodies: (1, 0))
    world.step()
    assert tuple(world.get(body, Force)) == (0, 0)
