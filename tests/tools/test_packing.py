"""Which files go along with a game, in a site, in a desktop export and under PyInstaller's hook."""

import json
import os
import runpy
import shutil
import subprocess
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from stunecs import World
from stunecs.tools import cli, freezing
from stunecs.tools.export import desktop, patterns, web
from stunecs.tools.export.game import Game

SOUND = Path(__file__).parents[2] / "games/_arcade/sounds/blip.wav"
HOOK = runpy.run_path(str(Path(freezing.__file__).with_name("hook-stunecs.py")))["hook"]
START = """\
import glob, importlib, os, sys
from enum import Enum
from pathlib import Path
from stunecs import *
HERE = Path(__file__).resolve().parent
def build(): ...
"""
# What lies beside many a script.
BESIDE = "holiday.jpg IMG_0001.png 20240101_1200.jpg memo.wav notes.txt settings.json docs/plan.png"
PRIVATE_KEY = "-----BEGIN " + "RSA PRIVATE KEY-----\nMIIB"
TOKEN = "ghp" + "_" + "a1" * 18


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    (tmp_path / "game").mkdir()
    monkeypatch.chdir(tmp_path / "game")
    monkeypatch.setattr(web, "framework_files", dict)  # which is most of an export's time


def write(name, text="text"):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() in (".png", ".jpg"):
        Image.new("RGB", (2, 2)).save(path)
    elif path.suffix == ".wav":
        shutil.copy(SOUND, path)
    else:
        path.write_text(text, "utf-8")


def game(code="", *names):
    write("quest.py", START + code)
    for name in names:
        write(name)


def link(name, target):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    try:
        Path(name).symlink_to(target)
    except OSError:
        pytest.skip("this account may not make links")


def in_site(name="quest.py"):
    assert cli.main(["export", "web", name, "--out", "../site"]) == 0
    with zipfile.ZipFile(next(Path("../site").glob("*/game.zip"))) as archive:
        return {one[5:] for one in archive.namelist() if one.startswith("game/")} - {"quest.py"}


def hooked():
    """The data files and the modules that the hook adds."""
    script = type("Script", (), {"identifier": "quest", "filename": os.path.abspath("quest.py")})
    graph, files, modules = SimpleNamespace(iter_graph=lambda: [script()]), [], []
    adders = {"add_datas": files.extend, "add_imports": modules.append, "add_binaries": list}
    HOOK(SimpleNamespace(module_graph=graph, **adders))
    return {Path(place, Path(file).name).as_posix() for file, place in files}, modules


@pytest.fixture(params=["web", "desktop", "hook"])
def packed(request, monkeypatch):
    def in_program():
        found = set()

        def freeze(command, cwd, **_):
            [data] = (one[11:-2] for one in command if one.startswith("--add-data="))
            files = filter(Path.is_file, (cwd / data).rglob("*"))
            found.update(path.relative_to(cwd / data).as_posix() for path in files)
            return subprocess.CompletedProcess(command, 1, "")

        monkeypatch.setattr(desktop, "find_spec", bool)
        monkeypatch.setattr(desktop.subprocess, "run", freeze)
        cli.main(["export", "desktop", "quest.py", "--out", "../program"])
        ids = {"quest.gameid", "_start.gameid"}
        assert ids <= found or not found
        return found - ids

    return {"web": in_site, "desktop": in_program, "hook": lambda: hooked()[0]}[request.param]


@pytest.fixture
def refusal(capsys):
    def attempt():
        for form in ("web", "desktop"):
            assert cli.main(["export", form, "quest.py", "--out", "../out"]) == 1
            assert not Path("../out").exists()
        return capsys.readouterr().err.replace(os.sep, "/")

    return attempt


