"""Styles, pictures, words and dialogue."""

import numpy as np
import pytest

from stunecs import (
    Button,
    InvalidTypeError,
    InvalidValueError,
    KeyBinding,
    Markup,
    Menu,
    NineSlice,
    NotFoundError,
    OnScreen,
    Panel,
    Script,
    Sheet,
    Sprite,
    Style,
    Text,
    World,
)
from stunecs.testing import click_on

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def choose(world, what):
    world.outcome = what


def plain(color):
    return NineSlice(np.full((3, 3, 3), color, np.uint8), 1)


def extent(image, color):
    """The width and the height of what has that colour."""
    rows, columns = (image == color).all(axis=2).nonzero()
    return (np.ptp(columns) + 1, np.ptp(rows) + 1) if len(rows) else None


def a_panel(world, *more):
    world.spawn_children(world.spawn(Panel(), *more), Text("Title"), Button("Play"))


PARTS = [
    lambda world, *more: world.spawn(Menu({"Play": World.quit}, "Title"), *more),
    lambda world, *more: world.spawn(Script().say("Hello", "Ada"), *more),
    a_panel,
]


@pytest.mark.parametrize("spawn", PARTS)
@pytest.mark.parametrize(
    "settings",
    [{"font": "mono"}, {"size": 8}, {"color": "red"}, {"padding": 40}, {"panel": plain(RED)}],
)
def test_a_style_holds_alike_on_a_part_and_for_the_world(picture, spawn, settings):
    def shot(own, worldwide):
        with World() as world:
            if worldwide:
                world.spawn(Style(**settings))
            spawn(world, *[Style(**settings)] * own)
            world.run(seconds=0.05)
            return picture(world, (320, 200))

    styled = shot(True, False)
    assert (styled != shot(False, False)).any()
    assert (styled == shot(False, True)).all()


def test_a_part_overrides_only_what_it_gives_even_with_a_default(world, picture):
    world.spawn(Style(size=40, fill=RED, rounding=0))
    world.spawn(Button("", width=100), OnScreen(), style := Style(fill=GREEN))
    assert extent(picture(world), GREEN) == (100, 76)
    style.size = 18
    assert extent(picture(world), GREEN) == (100, 34)
    world.add(world.query(Button)[0][0], Style(size=18))
    assert extent(picture(world), RED) == (100, 34)


def test_a_scenes_style_goes_with_it_and_spares_what_it_covers(world, picture):
    world.spawn(Button("", width=100), OnScreen("top"))
    world.scenes.push(lambda world: world.spawn(Style(fill=RED)))
    assert extent(picture(world), RED) is None
    world.spawn(Button("", width=50), OnScreen())
    assert extent(picture(world), RED)[0] == 50
    world.scenes.pop()
    world.spawn(Button("", width=50), OnScreen())
    assert extent(picture(world), RED) is None


def test_a_scripts_style_ends_with_it(world):
    world.spawn(Script().say("Hello", seconds=0.05), Style(size=40))
    world.run(seconds=0.2)
    assert world.query() == []


@pytest.mark.parametrize("size", [(960, 600), (1920, 1200)])
def test_a_nine_slice_keeps_its_corners_and_stretches_the_rest(world, picture, size):
    pixels = np.full((6, 8, 3), GREEN, np.uint8)
    pixels[:2, :3], pixels[2:5, 3:7] = RED, BLUE
    frame = NineSlice(pixels, (3, 2, 1, 1), scale=4)
    world.spawn(Button("", width=200, height=100), OnScreen(), Style(button=frame))
    image, zoom = picture(world, size), size[0] // 960
    sizes = [extent(image, color) for color in (RED, GREEN, BLUE)]
    assert sizes == [(x * zoom, y * zoom) for x, y in ((12, 8), (200, 100), (184, 88))]


