"""Bitmap and pixel fonts, made here from two letters whose every pixel is known."""

import struct
from copy import copy

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image

from stunecs import AssetError, Markup, Position, Text, World, measure_text
from stunecs.play.graphics.pixel_fonts import pixel_grid
from stunecs.view.desktop.fonts import _installed


def art(*rows):
    return np.array([[c == "#" for c in row] for row in rows])


A, G = art(".#.", "#.#", "###", "#.#"), art("###", "#.#", "###", "..#", "##.")
# "Ag": the g starts a row lower, and 4 to the right, plus its offset of 1, less the kerning of 2.
AG = art(".#....", "#.####", "####.#", "#.####", ".....#", "...##.")
CHARS = [(65, 1, 2, 3, 4, 0, 2, 4, 0), (103, 4, 0, 3, 5, 1, 3, 5, 1), (32, 0, 0, 0, 0, 0, 0, 3, 0)]
FIELDS = ("id", "x", "y", "width", "height", "xoffset", "yoffset", "xadvance", "page")
PAGES = ("a & b_0.png", "a & b_1.png")


def descriptor(form, channel=15):
    if form == "binary":
        blocks = [
            struct.pack("<hBBH8B", -8, 0x40, 0, 100, 1, *[0] * 7) + b"Tiny\0",
            struct.pack("<5H5B", 9, 6, 8, 8, 2, 0, 0, 4, 4, 4),
            b"".join(name.encode() + b"\0" for name in PAGES),
            b"".join(struct.pack("<I4H3h2B", *char, channel) for char in CHARS),
            struct.pack("<IIh", 65, 103, -2),
        ]
        numbered = (struct.pack("<BI", n, len(one)) + one for n, one in enumerate(blocks, 1))
        return b"BMF\3" + b"".join(numbered)
    records = [
        ("info", {"face": "Tiny size=3", "size": -8, "charset": "", "padding": "0,0,0,0"}),
        ("common", {"lineHeight": 9, "base": 6, "pages": 2}),
        *(("page", {"id": number, "file": name}) for number, name in enumerate(PAGES)),
        *(("char", {**dict(zip(FIELDS, c, strict=True)), "chnl": channel}) for c in CHARS),
        ("kerning", {"first": 65, "second": 103, "amount": -2}),
    ]
    lines = []
    for tag, fields in records:
        pairs = (
            f'{k}="{v}"' if form == "xml" or type(v) is str else f"{k}={v:<4}"
            for k, v in fields.items()
        )
        line = f"{tag} {' '.join(pairs)}" + ' letter="""' * (tag == "char")
        lines.append(f"<{line.replace('&', '&amp;')}/>" if form == "xml" else line)
    if form == "xml":
        return f'<?xml version="1.0"?><font>{"".join(lines)}</font>'.encode()
    return "\r\n".join(lines).encode(form)


def write_font(folder, form="utf-8", channels="111a", channel=15):
    """Each of `channels` is 0, 1 or a, for the letters. One alone makes a page of grey."""
    for name, letter, (_, x, y, width, height, *_) in zip(PAGES, (A, G), CHARS, strict=False):
        mask = np.zeros((8, 8), np.uint8)
        mask[y : y + height, x : x + width] = 255 * letter
        planes = [mask if c == "a" else np.full_like(mask, 255 * int(c)) for c in channels]
        Image.fromarray(np.dstack(planes).squeeze()).save(folder / name)
    (path := folder / "tiny.fnt").write_bytes(descriptor(form, channel))
    return str(path)


