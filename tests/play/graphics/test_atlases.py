import json
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from stunecs import AssetError, InvalidValueError, NotFoundError, Sheet, Sprite
from stunecs.play.graphics.sprites import picture_of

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


def test_an_aseprite_file_shows_its_visible_layers(tmp_path):
    def chunk(kind, body):
        return struct.pack("<IH", len(body) + 6, kind) + body

    body = b""
    for number, visible in enumerate((1, 0)):
        body += chunk(0x2004, struct.pack("<6HB3xH", visible, 0, 0, 0, 0, 0, 255, 0))
        cel = struct.pack("<H2hBH7x2H", number, 1 - number, 0, 255, 2, 1, 1)
        body += chunk(0x2005, cel + zlib.compress(bytes([9, 8, 7, 255])))
    head = struct.pack("<I5HI", 0, 0xA5E0, 1, 2, 1, 32, 1).ljust(128, b"\0")
    (path := tmp_path / "x.aseprite").write_bytes(
        head + struct.pack("<I12x", len(body) + 16) + body
    )
    assert cut(Sheet(path), 0).tolist() == [[[0, 0, 0, 0], [9, 8, 7, 255]]]


def test_an_array_out_of_range_is_refused():
    with pytest.raises(InvalidValueError, match="from 0 to 1"):
        Sprite(np.full((2, 2), 255.0))
