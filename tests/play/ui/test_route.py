"""Input goes to one place: what is drawn on top, or what has the focus."""

import itertools
from random import Random

import numpy as np
import pytest

from stunecs import (
    Box,
    Button,
    Circle,
    Clickable,
    Hidden,
    InvalidTypeError,
    InViewport,
    Look,
    Menu,
    OnScreen,
    Panel,
    Parallax,
    Position,
    Rotation,
    SortByY,
    Sprite,
    StateError,
    Style,
    TextField,
    Viewport,
    World,
    screenshot,
)
from stunecs.play.input.routing import is_free
from stunecs.testing import click_on, drag_mouse, hold
from stunecs.view.projection import screen_point

ANCHORS = ("center", "top-left", "right", "bottom")


def note(world, *words):
    world.heard.append(words[-1])


def resume(world):
    world.scenes.pop()


def menu(world):
    world.spawn(Menu({"Resume": resume}, back=resume))


def panel(world):
    world.spawn_children(world.spawn(Panel(back=resume)), Button("Resume", resume))


@pytest.fixture(autouse=True)
def _hear(world):
    world.heard = []


def watch(world, dt):
    for name, how in itertools.product(world.watched, ("pressed", "held", "released")):
        if getattr(world.input, how)(name):
            world.heard.append(how)


@pytest.mark.parametrize("screen", [menu, panel])
@pytest.mark.parametrize("control", ["space", "escape", "pad_a", "mouse_left"])
def test_what_closed_a_screen_is_hidden_until_it_is_let_go(world, screen, control):
    world.input.bind("jump", control)
    world.watched = (control, "jump")
    world.add_processor(watch)
    world.scenes.push(screen)
    world.step()
    hold(world, control, seconds=0.1)
    world.run(seconds=0.1)
    assert (world.scenes.stack, world.heard) == ((), [])
    hold(world, control, seconds=0)
    assert world.heard == ["pressed", "held"] * 2


@pytest.mark.parametrize("way", ["restore", "load"])
def test_it_stays_hidden_after_going_back(world, way, tmp_path):
    world.scenes.push(menu)
    world.input.press("space")
    world.step()
    snapshot = world.snapshot()
    world.save(tmp_path / "save")
    world.input.release("space")
    world.run(seconds=0.1)
    world.restore(snapshot) if way == "restore" else world.load(tmp_path / "save")
    world.step()
    assert not world.input.held("space")


def test_a_key_held_through_a_pause_is_still_the_games(world, tap):
    world.input.press("right")
    world.step()
    world.scenes.push(panel)
    tap("enter")
    assert (world.scenes.stack, world.input.axis("horizontal")) == ((), 1)


def test_a_menu_leaves_left_and_right_to_the_game(world):
    menu(world)
    hold(world, "left", "up", seconds=0)
    assert (world.input.axis("horizontal"), world.input.axis("vertical")) == (-1, 0)


def test_a_click_that_ends_in_another_scene_chooses_nothing_there(world):
    world.scenes.switch(lambda world: world.spawn(Menu({"Old": (note, "old")})))
    hold(world, "mouse_left", seconds=0.1)
    world.scenes.switch(lambda world: world.spawn(Menu({"New": (note, "new")})))
    world.run(seconds=0.1)
    assert world.heard == []


def buttons(world, labels="abcd"):
    root = world.spawn(Panel())
    entities = world.spawn_children(root, *(Button(label, (note, label)) for label in labels))
    return root, dict(zip(labels, entities, strict=True))


@pytest.mark.parametrize("screen", [menu, panel])
def test_the_focus_is_where_it_was_after_another_screen(world, tap, screen):
    buttons(world)
    tap("down", "down")
    world.scenes.push(screen)
    tap("enter", "enter")
    assert world.heard == ["c"]


@pytest.mark.parametrize(("gone", "heir"), [("c", "d"), ("abc", "d"), ("cd", "b"), ("a", "c")])
@pytest.mark.parametrize("how", ["despawned", "hidden", "disabled"])
def test_the_focus_moves_to_a_neighbour(world, tap, gone, heir, how):
    _, entities = buttons(world)
    tap("down", "down")
    for entity in map(entities.get, gone):
        if how == "disabled":
            world.get(entity, Button).enabled = False
        else:
            world.despawn(entity) if how == "despawned" else world.add(entity, Hidden())
    tap("enter")
    assert world.heard == [heir]


def test_the_focus_keeps_its_place_in_a_list_that_is_filled_again(world, tap):
    root, entities = buttons(world)
    tap("down", "down")
    for entity in entities.values():
        world.despawn(entity)
    world.spawn_children(root, *(Button(label, (note, label)) for label in "wxyz"))
    tap("enter")
    assert world.heard == ["y"]


