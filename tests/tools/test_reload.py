"""What live reload keeps, shows and leaves alone. test_live.py tries it in a real window."""

import itertools
import os
import shutil
import sys
import textwrap
from pathlib import Path

import pytest
from PIL import Image

from stunecs import AssetError, Character, Position, Sprite, Text, measure_text
from stunecs.play import assets
from stunecs.tools import live
from stunecs.tools.live import LiveGame, watcher
from stunecs.view.desktop.fonts import _installed

GAME = """
import random
from stunecs import *

JUMP = 2

def tick(world, dt):
    world.steps += 1

def hero(world, *more):
    world.spawn(Collider(Circle(0.5)), Character(jump_height=JUMP), *more)

def play(world, level):
    hero(world)
    world.spawn(Text(f"Level {level}"), Position(random.random(), world.random.random()))
    world.add_processor(tick)

def pause(world):
    world.spawn(Text("Paused"))

def title(world):
    world.spawn(Text("Title"))

def build():
    world = World(gravity=(0, 0))
    world.steps = 0
    world.scenes.switch(title)
    return world
"""


class Session:
    """Stands in for the window."""

    def __init__(self, source, name="quest.py"):
        write(name, source)
        self.game, self.file = LiveGame(name), Path(name)
        self.world = self.game.build()

    def __getattr__(self, name):
        return getattr(sys.modules[self.file.stem], name)

    def enter(self):
        self.world.scenes.switch(self.play, 3)
        self.world.step()
        self.world.spawn(Text("Played"))
        return self

    def changes(self, each_frame=lambda: None):
        for _ in range(100):
            each_frame()
            if changed := self.game.changes():
                return changed
        return set()

    def reload(self):
        world, notice = self.game.reload(self.world, self.changes())
        if world is not self.world:
            self.world.close()
        self.world = world
        return notice

    def edit(self, old, new, name=None):
        self.game.changes()
        text = Path(name or self.file).read_text()
        assert old in text
        write(name or self.file, text.replace(old, new))
        return self.reload()

    @property
    def texts(self):
        return {text.text for _, (text,) in self.world.query(Text)}

    @property
    def jump(self):
        return self.world.single(Character).jump_height


_TIMES = itertools.count(1_700_000_000 * 10**9, 1000)


def write(name, text):
    """All within one second, which is as fine as bytecode can tell."""
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    os.utime(path, ns=(next(_TIMES),) * 2)


