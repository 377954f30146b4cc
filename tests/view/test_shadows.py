"""How far each light shines, read from the shadow map that a frame is drawn with."""

import numpy as np
import pytest

from stunecs import (
    Box,
    Circle,
    Collider,
    Fixture,
    Hidden,
    Light,
    Mass,
    Parent,
    Position,
    Rotation,
    Velocity,
    Viewport,
)
from stunecs.view.painters import paint

pytestmark = pytest.mark.kernels


@pytest.fixture(autouse=True)
def dark(world):
    world.gravity, world.camera.position, world.camera.ambient = (0, 0), (0, 0), "black"


def shadow_maps(world, alpha=1.0):
    canvas = paint(world, (960, 600), alpha)
    batches = [b for one in (canvas, *canvas.insets) for b in one.runs() if b.ambient is not None]
    return [b.page.pixels.view(np.float32)[: len(b.poses) - 1, :, 0] for b in batches]


def reach_eastward(world, radius=9):
    rays = shadow_maps(world)[0][0]
    return pytest.approx(radius * rays[len(rays) // 2], rel=1e-3)


@pytest.mark.parametrize(
    ("collider", "reach"),
    [
        (Collider(Box(1, 2)), 1.5),
        (Collider(Box(1, 2), mask=0), 9),
        (Collider(Box(1, 2), sensor=True), 9),
        (Collider(Box(1, 2), layer=2), 9),
        (Collider(Fixture(Box(1, 2), sensor=True)), 9),
        (Collider(Fixture(Box(1, 2), sensor=False), sensor=True), 1.5),
        (Collider(Fixture(Box(1, 2), layer=1), layer=2), 1.5),
        (Collider(Fixture(Box(1, 2), mask=1), mask=0), 1.5),
        (Collider([Fixture(Box(1, 2), mask=0), Box(1, 2, offset=(2, 0))]), 3.5),
        (Collider([Fixture(Box(1, 2), layer=2), Box(1, 2, offset=(2, 0))]), 3.5),
    ],
)
def test_each_shape_casts_by_its_own_filter(world, collider, reach):
    world.spawn(Light(9, mask=1))
    world.spawn(Position(2, 0), collider, Hidden())
    assert reach_eastward(world) == reach


def test_a_light_is_not_shadowed_by_its_own_body(world):
    shapes = [Box(1, 1), Circle(0.4, offset=(0.8, 0))]
    hero = world.spawn(Light(9), Mass(1), Collider(shapes))
    world.spawn(Parent(hero, (2, 0)), Collider(Box(0.2, 1)))
    assert reach_eastward(world) == 9
    world.spawn(Parent(hero, (-1, 0)), world.remove(hero, Light))
    assert reach_eastward(world) == 9


def test_a_lamp_that_hangs_on_a_wall_does_not_shine_through_it(world):
    wall = world.spawn(Position(2, 0), Collider(Box(1, 2)))
    world.spawn(Parent(wall, (-2, 0)), Light(9))
    assert reach_eastward(world) == 1.5


def test_a_frame_in_which_only_the_camera_moves_redoes_no_shadow(world):
    world.spawn(Position(0.3, 0.7), Light(4))
    world.spawn(Position(2, 0), Collider(Box(1, 2)))
    world.spawn(Position(-9, 0), Mass(1), Velocity(0, 1), Collider(Circle(1)))
    (page,) = (b.page for b in paint(world, (960, 600)).runs() if b.ambient is not None)
    writes = page.writes
    for _ in range(5):
        world.camera.position += (0.0137, 0.01)
        world.step()
        paint(world, (960, 600))
    assert page.writes == writes


@pytest.mark.parametrize("seed", range(4))
def test_shadows_that_have_followed_changes_are_those_of_a_new_world(world, seed):
    dice, things = np.random.default_rng(seed), []
    if seed % 2:
        world.spawn(Viewport((0.5, 0, 1, 1)))
    lights = [Light(6, mask=1), Light(3, mask=1)]
    lamps = [world.spawn(Position(x, 0), one) for x, one in zip((-2, 3), lights, strict=True)]
    for _ in range(60):
        kind, place = dice.integers(10) if things else 0, dice.uniform(-5, 5, 2)
        thing = things and things[dice.integers(len(things))]
        if kind < 2:
            shape = (Box(1, 2), Circle(0.5))[dice.integers(2)]
            collider = Collider(shape, layer=dice.integers(1, 4), group=1)
            things.append(world.spawn(Position(*place), Rotation(1), collider))
        elif kind == 2:
            world.despawn(thing)
            things = [one for one in things if world.exists(one)]
        elif kind == 3:
            world.get(thing, Position).set(place)
        elif kind == 4:
            world.get(thing, Collider).mask ^= -1
        elif kind == 5 and not world.has(thing, Parent):
            world.add(thing, Velocity(*place))
        elif kind == 6:
            lights[dice.integers(2)].mask = dice.integers(1, 4)
        elif kind == 7:
            world.get(lamps[dice.integers(2)], Position).set(place)
        elif kind == 8:
            things.append(world.spawn(Parent(thing, (1, 0)), Collider(Box(1, 1))))
        elif kind == 9 and world.has(thing, Velocity):
            world.remove(thing, Velocity)
        world.step()
        with world.fork() as fork:
            for ours, theirs in zip(shadow_maps(world, 0.5), shadow_maps(fork, 0.5), strict=True):
                assert np.allclose(ours, theirs, atol=1e-4)