def write_pixel_font(path, em=1000, grid=8):
    def glyph(letter, left, top):
        pen = TTGlyphPen(None)
        for row, column in zip(*np.nonzero(letter), strict=True):
            x, y = left + column, top - row
            corners = [(x, y - 1), (x, y), (x + 1, y), (x + 1, y - 1)]
            first, *others = ((round(a * em / grid), round(b * em / grid)) for a, b in corners)
            pen.moveTo(first)
            for corner in others:
                pen.lineTo(corner)
            pen.closePath()
        return pen.glyph()

    font = FontBuilder(em)
    font.setupGlyphOrder([".notdef", "A", "g"])
    font.setupCharacterMap({65: "A", 103: "g"})
    font.setupGlyf({".notdef": glyph(art("#"), 0, 1), "A": glyph(A, 0, 4), "g": glyph(G, 0, 3)})
    font.setupHorizontalMetrics(dict.fromkeys([".notdef", "A", "g"], (round(3 * em / grid), 0)))
    font.setupHorizontalHeader(ascent=em, descent=-em // 4)
    font.setupNameTable({"familyName": "Tiny", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


@pytest.fixture
def drawn(picture):
    def cropped(text, place=(0.0137, 0.0071)):
        with World() as world:
            world.camera.background, world.camera.screen, world.camera.zoom = "black", (161, 90), 16
            world.spawn(Position(*place), text)
            pixels = picture(world, (161, 90))
        rows, columns = np.nonzero(pixels.any(axis=2))
        return pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]

    return cropped


def scaled(mask, scale, color=(255, 255, 255)):
    return (np.kron(mask, np.ones((scale, scale), int))[..., None] * color).tolist()


@pytest.mark.parametrize("form", ["utf-8", "utf-8-sig", "utf-16", "xml", "binary"])
def test_every_form_of_descriptor_draws_the_same_pixels(tmp_path, drawn, form):
    font = write_font(tmp_path, form)
    assert drawn(Text("Ag", font=font, size=24, color="red")).tolist() == scaled(AG, 3, (255, 0, 0))
    assert measure_text(Text("Ag A\nA", font=font, size=8)) == (4 - 2 + 5 + 3 + 4, 18)


@pytest.mark.parametrize(
    ("channels", "channel"),
    [("a", 15), ("aaa", 0), ("aaaa", 15), ("000a", 15), ("1a10", 2), ("a011", 4), ("101a", 8)],
)
def test_letters_are_found_in_whichever_channel_holds_them(tmp_path, drawn, channels, channel):
    font = write_font(tmp_path, channels=channels, channel=channel)
    assert drawn(Text("Ag", font=font, size=8)).tolist() == scaled(AG, 1)


def test_a_coloured_page_keeps_its_colours(tmp_path, drawn):
    font = write_font(tmp_path, channels="101a")
    assert drawn(Text("Ag", font=font, size=8)).tolist() == scaled(AG, 1, (255, 0, 255))


@pytest.mark.parametrize(("size", "scale"), [(3, 1), (13, 1), (15, 2), (21, 2), (40, 5)])
def test_pixel_art_is_scaled_by_whole_numbers(tmp_path, drawn, size, scale):
    for font in (write_font(tmp_path), write_pixel_font(tmp_path / "tiny.ttf")):
        assert drawn(Text("Ag", font=font, size=size)).tolist() == scaled(AG, scale)


def test_pixel_art_in_metres_is_crisp_too(tmp_path, drawn):
    assert drawn(Text("Ag", font=write_font(tmp_path), height=1)).tolist() == scaled(AG, 2)


@pytest.mark.parametrize(("em", "grid"), [(1000, 8), (1000, 12), (2048, 16), (1024, 7), (2048, 32)])
def test_a_pixel_font_s_grid_is_found(tmp_path, em, grid):
    write_pixel_font(path := tmp_path / "tiny.otf", em, grid)
    assert pixel_grid(path) == grid
    assert pixel_grid(type(path)(_installed("mono"))) == 0


def test_what_a_bitmap_font_lacks_is_made_up(tmp_path, drawn):
    font = write_font(tmp_path)
    assert drawn(Text("a", font=font, size=8)).tolist() == scaled(A, 1)
    bold = art(".##.", "#.##", "####", "#.##")  # thicker, with its gaps still open
    assert drawn(Text(Markup("[b]A"), font=font, size=16)).tolist() == scaled(bold, 2)
    assert drawn(Text("Жשׁ", font=font, size=8)).shape[1] > 6


@pytest.mark.parametrize(
    ("form", "old", "new", "words"),
    [
        ("utf-8", b"b_1.png", b"c.png", r"needs its page 'a & c\.png'"),
        ("utf-8", b"x=4 ", b"x=40", "'g' is not on its page"),
        ("utf-8", b"xadvance", b"advance", "lacks 'xadvance'"),
        ("utf-8", b"lineHeight=9", b"lineHeight=1e9", "too large"),
        ("utf-8", b"lineHeight=9", b"lineHeight=0", "line height"),
        ("utf-8", b"page id", b"leaf id", "does not name its pages"),
        ("xml", b"<kerning", b'<distanceField fieldType="msdf"/><kerning', "distance field"),
        ("binary", b"BMF\3", b"BMF\2", "version 2"),
        ("binary", b"\xfe\xff", b"", "cut short"),
    ],
)
def test_a_broken_font_is_refused_where_it_is_named(tmp_path, form, old, new, words):
    font = write_font(tmp_path)
    (tmp_path / "tiny.fnt").write_bytes(descriptor(form).replace(old, new))
    with pytest.raises(AssetError, match=words):
        Text("A", font=font)


@pytest.mark.parametrize("font", ["sans", "tiny"])
@pytest.mark.parametrize("place", [[Position(0.3, 0.1)], []])
def test_at_the_camera_s_resolution_text_is_set_in_its_pixels(tmp_path, picture, font, place):
    """So a larger window shows the same picture, enlarged."""
    font = write_font(tmp_path) if font == "tiny" else font
    with World() as world:
        world.camera.resolution, world.camera.pixel_hud = (80, 44), not place
        world.camera.screen, world.camera.zoom, world.camera.background = (80, 44), 16, "black"
        world.spawn(Text("Ag", font=font, size=13), *map(copy, place))
        small, large = picture(world, (80, 44)), picture(world, (240, 132))
    assert small.any()
    assert large.tolist() == small.repeat(3, axis=0).repeat(3, axis=1).tolist()
