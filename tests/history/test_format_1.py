"""Files of format 1 must open for good. Never write these two again: add newer ones to them."""

from pathlib import Path

import pytest
from format_1 import Hero, Purse, build, dungeon, pause

from stunecs import Circle, Collider, HingeJoint, Look, Position, Text, Timer, Velocity, replay

HERE = Path(__file__).parent


@pytest.mark.kernels
def test_a_save_of_format_1_opens_and_plays():
    with build() as world:
        world.load(HERE / "format_1.save")
        assert (world.time, world.scenes.stack) == (1, (dungeon, pause))
        [(hero, (stats, purse, place))] = world.query(Hero, Purse, Position)
        assert (stats, purse) == (Hero("Zoë", 3), Purse({"gold": 4}, ["landed"]))
        assert place == pytest.approx((0, 0.5), abs=0.01)
        assert world.get(hero, Collider).shape == world.get(hero, Look).shape == Circle(0.5)
        assert [timer.seconds for _, (timer,) in world.query(Timer)] == [0.25]
        assert (len(world.query(HingeJoint)), world.camera.zoom) == (1, 30)
        world.input.tap("enter")
        world.step()
        assert world.query(Text) == []
        world.get(hero, Velocity).y = 10
        world.run(seconds=0.5)
        assert purse == Purse({"gold": 6}, ["landed", "left"])


def test_a_recording_of_format_1_opens_and_plays():
    with replay(build, HERE / "format_1.replay", check=False) as world:
        assert world.outcome == "typed hi at step 3"
