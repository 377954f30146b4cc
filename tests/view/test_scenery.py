"""Pictures from memory, viewports, lights and diagrams, by their pixels. A metre is 48 of them."""

import gc
import json
import weakref

import numpy as np
import pytest
from PIL import Image

from stunecs import (
    Arrows,
    Attractor,
    Axes,
    Box,
    Collider,
    FieldMap,
    ForceProcessor,
    Hidden,
    InViewport,
    Level,
    Light,
    Look,
    Mass,
    OnScreen,
    Position,
    Rotation,
    Sheet,
    SortByY,
    Sprite,
    Text,
    TileLayer,
    Tileset,
    Trail,
    Velocity,
    Viewport,
)
from stunecs.play.graphics.sprites import picture_of

RED, GREEN, BLACK, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 0], [255] * 3


def plain(color, side=2):
    return np.full((side, side, 3), color, np.uint8)


@pytest.fixture
def at(world, picture):
    world.camera.background, world.camera.position = "black", (0, 0)
    return lambda x, y: picture(world)[int(300 - 48 * y), int(480 + 48 * x), :3].tolist()


def test_a_picture_changes_and_the_old_one_is_freed(world, at):
    world.spawn(sprite := Sprite(plain(RED, 1024)))
    old = weakref.ref(picture_of(sprite.image))
    assert at(0, 0) == RED
    sprite.image = plain(GREEN)
    assert at(0, 0) == GREEN
    gc.collect()
    assert old() is None


def test_order_goes_by_entity_or_by_y_and_not_by_page(world, at):
    made = [
        world.spawn(Position(0, y), Sprite(plain(color, side)))
        for y, color, side in ((0, RED, 2), (0.1, WHITE, 2000), (0.2, GREEN, 2))
    ]
    assert at(0, 0) == GREEN
    for entity in made:
        world.add(entity, SortByY())
    assert at(0, 0) == RED


def test_stretch_flash_and_blend(world, at):
    world.spawn(Sprite(plain(RED), stretch=(4, 1)))
    world.spawn(Sprite(plain(GREEN), blend="add"))
    world.spawn(Position(0, 3), Sprite(plain(RED), flash="white"))
    assert [at(1.8, 0), at(0, 0.7), at(0, 0), at(0, 3)] == [RED, BLACK, [255, 255, 0], WHITE]


def test_a_texture_repeats_round_a_hole(world, at):
    stripes = np.array([[RED, GREEN]], np.uint8)
    world.spawn(Look(Box(8, 4).minus(Box(1, 1)), "white", texture=stripes, texture_size=2))
    assert [at(x, 0.2) for x in (0.2, 1.5, 2.5, 3.5)] == [BLACK, GREEN, RED, GREEN]


def test_a_viewport_has_its_own_view_and_hud(world, at, picture):
    far = world.spawn(Position(100, 0), Look(Box(1, 1), "red"))
    view = world.spawn(Viewport((0.5, 0, 1, 1), follow=far))
    world.spawn(OnScreen("left"), Position(24, 0), InViewport(view), Look(Box(48, 96), "#00ff00"))
    assert [at(5, 0), at(0.5, 0), at(-0.5, 0), at(-9.5, 0)] == [RED, GREEN, BLACK, BLACK]
    world.spawn(Text("X", "top-left"), InViewport(view))
    assert picture(world)[:60, 480:540].any()
    assert not picture(world)[:60, :480].any()


def test_a_wall_casts_a_shadow(world, at):
    world.camera.ambient = (40, 40, 40)
    world.spawn(Look(Box(30, 30), "white", z=-1))
    world.spawn(light := Light(6))
    world.spawn(Position(1, 0), Collider(Box(0.2, 1)))
    assert at(2.5, 0) == at(-7, 0) == [40] * 3
    assert at(-1, 0)[0] > at(-2.5, 0)[0] > 80
    light.intensity = 0
    assert at(-1, 0) == [40] * 3


def test_arrows_are_to_scale(world, at):
    world.gravity = (0, -10)
    body = world.spawn(Mass(2), Velocity(3, 0), Arrows(1, 0.1, legend=False), Look(dot=1))
    world.step()
    x, y = world.get(body, Position)
    assert BLACK not in (at(x + 2.6, y - 2.6 / 18), at(x, y - 1.7))
    assert at(x + 3.2, y - 3.2 / 18) == at(x, y - 2.2) == BLACK


def test_energy_bars_are_to_scale(world, picture):
    """A quarter of the way down, the potential is three times the kinetic energy."""
    world.gravity, world.integrator = (0, -10), "verlet"
    world.spawn(Position(0, 20), Mass(1), Hidden())
    world.energy_bars()
    world.run(seconds=1)
    pixels = picture(world)
    kinetic, potential = (
        (pixels == color).all(axis=2).sum(axis=1).max()
        for color in ((79, 180, 255), (255, 200, 87))
    )
    assert potential / kinetic == pytest.approx(3, rel=0.15)


