"""Games played with real touch events, on a phone that is upright and on one that is sideways."""

import pytest

from stunecs import Vec2
from stunecs.tools.starter import write_starter

pytestmark = pytest.mark.browser

UPRIGHT, SIDEWAYS = (390, 720), (720, 390)
BOXES = """(selector) => [...document.querySelectorAll(selector)]
  .filter((one) => one.checkVisibility()).map((one) => one.getBoundingClientRect().toJSON())"""
# The middle and the size of the menu's first button, in screen units.
FIRST_ROW = """
from stunecs.play.ui.layout import Layouts
box = Layouts.of(world).owner.choices[0]
game.row = [*box.middle], [*box.size]
"""
FOX = "world.query(Character, Position)[0][1][1]"


def middle(visitor, selector):
    [box] = visitor.page.evaluate(BOXES, selector)
    return Vec2(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def control(visitor, name):
    return middle(visitor, f".control[data-name={name}]")


def tap(visitor, selector):
    """This presses and lifts at once, so that no delay turns it into a long press."""
    visitor.page.touchscreen.tap(*middle(visitor, selector))
    visitor.page.wait_for_selector(selector, state="hidden")


def turn(visitor, size):
    """It returns once the page has heard of it."""
    if visitor.page.evaluate("[innerWidth, innerHeight]") != [*size]:
        visitor.page.evaluate("void (turned = new Promise((done) => (onresize = done)))")
        visitor.page.set_viewport_size({"width": size[0], "height": size[1]})
        visitor.page.evaluate("turned.then(() => {})")
    for _ in range(4):  # the controls' band may change the canvas's size once more
        visitor.play(1)


def choose_the_first_row(visitor):
    visitor.do(FIRST_ROW)
    (x, y), (_, height) = visitor.ask("game.row")
    top, bottom = (visitor.on_page((x, y + way * height / 2))[1] for way in (1, -1))
    assert round(bottom - top, 6) >= 44
    visitor.fingers.tap(*visitor.on_page((x, y)))
    visitor.play(3)
    visitor.play(1)


def assert_the_controls_suit_a_thumb(visitor, size):
    boxes = visitor.page.evaluate(BOXES, ".control")
    for box in boxes:
        assert min(box["width"], box["height"]) >= 44
        assert 0 <= box["left"] < box["right"] <= size[0]
        assert 0 <= box["top"] < box["bottom"] <= size[1]
        overlapping = [
            other
            for other in boxes
            if other["left"] < box["right"] and box["left"] < other["right"]
            if other["top"] < box["bottom"] and box["top"] < other["bottom"]
        ]
        assert overlapping == [box]


def test_the_starter_is_paused_and_won(visit, tmp_path):
    game, _ = write_starter(tmp_path / "drone_flight")
    visitor = visit(game.parent, phone=UPRIGHT)
    visitor.start_afresh()
    for size in (UPRIGHT, SIDEWAYS):
        turn(visitor, size)
        assert visitor.page.is_hidden("#turn")
        assert_the_controls_suit_a_thumb(visitor, size)

        visitor.fingers.tap(*control(visitor, "pause"))
        time = visitor.ask("world.time")
        visitor.play(1)
        assert visitor.ask("world.time") == time
        tap(visitor, "#resume")

        stick = control(visitor, "stick")
        assert stick.x < size[0] / 2
        visitor.fingers.down(1, *stick)
        while way := visitor.way_to_the_star():
            x, y = way
            visitor.fingers.move(1, *(stick + Vec2(x, -y).normalized() * 50))
            visitor.play(6)
        visitor.fingers.up(1)
        assert visitor.ask("world.outcome") == "won"
        assert visitor.page.evaluate(BOXES, ".control") == []
        choose_the_first_row(visitor)
        assert visitor.ask("[world.outcome, world.input.axis('horizontal')]") == [None, 0]
    assert visitor.complaints == []


def test_the_platformers_hero_runs_and_jumps_at_once(visit):
    visitor = visit("platformer", phone=SIDEWAYS)
    visitor.stop_the_clock()
    for size in (SIDEWAYS, UPRIGHT):
        visitor.do("game._restart()")
        turn(visitor, size)
        assert visitor.page.is_visible("#turn") == (size == UPRIGHT)
        if size == UPRIGHT:
            tap(visitor, "#stay")
        choose_the_first_row(visitor)
        visitor.play(60)
        assert_the_controls_suit_a_thumb(visitor, size)

        stick, jump = control(visitor, "stick"), control(visitor, "jump")
        assert stick.x < size[0] / 2 < jump.x
        start = Vec2(*visitor.ask(f"[*{FOX}]"))
        visitor.fingers.down(1, *(stick + (50, 0)))
        visitor.fingers.down(2, *jump)
        visitor.play(15)
        assert visitor.ask("[world.input.axis('horizontal'), world.input.held('jump')]") == [
            1,
            True,
        ]
        assert min(Vec2(*visitor.ask(f"[*{FOX}]")) - start) > 0.5
        visitor.fingers.up(2)
        visitor.play(2)
        assert visitor.ask("[world.input.axis('horizontal'), world.input.held('jump')]") == [
            1,
            False,
        ]

        visitor.fingers.tap(*control(visitor, "pause"))  # the game's own, with the stick still held
        visitor.play(3)
        assert visitor.ask("world.single(Menu).title") == "Paused"
        visitor.play(1)
        assert visitor.ask("world.input.strength('stick_right')") == 0
        visitor.fingers.up(1)
    assert visitor.complaints == []


OWN_LAYOUT = """
from stunecs import *

world = World()
world.input.bind("fire", "f")
world.input.touch_controls = [TouchControl("fire", "<b>", anchor="top-left", offset=(60, -50))]
world.spawn(Position(0, 200), OnScreen(), Panel(keys=False))
world.spawn_children(world.single_entity(Panel), TextField("Name"))
run(world)
"""
# Notes each event during which the unseen input element is given the focus.
FOCUSED = """() => {
  globalThis.during = [];
  const input = document.querySelector("body > input");
  const focus = input.focus.bind(input);
  input.focus = () => (during.push(globalThis.event?.type), focus());
}"""


def test_fingers_a_games_own_button_and_a_text_field(visit):
    visitor = visit(OWN_LAYOUT, phone=SIDEWAYS)
    visitor.stop_the_clock()
    turn(visitor, SIDEWAYS)
    assert visitor.page.inner_text(".control") == "<b>"
    visitor.fingers.down(7, *(fire := control(visitor, "fire")))
    visitor.fingers.down(8, *visitor.on_page((100, -100)))
    visitor.fingers.down(9, *visitor.on_page((-200, -40)))
    visitor.play(2)
    touches = "[[one.finger, *map(round, one.on_screen)] for one in world.input.touches]"
    assert (fire, visitor.ask("world.input.held('fire')")) == ((60, 50), True)
    assert visitor.ask(touches) == [[1, 100, -100], [2, -200, -40]]
    visitor.fingers.up(8)
    visitor.fingers.move(9, *visitor.on_page((-260, -40)))
    visitor.play(3)
    assert visitor.ask(touches) == [[2, -260, -40]]
    for finger in (7, 9):
        visitor.fingers.up(finger)

    # A phone opens its keyboard only if the focus moves while the tap is being handled.
    visitor.page.evaluate(FOCUSED)
    visitor.fingers.tap(*visitor.on_page((0, 200)))
    assert visitor.page.evaluate("during") == ["pointerup"]
    visitor.play(3)
    visitor.keyboard.insert_text("Zoë")
    visitor.play(2)
    assert visitor.ask("world.single(TextField).value") == "Zoë"
    assert visitor.complaints == []