@pytest.mark.parametrize(
    ("code", "wanted", "others"),
    [
        ("Sprite('hero'), world.audio.play('hit.wav')", "hero.png hit.wav", "hero.txt"),
        ("Sprite('Art/hero'), Level.load('CAVE.txt')", "art/Hero.PNG cave.txt", "art/foe.png"),
        ("open('words.txt'), open(HERE / 'table'), 'settings', 'notes'", "words.txt table", ""),
        ("Sprite(f'walk_{n}.png')", "walk_1.png walk_left.png", "walk_1.jpg"),
        ("Sprite('walk%02d' % n), 'run{}.png'.format(n)", "walk01.png run2.png", "walk01.txt"),
        ("[Sprite(f'{n}.png') for n in ('fox', 'owl')]", "fox.png owl.png 7.png", "cat.png"),
        ("Sprite(kind), dict(fox=1), Text('holiday'), print('memo')", "fox.png", ""),
        ("Sprite(f'{rank}{suit}'), ['hearts']", "10hearts.png Khearts.png", ""),
        ("Sprite(str(n)), Sprite(name + '.png'), 'fox owl'.split()", "3.png owl.png", ""),
        ("class Kind(Enum): FOX = 1\nSprite(kind.name.lower())", "fox.png", ""),
        ("class Fox: ...\nSprite(type(self).__name__)", "fox.png", ""),
        ("f'{a}_{b}', f'{a}/{b}', f'{a}', a / b, 'docs', 'fox'", "fox.png", "2024.png"),
        ("Sprite(f'art/{name}.png')", "art/a.png art/b/c.png", "art/a.psd art/old/a.png"),
        ("ART = HERE / 'art'\nSprite(ART / f'{n}.png')", "art/a.png", "art/todo.txt"),
        ("self.art = 'art/'\nSprite(self.art + name + '.png')", "art/a.png", ""),
        ("load_all(HERE / 'data')", "data/a.csv data/b/c.bin", "data/make.py"),
        ("load_all(somewhere() / 'data')", "data/a.csv", ""),
        ("open(os.path.join(os.path.dirname(__file__), 'data', n))", "data/a.csv", "a.csv"),
        (
            "Path(__file__).with_name('a.csv'), Path(__file__).parents[0] / 'b.csv'",
            "a.csv b.csv",
            "",
        ),
        ("HERE.glob('map?.txt'), glob.glob('data/*.csv')", "map1.txt data/a.csv", "data/a.txt"),
        ("for f in HERE.glob('m/*.txt'): f.with_suffix('.csv')", "m/a.txt m/a.csv", "m/a.md"),
        ("[n for n in os.listdir(HERE) if n.endswith('.map')]", "a.map", ""),
        ("HERE.rglob('*.map')", "a.map b/c.map", ".git/a.map env/pyvenv.cfg env/a.map"),
        ("def frames(folder): folder.glob('*.png')\nframes('fox')", "fox/1.png", ""),
        ("Sprite(f'{theme}/{name}.png'), 'ice', 'wall'", "ice/wall.png", "ice/sketch.png"),
        ("Level.load(name), 'one', 'two', 'settings'", "one.txt assets/two.txt", "assets/todo.txt"),
        ("Path.home() / 'notes.txt', sys.path.insert(0, HERE / 'docs'), 'fox'", "fox.png", ""),
        ("open('notes.txt', 'w'), screenshot_to(HERE), 'fox'", "fox.png", ""),
    ],
)
def test_what_the_code_could_name_goes_and_nothing_else(packed, code, wanted, others):
    game(code, *wanted.split(), *others.split(), *BESIDE.split())
    assert packed() == set(wanted.split())


def test_of_the_asset_folders_only_media_levels_and_licences_go(packed):
    wanted = "Images/a.png sounds/ui/é.wav assets/a.tmx levels/1.txt levels/2.json fonts/OFL.txt"
    others = "assets/todo.txt assets/data.json images/a.psd images/Thumbs.db levels/plan.docx"
    game("", *wanted.split(), *others.split(), "images/.hidden/a.png", "levels/make.py")
    write("assets/map.json", '{"tilewidth": 8}')
    assert packed() == {*wanted.split(), "assets/map.json"}


