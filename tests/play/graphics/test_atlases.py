import json
import plistlib

import numpy as np
import pytest
from PIL import Image

from stunecs import (
    Animation,
    AssetError,
    InvalidValueError,
    NotFoundError,
    Sheet,
    Sprite,
    screenshot,
)
from stunecs.play.graphics.sprites import middle_of, picture_of, size_of

PIXELS = np.random.default_rng(0).integers(1, 255, (6, 8, 4), np.uint8)


def cut(sheet, frame):
    x, y, width, height = sheet._box(frame)
    return picture_of(sheet).pixels[y : y + height, x : x + width]


def box(*numbers):
    return dict(zip("xywh", numbers, strict=True))


@pytest.fixture
def write(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "all.png")

    def write(name, text):
        (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text))
        return tmp_path / name

    return write


def test_json_frames_are_turned_back_and_untrimmed(write):
    trimmed = {"spriteSourceSize": box(1, 2, 2, 3), "sourceSize": {"w": 5, "h": 5}}
    frames = {
        "a.png": {"frame": box(1, 1, 2, 3), "duration": 50, "trimmed": True, **trimmed},
        "b.png": {"frame": box(4, 0, 2, 3), "duration": 100, "rotated": True},
    }
    tags = [{"name": "back", "from": 0, "to": 1, "direction": "reverse"}]
    sheet = Sheet.load(
        write("x.json", {"frames": frames, "meta": {"image": "all.png", "frameTags": tags}})
    )
    assert (cut(sheet, 0)[2:, 1:3] == PIXELS[1:4, 1:3]).all()
    assert not cut(sheet, 0)[:2].any()
    assert (cut(sheet, sheet.frame("b")) == np.rot90(PIXELS[:2, 4:7])).all()
    assert (sheet.animation("back").frames, sheet.animation("back").fps) == ((1, 1, 0), 20)
    with pytest.raises(NotFoundError, match="back"):
        sheet.animation("bakc")


def test_xml_frames_that_are_numbered_make_an_animation(write):
    parts = (f'<SubTexture name="walk{n}.png" x="{n}" y="0" width="1" height="2"/>' for n in (2, 1))
    sheet = Sheet.load(
        write("x.xml", f'<TextureAtlas imagePath="all.png">{"".join(parts)}</TextureAtlas>')
    )
    assert (sheet.names, sheet.animation("walk").frames) == (("walk2.png", "walk1.png"), (1, 0))
    assert (cut(sheet, 0) == PIXELS[:2, 2:3]).all()


def test_a_gif_keeps_its_pace(tmp_path):
    red, blue = (Image.new("RGB", (2, 2), color) for color in ("red", "blue"))
    red.save(tmp_path / "x.gif", save_all=True, append_images=[blue], duration=[40, 120])
    sheet = Sheet.load(tmp_path / "x.gif")
    assert (sheet.animation().frames, sheet.animation().fps) == ((0, 1, 1, 1), 25)
    assert sheet.packed
    assert cut(sheet, 1)[0, 0].tolist() == [0, 0, 255, 255]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "[" * 10**5,
        {"frames": {"a": {"frame": box(8, 0, 9, 9)}}, "meta": {"image": "all.png"}},
    ],
    ids=range(4),
)
def test_a_broken_atlas_is_named(write, text):
    with pytest.raises(AssetError, match=r"x\.json"):
        Sheet.load(write("x.json", text))


def plist(**frame):
    frames = {"frames": {"a": frame}, "metadata": {"textureFileName": "all.png"}}
    return plistlib.dumps(frames).decode()


def xml(body):
    head = '<?xml version="1.0" encoding="UTF-16"?>'  # as Flash writes it in UTF-8
    return f'{head}<TextureAtlas imagePath="all.png">{body}</TextureAtlas>'


