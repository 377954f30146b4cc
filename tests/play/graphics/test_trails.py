import numpy as np
import pytest

from stunecs import Hidden, Look, Position, Trail, Velocity
from stunecs.play.graphics.trails import Strokes

pytestmark = pytest.mark.kernels


def strokes(world):
    return Strokes.of(world).visible()


def test_a_trail_covers_the_last_seconds_in_bounded_memory(world):
    world.spawn(Velocity(2, 0), Trail(seconds=0.5), Look(color="red"))
    world.run(10)
    trail = strokes(world)
    assert trail["start"][0] == pytest.approx((19, 0), abs=0.04)
    assert trail["end"][-1] == pytest.approx((20, 0))
    np.testing.assert_allclose(trail["start"][1:], trail["end"][:-1])
    assert (trail["color"] == (255, 0, 0, 255)).all()
    assert len(Strokes.of(world)._strokes) < 100


def test_jumps_and_hidden_entities_leave_no_line(world):
    comet = world.spawn(Velocity(0.6, 0), Trail())
    world.spawn(Velocity(9, 9), Trail(), Hidden())
    world.step()
    world.get(comet, Position).set((50, 50))
    world.step()
    trail = strokes(world)
    np.testing.assert_allclose(trail["end"] - trail["start"], [(0.01, 0)] * 2)


def test_a_trail_fades_after_its_entity_has_gone(world):
    comet = world.spawn(Velocity(1, 0), Trail(seconds=1))
    world.run(1)
    world.despawn(comet)
    world.run(0.5)
    assert len(strokes(world)) == pytest.approx(30, abs=1)
    world.run(0.6)
    assert not len(strokes(world))


def test_a_trail_follows_changes_to_its_look_and_stops_while_hidden(world):
    entity = world.spawn(Velocity(1, 0), Trail(), look := Look(color="red"))
    world.step()
    look.color, world.get(entity, Trail).width = "blue", 5
    world.step()
    world.add(entity, Hidden())
    world.step()
    assert strokes(world)["color"].tolist() == [[255, 0, 0, 255], [0, 0, 255, 255]]
    assert strokes(world)["width"].tolist() == [2, 5]