@pytest.mark.parametrize("is_menu", [False, True])
@pytest.mark.parametrize(("labels", "heir"), [("abCd", "C"), ("bcd", "c"), ("awxy", "a")])
def test_a_screen_that_is_made_anew_keeps_its_focus(world, tap, is_menu, labels, heir):
    def screen(world, labels):
        world.spawn(Menu({one: (note, one) for one in labels})) if is_menu else buttons(
            world, labels
        )

    world.scenes.switch(screen, "abcd")
    tap("down", "down")
    world.scenes.switch(screen, labels)
    tap("enter")
    assert world.heard == [heir]


def test_a_resting_mouse_moves_no_focus(world, tap):
    world.input.move_mouse((0, -60), on_screen=True)
    world.step()
    buttons(world)
    tap("enter")
    assert world.heard == ["a"]


def test_the_game_can_move_the_focus(world):
    root, _ = buttons(world)
    world.spawn_children(root, field := TextField("Name"), off := Button("off", enabled=False))
    field.focused = True
    world.input.write("Ada")
    world.step()
    assert (field.focused, field.value, world.input.text) == (True, "Ada", "")
    with pytest.raises(StateError, match="cannot have the focus"):
        off.focused = True


def test_a_button_in_the_world_works_in_each_view(world, picture, drag):
    world.camera.position = (0, 0)
    world.spawn(Position(100, 0), Button("Go", (note, "go"), width=200), Style(fill="red"))
    world.spawn(Viewport((0.5, 0, 1, 1), position=(100, 0)))
    assert picture(world)[300, 790].tolist() == [255, 0, 0]
    drag((240, 0))
    click_on(world, "Go")
    assert world.heard == ["go", "go"]


def test_a_thing_is_clicked_and_dragged_through_a_viewport(world, drag):
    world.camera.position = (0, 0)
    seen = world.spawn(Position(100, 0), Look(Circle(1)), Clickable(note, draggable=True))
    world.spawn(Position(5, 0), Look(Circle(1)), Clickable(note))
    world.spawn(Viewport((0.5, 0, 1, 1), position=(100, 0), zoom=100))
    drag((240, 0), (-60, 50))
    assert (world.heard, world.get(seen, Position)) == ([seen], pytest.approx((97, 0.5)))


def test_a_drag_of_the_game_chooses_nothing_where_it_ends(world):
    buttons(world)
    drag_mouse(world, (8, 0), (0, -1.3))
    assert (world.heard, world.query(Button)[0][1][0].focused) == ([], True)


def test_the_window_leaves_alone_what_the_game_binds_or_has_read(world):
    world.input.bind("reload", "key_r")
    world.input.bind_axis("zoom", "n", "m")
    world.input.pressed("p")
    world.step()
    assert [key for key in ("r", "n", "p", "f1") if is_free(world.input, key)] == ["f1"]


def test_a_bound_key_restarts_no_window(play):
    player = play("""
        from stunecs import World, run
        def report(world, dt):
            if world.input.pressed("x"):
                print(world.input.held("reload"))
        def build():
            world = World()
            world.input.bind("reload", "r")
            world.add_processor(report)
            return world
        run(build)
    """)
    player.xdotool("keydown", "r", "key", "x", "keyup", "r")
    assert player.line() == "True"


@pytest.mark.parametrize(("method", "cure"), [("press", "pressed"), ("release", "released")])
def test_writing_input_as_a_question_names_the_cure(world, method, cure):
    with pytest.raises(InvalidTypeError, match=rf"write input\.{cure}\(\)"):
        bool(getattr(world.input, method)("space"))


