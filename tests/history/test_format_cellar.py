"""A crouch, a dash and a playback, as release 0.3.0 saved them."""

from pathlib import Path

import cellar_1
import pytest

from stunecs import Character, Collider, Position, Velocity, World

pytestmark = pytest.mark.filterwarnings("error")


def test_the_cellar_goes_on(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent / "samples")
    with World() as world:
        world.load("cellar_1.save")
        [(_, (legs, collider, position))] = world.query(Character, Collider, Position)
        assert (legs.crouching, collider.shape) == (True, legs.crouch_shape)
        world.run(seconds=29 * world.dt)
        assert (position.x, collider.shape) == (pytest.approx(5, abs=0.01), cellar_1.TALL)
        assert world.ghost.world.single(Velocity).y == pytest.approx(-5)
