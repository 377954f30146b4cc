import numpy as np
import pytest

from stunecs import (
    Bar,
    Box,
    Button,
    Drag,
    Hidden,
    InvalidTypeError,
    InvalidValueError,
    KeyBinding,
    Look,
    Mass,
    Menu,
    NotFoundError,
    OnScreen,
    Panel,
    Parent,
    Position,
    Resource,
    Slider,
    Style,
    Text,
    TextField,
    Toggle,
    Widget,
    World,
    replay,
)
from stunecs.play.ui.interaction import work_widgets_between_steps
from stunecs.testing import click_on


class Notes(Resource):
    def __init__(self, world):
        self.heard, self.name, self.lives, self.easy = [], "", 3, False


def note(world, *words):
    Notes.of(world).heard.append(words[0] if len(words) == 1 else words)


def tap(world, *keys):
    for key in keys:
        world.input.tap(key)
        world.step()


def form(world):
    notes = Notes.of(world)
    world.input.bind("jump", "space", "pad_a")
    *_, row = world.spawn_children(
        world.spawn(Panel(back=(note, "back"))),
        Text("Options"),
        Slider("Lives", 1, 9, of=(notes, "lives"), step=1, on_change=note),
        Toggle("Easy", of=(notes, "easy")),
        TextField("Name", of=(notes, "name"), on_submit=note, limit=5),
        KeyBinding("Jump", "jump"),
        Panel(row=True),
    )
    world.spawn_children(
        row, *(Button(word, (note, word), enabled=word != "Off") for word in ("No", "Off", "Yes"))
    )
    world.step()
    return notes


@pytest.mark.parametrize("size", [(960, 600), (1920, 600), (600, 900)])
def test_the_mouse_works_each_widget(world, size):
    world.input.resize_window(size)
    notes = form(world)
    click_on(world, "Lives", value=7)
    click_on(world, "Easy")
    click_on(world, "Name")
    world.input.write("=Zoë\n<b>")
    tap(world, "enter")
    click_on(world, "Yes")
    assert (notes.heard, notes.easy, type(notes.lives)) == ([7, "=Zoë<", "Yes"], True, int)
    with pytest.raises(AssertionError, match="nothing that can be used says 'Off'"):
        click_on(world, "Off")


@pytest.mark.parametrize(
    ("down", "right", "choose", "back"),
    [("down", "right", "enter", "escape"), ("pad_down", "stick_right", "pad_a", "pad_b")],
)
def test_keys_and_the_pad_work_them_too(world, down, right, choose, back):
    notes = form(world)
    tap(
        world,
        right,
        down,
        choose,
        down,
        "pad_y",
        "pad_right_shoulder",
        down,
        down,
        right,
        choose,
        back,
    )
    assert (notes.heard, notes.easy, notes.name) == ([4, "Yes", "back"], True, "B")


def test_a_held_key_repeats_and_text_is_edited_at_the_caret(world):
    notes = form(world)
    world.input.press("right")
    world.run(seconds=1.2)
    world.input.release("right")
    tap(world, "tab", "tab")
    world.input.write("abcd")
    tap(world, "left", "backspace", "home", "delete")
    world.input.write("x")
    tap(world, "end", "backspace")
    assert (notes.lives, notes.name) == (9, "xb")


def test_a_binding_takes_the_next_key_and_keeps_the_pads_button(world):
    notes = form(world)
    for key in ("j", "escape", "pad_x"):
        click_on(world, "Jump")
        tap(world, key, "f9")
    assert (world.input.bindings["actions"]["jump"], notes.heard) == (["j", "pad_x"], [])


def test_the_game_sees_nothing_that_a_widget_has_used(world):
    seen = []
    world.spawn(Button("Fire"))
    world.spawn(field := TextField("Chat"))
    keys = world.input
    world.add_processor(
        lambda w, dt: seen.append((keys.held("mouse_left"), keys.axis("horizontal")))
    )
    click_on(world, "Fire")
    click_on(world, "Chat")
    keys.write("d")
    tap(world, "d")
    assert (field.value, set(seen)) == ("d", {(False, 0)})
    keys.move_mouse((0, 0))
    tap(world, "mouse_left", "d")
    assert seen[-2:] == [(True, 0), (False, 1)]


def test_a_press_that_ends_elsewhere_is_no_click(world):
    world.spawn(Button("Go", (note, "go")), OnScreen())
    world.input.press("mouse_left")
    world.step()
    world.input.move_mouse((300, 0), on_screen=True)
    world.input.release("mouse_left")
    world.step()
    assert Notes.of(world).heard == []


@pytest.mark.parametrize("size", [(480, 300), (900, 300), (300, 500)])
@pytest.mark.parametrize("anchor", ["top-left", "right", "bottom"])
@pytest.mark.parametrize("letterbox", [False, True])
def test_a_button_is_hit_where_it_is_drawn(world, picture, size, anchor, letterbox):
    world.camera.letterbox = letterbox
    world.spawn(Button("", (note, "hit")), OnScreen(anchor), Style(fill="red"))
    rows, columns = np.nonzero(picture(world, size)[..., 0] > 200)
    unit = min(size[0] / 960, size[1] / 600)
    world.input.resize_window(size)
    for column in (columns.min() - 2, columns.min() + 2, columns.max() - 1, columns.max() + 3):
        world.input.move_mouse(
            ((column - size[0] / 2) / unit, (size[1] / 2 - rows.mean()) / unit), on_screen=True
        )
        tap(world, "mouse_left", "f9")
    assert Notes.of(world).heard == ["hit", "hit"]