def test_what_levels_and_data_refer_to_goes(packed):
    wanted = "sets/Rock.png theme.wav m_0_1.tmx art/sword.png shield.png pack.png"
    code = "Level.load('all'), open('items.csv'), Sheet.load('atlas'), open('words.txt')"
    game(code, *wanted.split(), *BESIDE.split(), "draft.tmx")
    files = {
        "all.world": json.dumps(
            {"maps": [{"fileName": "cave.tmx"}], "patterns": [{"regexp": r"m_(\d)_(\d)"}]}
        ),
        "cave.tmx": '<map><tileset source="SETS\\rock.tsx"/><property value="theme"/></map>',
        "sets/rock.tsx": '<tileset><image source="rock.png"/></tileset>',
        "items.csv": "name,icon\nSword,art/sword.png\nShield,shield\n",
        "atlas.json": json.dumps({"frames": [], "meta": {"image": "C:\\work\\Pack.png"}}),
        "words.txt": "holiday\nmemo\n",
    }
    for name, text in files.items():
        write(name, text)
    assert packed() == {*wanted.split(), *files}


@pytest.mark.parametrize("folder", ["levels", "data"])
def test_keys_and_backups_never_go(packed, folder):
    keys = "id_rsa site.pem upload.keystore prod.env .env api_key.txt keys.json credentials.json"
    backups = "a.txt~ a.tmx.bak a.old.txt #a.txt# run.log backups/a.txt old/a.txt a_backup.txt"
    names = [*keys.split(), *backups.split(), "a - Copy.png", "a copy 2.png", "a (copy).png"]
    fine = {f"{folder}/{name}" for name in ("a.txt", "key.png", "secret.tmx", "secret_room.txt")}
    game(f"open(f'{folder}/{{name}}')", *fine, *(f"{folder}/{name}" for name in names))
    write(f"{folder}/b.txt", PRIVATE_KEY)
    write(f"{folder}/c.json", '{"itch_api_key": "0123456789abcdef0123"}')
    Path(folder, "d.txt").write_text(TOKEN, "utf-16")
    assert packed() == fine


def test_naming_a_key_does_not_pack_it_but_a_level_or_picture_may_have_any_name(packed):
    fine = {"levels/secret.txt", "images/hero copy.png", "sounds/backup.wav", "keys.json"}
    code = "Level.load('secret'), 'hero copy', 'backup', open('keys.json'), open('token.txt')"
    game(f"{code}, '.env', 'a.json.bak', 'slot.save'", *fine, "token.txt", ".env", "a.json.bak")
    with World() as world:
        world.save("slot.save")
    assert packed() == fine


def test_the_author_is_told_what_stays_behind(capsys, caplog):
    game("open('token.txt')", "token.txt", "boss.png", "assets/todo.txt", "diary.txt")
    in_site()
    hooked()
    for said in (capsys.readouterr().err, caplog.text):
        assert "quest.py:7: token.txt stays behind: its name is that of a key" in said
        assert f"so they stay behind: boss.png, {Path('assets/todo.txt')}\n" in said


def test_a_key_in_the_code_is_refused(refusal):
    game("import online")
    write("online.py", f"\nKEY = {TOKEN!r}")
    assert "online.py:2: players could read this key" in refusal()


def test_links_are_followed_only_within_the_folder_and_not_to_what_is_private(packed):
    game("", "../me.png", "../photos/me.png", "art/fox.png", ".env", "site.pem", "holiday.jpg")
    link("images/me.png", "../../me.png")
    link("images/photos", "../../photos")
    link("sounds", "../photos")
    link("levels/1.txt", "../.env")
    link("levels/2.txt", "../site.pem")
    link("levels/3.txt", "nowhere")
    link("levels/4.txt", "4.txt")
    link("images/all", "..")
    link("images/hero.png", "../art/fox.png")
    link("images/art", "../art")
    assert packed() == {"images/hero.png", "images/art/fox.png"}


@pytest.mark.parametrize(
    ("code", "name", "target"),
    [
        ("Sprite('me')", "images/me.png", "../../away/me.png"),
        ("Sprite('me')", "images", "../away"),
        ("Sprite(f'art/{n}.png')", "art", "../away"),
        ("Level.load('cave.tmx')", "me.png", "../away/me.png"),
        ("import rules", "rules.py", "../away/rules.py"),
        ("import parts.rules", "parts", "../away"),
    ],
)
def test_a_link_out_that_the_game_needs_is_refused(refusal, code, name, target):
    game(code, "../away/me.png", "../away/rules.py")
    write("cave.tmx", '<image source="me.png"/>')
    link(name, target)
    assert "is reached by a link that leads out of" in refusal()
    assert hooked()[0] <= {"cave.tmx"}


