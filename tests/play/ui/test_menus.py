import pytest

from stunecs import Hidden, InvalidTypeError, InvalidValueError, Menu
from stunecs.testing import hold
from stunecs.tools import catalogue, launcher


def choose(world, label):
    world.outcome = label


def add_menu(world, labels="abc", **more):
    world.spawn(menu := Menu({label: (choose, label) for label in labels}, **more))
    return menu


def tap(world, *keys):
    for key in keys:
        world.input.tap(key)
        world.step()


@pytest.mark.parametrize(
    ("keys", "chosen"),
    [
        ("enter", "a"),
        ("down space", "b"),
        ("up enter", "c"),
        ("pad_down stick_down pad_down pad_a", "a"),
        ("escape", "back"),
        ("pad_b", "back"),
        ("down", None),
    ],
)
def test_keys_and_pad(world, keys, chosen):
    add_menu(world, back=(choose, "back"))
    tap(world, *keys.split())
    assert world.outcome == chosen


def test_the_mouse_selects_what_is_drawn_under_it_but_only_when_it_moves(world, picture):
    menu = add_menu(world, title="Title", accent="red", offset=(100, -50))
    menu.selected = 2
    rows, columns = (picture(world) == (255, 0, 0)).all(axis=2).nonzero()
    menu.selected = 0
    world.input.move_mouse((columns.mean() - 480, 300 - rows.mean()), on_screen=True)
    world.step()
    assert menu.selected == 2
    tap(world, "up", "x")
    assert menu.selected == 1
    tap(world, "mouse_left")
    assert world.outcome is None
    world.step()
    assert world.outcome == "c"


def test_a_click_beside_the_menu_chooses_nothing(world):
    add_menu(world)
    world.input.move_mouse((400, 0), on_screen=True)
    tap(world, "mouse_left", "x")
    assert world.outcome is None


def test_a_long_menu_scrolls_and_a_held_key_stops_at_its_end(world, picture):
    menu = add_menu(world, map(str, range(40)), accent="red")
    world.input.scroll(-3)
    world.step()
    assert menu.selected == 3
    hold(world, "down", seconds=9)
    assert menu.selected == 39
    rows, _ = (picture(world) == (255, 0, 0)).all(axis=2).nonzero()
    assert 500 < rows.min() < rows.max() < 599


def test_only_the_newest_menu_that_is_shown_works(world):
    add_menu(world, "a")
    add_menu(world, "b")
    world.spawn(Menu({"c": (choose, "c")}), Hidden())
    tap(world, "enter")
    assert world.outcome == "b"


def test_bad_items_are_refused():
    with pytest.raises(InvalidValueError, match="at least one item"):
        Menu({})
    with pytest.raises(InvalidTypeError, match="must map labels to functions"):
        Menu(["Play", "Quit"])
    with pytest.raises(InvalidTypeError, match="the item 'Play' must be a function"):
        Menu({"Play": None})


def test_the_launcher_offers_every_game(picture):
    chosen = set()
    for number in range(len(catalogue.games())):
        with launcher.build() as world:
            tap(world, *["down"] * number, "enter")
            chosen.add(world.outcome)
    assert chosen == set(catalogue.games())
    with launcher.build("lander") as world:
        card = picture(world)[60:400, 350:900]
        tap(world, "down", "x")
        assert abs(picture(world)[60:400, 350:900] - card).mean() > 3


def test_bare_play_opens_the_menu_then_a_game_then_the_menu_again(play):
    player = play("-m", "stunecs", "play")

    def wait_for_window(wanted):
        search = ("search", "--onlyvisible", "--name", wanted)
        player.until(lambda: player.xdotool(*search))
        player.focus()
        player.until(lambda: player.pixels().std() > 5)

    wait_for_window("^stunecs$")
    with launcher.build("lander") as world:
        ((_, (menu,)),) = world.query(Menu)
    player.xdotool("key", "--delay", 150, *["Down"] * (menu.selected + 1), "Up", "Return")
    wait_for_window("^lander$")
    player.xdotool("key", "--delay", 400, "Escape", "Up", "Return")  # its pause menu's last item
    wait_for_window("^stunecs$")
    player.xdotool("key", "Escape")
    assert player.exit_status() == 0
