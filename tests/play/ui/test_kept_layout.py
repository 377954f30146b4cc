"""Whatever is changed, what is kept between steps and frames equals what is made afresh."""

from random import Random

import pytest

from stunecs import (
    Bar,
    Box,
    Button,
    Hidden,
    KeyBinding,
    Look,
    Menu,
    OnScreen,
    Panel,
    Parent,
    Position,
    Slider,
    Style,
    Text,
    Toggle,
)
from stunecs.view.painters import paint


def nothing(world):
    pass


def words(dice):
    return "word " * dice.randrange(5)


def part(world, dice):
    return dice.choice(
        [
            lambda: Button(words(dice), nothing),
            lambda: Slider("g", -9, 0, of=(world, "gravity.y")),
            lambda: Toggle("t"),
            lambda: KeyBinding("k", "jump"),
            lambda: Bar(0.5),
            lambda: Text(words(dice), width=dice.choice([0, 90])),
            lambda: Look(Box(30, 30)),
            lambda: Panel(row=dice.random() < 0.3, max_height=dice.choice([0, 70])),
        ]
    )()


def change(world, dice):
    def some(kind):
        return dice.choice(world.query(kind) or [(0, [None])])

    def write(kind, name, value):
        entity, (component,) = some(kind)
        if entity:
            setattr(component, name, value)

    def toggle(marker):
        entity, _ = some(dice.choice([Parent, Panel, Menu]))
        if entity:
            world.remove(entity, type(marker)) if world.has(entity, type(marker)) else world.add(
                entity, marker
            )

    def fill():
        panel = some(Panel)[0] or world.spawn(Panel())
        world.spawn_children(panel, *(part(world, dice) for _ in range(3)))

    def ride():
        if entity := some(Button)[0]:
            world.spawn(Parent(entity), Look(Box(5, 5)))

    point = dice.uniform(-150, 150), dice.uniform(-150, 150)
    dice.choice(
        [
            *[fill] * 3,
            ride,
            lambda: world.spawn(part(world, dice), *[OnScreen("top")] * dice.randrange(2)),
            lambda: world.spawn(Menu(dict.fromkeys("abcdef", nothing), rows=3, offset=point)),
            lambda: world.spawn(Style(size=dice.uniform(10, 30))),
            lambda: world.despawn(some(dice.choice([Parent, Menu, Style]))[0]),
            lambda: toggle(Hidden()),
            lambda: toggle(Style(fill="red", gap=3)),
            lambda: write(Button, "label", words(dice)),
            lambda: write(Button, "enabled", dice.random() < 0.5),
            lambda: write(Text, "text", words(dice)),
            lambda: write(Text, "anchor", dice.choice(["left", "right"])),
            lambda: write(Look, "z", 0),
            lambda: write(Look, "scale", dice.uniform(1, 3)),
            lambda: write(Bar, "value", dice.random()),
            lambda: write(Panel, "scroll", point),
            lambda: write(Panel, "columns", dice.randrange(3)),
            lambda: write(Menu, "selected", dice.randrange(9)),
            lambda: write(Menu, "title", words(dice)),
            lambda: write(Position, "x", point[0]),
            lambda: setattr(world, "gravity", (0, -dice.randrange(9))),
            lambda: world.scenes.pop() if world.scenes.stack else world.scenes.push(nothing),
            lambda: world.input.scroll(dice.uniform(-2, 2)),
            *[lambda: world.input.move_mouse(point, on_screen=True)] * 2,
            *[lambda: world.input.press("mouse_left", dice.randrange(2))] * 2,
            *[lambda: world.input.tap(dice.choice(["down", "left", "enter", "tab"]))] * 3,
        ]
    )()


def drawn(world):
    """Each instance on the HUD, whichever batch it is in."""
    return sorted(
        (pose.tobytes(), style.tobytes(), batch.clip or ())
        for batch in paint(world, (480, 300)).runs(hud=True)
        for pose, style in zip(batch.poses, batch.styles, strict=True)
    )


@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 30))]
)
def test_a_world_goes_on_as_its_fresh_fork_does(world, seed):
    dice = Random(seed)
    world.input.bind("jump", "space")
    for _ in range(70):
        for _ in range(dice.randrange(1, 4)):
            change(world, dice)
        with world.fork() as fork:
            for each in (world, fork):
                each.step()
            for kind in (Parent, Look, Panel, Menu, Toggle):
                assert world.query(kind) == fork.query(kind)
            assert drawn(world) == drawn(fork)
