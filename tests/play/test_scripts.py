"""Scripts, delayed tweens, tweens of resources, fades and hit-stop."""

import pytest

from stunecs import (
    Audio,
    Camera,
    Component,
    InvalidTypeError,
    Parent,
    Persistent,
    Position,
    Script,
    Text,
    World,
)
from stunecs.testing import click_on
from stunecs.view.fixed_timestep import FixedTimestep


def mark(world, word):
    world.marks.append((word, round(world.time, 6)))


def is_open(world):
    return world.door


def cut_scene(world):
    world.marks, world.door, hero = [], False, world.spawn(Position(0, 0))
    script = (
        Script().wait(0.5).move(hero, (3, 4), 1).call(mark, "moved").say("Hi", "Ann", seconds=0.5)
    )
    world.spawn(
        script.fade(1, 0.25).until(is_open).tween(hero, Position, 0.25, x=0).call(mark, "end")
    )
    return hero


@pytest.mark.parametrize("how", ["straight", "restore", "load"])
def test_steps_follow_one_another_without_gaps(world, tmp_path, how):
    hero = cut_scene(world)
    world.run(seconds=1)
    snapshot = world.snapshot()
    world.save(tmp_path / "save")
    if how != "straight":
        world.run(seconds=0.7)
        world.restore(snapshot) if how == "restore" else world.load(tmp_path / "save")
    world.run(seconds=0.7)
    assert [text.text for _, (text,) in world.query(Text)] == ["Ann", "Hi"]
    world.run(seconds=1.3)
    world.door = True
    world.run(seconds=1)
    first = world.dt  # it starts at the end of its first step
    assert world.marks == [("moved", round(1.5 + first, 6)), ("end", round(3.25 + first, 6))]
    assert (world.get(hero, Position), world.camera.fade, len(world.query())) == ((0, 4), 1, 1)


def test_scripts_that_begin_alike_stay_apart(world, tmp_path):
    opening = Script().wait(0.1)
    first, second = opening.wait(1), opening.wait(2).wait(3)
    assert opening == Script().wait(0.1) != first
    world.spare = second
    world.save(tmp_path / "save")
    world.load(tmp_path / "save")
    entities = [world.spawn(script) for script in (opening, first, world.spare)]
    for alive, seconds in ((2, 0.5), (1, 4.5), (0, 0.2)):
        world.run(seconds=seconds)
        assert sum(map(world.exists, entities)) == alive


def test_speech_waits_for_the_player_and_a_loop_goes_round(world):
    world.marks = []
    world.spawn(Script(loop=True).say("Hello").call(mark, "said"))
    world.run(seconds=1)
    click_on(world, "Next")
    world.step()
    world.input.tap("pad_a")
    world.run(seconds=1)
    assert len(world.marks) == 2
    world.spawn(Script(loop=True).call(mark, "busy"))
    world.run(seconds=0.1)
    assert len(world.marks) == 8


def test_a_delayed_tween_starts_from_where_things_are_then(world):
    thing = world.spawn(Position(0, 0))
    world.tween(thing, Position, 1, ease="linear", delay=1, x=10)
    world.tween(thing, Position, 2, ease="linear", x=4)
    world.run(seconds=1.5)
    assert world.get(thing, Position).x == pytest.approx(6, abs=0.02)
    world.run(seconds=0.5)
    assert (world.get(thing, Position).x, len(world.query())) == (10, 1)


def test_delay_is_a_wait_whatever_the_fields_are_called(world):
    class Gun(Component):
        delay: float = 0.0
        heat: float = 0.0

    world.tween(gun := world.spawn(Gun()), Gun, 0.1, delay=0.5, heat=5)
    world.run(seconds=0.4)
    assert world.get(gun, Gun).heat == 0
    world.run(seconds=0.3)
    assert (world.get(gun, Gun).delay, world.get(gun, Gun).heat) == (0, 5)


def test_the_camera_and_the_volume_can_be_tweened(world, tmp_path):
    world.camera.follow(world.spawn(Position(2, 0)))
    world.tween(None, Camera, 1, ease="linear", position=(4, 2), zoom=24)
    world.tween(None, Audio, 1, ease="elastic", volume=0)
    world.run(seconds=0.5)
    assert (*world.camera.position, world.camera.zoom) == pytest.approx((3, 1, 36))
    world.save(tmp_path / "save")
    with World() as loaded:
        loaded.load(tmp_path / "save")
        loaded.run(seconds=0.5)
        assert (loaded.camera.position, loaded.audio.volume) == ((4, 2), 0)
    with pytest.raises(InvalidTypeError, match="Resource"):
        world.tween(None, Position, 1, x=1)


def white(world):
    world.camera.background = "white"


def red(world):
    world.camera.background = "red"


