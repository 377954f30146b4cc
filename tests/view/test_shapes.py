import math

import numpy as np
import pytest
import shapely

from stunecs import (
    Box,
    Capsule,
    Chain,
    Circle,
    Collider,
    Hidden,
    Look,
    Mass,
    OnScreen,
    Parallax,
    Parent,
    Polygon,
    Position,
    Rotation,
    Segment,
    Velocity,
)
from stunecs.view.canvas import Canvas
from stunecs.view.projection import Viewport

ZOOM = 48
L_SHAPE = [(0, 0), (4, 0), (4, 2), (2, 2), (2, 4), (0, 4)]


@pytest.fixture
def world(world):
    world.camera.background, world.camera.zoom = "black", ZOOM
    return world


def at(pixels, x, y):
    return tuple(pixels[math.floor(300 - y * ZOOM), math.floor(480 + x * ZOOM)])


@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize(
    ("shape", "region"),
    [
        (Circle(2, offset=(1, 0)), shapely.Point(1, 0).buffer(2, 64)),
        (Box(5, 2), shapely.box(-2.5, -1, 2.5, 1)),
        (Box(1, 3, angle=math.pi / 2, offset=(1, 1)), shapely.box(-0.5, 0.5, 2.5, 1.5)),
        (Capsule(2, 6), shapely.LineString([(0, -2), (0, 2)]).buffer(1, 64)),
        (Segment((0, 0), (3, 1), radius=0.3), shapely.LineString([(0, 0), (3, 1)]).buffer(0.3, 64)),
        (Polygon(L_SHAPE), shapely.Polygon(L_SHAPE)),
        (Polygon(L_SHAPE[::-1]), shapely.Polygon(L_SHAPE)),
        (
            Polygon([(0, 0), (3, 0), (4, 2), (1, 2)]),
            shapely.Polygon([(0, 0), (3, 0), (4, 2), (1, 2)]),
        ),
        (
            [Box(2, 2), Circle(1, offset=(3, 0))],
            shapely.box(-1, -1, 1, 1) | shapely.Point(3, 0).buffer(1),
        ),
    ],
)
def test_a_translucent_shape_covers_its_region_evenly(world, picture, shape, region, angle):
    world.spawn(Position(0.31, -0.43), Rotation(angle), Look(shape, (255, 255, 255, 128)))
    grey = picture(world)[::3, ::3, 0]
    rows, columns = np.mgrid[0:600:3, 0:960:3] + 0.5
    local = ((columns - 480) / ZOOM - 0.31 + 1j * ((300 - rows) / ZOOM + 0.43)) * np.exp(
        -1j * angle
    )
    inside = shapely.contains_xy(region.buffer(-1.1 / ZOOM), local.real, local.imag)
    near = shapely.contains_xy(region.buffer(1.1 / ZOOM), local.real, local.imag)
    assert (abs(grey[inside] - 128) <= 1).all()
    assert (grey[~near] == 0).all()
    if angle:
        assert len(np.unique(grey)) > 12, "the edge is not anti-aliased"


def test_a_circles_coverage_adds_up_to_its_area(world, picture):
    world.spawn(Position(0.123, 0.456), Look(Circle(0.2)))
    assert picture(world)[..., 0].sum() / 255 == pytest.approx(math.pi * 9.6**2, rel=0.005)


@pytest.mark.parametrize("zoom", [0.01, 48, 5000])
def test_a_bare_body_is_a_red_disc_with_a_radius_line_at_any_zoom(world, picture, zoom):
    world.camera.zoom = zoom
    world.spawn(Mass(1), Rotation(math.pi / 2))
    red = picture(world)[..., 0]
    assert (red > 64).sum() == pytest.approx(math.pi * 9**2, rel=0.06)
    assert red[304, 480] == pytest.approx(128, abs=1)
    assert red[307, 480] > 250, "the outline"
    assert red[296, 480] > 250, "the radius line"


def test_colliders_are_drawn_with_no_look_and_follow_changes(world, picture):
    floor = world.spawn(Position(0, -4), Collider(Box(12, 1)))
    world.spawn(Collider(Chain([(-8, 0), (-6, 0), (-6, 3)])))
    ball = world.spawn(Position(0, 3), Mass(1), Collider(Circle(1)))
    pixels = picture(world)
    assert all(at(pixels, *point) != (0, 0, 0) for point in [(5, -4), (-7, 0), (-6, 2)])
    assert at(pixels, -0.8, 3) == pytest.approx((128, 28, 28), abs=1)
    assert at(pixels, -1.5, 3) == (0, 0, 0)

    world.get(ball, Collider).shape = Box(4, 1)
    world.add(ball, Look(color="lime"))
    world.despawn(floor)
    pixels = picture(world)
    assert (at(pixels, -1.5, 3), at(pixels, 5, -4)) == ((0, 255, 0), (0, 0, 0))