def test_a_panel_stacks_what_is_shown_and_follows_changes(world):
    panel = world.spawn(Panel())
    first, second, third = world.spawn_children(panel, *(Look(Box(50, 20)) for _ in range(3)))
    world.step()
    assert [world.get(e, Position).y for e in (first, second, third)] == pytest.approx(
        [27.2, 0, -27.2]
    )
    world.add(second, Hidden())
    world.run(seconds=0.05)
    assert world.get(first, Position).y == pytest.approx(13.6)
    world.despawn(panel)
    assert world.query() == []


def test_the_newest_of_panels_and_menus_has_the_keys(world):
    def dialog(world):
        world.spawn_children(world.spawn(Panel(), OnScreen("top")), Button("Ok", (note, "panel")))

    world.spawn(Menu({"Go": (note, "menu")}))
    world.spawn(Button("Under", (note, "under")))
    world.scenes.switch(dialog)
    tap(world, "enter")
    world.scenes.push(lambda world: world.spawn(Menu({"Stop": (note, "over")})))
    tap(world, "enter")
    with pytest.raises(AssertionError, match="nothing"):
        click_on(world, "Under")
    click_on(world, "Stop")
    assert Notes.of(world).heard == ["panel", "over", "over"]


def test_z_puts_panels_and_menus_in_order(world, picture):
    world.spawn(OnScreen(), Look(Box(4000, 4000), "black", z=500))
    world.spawn(menu := Menu({"Go": note}, z=400))
    world.spawn_children(panel := world.spawn(Panel()), Text("Hi"), Button("Go"))
    assert picture(world).max() == 0
    world.add(panel, Style(z=600))
    world.step()
    assert picture(world).max() == 255
    world.despawn(panel)
    menu.z = 501
    assert picture(world).max() == 255


def lab():
    world = World()
    ball = world.spawn(Mass(1))
    world.add_processor(drag := Drag())
    world.spawn(Slider("Drag", 0, 2, of=(drag, "linear")))
    world.spawn(Slider("Mass", 1, 5, of=(world.get(ball, Mass), "value")))
    world.spawn(Slider("g", -20, 0, of=(world, "gravity.y")))
    return world


def test_sliders_work_while_the_world_stands_still_and_a_replay_has_it(tmp_path):
    with lab() as world, world.record_input(tmp_path / "replay"):
        world.input.resize_window((1600, 600))
        world.run(seconds=0.1)
        click_on(world, "g", value=-5)
        snapshot = world.snapshot()
        for mass in (5, 4):
            world.restore(snapshot)
            world.enabled = False
            click_on(world, "Drag", value=2)
            click_on(world, "Mass", value=mass)
            work_widgets_between_steps(world)
            world.enabled = True
            world.run(seconds=mass * 5)
        assert world.momentum().y / 4 == pytest.approx(-4 * 5 / 2, rel=1e-3)
        end = world.momentum()
    with replay(lab, tmp_path / "replay") as world:
        assert world.momentum() == end


def test_a_binding_follows_a_fork_and_a_load(tmp_path):
    with lab() as world, lab() as loaded:
        world.save(tmp_path / "save")
        loaded.load(tmp_path / "save")
        with world.fork() as fork:
            for copy in (fork, loaded):
                click_on(copy, "Mass", value=3)
                click_on(copy, "Drag", value=1)
                [drag] = [one for one in copy.processors if isinstance(one, Drag)]
                assert (copy.single(Mass).value, drag.linear) == pytest.approx((3, 1))
        assert world.single(Mass).value == 1


def test_a_health_bar_rides_on_its_body_and_shows_its_share(world, picture):
    body = world.spawn(Position(2, 0))
    world.spawn(
        Parent(body, (0, 1)),
        bar := Bar(high=4, of=(Notes.of(world), "lives"), color="red", width=100),
    )
    rows, columns = np.nonzero(picture(world)[..., 0] > 200)
    assert (columns.min(), columns.max(), rows.mean()) == pytest.approx((526, 600, 251.5), abs=1)
    assert isinstance(bar, Widget)


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda w: Slider("x", 1, 1), InvalidValueError, "Slider.low"),
        (lambda w: Slider("x", of=(w, "gravty")), NotFoundError, "gravity"),
        (lambda w: Slider("x", of=(w, "integrator")), InvalidTypeError, "integrator"),
        (lambda w: Slider("x", of=(w, "__class__")), InvalidValueError, "private"),
        (lambda w: Toggle("x", of=True), InvalidTypeError, "Toggle.of"),
        (lambda w: Slider("x", on_change=lambda world: 0), InvalidTypeError, "world, value"),
        (lambda w: KeyBinding("x", "fly"), NotFoundError, "fly"),
        (lambda w: Bar(high=0), InvalidValueError, "Bar.high"),
    ],
)
def test_a_bad_widget_is_named_and_nothing_is_spawned(world, make, error, words):
    panel = world.spawn(Panel())
    with pytest.raises(error, match=words):
        world.spawn_children(panel, Text("first"), make(world))
    assert len(world.query()) == 1


def test_what_is_later_put_on_a_widget_is_drawn_at_its_depth(world):
    [button] = world.spawn_children(world.spawn(Panel()), Button("go", print))
    early, late = Text("early"), Text("late")
    for text in (early, late):
        world.spawn(Parent(button), text)
        world.run(seconds=0.1)
    assert late.z == early.z > 0
