"""What is drawn in front of what, and what is cut off."""

import random

import numpy as np
import pytest

from stunecs import (
    Box,
    InViewport,
    Look,
    OnScreen,
    Parent,
    Position,
    Sheet,
    SortByY,
    Sprite,
    TileLayer,
    Tileset,
    Viewport,
)
from stunecs.view.painters import paint

pytestmark = pytest.mark.kernels

RED, GREEN = (255, 0, 0), (0, 255, 0)


def plain(color):
    return np.full((1, 1, 3), color, np.uint8)


@pytest.mark.parametrize(("foot", "front"), [(-0.1, RED), (0.1, GREEN)])
def test_a_tile_sorts_by_the_foot_of_its_cell(world, picture, foot, front):
    trees = TileLayer([[1], [0], [1]], [Tileset(Sheet(plain(GREEN)), size=(1, 2))], z=0)
    world.spawn(Position(0, 1), trees, SortByY())  # the feet are at y = 0 and y = -2
    world.spawn(Position(0.5, 0), Sprite(plain(RED), 1, 2), SortByY(foot))
    pixels = picture(world)
    assert tuple(pixels[280, 500]) == front
    assert tuple(pixels[320, 500]) == GREEN


@pytest.mark.parametrize(
    "make",
    [
        lambda: [Look(Box(2000, 2000), RED)],
        lambda: [Sprite(plain(RED), 2000)],
        lambda: [
            TileLayer([[1]], [Tileset(Sheet(plain(RED)), offset=(-0.5, 0.5))], cell=(2e3, 2e3))
        ],
    ],
)
def test_a_viewports_hud_stays_in_its_frame(world, picture, make):
    world.camera.background = "black"
    view = world.spawn(viewport := Viewport((0.5, 0, 1, 0.5)))
    world.spawn(Parent(world.spawn(OnScreen(), Position(), InViewport(view))), *make())
    for left in (0.5, 0.25):
        viewport.frame = left, 0, 1, 0.5
        expected = np.zeros((600, 960, 3))
        expected[300:, round(960 * left) :] = RED
        assert (picture(world) == expected).all()


def test_the_order_follows_z_then_y_then_spawning_through_any_changes(world):
    dice, things = random.Random(1), {}

    def expected_place(entity):
        z, by_y = world.get(entity, things[entity]).z, world.has(entity, SortByY)
        y = world.get(entity, Position).y
        return z, by_y, -y * by_y, things[entity] is Sprite, entity

    for turn in range(150):
        for _ in range(dice.choice([1, 5])):
            entity, action = dice.choice([*things, 0]), dice.randrange(6)
            if not entity or action < 2:
                look = dice.choice([Look(), Sprite(plain(RED))])
                things[entity := world.spawn(look)] = type(look)
                world.get(entity, Position).x = entity / 48  # so that its pixel names it
            elif action == 2:
                world.despawn(entity), things.pop(entity)
            elif action == 3:
                world.get(entity, things[entity]).z = dice.randrange(turn // 4 + 1)
            elif action == 4 and world.has(entity, SortByY):
                world.remove(entity, SortByY)
            else:
                world.add(entity, SortByY())
                world.get(entity, Position).y = dice.uniform(-5, 5)
        drawn = [round(x) for batch in paint(world, (960, 600)).runs() for x in batch.poses[:, 0]]
        assert drawn == sorted(things, key=expected_place)


def test_a_child_that_is_given_another_parent_takes_after_that_one(world, picture):
    world.camera.background = "black"
    on_hud, in_world = world.spawn(OnScreen(), Position()), world.spawn(Position())
    world.spawn(tie := Parent(on_hud), Look(Box(4, 4), RED))
    assert picture(world).any(axis=2).sum() == 4 * 4
    tie.entity = in_world
    assert picture(world).any(axis=2).sum() == 192 * 192


def test_a_child_never_shifts_against_its_parent_in_pixel_art(world, picture):
    world.camera.resolution, world.camera.zoom, world.camera.background = (32, 20), 1, "black"
    hero = world.spawn(Sprite(plain(RED), 2))
    world.spawn(Parent(hero, (4.2, 0)), Sprite(plain(GREEN), 2))
    gaps = set()
    for x in np.linspace(0, 1, 11):
        world.get(hero, Position).x = x
        row = picture(world, (96, 60))[30]
        gaps.add(row[:, 1].argmax() - row[:, 0].argmax())
    assert gaps == {3 * 4}