def test_each_state_shows_its_own_picture(world, picture):
    states = ("button", "hovered", "pressed", "focused", "disabled")
    world.spawn(Style(**{name: plain((n, 0, 0)) for n, name in enumerate(states)}))
    world.spawn(button := Button(""), OnScreen())
    seen = []
    for change in (
        lambda: world.input.move_mouse((300, 0), on_screen=True),
        lambda: world.input.move_mouse((0, 0), on_screen=True),
        lambda: world.input.press("mouse_left"),
        lambda: (world.input.release("mouse_left"), world.input.tap("tab")),
        lambda: setattr(button, "enabled", False),
    ):
        change()
        world.step()
        if len(seen) == 3:
            button.focused = True
        seen.append(states[picture(world)[300, 480, 0]])
    assert seen == [*states]


def test_an_icon_is_the_frame_that_was_asked_for(world, picture):
    icons = Sheet(np.array([[RED, GREEN]], np.uint8).repeat(8, 0).repeat(8, 1), 8, 8)
    world.spawn(button := Button("", icon=icons, frame=1, width=60), OnScreen())
    assert (extent(picture(world), GREEN), extent(picture(world), RED)) == ((40, 40), None)
    button.frame = 0
    assert extent(picture(world), RED) == (40, 40)
    with pytest.raises(InvalidValueError, match=r"Button\.frame must be between 0 and 1"):
        world.spawn(Button("", icon=icons, frame=2))
    with pytest.raises(InvalidTypeError, match=r"Button\.icon .* the Sprite's image and frame"):
        Button("", icon=Sprite(icons, frame=1))


def test_a_label_is_drawn_again_when_only_its_markup_changes(world, picture):
    world.spawn(button := Button(Markup("[#ff0000]██[/]")), OnScreen())
    assert extent(picture(world), RED)
    button.label = Markup("[#00ff00]██[/]")
    assert extent(picture(world), GREEN)


def test_every_word_can_be_replaced(world, picture):
    world.spawn(
        Style(words=dict.fromkeys(Style.WORDS, "") | {"Next": "Weiter"}, color=RED, size=40)
    )
    world.input.bind("jump", "space")
    world.spawn(binding := KeyBinding("", "jump"), OnScreen())
    assert extent(picture(world), RED) is None
    click_on(world, binding.label)
    assert extent(picture(world), RED) is None
    world.spawn(Script().say("Hallo").call(choose, "read"))
    world.run(seconds=5.1)
    click_on(world, "Weiter")
    assert world.outcome == "read"


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: Style(words={"next": "Weiter"}), NotFoundError, "Next"),
        (lambda: Style(words="Weiter"), InvalidTypeError, "Style.words"),
        (lambda: Style(panel="frame.png"), InvalidTypeError, "NineSlice"),
        (lambda: Style(gap=-1), InvalidValueError, "Style.gap"),
        (lambda: NineSlice(np.zeros((8, 8, 3)), 4), InvalidValueError, "no middle"),
        (lambda: NineSlice(np.zeros((8, 8, 3)), (1, 2)), InvalidTypeError, "one number or four"),
        (lambda: Script().say("Hi", choices=["Yes"]), InvalidTypeError, "choices"),
    ],
)
def test_a_bad_style_is_named(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_a_dialogue_is_typed_out_beside_its_portrait_and_offers_choices(world, picture, tap):
    face, choices = np.full((4, 4, 3), RED, np.uint8), {"No": None, "Yes": (choose, "yes")}
    script = Script().say("0123456789", portrait=face, choices=choices, speed=10)
    world.spawn(script)
    world.run(seconds=0.5)
    assert world.single(Text).reveal == pytest.approx(0.5, abs=0.04)
    assert extent(picture(world), RED) == pytest.approx((90, 90), abs=1)
    tap("down", "enter")
    assert (world.single(Text).reveal, world.outcome) == (1, None)
    tap("enter")
    assert (world.outcome, world.query()) == ("yes", [])
