"""`camera.resolution`: whole blocks, steady following, and the mouse."""

import math

import numpy as np
import pytest
from PIL import Image

from stunecs import (
    Box,
    Circle,
    Clickable,
    InvalidTypeError,
    InvalidValueError,
    Light,
    Look,
    OnScreen,
    Parent,
    Position,
    Rotation,
    Sprite,
    Text,
    TileLayer,
    Tileset,
    Vec2,
    Velocity,
    Viewport,
    World,
)
from stunecs.view.painters import paint
from stunecs.view.projection import screen_point

# A window, the factor that fits 320 by 180 in it, and the bars on its left and at its top.
WINDOWS = [
    ((320, 180), 1, 0, 0),
    ((701, 361), 2, 30, 1),
    ((960, 600), 3, 0, 30),
    ((1366, 768), 4, 43, 24),
    ((1601, 1203), 5, 0, 152),
]
RED = (255, 0, 0)


@pytest.fixture
def world(world):
    camera = world.camera
    camera.resolution, camera.zoom, camera.background = (320, 180), 16, (0, 0, 40)
    return world


@pytest.fixture
def art(tmp_path):
    """`art(width, height)`: random pixels, and a sprite that shows them at 16 to a metre."""

    def make(width, height, **fields):
        pixels = np.random.default_rng(width).integers(1, 255, (height, width, 3), np.uint8)
        Image.fromarray(pixels).save(path := tmp_path / f"{width}x{height}.png")
        return pixels, Sprite(path, height=height / 16, **fields)

    return make


def corner_of(pixels, color=RED):
    rows, columns = np.nonzero((pixels == color).all(axis=2))
    return columns.min(), rows.min()


@pytest.mark.parametrize(("size", "factor", "left", "top"), WINDOWS)
def test_each_pixel_is_a_whole_block_of_the_same_picture(
    world, picture, art, size, factor, left, top
):
    world.camera.position, world.camera.ambient = (0.37, -0.21), "gray"
    world.spawn(Position(1.23, 0.4), art(15, 9)[1])
    world.spawn(Position(-3.1, 2.3), Rotation(0.5), art(16, 12)[1])
    world.spawn(Position(4.4, -2.2), Look(Circle(1.1), "orange", outline="white"), Light())
    world.spawn(Viewport((0.03, 0.04, 0.31, 0.37), zoom=4, background="navy"))
    expected = np.zeros((*size[::-1], 3))
    blocks = picture(world, (320, 180)).repeat(factor, axis=0).repeat(factor, axis=1)
    expected[top : top + 180 * factor, left : left + 320 * factor] = blocks
    assert blocks.std() > 5
    assert abs(picture(world, size) - expected).max() <= 1
    shown = picture(world, size)[top:, left:][: 180 * factor, : 320 * factor]
    assert (shown == shown[::factor, ::factor].repeat(factor, 0).repeat(factor, 1)).all()