def test_a_scene_changes_in_the_dark_middle_of_its_fade(world, picture, tmp_path):
    world.scenes.switch(white)
    seen = []
    for _ in range(2):
        world.scenes.switch(red, fade=1)
        world.run(seconds=0.25)
        world.save(tmp_path / "save")
        world.load(tmp_path / "save")
        seen.append(picture(world, (8, 8))[4, 4])
    for _ in range(2):
        world.run(seconds=0.25)
        seen.append(picture(world, (8, 8))[4, 4])
    expected = [(128, 128, 128), (0, 0, 0), (128, 0, 0), (255, 0, 0)]
    assert [tuple(one) for one in seen] == [pytest.approx(one, abs=1) for one in expected]


def test_hit_stop_holds_a_window_and_no_test(world):
    timestep = FixedTimestep(world)
    world.after(0.1, World.hit_stop, 0.5)
    for _ in range(100):
        timestep.advance(0.01)
    assert world.time == pytest.approx(0.5, abs=0.02)
    world.hit_stop(9)
    world.run(seconds=1)
    assert world.time == pytest.approx(1.5, abs=0.02)


def beat(world):
    world.beats.append(world.time)


BEATS = {
    "wait": lambda script, thing, seconds: script.wait(seconds),
    "move": lambda script, thing, seconds: script.move(thing, (1, 1), seconds),
    "fade": lambda script, thing, seconds: script.fade(0.5, seconds),
    "say": lambda script, thing, seconds: script.say("La", seconds=seconds),
    "mixed": lambda script, thing, seconds: (
        script.wait(seconds / 3).until(is_open).move(thing, (0, 0), 0).fade(0, seconds * 2 / 3)
    ),
}


@pytest.mark.parametrize("seconds", [60 / 128, 0.03, 0.004])
@pytest.mark.parametrize("add_beat", BEATS.values(), ids=BEATS)
def test_a_loop_keeps_time(world, add_beat, seconds):
    world.beats, world.door, thing = [], True, world.spawn(Position())
    world.spawn(add_beat(Script(loop=True), thing, seconds).call(beat))
    world.run(seconds=40 * seconds + 2 * world.dt)
    assert len(world.beats) >= 40
    for number, time in enumerate(world.beats, 1):
        due = world.dt + number * seconds
        assert -1e-6 < time - due < world.dt


def test_time_is_kept_across_a_pause_a_restore_a_fork_and_a_save(world, tmp_path):
    world.beats = []
    world.spawn(Script(loop=True).wait(0.11).call(beat))
    world.run(seconds=0.5)
    world.scenes.push(white)
    world.run(seconds=0.25)
    snapshot = world.snapshot()
    world.save(tmp_path / "save")
    with world.fork() as fork, World() as loaded:
        loaded.load(tmp_path / "save")
        world.scenes.pop()
        world.run(seconds=0.3)
        world.restore(snapshot)
        for each in (world, fork, loaded):
            each.scenes.pop()
            each.run(seconds=3)
            assert len(each.beats) == int((3.5 - each.dt) / 0.11)
        assert world.beats == fork.beats == loaded.beats


def test_a_wait_for_the_player_starts_the_clock_again(world):
    world.beats, world.door = [], False
    world.spawn(Script().wait(0.101).until(is_open).wait(0.51).call(beat))
    world.run(seconds=1)
    world.door = True
    world.run(seconds=1)
    assert world.beats == [pytest.approx(1 + 32 * world.dt)]


@pytest.mark.parametrize("owner", ["persistent", "child", "before the scenes"])
@pytest.mark.parametrize("step", ["wait", "move", "fade", "say"])
def test_a_script_that_outlives_a_scene_finishes_its_step(world, step, owner):
    world.beats, thing = [], world.spawn(Position())
    script = BEATS[step](Script(), thing, 1).call(beat)
    if owner == "before the scenes":
        world.spawn(script)
    world.scenes.switch(white)
    if owner == "persistent":
        world.spawn(script, Persistent())
    elif owner == "child":
        world.spawn(script, Parent(world.spawn(Position(), Persistent())))
    world.run(seconds=0.25)
    world.scenes.switch(red)
    world.run(seconds=0.25)
    assert len(world.query(Text)) == (step == "say")
    world.run(seconds=1)
    assert world.beats == [pytest.approx(1 + world.dt)]
    assert world.query(Text) == []


def test_a_scenes_own_script_goes_with_it(world):
    world.scenes.switch(white)
    world.spawn(Script().say("Hello"))
    world.step()
    world.scenes.switch(red)
    assert world.query() == []


def to_red(world):
    world.scenes.switch(red)


def test_a_script_can_fade_from_one_scene_to_the_next(world):
    world.scenes.switch(white)
    world.spawn(Script().fade(1, 0.5).call(to_red).fade(0, 0.5), Persistent())
    for step in range(61):
        world.step()
        assert world.camera.fade == pytest.approx(1 - abs(step - 30) / 30)
    assert world.scenes.current is red
    world.scenes.switch(white)
    assert world.camera.fade == 0