TRIMMED = {"spriteSourceSize": box(1, 2, 2, 3), "sourceSize": {"w": 4, "h": 6}}
TURNED = {"frame": box(4, 1, 2, 3), "rotated": True, **TRIMMED}
FEET = {"x": 0.25, "y": 1}
# One frame in each format: how it is turned back, and whether it has a pivot.
FORMATS = {
    "hash.json": ({"frames": {"a": TURNED | {"pivot": FEET}}, "meta": {"image": "all.png"}}, 1, 1),
    "phaser.json": (
        {
            "textures": [
                {"image": "all.png", "frames": [TURNED | {"filename": "a", "anchor": FEET}]}
            ]
        },
        *(1, 1),
    ),
    "starling.xml": (
        xml(
            '<SubTexture name="a" x="4" y="1" width="3" height="2" rotated="true" frameX="-1" '
            'frameY="-2" frameWidth="4" frameHeight="6" pivotX="1" pivotY="6"/>'
        ),
        *(1, 1),
    ),
    "generic.xml": (
        xml(
            '<sprite n="a" x="4" y="1" w="3" h="2" r="y" oX="1" oY="2" '
            'oW="4" oH="6" pX=".25" pY="1"/>'
        ),
        *(1, 1),
    ),
    "three.plist": (
        plist(
            textureRect="{{4,1},{2,3}}",
            textureRotated=True,
            spriteOffset="{0,-0.5}",
            spriteSourceSize="{4,6}",
            anchor="{0.25,0}",
        ),
        *(1, 1),
    ),
    "two.plist": (
        plist(frame="{{4,1},{2,3}}", rotated=True, offset="{0,-0.5}", sourceSize="{4,6}"),
        *(1, 0),
    ),
    "zero.plist": (
        plist(x=4, y=1, width=2, height=3, offsetY=-0.5, originalWidth=4, originalHeight=6),
        *(0, 0),
    ),
    "new.atlas": ("all.png\nsize:8,6\na\nbounds:4,1,2,3\noffsets:1,1,4,6\nrotate:90\n", -1, 0),
    "old.atlas": (
        "\nall.png\nrepeat: none\na\n rotate: true\n xy: 4, 1\n size: 2, 3\n orig: 4, 6\n"
        " offset: 1, 1\n index: -1\n",
        *(-1, 0),
    ),
    "godot.tpsheet": (
        {
            "textures": [
                {
                    "image": "all.png",
                    "sprites": [
                        {"filename": "a", "region": box(4, 1, 2, 3), "margin": box(1, 2, 2, 3)}
                    ],
                }
            ]
        },
        *(0, 0),
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_frame(write, name):
    text, turns, has_pivot = FORMATS[name]
    sheet, right = Sheet.load(write(name, text)), np.zeros((6, 4, 4))
    right[2:5, 1:3] = np.rot90(PIXELS[1:3, 4:7], turns) if turns else PIXELS[1:4, 4:6]
    assert (sheet.names, cut(sheet, 0).tolist()) == (("a",), right.tolist())
    assert middle_of(Sprite(sheet, height=6)) == (has_pivot, 3 * has_pivot)


def atlas(frames, **meta):
    return {"frames": frames, "meta": {"image": "all.png", **meta}}


def test_a_polygon_leaves_out_its_neighbours(write):
    mesh = {"verticesUV": [[2, 1], [5, 1], [2, 4]], "triangles": [[0, 1, 2]]}
    sheet = Sheet.load(write("x.json", atlas({"a": {"frame": box(2, 1, 3, 3), **mesh}})))
    assert (cut(sheet, 0) == PIXELS[1:4, 2:5] * np.tri(3)[::-1, :, None]).all()


def test_premultiplied_colours_are_restored(write, tmp_path):
    Image.new("RGBA", (1, 1), (51, 17, 0, 51)).save(tmp_path / "p.png")
    sheet = Sheet.load(write("x.atlas", "p.png\npma: true\na\nindex: 3\nbounds: 0,0,1,1"))
    assert (sheet.names, cut(sheet, 0).tolist()) == (("a_3",), [[[255, 85, 0, 51]]])


def test_a_frame_may_overhang_or_be_empty(write):
    frames = {"a": {"frame": box(7, 5, 2, 2)}, "b": {"frame": box(0, 0, 0, 0)}}
    sheet = Sheet.load(write("x.json", atlas(frames)))
    assert (cut(sheet, 0) == np.pad(PIXELS[5:, 7:], ((0, 1), (0, 1), (0, 0)))).all()
    assert not cut(sheet, 1).any()


def test_the_files_of_a_multipack_are_one_sheet(write):
    for name, other in ("ab", "ba"):
        document = atlas({name: {"frame": box(0, 0, 1, 1)}}, related_multi_packs=[f"{other}.json"])
        path = write(f"{name}.json", document | {"animations": {"walk": ["a", "gone", "b"]}})
    assert (Sheet.load(path).names, Sheet.load(path).animation("walk").frames) == (
        ("b", "a"),
        (1, 0),
    )


@pytest.mark.parametrize(
    ("pattern", "numbers", "blink", "walk"),
    [
        ("hero {}.aseprite", [0, 2, 3, 4, 5], [0, 2], [3, 4]),  # "Ignore Empty" left out frame 1
        ("hero {}.aseprite", [1, 2, 3, 4, 5], [1, 2], [3, 4]),
        ("hero {}.png", [0, 1, 10, 2, 3, 4], [0, 1, 2], [3, 4]),  # a tool has sorted the keys
        ("{}", [0, 1, 4], [0, 1], [4]),
        ("hero {}.png", [1, 2, 3, 4, 5], [1, 2, 3], [4, 5]),  # a pattern that counts from 1
        ("hero_{}", [7, 8, 9, 10], [7, 8, 9], [10]),  # a tag that runs past the end
    ],
)
def test_tags_count_in_the_timeline(write, pattern, numbers, blink, walk):
    frames = {pattern.format(n): {"frame": box(0, 0, 1, 1)} for n in numbers}
    tags = [{"name": "blink", "from": 0, "to": 2}, {"name": "walk", "from": 3, "to": 4}]
    sheet = Sheet.load(write("x.json", atlas(frames, frameTags=tags)))
    assert [[numbers[n] for n in sheet.animation(t["name"]).frames] for t in tags] == [blink, walk]


def test_an_export_may_be_split_by_layers_and_by_tags(write):
    tags = [{"name": "a", "from": 0, "to": 0}, {"name": "b", "from": 1, "to": 2, "repeat": "2"}]
    for marks in ([" 0", " 1", " 2"], [" #a 0", " #b 0", " #b 1"]):
        names = [f"hero ({layer}){mark}.ase" for layer in ("body", "hat") for mark in marks]
        frames = {name: {"frame": box(0, 0, 1, 1)} for name in names}
        sheet = Sheet.load(write(f"{len(marks[0])}.json", atlas(frames, frameTags=tags)))
        played = [sheet.animation(name).frames for name in ("a", "b", "hat/a", "hat/b")]
        assert played == [(0,), (1, 2, 1, 2), (3,), (4, 5, 4, 5)]


def test_frames_of_unequal_size_keep_the_scale_of_the_first(world, write, tmp_path):
    Image.new("RGB", (16, 16), "red").save(tmp_path / "all.png")
    sizes = {"coin": (2, 2), "stand1": (8, 16), "duck1": (16, 4)}
    path = write("x.json", atlas({name: {"frame": box(0, 0, *n)} for name, n in sizes.items()}))
    sheet = Sheet.load(path, pivot=(0.25, 1))
    assert size_of(Sprite(sheet, height=2, frame=2)) == (8, 2)  # a picture by itself
    hero = world.spawn(sprite := Sprite(sheet, height=2), sheet.animation("stand"))
    world.camera.screen = (64, 64)
    world.camera.show(-4, -4, 4, 4)

    def drawn():
        world.step()
        rows, columns = np.nonzero(screenshot(world)[..., 0] > 200)
        return columns.min(), columns.max() + 1, rows.min(), rows.max() + 1

    assert drawn() == (30, 38, 16, 32)
    world.add(hero, sheet.animation("duck"))
    assert (drawn(), size_of(sprite)) == ((28, 44, 28, 32), (2, 0.5))
    world.save(tmp_path / "a.save")
    world.load(tmp_path / "a.save")
    world.get(hero, Sprite).flip_x = True
    assert drawn() == (20, 36, 28, 32)
    world.get(hero, Animation).play("stand")
    assert drawn() == (26, 34, 16, 32)


@pytest.mark.parametrize(
    ("frame", "count", "words"),
    [
        ({"frame": box(0, 0, 10**9, 1)}, 1, "8192 a side"),
        ({"frame": box(0, 0, 1, 1)}, 50_001, "50,000 frames"),
        ({"frame": box(0, 0, 1, 1), "pivot": {"x": 1e99, "y": 0}}, 1, "pivot"),
        (
            {
                "frame": box(0, 0, 999, 999),
                "verticesUV": [[0, 0], [999, 0], [0, 999]],
                "triangles": [[0, 1, 2]] * 999,
            },
            *(1, "too many triangles"),
        ),
    ],
)
def test_an_atlas_that_is_too_large_is_refused(write, frame, count, words):
    with pytest.raises(AssetError, match=words):
        Sheet.load(write("x.json", atlas([frame] * count)))


def test_an_array_out_of_range_is_refused():
    with pytest.raises(InvalidValueError, match="from 0 to 1"):
        Sprite(np.full((2, 2), 255.0))
