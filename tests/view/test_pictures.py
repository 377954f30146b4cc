"""Sprites, tiles, text and particles, as pixels."""

import itertools
import math

import numpy as np
import pytest
from PIL import Image

from stunecs import (
    Animation,
    AssetError,
    Box,
    Collider,
    Emitter,
    Look,
    Mass,
    Parallax,
    Position,
    Rotation,
    Sheet,
    SimulationError,
    Sprite,
    Text,
    TileLayer,
    Tileset,
    World,
)
from stunecs.view.desktop import fonts
from stunecs.view.instances import Atlas
from stunecs.view.painters import paint

MAGENTA = (255, 0, 255)


@pytest.fixture
def world(world):
    world.camera.background, world.camera.zoom = "black", 48
    return world


@pytest.fixture
def image(tmp_path):
    numbers = itertools.count()

    def save(pixels):
        path = tmp_path / f"{next(numbers)}.png"
        Image.fromarray(np.asarray(pixels, np.uint8)).save(path)
        return path

    return save


def noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(1, 256, (height, width, 3))


def lit_box(pixels):
    rows, columns = np.nonzero(pixels.any(axis=2))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def lit(pixels):
    left, top, right, bottom = lit_box(pixels)
    return pixels[top:bottom, left:right]


@pytest.mark.parametrize(
    ("flip_x", "flip_y", "turns"), [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 0, 1)]
)
def test_pixel_art_stays_crisp_through_flips_and_turns(
    world, picture, image, flip_x, flip_y, turns
):
    art = noise(6, 12)
    sprite = Sprite(image(art), flip_x=flip_x, flip_y=flip_y)
    world.spawn(Position(0.003, 0.003), Rotation(turns * math.pi / 2), sprite)
    expected = np.rot90(art[:: -1 if flip_y else 1, :: -1 if flip_x else 1], turns)
    assert (lit(picture(world)) == expected.repeat(8, axis=0).repeat(8, axis=1)).all()


def test_a_smooth_sprite_blends_while_its_neighbour_stays_crisp(world, picture, image):
    file = image([[(255, 0, 0), (0, 0, 255)]])
    world.spawn(Position(0, 2), Sprite(file, smooth=True))
    world.spawn(Position(0, -2), Sprite(file))
    red = picture(world)[..., 0]
    assert len(np.unique(red[:300])) > 40
    assert np.unique(red[300:]).tolist() == [0, 255]


def test_frames_of_a_sheet_with_margin_and_spacing(world, picture, image):
    art = noise(2 + 2 * 4 + 3, 2 + 3 * 4 + 2 * 3)
    sprite = Sprite(Sheet(image(art), 4, 4, margin=1, spacing=3), height=4 / 48, frame=5)
    entity = world.spawn(sprite)
    assert (lit(picture(world)) == art[8:12, 15:19]).all()
    sprite.frame = 6
    with pytest.raises(
        SimulationError, match=rf"entity {entity}: .*0\.png has frames 0 to 5, not 6"
    ):
        picture(world)


def test_size_offset_tint_and_opacity(world, picture, image):
    file = image(np.full((4, 8, 4), (255, 255, 255, 128)))
    sprite = Sprite(file, width=4, offset=(2, 1), tint=(255, 128, 0), opacity=0.5)
    entity = world.spawn(Mass(1), Collider(Box(9, 9)), sprite)
    pixels = picture(world)
    assert lit_box(pixels) == (480, 204, 672, 300), "and the collider is not drawn"
    assert pixels[250, 500] == pytest.approx([64, 32, 0], abs=1)
    sprite.flip_x = True
    assert lit_box(picture(world)) == (288, 204, 480, 300)
    world.despawn(entity)
    assert not picture(world).any()


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_z_orders_shapes_sprites_tiles_and_text_alike(world, picture, image, order):
    colors = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]
    world.spawn(Look(Box(3, 3), colors[0], z=order[0]))
    world.spawn(Sprite(image([[colors[1]]]), z=order[1]))
    tiles = TileLayer([[1]], [Tileset(image([[colors[2]]]))], cell=(2, 2), z=order[2])
    world.spawn(Position(-1, 1), tiles)
    world.spawn(Position(), Text("H", size=4, offset=(0, 4), backdrop=colors[3], z=order[3]))
    assert tuple(picture(world)[301, 480]) == colors[order.index(3)]


