"""Clips and their callbacks, as release 0.3.0 saved them."""

from pathlib import Path

import cinema_1
import pytest

from stunecs import Animation, Sprite

pytestmark = pytest.mark.filterwarnings("error")


def test_a_swing_strikes_and_ends(world):
    world.load(Path(cinema_1.__file__).with_suffix(".save"))
    (_, (sprite, animation)), *_ = world.query(Sprite, Animation)
    assert (animation.clip, sprite.frame, animation.on_end.function) == ("swing", 2, cinema_1.rest)
    world.run(seconds=0.3)
    assert (world.damage, animation.clip, sprite.frame) == (7, "idle", 0)
