"""Aseprite's own files, written here from its specification."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageChops

from stunecs import Animation, AssetError, NotFoundError, Sheet, Sprite
from stunecs.play.graphics.sprites import framing, picture_of

RED, GREEN, BLUE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]
GROUP, TILEMAP = 1, 2


def chunk(kind, body):
    return struct.pack("<IH", len(body) + 6, kind) + body


def text(name):
    return struct.pack("<H", len(name.encode())) + name.encode()


def layer(flags=1, kind=0, level=0, mode=0, opacity=255):
    body = struct.pack("<6HB3x", flags, kind, level, 0, 0, mode, opacity) + text("é")
    return chunk(0x2004, body + bytes(4 * (kind == TILEMAP)))


def any_cel(number, form, body, x=0, y=0, opacity=255, z=0):
    return chunk(0x2005, struct.pack("<H2hBHh5x", number, x, y, opacity, form, z) + body)


def cel(number, rows, **more):
    pixels = np.array(rows, np.uint8)
    size = struct.pack("<2H", pixels.shape[1], len(pixels))
    return any_cel(number, 2, size + zlib.compress(pixels.tobytes()), **more)


@pytest.fixture
def write(tmp_path):
    def write(*frames, size=(1, 1), depth=32, flags=1, clear=0, pixel=(0, 0)):
        data = b"".join(
            struct.pack("<I3H6x", len(body) + 16, 0xF1FA, 0, 100 * (n + 1)) + body
            for n, body in enumerate(frames)
        )
        numbers = 0xA5E0, len(frames), *size, depth, flags, 100, clear, *pixel
        header = struct.pack("<4x5HIH8xB5x2B", *numbers).ljust(128, b"\0")
        (path := tmp_path / f"{len([*tmp_path.iterdir()])}.aseprite").write_bytes(header + data)
        return path

    return write


def shown(sheet, frame=0):
    x, y, width, height = sheet._box(frame)
    return picture_of(sheet).pixels[y : y + height, x : x + width].tolist()


def test_hidden_layers_hidden_groups_and_references_are_left_out(write):
    layers = layer() + layer(0) + layer(0, GROUP) + layer(level=1) + layer(65)
    cels = cel(0, [[GREEN, RED]], x=-1) + b"".join(cel(n, [[BLUE] * 2]) for n in (1, 3, 4))
    assert shown(Sheet(write(layers + cels, size=(2, 1)))) == [[RED, CLEAR]]


@pytest.mark.parametrize(
    ("zs", "top"), [((0, 0), BLUE), ((1, 0), RED), ((0, -1), RED), ((1, 1), BLUE)]
)
def test_a_cel_moves_by_its_z_index(write, zs, top):
    body = 2 * layer() + cel(0, [[RED]], z=zs[0]) + cel(1, [[BLUE]], z=zs[1])
    assert shown(Sheet(write(body))) == [[top]]


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        *((1, "multiply"), (2, "screen"), (3, "overlay"), (4, "darker"), (5, "lighter")),
        *((8, "hard_light"), (10, "difference"), (16, "add"), (17, "subtract")),
    ],
)
def test_blend_modes_agree_with_pillow(write, mode, name):
    under, over = np.random.default_rng(mode).integers(0, 256, (2, 8, 8, 4), np.uint8)
    under[..., 3] = over[..., 3] = 255
    path = write(layer() + layer(mode=mode) + cel(0, under) + cel(1, over), size=(8, 8))
    right = getattr(ImageChops, name)(*(Image.fromarray(one[..., :3]) for one in (under, over)))
    assert np.abs(np.array(shown(Sheet(path)))[..., :3] - right).max() <= 2


@pytest.mark.parametrize(
    ("mode", "over", "right"),
    [
        (6, [204, 0, 255], [255, 102, 255]),  # dodge: b / (1 - s)
        (7, [255, 204, 0], [51, 64, 0]),  # burn: 1 - (1 - b) / s
        (9, [0, 0, 255], [10, 41, 198]),  # soft light: b * b, or the root of b
        (11, [255, 0, 51], [204, 102, 143]),  # exclusion: b + s - 2 b s
        (12, [9, 0, 0], [164, 62, 62]),  # red, with the backdrop's range and luminosity of 92
        (13, [9, 9, 9], [92, 92, 92]),  # no saturation
        (14, [9, 9, 9], [92, 92, 92]),  # the colour of grey
        (15, [100, 100, 100], [59, 110, 161]),  # 8 brighter
        (18, [102, 255, 9], [128, 102, 255]),  # divide
    ],
)
def test_the_other_blend_modes_follow_their_formulas(write, mode, over, right):
    cels = cel(0, [[[51, 102, 153, 255]]]) + cel(1, [[[*over, 255]]])
    [[found]] = shown(Sheet(write(layer() + layer(mode=mode) + cels)))
    assert found == pytest.approx([*right, 255], abs=1)


@pytest.mark.parametrize(("flags", "right"), [(1, BLUE), (3, [0, 0, 255, 51])])
def test_a_group_has_an_opacity_if_it_is_composed_apart(write, flags, right):
    layers = layer(kind=GROUP, opacity=51) + 2 * layer(level=1)
    assert shown(Sheet(write(layers + cel(1, [[RED]]) + cel(2, [[BLUE]]), flags=flags))) == [
        [right]
    ]


def test_opacities_multiply_and_grey_has_alpha(write):
    path = write(layer(opacity=204) + cel(0, [[[7, 255]]], opacity=51), depth=16)
    assert shown(Sheet(path)) == [[[7, 7, 7, 41]]]


def test_a_palette_may_change_and_only_a_background_shows_the_clear_index(write):
    def palette(*colors):
        entries = b"".join(bytes([0, 0, *color]) for color in colors)
        return chunk(0x2019, struct.pack("<3I8x", len(colors), 0, len(colors) - 1) + entries)

    first, link = cel(0, [[0, 1]]) + palette(RED, GREEN), any_cel(0, 1, bytes(2))
    sheet = Sheet.load(write(layer() + first, link + palette(BLUE), size=(2, 1), depth=8, clear=1))
    assert [shown(sheet, n) for n in (0, 1)] == [[[RED, CLEAR]], [[BLUE, CLEAR]]]
    assert shown(Sheet(write(layer(9) + first, size=(2, 1), depth=8, clear=1))) == [[RED, GREEN]]
    old = chunk(0x0011, bytes([1, 0, 1, 1, 63, 0, 0]))
    assert shown(Sheet(write(layer() + old + cel(0, [[1]]), depth=8))) == [[RED]]


def test_a_tilemap_has_its_flips(write):
    tile = np.array([[RED, GREEN], [BLUE, CLEAR]], np.uint8)
    data = zlib.compress(bytes(16) + tile.tobytes())
    head = struct.pack("<3I2H16x", 0, 6, 2, 2, 2) + text("") + struct.pack("<I", len(data))
    x, y, diagonal = 1 << 31, 1 << 30, 1 << 29
    ids = np.array([0, 1, 1 + x, 1 + y, 1 + diagonal + x, 99], "<u4")
    body = struct.pack("<3H4I10x", 6, 1, 32, diagonal - 1, x, y, diagonal)
    chunks = chunk(0x2023, head + data) + layer(kind=TILEMAP)
    path = write(chunks + any_cel(0, 3, body + zlib.compress(ids.tobytes())), size=(12, 2))
    right = [0 * tile, tile, tile[:, ::-1], tile[::-1], np.rot90(tile, -1), 0 * tile]
    assert shown(Sheet(path)) == np.hstack(right).tolist()


def test_tags_have_directions_and_repeats_and_frames_have_lengths(write):
    tags = {"back": (1, 0), "swing": (2, 0), "twice": (0, 2), "there and back": (3, 2)}
    body = b"".join(struct.pack("<2HBH10x", 0, 2, *way) + text(name) for name, way in tags.items())
    sheet = Sheet.load(write(layer() + chunk(0x2018, struct.pack("<H8x", 4) + body), b"", b""))
    played = [sheet.animation(name) for name in tags]
    assert [("".join(map(str, one.frames)), one.loop, one.fps) for one in played] == [
        ("222110", True, 10),
        ("01122211", True, 10),
        ("011222011222", False, 10),
        ("22211011222", False, 10),
    ]
    played[0].play("twice")
    assert played[0] == played[2]


def test_a_slice_has_keys_and_a_pivot(write):
    keys = struct.pack("<I2i2I16x2i", 0, 1, 0, 2, 1, 2, 1) + struct.pack("<I16x16x8x", 1)
    door = chunk(0x2022, struct.pack("<2I4x", 2, 3) + text("door") + keys)
    path = write(layer() + door + cel(0, [[RED, GREEN]]), cel(0, [[RED, RED]]), size=(2, 1))
    sheet = Sheet.load(path, part="door")
    assert (shown(sheet, 0), shown(sheet, 1)) == ([[GREEN, CLEAR]], [[CLEAR]])
    assert framing(sheet, 0, None) == (2, 1, -1, 0.5)
    with pytest.raises(NotFoundError, match="did you mean 'door'"):
        Sheet.load(path, part="dor")


def test_wide_pixels_stay_wide(write):
    assert shown(Sheet.load(write(layer() + cel(0, [[RED]]), pixel=(2, 1)))) == [[RED, RED]]


def test_sizes_are_refused_before_anything_is_unpacked(write):
    huge = any_cel(0, 2, struct.pack("<2H", 65535, 65535))
    for path, words in (
        (write(layer() + huge), "pixels in all its cels"),
        (write(b"", size=(9000, 1)), "8192 pixels a side"),
        (write(*[b""] * 20, size=(4096, 4096)), "67,108,864 pixels"),
        (write(chunk(0x2022, struct.pack("<2I4x", 2**31, 0) + text(""))), "250,000"),
    ):
        with pytest.raises(AssetError, match=words):
            Sheet.load(path)


def test_a_file_that_is_cut_short_anywhere_is_named(write):
    data = (path := write(layer() + cel(0, [[RED]]))).read_bytes()
    for length in range(0, len(data), 7):
        path.write_bytes(data[:length])
        for reader in (Sheet, Sheet.load):
            with pytest.raises(AssetError, match=r"0\.aseprite.*cut short"):
                reader(path)


def test_tags_still_play_by_name_after_a_load(write, world, tmp_path):
    tags = b"".join(struct.pack("<2HBH10x", n, n, 0, 0) + text("ab"[n]) for n in (0, 1))
    sheet = Sheet.load(write(layer() + chunk(0x2018, struct.pack("<H8x", 2) + tags), b""))
    hero = world.spawn(Sprite(sheet), sheet.animation("a"))
    world.save(tmp_path / "a.save")
    world.despawn(hero)
    world.load(tmp_path / "a.save")
    world.get(hero, Animation).play("b")
    world.step()
    assert (world.get(hero, Sprite).frame, world.get(hero, Animation).clip) == (1, "b")