def test_a_link_out_of_a_package_is_not_followed():
    for name in ("quest/__init__.py", "quest/images/a.png", "me.png"):
        write(name)
    write("quest/__main__.py", START)
    link("quest/images/me.png", "../../me.png")
    assert in_site("quest") == {"quest/__init__.py", "quest/__main__.py", "quest/images/a.png"}


@pytest.mark.parametrize(
    ("name", "target"), [("../l", "game"), ("../l/quest.py", "../game/quest.py")]
)
def test_the_game_itself_may_be_reached_by_a_link(name, target):
    game("", "images/a.png")
    link(name, target)
    assert in_site("../l/quest.py") == {"images/a.png"}


@pytest.mark.parametrize(
    "code",
    [
        "open('Data/words.txt')",
        "WORDS = HERE / 'data' / 'Words.txt'\nWORDS.read_text()",
        "open(f'data/Word{n}.txt')",
        "HERE.glob('data/*.TXT')",
    ],
)
def test_the_wrong_case_is_refused_where_plain_python_reads_the_file(refusal, code):
    game(code, "data/words.txt")
    assert "data/words.txt differs in letter case" in refusal()


def test_a_class_is_not_taken_for_its_module_where_case_is_ignored(monkeypatch):
    game("from parts import Hero")
    write("parts/__init__.py", "from .hero import Hero")
    write("parts/hero.py")
    usual = os.path.isfile
    monkeypatch.setattr(os.path, "isfile", lambda p: usual(str(p).replace("Hero.py", "hero.py")))
    assert [one.name for one in Game.find("quest.py").modules] == ["quest", "parts", "parts.hero"]


@pytest.mark.parametrize(
    "call", ["f'rooms.{name}'", "'rooms.' + name", "f'.{name}', 'rooms'", "name), ('rooms.hall'"]
)
def test_modules_that_are_imported_by_a_pattern_go(call, capsys):
    game(f"importlib.import_module({call})", "rooms/__init__.py", "tool.py", "door.png")
    write("rooms/hall.py", "IMAGE = 'door'")
    assert in_site() == {"rooms/__init__.py", "rooms/hall.py", "door.png"}
    assert not capsys.readouterr().err
    assert hooked() == ({"door.png", "quest.gameid"}, ["rooms", "rooms.hall"])


def test_a_game_that_draws_a_figure_is_frozen_with_matplotlib():
    pytest.importorskip("matplotlib")
    game("recording.figure()")
    assert "matplotlib.figure" in hooked()[1]
    game()
    assert hooked()[1] == []


def test_a_pattern_that_leads_to_too_many_files_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(patterns, "MAX_ENTRIES", 3)
    game("HERE.rglob('*.map')", "a/1", "a/2", "a/3")
    assert "lead to over 3 files" in refusal()


def test_odd_code_does_not_stop_an_export():
    lines = ["a = a + 'x'", "b = " + " + ".join(["'x'"] * 400), "'\\0/' * 9, 'x/' + 'y' * 9"]
    lines += [f"c{n} = c{n + 1} + c{n + 1}" for n in range(600)]
    lines += ["x.split(''), 'a'.split(''), Path(), os.listdir(), Path(*p), f'/{x}/{y}', '../..'"]
    game("\n".join([*lines, f"'{'z' * 900}.png', '\\ud800.png', HERE.parents[99] / x"]))
    assert in_site() == set()


def test_an_artists_own_file_goes_only_if_the_game_would_read_it():
    game('Sheet.load("hero")\nSheet.load("bat")', "images/hero.png", "images/sketch.aseprite")
    for name in ("hero.aseprite", "bat.aseprite"):
        write(f"images/{name}")
    assert hooked()[0] == {"images/hero.png", "images/bat.aseprite"}
