"""Styles are kept between frames. Whatever changes, they must equal those of a first frame."""

import random
from pathlib import Path

import numpy as np
import pytest

from stunecs import (
    Arrows,
    Bar,
    Box,
    Circle,
    DistanceJoint,
    Hidden,
    HingeJoint,
    Look,
    Mass,
    MouseJoint,
    OnScreen,
    Panel,
    Parallax,
    Parent,
    Polygon,
    Position,
    Sheet,
    Sprite,
    Text,
    Trail,
    Viewport,
)
from stunecs.ecs.resources import registry_of
from stunecs.view.instances import SHAPE
from stunecs.view.painters import paint
from stunecs.view.painters.shapes import ShapePainter

pytestmark = pytest.mark.kernels

TILES = str(Path(__file__).parents[2] / "docs" / "assets" / "tiles.png")
SHAPES = [None, Circle(0.3), Box(1, 2), Polygon([(0, 0), (1, 0), (0, 1)])]


def drawn(world):
    fields = [name for name in SHAPE.names if name != "unused"]
    return [
        (batch.poses.tobytes(), batch.page, batch.filtered)
        + tuple(
            batch.styles[name].tobytes()
            for name in (batch.page and batch.styles.dtype.names) or fields
        )
        for batch in paint(world, (960, 600)).runs()
    ]


def drawn_afresh(world):
    kept = dict(resources := registry_of(world).resources)
    for kind in [kind for kind in kept if kind.scope == "derived"]:
        del resources[kind]
    try:
        return drawn(world)
    finally:
        resources.update(kept)


def meddle(world, dice, entities):
    entity, z = dice.choice(entities), dice.choice([0, 0, 1, -1])
    extras = [
        Look(dice.choice(SHAPES), (dice.randrange(256), 0, 0), z=z),
        Sprite(Sheet(TILES, 8, 8), z=z, smooth=dice.random() < 0.1),
        Hidden(),
        Mass(1),
        OnScreen(dice.choice(["left", "top"])),
        Parallax(dice.random(), repeat=dice.random() < 0.3),
    ]
    extra, action = dice.choice(extras), dice.randrange(6)
    if action == 0 or not world.exists(entity):
        entities.append(world.spawn(Position(dice.uniform(-12, 12), 0), *extras[:2][z::2]))
    elif action == 1:
        world.despawn(entity)
    elif action == 2:
        entities.append(world.spawn(Parent(entity, (1, 1)), dice.choice(extras[:2])))
    elif action == 3 and world.has(entity, Look):
        setattr(world.get(entity, Look), dice.choice(["z", "opacity"]), dice.choice([0, 0.5]))
    elif world.has(entity, type(extra)):
        world.remove(entity, type(extra))
    else:
        world.add(entity, extra)


@pytest.mark.parametrize("scenery", [0, 4000])
def test_any_changes_give_the_picture_of_a_first_frame(world, scenery):
    dice = random.Random(scenery)
    world.camera.position = (2, 1)
    entities = [world.spawn(Position(0, 0), Look())]
    for look in (Look(Box(1, 1)), Sprite(Sheet(TILES, 8, 8))) if scenery else ():
        places = np.linspace(-20, 20, scenery), np.zeros(scenery)
        entities += dice.sample(world.spawn_many(Position.many(*places), look), 8)
    for _ in range(120):
        for _ in range(dice.choice([1, 1, 3, 12])):
            meddle(world, dice, entities)
        assert drawn(world) == drawn_afresh(world)


def test_joints_that_come_go_and_change_give_the_picture_of_a_first_frame(world):
    dice, joints = random.Random(1), []
    bodies = [world.spawn(Position(i, i % 3), Mass(1)) for i in range(30)]
    for _ in range(100):
        (a, b), place = dice.sample(bodies, 2), (dice.random(), 9)
        joints.append(dice.choice([DistanceJoint(a, b), HingeJoint(a, b), MouseJoint(a, place)]))
        world.spawn(joints[-1])
        if isinstance(old := dice.choice(joints), DistanceJoint):
            old.rope = not old.rope
        elif isinstance(old, MouseJoint):
            old.target = place
        else:
            world.despawn(bodies.pop(dice.randrange(30)))
            bodies.append(world.spawn(Position(*place), Mass(1)))
        assert drawn(world) == drawn_afresh(world)


def test_arrows_bars_panels_and_joints_that_change_give_the_picture_of_a_first_frame(world):
    body, other = (world.spawn(Position(x, 0), Mass(1), Arrows(1, 0.2)) for x in (0, 2))
    joint = world.spawn(DistanceJoint(world.spawn(Position(0, 2)), body))
    panel, bar = world.spawn(Panel(), OnScreen("left")), world.spawn(Position(1, 1), Bar(0.5))
    world.spawn_children(panel, Text("abc"))
    world.spawn(Viewport((0, 0, 0.3, 0.3), zoom=10))
    world.energy_bars()
    for change in (
        world.step,
        world.step,
        lambda: setattr(world.get(body, Arrows), "forces", 0.4),
        lambda: world.add(other, Hidden()),
        lambda: world.get(panel, Position).set((30, 40)),
        lambda: setattr(world.get(panel, OnScreen), "anchor", "top"),
        lambda: world.add(bar, Parent(panel)),
        lambda: world.spawn(Position(3, 1), Bar(0.2)),
        lambda: setattr(world.camera, "zoom", 30),
        lambda: world.add(joint, Look(color="red")),
        lambda: setattr(world.get(joint, Look), "shape", Circle(1)),
        lambda: world.remove(joint, Look),
        lambda: world.despawn(body),
        world.step,
    ):
        change()
        assert drawn(world) == drawn_afresh(world)


def test_a_fork_can_use_the_components_that_only_painters_had_asked_for(world):
    world.spawn(Position(), Look(), Mass(1))
    drawn(world)
    with world.fork() as fork:
        for one in (world, fork):
            parent = one.spawn(Position(1, 1), Mass(1), Sprite(Sheet(TILES, 8, 8)), Trail())
            one.spawn(Parent(parent, (1, 0)), Look(Box(1, 1)))
            one.run(seconds=0.1)
        assert drawn(fork) == drawn(world)


def test_a_spawn_and_a_despawn_restyle_only_their_own_rows(world, monkeypatch):
    styled, style = [], ShapePainter._convert
    monkeypatch.setattr(
        ShapePainter,
        "_convert",
        lambda self, rows: (styled.append(len(rows)), style(self, rows))[1],
    )
    first, *_ = world.spawn_many(Position(0, 0), Look(), count=1000)
    drawn(world)
    world.spawn(Position(1, 1), Look())
    world.despawn(first)
    drawn(world)
    drawn(world)
    assert styled == [1000, 2]