@pytest.fixture(autouse=True)
def _apart(tmp_path, monkeypatch):
    """In a folder of its own, with a clock on which every reading takes 20 ms."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    for module in (live, watcher):
        monkeypatch.setattr(module, "perf_counter", itertools.count(0, 0.02).__next__)
    monkeypatch.setattr(watcher, "_BUDGET", 0.05)
    assets.FOUND.clear()  # or the watcher would spend its frames on earlier tests' files
    before = {*sys.modules}
    yield
    for name in sorted({*sys.modules} - before, reverse=True):
        if tmp_path.name in repr(sys.modules[name].__spec__):
            del sys.modules[name]


def test_an_edit_to_what_the_scene_spawns_shows_behind_a_title():
    game = Session(GAME).enter()
    assert game.edit("JUMP = 2", "JUMP = 5") == "Reloaded quest.py, and started the scene again"
    assert (game.jump, game.texts, game.world.steps) == (5, {"Level 3"}, 1)


def test_an_edit_to_the_rules_keeps_the_state_of_a_scene_that_draws_random_numbers():
    game = Session(GAME).enter()
    assert game.edit("+= 1", "+= 7") == "Reloaded quest.py"
    game.world.step()
    assert (game.texts, game.world.steps) == ({"Level 3", "Played"}, 8)


def test_the_lowest_scene_that_was_edited_starts_again():
    game = Session(GAME).enter()
    game.world.scenes.push(game.pause)
    game.edit("Paused", "Wait")
    assert game.texts == {"Level 3", "Played", "Wait"}
    game.edit("JUMP = 2", "JUMP = 5")
    assert (game.jump, game.texts) == (5, {"Level 3"})


def test_an_edit_to_what_a_scene_spawns_only_once_starts_the_game_again():
    once = "    if not [*world.query(Character)]: hero(world, Persistent())\n"
    game = Session(GAME.replace("    hero(world)\n", once)).enter()
    assert game.edit("JUMP = 2", "JUMP = 5").endswith("started again")
    assert game.enter().jump == 5


LATER = [
    "world.after(0.5, hero)",
    "world.after(0.2, soon)",
    "world.spawn(Script().wait(0.5).call(hero).wait(9).call(pause))",
]


@pytest.mark.parametrize("line", LATER)
@pytest.mark.parametrize("has_gone_off", [True, False])
def test_an_edit_to_what_the_scene_spawns_by_a_timer_or_script_shows(has_gone_off, line):
    source = GAME + "def soon(world): world.after(0.3, hero)"
    game = Session(source.replace("    hero(world)\n", f"    {line}\n")).enter()
    game.world.run(seconds=0.6 if has_gone_off else 0.1)
    game.edit("JUMP = 2", "JUMP = 5")
    game.world.run(seconds=0.6)
    assert (game.jump, "Played" in game.texts) == (5, not has_gone_off)


def test_a_lambda_in_the_title_costs_no_state():
    menu = 'Menu({"Play": lambda world: world.scenes.switch(play, 1)})'
    game = Session(GAME.replace('Text("Title")', menu)).enter()
    assert game.edit("+= 1", "+= 7") == "Reloaded quest.py"
    game.edit("JUMP = 2", "JUMP = 5")
    assert game.jump == 5


def test_a_scene_that_is_imported_only_in_play_is_reloaded():
    write("cave.py", GAME)
    game = Session(GAME + "def start(world): import cave; world.scenes.switch(cave.play, 4)")
    game.start(game.world)
    with pytest.raises(SyntaxError):
        game.edit("JUMP = 2", "JUMP = (", "cave.py")
    game.edit("JUMP = (", "JUMP = 5", "cave.py")
    assert (game.jump, game.texts) == (5, {"Level 4"})


def test_a_mistake_in_a_package_with_a_plain_folder_can_be_mended():
    write("parts/deep/rules.py", "JUMP = 2")
    write("parts/__init__.py", "from .deep.rules import JUMP")
    game = Session(GAME.replace("JUMP = 2", "from parts import JUMP")).enter()
    with pytest.raises(SyntaxError):
        game.edit("2", "(", "parts/deep/rules.py")
    game.edit("(", "5", "parts/deep/rules.py")
    assert game.jump == 5


def test_a_module_may_be_deleted_along_with_its_import():
    write("extra.py", "")
    game = Session(GAME + "import extra").enter()
    Path("extra.py").unlink()
    assert game.edit("import extra", "") == "Reloaded quest.py"


def test_a_changed_font_shows():
    shutil.copy(_installed("mono"), "own.ttf")
    game = Session(GAME.replace('Text("Title")', 'Text("iiii", font="own")'))
    wide, _ = measure_text(game.world.single(Text))
    shutil.copy(_installed("sans"), "own.ttf")
    game.reload()
    assert measure_text(game.world.single(Text))[0] < 0.7 * wide


@pytest.mark.parametrize(
    "shown", ["Sprite(ART, 9)", "Text(Markup('{}', Sprite(ART)), 'center', size=99)"]
)
def test_a_changed_picture_shows_also_in_what_is_spawned_later(picture, shown):
    def middle():
        return picture(game.world)[300, 480].tolist()

    Image.new("RGB", (8, 8), "red").save("art.png")
    source = GAME.replace("JUMP = 2", "ART = Sheet('art.png', 8, 8)")
    game = Session(source.replace('Text("Title")', shown))
    assert middle() == [255, 0, 0]
    game.game.changes()
    Image.new("RGB", (8, 9), "blue").save("art.png")
    assert game.reload() == "Reloaded art.png"
    assert middle() == [0, 0, 255]
    game.world.scenes.restart()
    assert middle() == [0, 0, 255]


def test_trying_a_scene_writes_no_checkpoint():
    game = Session(GAME.replace("    hero(world)\n", "    world.save('checkpoint')\n")).enter()
    before = Path("checkpoint").read_bytes()
    game.edit("+= 1", "+= 7")
    assert Path("checkpoint").read_bytes() == before


@pytest.mark.parametrize(
    "mistake", [("JUMP = 2", "JUMP = ("), ("World(", "Wrold("), ("Circle", "Cricle")]
)
def test_a_mistake_costs_no_state(mistake):
    game = Session(GAME).enter()
    with pytest.raises((SyntaxError, NameError)):
        game.edit(*mistake)
    game.world.step()
    game.edit(*reversed(mistake))
    assert (game.texts, game.world.steps) == ({"Level 3", "Played"}, 2)


def test_a_scene_that_failed_to_start_leaves_no_empty_world():
    game = Session(GAME.replace("Circle", "Cricle"))
    with pytest.raises(NameError):
        game.enter()
    game.edit("Cricle", "Circle")
    assert game.texts == {"Title"}


def test_a_restart_after_a_mistake_takes_the_newest_code():
    game = Session(GAME)
    with pytest.raises(NameError):
        game.edit("World(", "Wrold(")
    write("quest.py", GAME.replace("Title", "Mended"))
    assert game.game.build().single(Text).text == "Mended"


def test_a_game_that_cannot_be_saved_starts_again_and_says_why():
    game = Session(GAME).enter()
    game.world.after(9, lambda world: None)
    assert "started again: cannot save" in game.edit("+= 1", "+= 7")


LEVEL = "world.spawn(Text(f'{Level.load(\"map.txt\").bounds[2]:g} wide'))"


@pytest.mark.parametrize("line", ["    hero(world)\n", "    world.steps = 0\n"])
def test_an_edit_to_a_level_shows_under_a_pause_menu(line):
    write("map.txt", "##")
    game = Session(GAME.replace(line, f"{line}    {LEVEL}\n")).enter()
    game.world.scenes.push(game.pause)
    game.edit("##", "###", "map.txt")
    assert "3 wide" in game.texts


def test_a_level_that_the_game_writes_itself_starts_no_reload():
    line = "    world.steps = 0\n"
    own = f"{line}    with open('map.txt', 'w') as file: file.write('##')\n    {LEVEL}\n"
    game = Session(GAME.replace(line, own))
    game.edit("+= 1", "+= 7")
    assert game.changes() == set()


@pytest.mark.parametrize("busy", ["game.log", "dot.png"])
def test_a_file_that_is_always_being_written_holds_up_no_other(busy):
    Image.new("RGB", (2, 2)).save("dot.png")
    game = Session(GAME.replace('Text("Title")', "Sprite('dot')"))
    write("quest.py", GAME)
    assert game.changes(lambda: write(busy, "more")) == {Path("quest.py").resolve()}


def test_files_that_are_saved_together_are_reloaded_together():
    for number in range(9):
        write(f"part{number}.py", "")
    game = Session(GAME + "".join(f"import part{number}\n" for number in range(9)))
    for number in range(9):
        write(f"part{number}.py", "pass")
    assert len(game.changes()) == 9


def test_an_error_is_mended_by_saving_the_file_that_was_missing_or_broken():
    game = Session(GAME)
    with pytest.raises(ModuleNotFoundError):
        game.edit('world.spawn(Text("Title"))', "import art; world.spawn(Sprite(art.LOGO))")
    write("art.py", "from names import LOGO")
    write("names.py", "LOGO = (")
    with pytest.raises(SyntaxError):
        game.reload()
    with pytest.raises(AssetError):
        game.edit("(", "'logo'", "names.py")
    Image.new("RGB", (7, 2)).save("Logo.png")
    game.reload()
    assert game.world.single(Sprite).image.width == 7


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("parts/deep/rules.py", "from parts.deep import rules"),
        ("parts/__init__.py", "import parts as rules"),
        ("lib/rules.py", "import sys; sys.path.append(__file__[:-8] + 'lib'); import rules"),
    ],
)
def test_every_module_of_the_game_is_reloaded(file, line):
    write(file, "JUMP = 2")
    game = Session(GAME.replace("JUMP = 2", f"{line}\nJUMP = rules.JUMP")).enter()
    for old, new in ["25", "57"]:
        game.edit(old, new, file)
        assert game.jump == int(new)


@pytest.mark.parametrize(
    "place", ["game/.pyenv/lib/python3", "game/env/site-packages", "game/src", "game2"]
)
def test_other_peoples_modules_and_their_bytecode_are_left_alone(place):
    write(f"{place}/library.py", "class Thing: ...")
    sys.path.append(os.path.abspath(place))
    game = Session(GAME + "import library", "game/quest.py").enter()
    library, files = sys.modules["library"], {*Path(place).rglob("*")}
    write(f"{place}/library.py", "")
    assert game.changes() == set()
    game.edit("+= 1", "+= 7")
    assert sys.modules["library"] is library
    assert {*Path(place).rglob("*")} == files
    assert "Played" in game.texts


def test_plain_esper_calls_reach_the_new_world():
    game = Session(GAME).enter()
    game.edit("+= 1", "+= 7")
    entity = game.world.spawn(Position(1, 2))
    assert sys.modules["esper"].component_for_entity(entity, Position).y == 2