def test_outline_opacity_and_scale(world, picture):
    look = Look(Box(1, 1), "red", outline="blue", outline_width=6, scale=4)
    world.spawn(look)
    pixels = picture(world)
    assert [at(pixels, x, 0) for x in (1.8, 1.95, 2.05)] == [(255, 0, 0), (0, 0, 255), (0, 0, 0)]
    look.opacity, look.color = 0.5, None
    pixels = picture(world)
    assert [at(pixels, x, 0) for x in (1.8, 1.95)] == [(0, 0, 0), (0, 0, 128)]
    look.scale = 0
    assert not picture(world).any()


def test_bulk_writes_and_a_reused_row_show(world, picture):
    first, _ = world.spawn_many(Position.many([-2, 2], 0), Look.many(color=["red", "blue"]))
    assert [at(picture(world), x, 0) for x in (-2, 2)] == [(255, 0, 0), (0, 0, 255)]
    world.despawn(first)
    world.spawn(Position(-2, 0))
    with world.arrays(Look) as looks:
        looks[Look].opacity = 0.5
    assert [at(picture(world), x, 0) for x in (-2, 2)] == [(0, 0, 0), (0, 0, 128)]


def test_children_are_drawn_on_the_interpolated_parent_and_hide_with_it(world, picture):
    parent = world.spawn(Velocity(120, 0), Rotation(math.pi / 2), Look(color="red"))
    world.spawn(Parent(parent, offset=(3, 0)), Look(color="lime"))
    world.step()
    pixels = picture(world, alpha=0.5)
    assert (at(pixels, 1, 0), at(pixels, 1, 3)) == ((255, 0, 0), (0, 255, 0))
    world.add(parent, Hidden())
    assert not picture(world).any()


def test_the_hud_keeps_to_its_corner_in_front_of_the_world(world, picture):
    world.spawn(Look(Box(1e4, 1e4), "red", z=1e9))
    world.spawn(OnScreen("bottom-right"), Position(-20, 10), Look(Box(40, 20), "lime", z=-1))
    world.camera.position = (30, 30)
    for size, unit in [((960, 600), 1), ((2400, 1200), 2)]:
        green = picture(world, size)[..., 1] == 255
        assert green[-20 * unit :, -40 * unit :].all()
        assert green.sum() == 800 * unit**2


def test_parallax_scrolls_by_its_share(world, picture):
    world.spawn(Parallax(0.25, 0), Look())
    world.camera.position = (8, 50)
    assert at(picture(world), -2, 0) == (255, 255, 255)


def test_far_from_the_origin_nothing_loses_its_place(world, picture):
    body = world.spawn(Position(0.25, 0), Look(Circle(1)))
    near = picture(world)
    world.get(body, Position).x += 2**33
    world.camera.position = (2**33, 0)
    assert (picture(world) == near).all()


@pytest.mark.parametrize("setting", [{"letterbox": True}, {"bounds": (-50, -50, 50, 50)}])
def test_letterboxing(world, picture, setting):
    world.spawn(Look(Box(1e3, 1e3)))
    assert picture(world, (600, 300)).all()
    for name, value in setting.items():
        setattr(world.camera, name, value)
    lit = picture(world, (600, 300))[..., 0].all(axis=0)
    assert np.flatnonzero(lit).tolist() == list(range(60, 540))


def test_pens_draw_in_the_world_and_on_the_screen(world, offscreen):
    canvas = Canvas(Viewport.of(world.camera, (960, 600)), "black")
    canvas.screen("top-left").boxes((0, 0), (30, -20), "blue")
    canvas.world().circles([(3, 3)], 1, "red")
    canvas.world().lines([(-5, 0)], [(-5, 4)], np.array([[0, 255, 0, 255]], np.uint8), width=4)
    canvas.world().path([(0, -3), (1, -3), (2, -3), (np.nan, 0), (4, -3), (5, -3)], "#ffffff80", 4)
    offscreen.bind((960, 600))
    offscreen.gpu.draw(canvas)
    pixels = offscreen.gpu.read((960, 600))
    assert (pixels[:20, :30] == (0, 0, 255)).all()
    assert (at(pixels, 3.9, 3), at(pixels, -5, 2)) == ((255, 0, 0), (0, 255, 0))
    assert (pixels[444, 480:576] == 128).all(), "joints must not be drawn twice"
    assert (at(pixels, 3, -3), at(pixels, 4.5, -3)) == ((0, 0, 0), (128, 128, 128))