@pytest.mark.parametrize("resolution", [(64, 48), (63, 47)])
@pytest.mark.parametrize("size", [(16, 16), (15, 9)])
def test_a_sprite_keeps_every_pixel_wherever_it_lies(world, picture, art, resolution, size):
    world.camera.resolution, world.camera.background = resolution, "black"
    pixels, sprite = art(*size)
    hero = world.spawn(Position(), Rotation(), sprite)
    for step in range(9):
        world.get(hero, Position).set((step / 128, -step / 128))
        world.get(hero, Rotation).angle = step * math.pi / 2
        drawn = picture(world, (3 * resolution[0], 3 * resolution[1]))[::3, ::3]
        rows, columns = np.nonzero(drawn.any(axis=2))
        found = drawn[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        assert np.array_equal(found, np.rot90(pixels, step))


@pytest.mark.parametrize("sink", [-0.1, 0, 0.1])
@pytest.mark.parametrize("height", [15, 16])
def test_what_rests_on_the_ground_is_drawn_on_it(world, picture, art, height, sink):
    world.spawn(Position(0, (height / 2 - sink) / 16), art(8, height)[1])
    world.spawn(Position(2, (height / 2 - sink) / 16), Look(Box(1, height / 16), RED))
    drawn = (picture(world, (320, 180)) != (0, 0, 40)).any(axis=2)
    for column in (160, 192):
        assert np.flatnonzero(drawn[:, column]).tolist() == [*range(90 - height, 90)]


def test_shapes_have_hard_edges(world, picture):
    world.spawn(Position(), Rotation(0.3), Look(Box(3, 2), RED, outline="white"))
    world.spawn(Position(5, 0), Look(Circle(1.3), RED))
    colors = np.unique(picture(world, (320, 180)).reshape(-1, 3), axis=0)
    assert colors.tolist() == [[0, 0, 40], [255, 0, 0], [255, 255, 255]]


def path_on_screen(world, hero, viewport, steps):
    """The pixels at which the hero and the world's origin are drawn, three times a step."""
    path = []
    for _ in range(steps):
        before = world.get(hero, Position).x
        world.step()
        for alpha in (0.3, 0.7, 1.0):
            canvas = paint(world, (320, 180), alpha)
            centre = (canvas.insets[0] if viewport else canvas).view.centre.x * 16
            x = 16 * (before + alpha * (world.get(hero, Position).x - before))
            assert centre == round(centre)
            path.append((math.floor(x + 0.74) - centre, -centre))
    return np.array(path)


@pytest.mark.parametrize("viewport", [False, True])
@pytest.mark.parametrize(("smoothing", "speed"), [(0, 1.37), (0.1, 1.37), (0.1, -7.9)])
def test_neither_a_followed_hero_nor_the_scenery_shimmers(world, viewport, smoothing, speed):
    hero = world.spawn(Position(0.123, 0), Velocity(speed, 0))
    if viewport:
        world.spawn(Viewport((0, 0, 1, 1), zoom=16, follow=hero, smoothing=smoothing))
    else:
        world.camera.follow(hero, smoothing=smoothing, offset=(0.77, 0))
    way = math.copysign(1, speed)
    running = path_on_screen(world, hero, viewport, 70)
    assert (np.diff(running, axis=0) * (way, -way) >= 0).all()
    assert np.ptp(running[-60:, 0]) == 0
    world.get(hero, Velocity).x = 0
    resting = path_on_screen(world, hero, viewport, 45)
    assert (np.diff(resting, axis=0) * -way >= 0).all()
    assert resting[-1, 0] == pytest.approx(0 if viewport else -0.77 * 16, abs=1.01)


@pytest.mark.parametrize("smoothing", [0, 0.05])
def test_a_followed_hero_stays_on_one_pixel_of_the_picture(world, picture, smoothing):
    hero = world.spawn(Position(), Velocity(1.37, -0.83), Look(Box(15 / 16, 1), RED))
    world.camera.resolution = 80, 60
    world.camera.follow(hero, smoothing=smoothing, offset=(0.1, 0.3))
    world.run(seconds=1)
    corners = set()
    for step in range(20):
        world.step()
        corners.add(corner_of(picture(world, (160, 120), alpha=(step % 4 + 1) / 4)))
    assert len(corners) == 1


def test_a_child_keeps_its_place_on_its_parent(world, picture):
    world.camera.resolution = 80, 60
    hero = world.spawn(Position(), Velocity(1.37, -0.83))
    world.spawn(Parent(hero, (0.53, 0.21)), Look(Box(0.5, 0.5), RED))
    world.camera.follow(hero)
    corners = set()
    for _ in range(12):
        world.step()
        corners.add(corner_of(picture(world, (160, 120), alpha=0.5)))
    assert len(corners) == 1


def test_tiles_scroll_by_whole_pixels_with_no_seam(world, picture, art):
    pixels, sprite = art(16, 16)
    world.camera.resolution = 64, 48
    world.spawn(Position(-40, 5), TileLayer(np.ones((10, 900), int), [Tileset(sprite.image)]))
    for x in (0, 0.01, 0.3, 777.77):
        world.camera.position = x, 0.13
        left, top = (round(16 * side) for side in world.camera.to_world((-400, 300)))
        expected = np.roll(np.tile(pixels, (3, 4, 1)), (top, -left), (0, 1))
        assert (picture(world, (192, 144))[::3, ::3] == expected).all()


def test_a_click_finds_what_is_drawn_under_it(world, picture):
    world.spawn(Position(3, 2), Look(Box(1, 1), RED), clickable := Clickable())
    x, y = corner_of(picture(world, size := (1366, 768)))
    for beside, is_hit in ((2, True), (-8, False)):
        point = screen_point(world.camera, x + beside, size[1] - y - 30, size)
        world.input.move_mouse(point, on_screen=True)
        world.step()
        assert clickable.hovered == is_hit


@pytest.mark.parametrize(("size", "factor", "left", "top"), WINDOWS)
def test_the_mouse_is_over_what_is_drawn_under_it(world, picture, size, factor, left, top):
    hero = world.spawn(Position(), Velocity(3.3, 1.1))
    world.camera.follow(hero, smoothing=0.3)
    inset = Viewport((0, 0, 0.25, 0.5), position=(50.01, 0), zoom=8)
    world.spawn(inset)
    world.run(seconds=0.5)
    world.spawn(Position(6, 2), Look(Box(1, 1), RED))
    world.spawn(Position(52, 1), Look(Box(1, 1), "lime"))
    drawn = picture(world, size)

    def point_at(color):
        x, y = corner_of(drawn, color)
        return screen_point(world.camera, x, size[1] - y, size)

    assert world.camera.to_world(point_at(RED)) == pytest.approx((5.5, 2.5))
    world.input.move_mouse(point_at((0, 255, 0)), on_screen=True)
    world.input.resize_window(size)
    world.step()
    assert inset.mouse == pytest.approx((51.5, 1.5))


@pytest.mark.parametrize("pixel_hud", [False, True])
def test_the_hud_has_either_resolution(world, picture, pixel_hud):
    world.camera.pixel_hud = pixel_hud
    world.spawn(Text("Score 120", size=30))
    world.spawn(OnScreen("bottom-right"), Position(-30, 30), Look(Box(60, 60), RED))
    drawn = picture(world, (1300, 740))[10:-10, 10:-10]
    assert corner_of(drawn) == (1200, 640)
    assert drawn[:80, :300, 0].max() > 200
    assert (drawn == drawn[::4, ::4].repeat(4, 0).repeat(4, 1)).all() == pixel_hud


def test_a_window_that_is_too_small_shows_all_of_it(world, picture):
    world.spawn(Position(9, 0), Look(Box(2, 20), RED))
    drawn = picture(world, (160, 100))
    assert corner_of(drawn) == (144, 5)
    assert world.camera.to_world(screen_point(world.camera, 144, 50, (160, 100))) == (8, 0)


@pytest.mark.parametrize(
    ("resolution", "window"),
    [((320, 180), (960, 540)), ((640, 360), (1280, 720)), ((160, 144), (640, 576))],
)
def test_a_new_window_is_a_multiple_of_a_usual_size(world, picture, resolution, window):
    world.camera.resolution = resolution
    assert picture(world).shape[1::-1] == window
    assert world.camera.size == Vec2(*resolution) / 16


def test_the_usual_view_is_kept_and_show_fits_the_resolution():
    with World() as world:
        world.camera.resolution = 320, 180
        assert (world.camera.zoom, world.camera.screen) == (16, (960, 540))
        world.camera.show(0, 0, 40, 10)
        assert (world.camera.zoom, world.camera.to_screen((40, 5))) == (8, (480, 0))


@pytest.mark.parametrize("size", [(0, 180), (320.5, 180), (4097, 9), (math.nan, 9), 320, "ab"])
def test_a_bad_resolution_is_refused(world, size):
    with pytest.raises((InvalidValueError, InvalidTypeError), match=r"camera\.resolution"):
        world.camera.resolution = size
    assert world.camera.resolution == (320, 180)


def plain_scene(world):
    world.camera.resolution = None


def test_it_is_rewound_saved_and_given_back_by_a_scene(world, picture, tmp_path):
    hero = world.spawn(Position(), Velocity(2.3, 0), Look(Box(1, 1), RED))
    world.spawn(Viewport((0, 0, 0.3, 0.3), zoom=16, follow=hero, smoothing=0.4))
    world.camera.follow(hero, smoothing=0.3)
    world.run(seconds=0.4)
    expected, snapshot = picture(world, (320, 180), 0.5), world.snapshot()
    world.save(tmp_path / "save")
    world.scenes.push(plain_scene)
    world.step()
    assert world.camera.resolution is None
    world.scenes.pop()
    world.step()
    assert world.camera.resolution == (320, 180)
    world.restore(snapshot)
    assert (picture(world, (320, 180), 0.5) == expected).all()
    with World() as other:
        other.load(tmp_path / "save")
        assert (picture(other, (320, 180)) == picture(world, (320, 180))).all()


def test_a_real_window_opens_in_blocks_and_reads_the_mouse(play):
    player = play("""
        import math
        from stunecs import *

        def build():
            world = World()
            world.camera.resolution, world.camera.zoom = (320, 180), 16
            world.spawn(Position(2, 1), Look(Box(1, 1), "red"))

            def report(world, dt):
                if world.input.pressed("mouse_left"):
                    print(*(math.floor(16 * side) for side in world.input.mouse))

            world.add_processor(report)
            return world

        run(build)
    """)
    red = player.until(lambda: (found := (player.pixels() == RED).all(axis=2)).any() and [found])[0]
    assert (red.shape, red.sum()) == ((540, 960), 48 * 48)
    player.xdotool("windowsize", "--sync", player.window, 701, 500)
    player.until(lambda: (player.pixels() == RED).all(axis=2).sum() == 32 * 32)
    player.point_at(*corner_of(player.pixels()))
    player.xdotool("click", 1)
    assert player.line() == "24 23"