class RandomScene:
    """Everything that takes a click has a colour of its own, and notes that colour."""

    def __init__(self, world, dice):
        self.world, self.dice = world, dice
        levels = itertools.product(range(30, 256, 45), repeat=3)
        self.colors = iter(dice.sample([*levels], 216))
        self.surfaces = {(0, 0, 0)}
        camera = world.camera
        camera.background, camera.letterbox = "black", dice.random() < 0.3
        camera.position, camera.zoom = self.point(2), dice.uniform(30, 70)
        self.viewports = [self.viewport() for _ in range(dice.randrange(3))]
        makers = [self.look, self.sprite, self.button] * 5 + [self.panel] * 3
        for make in dice.sample(makers, len(makers)):
            make()
        if dice.random() < 0.4:
            self.menu()

    def point(self, reach):
        return self.dice.uniform(-reach, reach), self.dice.uniform(-reach, reach)

    def surface(self):
        self.surfaces.add(color := next(self.colors))
        return color

    def z(self):
        return self.dice.choice([0, 0, 1, 100, 100, 101, 2000])

    def viewport(self):
        left, bottom = self.dice.uniform(0, 0.5), self.dice.uniform(0, 0.5)
        frame = left, bottom, left + self.dice.uniform(0.3, 0.5), bottom + 0.5
        zoom = self.dice.uniform(25, 70)
        return self.world.spawn(Viewport(frame, position=self.point(3), zoom=zoom))

    def place(self, on_hud):
        """Its components, and how many of its units make about a metre."""
        dice = self.dice
        parts = [OnScreen(dice.choice(ANCHORS))] if on_hud else []
        if self.viewports and dice.random() < 0.3:
            parts.append(InViewport(dice.choice(self.viewports)))
        if not on_hud and dice.random() < 0.2:
            parts.append(Parallax(0.5, 0.8))
        return [Position(*self.point(160 if on_hud else 4)), *parts], 48 if on_hud else 1

    def thing(self, make):
        parts, unit = self.place(self.dice.random() < 0.3)
        color, turn = next(self.colors), Rotation(self.dice.uniform(0, 6))
        parts += [SortByY()] * (unit == 1 and self.dice.random() < 0.5)
        self.world.spawn(*parts, turn, make(color, unit), Clickable(on_release=(note, color)))

    def look(self):
        def make(color, unit):
            shape = self.dice.choice([Circle(1.5 * unit), Box(4 * unit, 2 * unit)])
            return Look(shape, color, z=self.z())

        self.thing(make)

    def sprite(self):
        def make(color, unit):
            pixels = np.zeros((3, 3, 4), np.uint8)
            pixels[0] = pixels[:, 0] = *color, 255
            flips = {name: self.dice.random() < 0.5 for name in ("flip_x", "flip_y")}
            more = {"offset": self.point(unit), "stretch": (self.dice.uniform(0.7, 1.4), 1)}
            return Sprite(pixels, 4 * unit, z=self.z(), **flips, **more)

        self.thing(make)

    def painted_button(self, **style):
        color = next(self.colors)
        button = Button("", (note, color), width=self.dice.uniform(60, 150), height=50)
        return [button, Style(fill=color, accent=color, color=color, **style)]

    def button(self):
        parts, _ = self.place(self.dice.random() < 0.5)
        self.world.spawn(*parts, *self.painted_button(z=self.z()))

    def panel(self):
        dice, world = self.dice, self.world
        layout = {"columns": dice.randrange(3), "max_height": dice.choice([0, 150])}
        backdrop = self.surface()
        style = Style(backdrop=backdrop, color=backdrop, z=self.z())
        root = world.spawn(Panel(**layout, scroll=(0, 40), keys=False), *self.place(True)[0], style)
        color = next(self.colors)
        coin = [Look(Circle(30), color), Clickable(on_release=(note, color))]
        rows = [coin, *(self.painted_button() for _ in range(4))]
        world.spawn_children(root, *dice.sample(rows, len(rows)))

    def menu(self):
        color, backdrop = next(self.colors), self.surface()
        items = {" " * n: (note, color) for n in range(3)}
        style = Style(fill=color, accent=color, backdrop=backdrop, z=self.z())
        self.world.spawn(Menu(items, offset=self.point(100)), style)


def check_clicks_against_pixels(seed):
    dice = Random(seed)
    size = dice.choice([(480, 300), (640, 260), (330, 420)])
    with World(gravity=(0, 0)) as world:
        scene = RandomScene(world, dice)
        world.input.resize_window(size)
        world.input.move_mouse((9000, 9000), on_screen=True)
        world.heard = []
        world.run(seconds=0.05)
        pixels, start = screenshot(world, size=size)[..., :3], world.snapshot()
        tried = set()
        for _ in range(400):
            row, column = dice.randrange(3, size[1] - 3), dice.randrange(3, size[0] - 3)
            color = tuple(pixels[row, column].tolist())
            is_clear = (pixels[row - 3 : row + 4, column - 3 : column + 4] == color).all()
            if not is_clear or (color, row // 60, column // 60) in tried:
                continue
            tried.add((color, row // 60, column // 60))
            world.restore(start)
            point = screen_point(world.camera, column + 0.5, size[1] - row - 0.5, size)
            world.input.move_mouse(point, on_screen=True)
            hold(world, "mouse_left", seconds=0)
            world.step()
            if color not in scene.surfaces:
                assert world.heard == [color], (row, column)
            else:  # only a sprite takes a click on nothing, in a hole of its own
                sprites = world.query(Sprite, Clickable)
                holed = [one.on_release.arguments[0] for _, (_, one) in sprites]
                assert {*world.heard} <= {*holed}, (row, column)
        assert len({color for color, _, _ in tried} - scene.surfaces) >= 4


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 30))]
)
def test_a_click_goes_to_the_thing_whose_pixel_shows(seed, picture):
    check_clicks_against_pixels(seed)
