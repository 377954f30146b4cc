import copy
import os
import runpy
import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from stunecs import AssetError, Level, Sheet, Sprite, World
from stunecs.play.assets import forget_names
from stunecs.play.graphics.pictures import read


def sprite_made_in(folder, name):
    (folder / "game.py").write_text(f"from stunecs import *\nsprite = Sprite({name!a})")
    return runpy.run_path(str(folder / "game.py"))["sprite"]


def save(path, size=(3, 2)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size).save(path)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("hero.png", "hero.png"),
        ("assets/hero.png", "hero"),
        ("images/hero.jpg", "hero"),
        ("assets/images/act 1/hero.png", "act 1\\hero.png"),
        ("he\u0301ros.png", "h\u00e9ros.png"),
        ("images/Hero.png", "hero"),
        ("hero.PNG", "HERO"),
        ("Assets/Images/Act 1/hero.png", "act 1/Hero.png"),
        ("E\u0301TE\u0301.png", "\u00e9t\u00e9"),
    ],
)
def test_a_file_is_found_beside_the_game_from_any_working_folder(tmp_path, monkeypatch, file, name):
    save(tmp_path / "game" / file)
    save(tmp_path / "hero.png", (9, 9))
    monkeypatch.chdir(tmp_path)
    sheet = copy.deepcopy(sprite_made_in(tmp_path / "game", name)).image
    assert (sheet.image, sheet.width, sheet.height, len(sheet)) == (name, 3, 2, 1)


@pytest.fixture(params=["minds case", "ignores case"])
def any_file_system(request, monkeypatch):
    """The second acts like those of Windows and macOS."""

    def ignoring_case(usual):
        def call(path, **options):
            found = Path()
            for part in Path(path).parts:
                names = os.listdir(found) if found.parts else []
                found /= next((name for name in names if name.lower() == part.lower()), part)
            return usual(found, **options)

        return call

    if request.param == "ignores case":
        monkeypatch.setattr(os, "stat", ignoring_case(os.stat))


def test_the_same_file_is_found_on_any_file_system(tmp_path, any_file_system):
    for name in ("Hero.png", "images/hero.png", "images/Coin.PNG"):
        save(tmp_path / name)
    for name, file in [
        ("hero", "images/hero.png"),
        ("HERO", "Hero.png"),
        ("coin", "images/Coin.PNG"),
    ]:
        path = sprite_made_in(tmp_path, name).image.image.path
        assert path.relative_to(tmp_path).as_posix() == file


def test_sounds_levels_and_whole_paths_ignore_case_too(tmp_path):
    shutil.copy(Path(__file__).parents[2] / "games/_arcade/sounds/blip.wav", tmp_path / "Blip.WAV")
    (tmp_path / "Cave.TXT").write_text("##")
    with World() as world:
        world.audio.play(str(tmp_path / "blip"))
    assert Level.load(str(tmp_path / "cave").upper()).bounds == (0, 0, 2, 1)


def test_an_atlas_finds_its_image_in_any_case(tmp_path):
    save(tmp_path / "Pack.PNG")
    frame = '<SubTexture name="a" x="0" y="0" width="3" height="2"/>'
    (tmp_path / "ui.xml").write_text(f'<TextureAtlas imagePath="pack.png">{frame}</TextureAtlas>')
    assert Sheet.load(tmp_path / "ui.xml").width == 3


def test_a_save_finds_a_file_whose_case_has_changed(tmp_path):
    save(tmp_path / "hero.png")
    with World() as world:
        world.spawn(Sprite(tmp_path / "hero.png"))
        world.save(tmp_path / "slot.save")
        (tmp_path / "hero.png").rename(tmp_path / "Hero.png")
        forget_names()
        world.load(tmp_path / "slot.save")
        assert world.single(Sprite).image.image.path.name == "Hero.png"


def test_a_new_file_is_found_though_its_folders_time_is_unchanged(tmp_path):
    save(tmp_path / "first.png")
    Sprite(tmp_path / "first.png")
    before = tmp_path.stat()
    save(tmp_path / "Second.png")
    os.utime(tmp_path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Sprite(tmp_path / "second.png").image.width == 3


def test_two_games_may_use_one_name(tmp_path):
    for width in (4, 5):
        save(tmp_path / str(width) / "hero.png", (width, 1))
        assert sprite_made_in(tmp_path / str(width), "hero.png").image.width == width


def test_a_missing_file_names_the_place_and_the_nearest(tmp_path):
    for name in ("hero.png", "coin.png"):
        save(tmp_path / "assets" / name)
    with pytest.raises(
        FileNotFoundError, match=r"'heor\.png' in .*did you mean 'hero\.png'"
    ) as info:
        sprite_made_in(tmp_path, "heor.png")
    assert isinstance(info.value, AssetError)
    assert str(tmp_path) in str(info.value)


@pytest.mark.parametrize("kept", [0, 10, 60, 500])
def test_a_truncated_file_is_named(tmp_path, kept):
    path = tmp_path / "cut.png"
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (40, 40), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(AssetError, match=r"cut\.png cannot be read as an image"):
        Sprite(path)


@pytest.mark.parametrize("size", [(8193, 1), (10_000, 10_000), (60_000, 60_000)])
def test_an_oversized_image_is_refused_from_its_header(tmp_path, size):
    save(path := tmp_path / "huge.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", *size)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(AssetError, match=r"huge\.png is too large: at most 8192"):
        Sprite(path)


@pytest.mark.parametrize(
    ("mode", "value", "suffix"),
    [("L", 100, "png"), ("LA", (100, 255), "png"), ("I;16", 100 * 257, "png"), ("L", 100, "gif")],
)
def test_any_mode_loads_alike(tmp_path, mode, value, suffix):
    Image.new(mode, (2, 2), value).save(path := tmp_path / f"grey.{suffix}")
    assert (read(path).pixels == (100, 100, 100, 255)).all()


def test_a_palettes_transparency_and_a_photos_orientation_count(tmp_path):
    Image.new("P", (2, 2)).save(tmp_path / "keyed.png", transparency=0)
    assert not read(tmp_path / "keyed.png").pixels[..., 3].any()
    exif = Image.Exif()
    exif[0x0112] = 6  # turned a quarter
    Image.new("RGB", (8, 2)).save(tmp_path / "photo.jpg", exif=exif)
    assert read(tmp_path / "photo.jpg").pixels.shape == (8, 2, 4)