def test_kinds_interleave_by_z_and_equal_z_goes_by_entity(world, picture, image):
    white = image([[(255, 255, 255)]])
    for z in (3, 0, 4, 1, 2, 5):
        color, width = (10 + z, 0, 0), 12 - 2 * z
        world.spawn(
            Sprite(white, width, 1, tint=color, z=z) if z % 2 else Look(Box(width, 1), color, z=z)
        )
    world.spawn(Sprite(white, 1, 1, tint=(99, 0, 0), z=5))
    assert picture(world)[300, 490:760:48, 0].tolist() == [99, 14, 13, 12, 11, 10]


def test_pictures_survive_the_atlas_growing(world, picture, image):
    for seed, side in enumerate([10, 300, 20, 580, 30]):
        art = noise(side, side, seed)
        world.spawn(Sprite(image(art), height=side / 48))
        assert (picture(world)[300 - side // 2 :, 480 - side // 2 :][:side, :side] == art).all()


def test_a_full_atlas_starts_another_page_and_nothing_overlaps():
    atlas, dice = Atlas(), np.random.default_rng(2)
    sizes = [*dice.integers(1, 900, (40, 2)), (3000, 3000), (4100, 3)]
    for reading in (False, True):
        for number, size in enumerate(sizes):
            art = np.full((*size, 4), (number, 0, 0, 255), np.uint8)
            page, left, top = atlas.spot(number, art.copy)
            if reading:
                assert (atlas.pages[page].pixels[top:, left:][: size[0], : size[1]] == art).all()
    assert len(atlas.pages) >= 3


@pytest.mark.parametrize("camera_x", [0, 0.37, -1234.5])
def test_a_repeated_backdrop_leaves_no_gap(world, picture, image, camera_x):
    world.spawn(Parallax(repeat=True), Sprite(image(noise(5, 7)), height=1.3))
    world.camera.position = (camera_x, 0)
    assert picture(world)[300].all()


@pytest.mark.parametrize("ratio", [1, 2])
@pytest.mark.parametrize("zoom", [0.07, 0.33, 0.5, 1, 1.7, 3, 12.3, 50])
def test_no_magenta_shows_between_tiles(world, picture, image, zoom, ratio):
    sheet = np.full((20, 38, 3), MAGENTA)  # also all around each tile in the sheet
    sheet[2:18, 2:18], sheet[2:18, 20:36] = (0, 200, 0), (0, 100, 0)
    dice = np.random.default_rng(3)
    tiles = dice.integers(1, 3, (50, 50)) + (dice.integers(0, 8, (50, 50)) << 29)
    tileset = Tileset(Sheet(image(sheet), 16, 16, margin=2, spacing=2))
    world.spawn(Position(-25, 25), TileLayer(tiles, [tileset]))
    camera = world.camera
    camera.screen, camera.background, camera.zoom = (320, 200), MAGENTA, 16 * zoom
    scale = 16 * zoom * ratio
    for x, y in [(0, 0), (0.5 / scale, 0.5 / scale), *dice.uniform(-1, 1, (4, 2)) * 90 / scale]:
        camera.position = (x, y)
        pixels = picture(world, (320 * ratio, 200 * ratio))
        across = abs((np.arange(320 * ratio) + 0.5 - 160 * ratio) / scale + x) < 25 - 1 / scale
        down = abs((100 * ratio - np.arange(200 * ratio) - 0.5) / scale + y) < 25 - 1 / scale
        assert pixels[down][:, across, 0].max() == 0


@pytest.mark.parametrize("bits", range(8))
def test_tiles_flip_as_tiled_defines(world, picture, image, bits):
    art = expected = noise(48, 48)
    flags = bits << 29
    expected = expected.transpose(1, 0, 2) if flags & TileLayer.FLIP_DIAGONAL else expected
    expected = expected[:, ::-1] if flags & TileLayer.FLIP_X else expected
    expected = expected[::-1] if flags & TileLayer.FLIP_Y else expected
    world.spawn(TileLayer([[0, 0], [0, 1 + flags]], [Tileset(image(art))]))
    pixels = picture(world)
    assert lit_box(pixels) == (528, 348, 576, 396)
    assert (lit(pixels) == expected).all()


def test_animated_edited_and_oversized_tiles_from_two_tilesets(world, picture, image):
    reds = Sheet(image([[(10, 0, 0), (20, 0, 0), (30, 0, 0)]]), 1, 1)
    water = Tileset(reds, animations={0: [(1, 0.1), (2, 0.3)]})
    tree = Tileset(image([[(77, 0, 0)]]), first_id=9, size=(1, 12))
    layer = TileLayer([[1, 0]] + [[0, 0]] * 10 + [[0, 9]], [tree, water])
    world.spawn(layer)
    seen = []
    for _ in range(5):
        seen.append(picture(world)[310, 490, 0])
        world.run(seconds=0.1)
    assert seen == [20, 30, 30, 30, 20]
    layer.tiles[0, 0] = 2
    assert picture(world)[310, [490, 540], 0].tolist() == [20, 77], "the tree's cell is out of view"


def test_only_visible_tiles_are_drawn(world, image):
    tiles = np.ones((2000, 2000), np.uint8)
    world.spawn(Position(-1000, 1000), TileLayer(tiles, [Tileset(image(noise(2, 2)))]))
    (batch,) = paint(world, (960, 600)).runs()
    assert 20 * 12.5 <= len(batch.poses) <= 24 * 17


@pytest.mark.parametrize(
    ("anchor", "x", "y"),
    [(None, 0, 0), ("top", 1, 0), ("right", 2, 1), ("center", 1, 1), ("bottom-left", 0, 2)],
)
def test_hud_text_sits_at_its_anchor(world, picture, anchor, x, y):
    world.camera.position = (100, 100)
    world.spawn(Text("HOH", anchor))
    left, top, right, bottom = lit_box(picture(world))
    assert (left, (left + right) / 2, right)[x] == pytest.approx((18, 480, 942)[x], abs=3)
    assert (top, (top + bottom) / 2, bottom)[y] == pytest.approx((21, 300, 579)[y], abs=3)


def test_hud_texts_stack_and_change(world, picture):
    world.spawn(Text("first\nsecond", color="red"))
    world.spawn(lower := Text("third", color="blue"))
    pixels = picture(world)
    assert lit_box(pixels[..., :1])[3] < lit_box(pixels[..., 2:])[1]
    lower.text = ""
    assert not picture(world)[..., 2].any()


def test_text_in_the_world_grows_with_the_zoom_only_if_given_a_height(world, picture):
    world.spawn(Position(0, 0), text := Text("H", size=48))
    heights = []
    for text.height, world.camera.zoom in [(0, 48), (0, 480), (1, 48), (1, 480)]:
        heights.append(len(lit(picture(world))))
    assert heights[0] == heights[1]
    assert heights[2:] == pytest.approx([heights[0], 10 * heights[0]], rel=0.07)


@pytest.mark.parametrize(
    "odd", ["<b>x</b>", "{0} %s {color}", "é²°Ω→", "a\x00\x1b\ud800b", "中\U0001f680"]
)
def test_any_text_is_drawn_letter_for_letter(world, picture, odd):
    world.spawn(Text(odd))
    (batch,) = paint(world, (960, 600)).runs()
    assert len(batch.poses) == sum(c.isprintable() and not c.isspace() for c in odd)
    assert picture(world).any()


def test_text_needs_no_installed_font(world, picture, monkeypatch):
    monkeypatch.setattr(fonts, "_FAMILIES", {**fonts._FAMILIES, "mono": ("no such font",)})
    monkeypatch.setattr(fonts, "_installed", fonts._installed.__wrapped__)
    assert fonts._face.__wrapped__("mono", 30).getbbox("H")[2] > 10


def test_a_broken_font_is_named(world, picture, tmp_path):
    (tmp_path / "bad.ttf").write_text("not a font")
    with pytest.raises(AssetError, match=r"bad\.ttf cannot be read as a font"):
        world.spawn(Text("x", font=tmp_path / "bad.ttf")), picture(world)


@pytest.mark.parametrize("drag", [0, 2])
def test_a_particle_flies_as_the_equation_of_motion_says(picture, drag):
    from scipy.integrate import solve_ivp

    with World(dt=1e-4) as world:
        world.camera.background = "black"
        emitter = Emitter(burst=1, speed=8, direction=0.5, spread=0, variety=0, gravity=0.5)
        emitter.drag, emitter.life, emitter.radius, emitter.offset = drag, 2, 0.3, (1, 0)
        emitter.color, emitter.end_color, emitter.once = (200, 0, 0), (0, 0, 200), True
        emitter.end_radius = 0.7
        world.spawn(Rotation(math.pi / 2), emitter)
        world.step()
        world.step(0.5)
        pixels = picture(world)
    start = [0, 1, -8 * math.sin(0.5), 8 * math.cos(0.5)]
    flight = solve_ivp(lambda t, s: [*s[2:], -drag * s[2], -drag * s[3] - 4.9], (0, 0.5), start)
    left, top, right, bottom = lit_box(pixels)
    middle = ((left + right) / 2 - 480) / 48, (300 - (top + bottom) / 2) / 48
    assert middle == pytest.approx(flight.y[:2, -1], abs=0.02)
    assert right - left == pytest.approx(2 * (0.3 * 0.75 + 0.7 * 0.25) * 48, abs=2)
    assert pixels.max(axis=(0, 1)) == pytest.approx([150, 0, 50], abs=1)


@pytest.mark.parametrize(("glow", "red"), [(False, 50), (True, 150)])
def test_glowing_particles_add_light(world, picture, glow, red):
    color = (50, 0, 0)
    world.spawn(Emitter(burst=3, speed=0, radius=1, color=color, end_color=color, glow=glow))
    world.step()
    assert picture(world)[300, 480, 0] == red
    world.run(seconds=1)
    assert not picture(world).any()


@pytest.mark.parametrize("shrink", [2, 7, 30])
def test_a_shrunken_picture_is_averaged_rather_than_sparkling(world, picture, image, shrink):
    stripes = np.zeros((20 * shrink, 20 * shrink, 3))
    stripes[:, ::2] = 200
    world.spawn(Position(0.004, 0), Sprite(image(stripes), height=20 / 48))
    assert abs(picture(world)[292:308, 472:488] - 100).max() <= 15


def test_a_turned_smooth_sprite_has_soft_sides(world, picture, image):
    world.spawn(Rotation(0.3), Sprite(image([[(255, 255, 255)]]), smooth=True))
    assert len(np.unique(picture(world))) > 30


def test_thousands_of_sprites_all_arrive(world, picture, image):
    x, y = np.mgrid[-100:100, -50:50].reshape(2, -1) / 12
    world.spawn_many(Position.many(x, y), Sprite(image([[(255, 0, 0)]]), 2 / 48))
    assert picture(world).sum() == 20_000 * 4 * 255


def test_an_animation_changes_the_picture(world, picture, image):
    sheet = Sheet(image([[(10, 0, 0), (20, 0, 0)]]), 1, 1)
    world.spawn(Sprite(sheet), Animation([0, 1], fps=10))
    assert [world.run(0.1) or picture(world)[300, 480, 0] for _ in range(3)] == [20, 10, 20]


def test_a_sheets_transparent_colour_is_left_out_of_that_sheet_only(world, picture, image):
    file = image([[MAGENTA, (255, 0, 0)]])
    world.spawn(Position(0, 2), Sprite(Sheet(file, transparent="magenta")))
    world.spawn(Position(0, -2), Sprite(file))
    pixels = picture(world)
    assert pixels[204, [460, 500]].tolist() == [[0, 0, 0], [255, 0, 0]]
    assert tuple(pixels[396, 460]) == MAGENTA


def test_a_picture_that_is_written_again_is_read_again(picture, tmp_path):
    for color in ((255, 0, 0), (0, 0, 255)):
        Image.new("RGB", (4, 4), color).save(tmp_path / "map.png")
        with World() as world:
            world.spawn(Sprite(tmp_path / "map.png", height=5))
            assert tuple(picture(world)[300, 480]) == color