def test_axes_cross_at_their_entity(world, picture):
    world.spawn(Position(2, 0), Axes(1))
    assert picture(world).sum(axis=(0, 2)).argmax() == pytest.approx(480 + 96, abs=1)


def test_a_field_map_shows_the_well_and_changes_nothing(world, at):
    world.spawn(Position(-5, 0), Attractor(9))
    force = next(one for one in world.processors if isinstance(one, ForceProcessor))
    world.spawn(FieldMap(force, arrows=False))
    before, deep, shallow = len(world.query()), at(-4.5, 0), at(8, 0)
    assert deep[2] > deep[0]
    assert shallow[0] > shallow[2]
    assert len(world.query()) == before


def test_a_histogram_is_a_density(world):
    record = world.histogram("h", lambda world: [0.1, 0.2, 0.3, 1.5], [0, 1, 3])
    world.step()
    assert [column[-1] for column in record.data.values()][1:] == [0.75, 0.125]


@pytest.mark.parametrize(
    ("blend", "expected"),
    [
        ("multiply", 0.12),
        ("screen", 0.68),
        ("darken", 0.2),
        ("lighten", 0.6),
        ("overlay", 0.24),
        ("color-dodge", 0.5),
        ("color-burn", 0),
        ("hard-light", 0.36),
        ("soft-light", 0.2496),
        ("difference", 0.4),
        ("exclusion", 0.56),
    ],
)
def test_a_blend_follows_its_formula(world, at, blend, expected):
    world.camera.background = (51, 51, 51)
    world.spawn(Viewport((0.5, 0, 1, 1)))
    world.spawn(Position(-2, 0), Sprite(plain(153), blend=blend))
    assert at(-2, 0) + at(3, 0) == pytest.approx([255 * expected] * 6, abs=1.5)


def test_colours_are_columns(world, at):
    world.spawn(Look(Box(1, 1), "red"))
    assert at(0, 0) == RED
    with world.arrays(Look) as things:
        things[Look].color = np.array([GREEN])
    assert at(0, 0) == GREEN


def test_a_trail_survives_a_write_that_leaves_its_body_in_place(world, at):
    world.gravity = (0, 0)
    world.spawn(Position(-4, 0), Velocity(4, 0), Rotation(), Trail(5, width=6, color="red"))
    for _ in range(60):
        world.step()
        with world.arrays(Position, Rotation) as things:
            things.position += 0
    assert at(-1, 0)[0] > 100


def test_tiles_keep_one_margin_and_their_render_order(world, at, tmp_path):
    pixels = plain(WHITE, 5)
    pixels[1:, 1:3], pixels[1:, 3:] = RED, GREEN
    Image.fromarray(pixels).save(tmp_path / "t.png")
    tileset = {"image": "t.png", "tilewidth": 2, "tileheight": 4, "margin": 1}
    size = {"width": 1, "height": 2}
    for order, color in (("right-down", RED), ("right-up", GREEN)):
        layers = [{"data": [2, 1], **size}]
        tiled = {"tilewidth": 2, "tileheight": 2, "tilesets": [tileset], "layers": layers, **size}
        (tmp_path / "m.tmj").write_text(json.dumps(tiled | {"renderorder": order}))
        Level.load(tmp_path / "m.tmj").spawn(world)
        assert at(0.5, 1.5) == color


def test_tiles_that_are_kept_between_frames_follow_every_change(world, at):
    sheet = Sheet(np.hstack([plain(RED), plain(GREEN), plain(WHITE)]), 2, 2)
    blinking = Tileset(sheet, animations={2: [(2, 1.0), (0, 1.0)]})
    world.spawn(place := Position(0, 1), layer := TileLayer([[1] * 40 + [3]], [blinking]))
    assert at(0.5, 0.5) == RED
    layer.tiles[0, 0] = 2
    assert at(0.5, 0.5) == GREEN
    place.x = -40
    assert at(0.5, 0.5) == WHITE
    layer.tint = "lime"
    assert at(0.5, 0.5) == GREEN
    layer.tint = "white"
    world.run(seconds=1.5)
    assert at(0.5, 0.5) == RED
    layer.tilesets = [Tileset(sheet)]
    assert at(0.5, 0.5) == WHITE


def test_new_bounds_are_eased_into(world):
    world.camera.follow(world.spawn(Position(0, 0)), smoothing=0.5)
    world.camera.bounds = (-10, -10, 10, 10)
    world.run(1)
    world.camera.bounds = (10, -10, 30, 10)
    world.step()
    assert 0 < world.camera.position.x < 2
    world.run(10)
    assert world.camera.position.x == pytest.approx(20, abs=0.01)
