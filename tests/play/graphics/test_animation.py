"""Clips by name, restarts and callbacks. A step is 1/60 s."""

import numpy as np
import pytest

from stunecs import (
    Animation,
    InvalidTypeError,
    InvalidValueError,
    NotFoundError,
    Sheet,
    SimulationError,
    Sprite,
    World,
)

SHEET = Sheet(np.zeros((1, 8)), 1, 1)
MOVES = {"idle": [0, 1], "swing": Animation([4, 5, 5, 6], fps=30, loop=False)}


def shown(world, sprite, steps):
    return [world.step() or sprite.frame for _ in range(steps)]


def note(world, entity, what="end"):
    world.notes = (*getattr(world, "notes", ()), (what, entity, round(world.time * 60)))


def rest(world, entity):
    world.get(entity, Animation).play("idle")


def test_each_clip_has_its_own_pace_and_end(world):
    world.spawn(sprite := Sprite(SHEET), animation := Animation("idle", 20, clips=MOVES))
    assert (animation.clip, [*animation.clips]) == ("idle", ["idle", "swing"])
    assert shown(world, sprite, 4) == [0, 0, 1, 1]
    animation.play("swing")
    assert (shown(world, sprite, 9), animation.finished) == ([4, 5, 5, 5, 5, 6, 6, 6, 6], True)
    animation.play("idle")
    assert (animation.fps, animation.loop, shown(world, sprite, 3)) == (20, True, [0, 0, 1])
    animation.play([7])
    assert animation.clip == ""


def test_a_finished_clip_stays_so_until_it_is_restarted(world):
    world.spawn(sprite := Sprite(SHEET), animation := Animation("swing", clips=MOVES))
    for _ in range(30):
        animation.play("swing")
        world.step()
    assert (sprite.frame, animation.finished) == (6, True)
    animation.play("swing", restart=True)
    assert (shown(world, sprite, 2), animation.finished) == ([4, 5], False)


def test_a_new_pace_goes_on_from_the_same_frame(world):
    world.spawn(sprite := Sprite(SHEET), animation := Animation(range(8), fps=10))
    world.run(seconds=1)
    animation.play(range(8), fps=30)
    assert shown(world, sprite, 4) == [2, 3, 3, 4]
    animation.play(range(8), loop=False)
    assert (shown(world, sprite, 8), animation.finished) == ([4, 5, 5, 6, 6, 7, 7, 7], True)


def test_callbacks_come_once_for_a_long_frame_and_once_at_the_end(world):
    calls = {4: (note, "first"), 5: (note, "hit")}
    hero = world.spawn(Sprite(SHEET), Animation("swing", clips=MOVES, on_frame=calls, on_end=note))
    world.run(seconds=1)
    first = world.notes[0][2]
    assert world.notes == (
        ("first", hero, first),
        ("hit", hero, first + 1),
        ("end", hero, first + 7),
    )


@pytest.mark.parametrize("fps", [7, 60, 1000])
def test_no_frame_is_missed_at_any_pace(world, fps):
    calls = {n: (note, n) for n in range(3)}
    world.spawn(Sprite(SHEET), Animation(range(3), fps, on_frame=calls, on_end=note))
    world.run(seconds=1)
    assert [what for what, *_ in world.notes] == [n % 3 for n in range(fps + 1)]


def test_a_callback_may_switch_clips_or_despawn(world):
    swing = Animation("swing", 600, clips=MOVES, on_frame={5: rest, 6: note}, on_end=note)
    world.spawn(Sprite(SHEET), swing)
    puffs = [
        world.spawn(Sprite(SHEET), Animation([0], 60, loop=False, on_end=end))
        for end in (lambda world, _: [world.despawn(puff) for puff in puffs], note)
    ]
    world.step()
    assert (swing.clip, hasattr(world, "notes")) == ("idle", False)
    assert not any(map(world.exists, puffs))


def test_a_clip_that_another_entity_stops_makes_no_more_calls(world):
    world.spawn(Sprite(SHEET), Animation([0], on_frame={0: lambda world, _: rest(world, other)}))
    other = world.spawn(Sprite(SHEET), Animation("swing", clips=MOVES, on_frame={0: note, 4: note}))
    world.step()
    assert not hasattr(world, "notes")
    world.step()
    assert len(world.notes) == 1


def test_it_goes_on_alike_after_a_restore_a_fork_and_a_load(world, tmp_path):
    animation = Animation("swing", clips=MOVES, on_frame={6: (note, "hit")}, on_end=rest)
    hero = world.spawn(Sprite(SHEET), animation)
    world.step()
    world.save(tmp_path / "a.save")
    before = world.snapshot()

    def rest_of_it(world):
        frames = shown(world, world.get(hero, Sprite), 14)
        return frames, [what for what, *_ in world.notes], world.get(hero, Animation).clip

    right = [5, 5, 5, 5, 6, 6, 6, 0, 0, 0, 0, 0, 1, 1], ["hit"], "idle"
    with world.fork() as fork:
        assert rest_of_it(fork) == right
    assert rest_of_it(world) == right
    world.restore(before)
    assert rest_of_it(world) == right
    with World() as other:
        other.load(tmp_path / "a.save")
        assert rest_of_it(other) == right


def test_mistakes_are_named_and_change_nothing(world):
    animation = Animation("idle", clips=MOVES)
    with pytest.raises(NotFoundError, match="did you mean 'swing'"):
        animation.play("swign")
    with pytest.raises(InvalidValueError, match="fps"):
        animation.play("swing", fps=0)
    assert animation.clips.get("swign") is None
    assert animation == Animation("idle", clips=MOVES)
    with pytest.raises(NotFoundError, match="clips="):
        Animation("idle")
    with pytest.raises(InvalidTypeError, match="world, entity"):
        Animation([0], on_end=lambda world: None)
    with pytest.raises(InvalidTypeError, match="frame numbers to functions"):
        Animation([0], on_frame=note)
    world.spawn(Sprite(SHEET), Animation([0], 1e9, on_frame={0: note}))
    with pytest.raises(SimulationError, match="10,000 frames a step"):
        world.step()
