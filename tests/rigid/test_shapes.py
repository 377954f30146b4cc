import math

import numpy as np
import pytest
import shapely

from stunecs import Box, Capsule, Chain, Circle, Collider, Polygon, Segment, StunecsError, arc

L_SHAPE = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]


@pytest.mark.parametrize("points", [L_SHAPE, L_SHAPE[::-1], [*L_SHAPE, L_SHAPE[0]]])
def test_a_concave_polygon_keeps_its_area_centroid_and_corners(points):
    shape = Polygon(points)
    assert shape.area == pytest.approx(3)
    assert shape.centroid == pytest.approx((5 / 6, 5 / 6))
    assert {point for piece in shape._pieces for point in piece.points} <= set(L_SHAPE)
    assert set(shape.points) == set(L_SHAPE)


@pytest.mark.parametrize("seed", range(20))
def test_convex_pieces_tile_a_random_polygon(seed):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, random.integers(4, 40), endpoint=False)
    points = np.c_[np.cos(angles), np.sin(angles)] * random.uniform(0.3, 2, (len(angles), 1))
    shape, oracle = Polygon(points), shapely.Polygon(points)
    pieces = [shapely.Polygon(piece.points) for piece in shape._pieces]
    assert [piece.convex_hull.area for piece in pieces] == pytest.approx([p.area for p in pieces])
    assert shapely.union_all(pieces).symmetric_difference(oracle).area < 1e-9
    assert shape.area == pytest.approx(oracle.area)
    assert shape.centroid == pytest.approx(oracle.centroid.coords[0])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Circle(0), "Circle.radius must be positive"),
        (lambda: Circle(math.nan), "nan"),
        (lambda: Circle(1, offset=(math.inf, 0)), "Circle.offset.x"),
        (lambda: Box(1, -2), "Box.height must be positive"),
        (lambda: Capsule(0, 1), "Capsule.width"),
        (lambda: Segment((1, 1), (1, 1)), "length"),
        (lambda: Chain([(0, 0), (0, 0)]), "2 different points"),
        (lambda: Polygon([(0, 0), (1, 1), (1, 0), (0, 1)]), "cross itself"),
        (lambda: Polygon([(0, 0), (2, 0), (2, 2), (1, 0), (0, 2)]), "cross itself"),
        (lambda: Polygon([(0, 0), (1, 1), (2, 2)]), "no area"),
        (lambda: Polygon([(0, 0), (1, math.nan), (2, 2)]), r"points\[1\].y"),
        (lambda: Polygon((i, i * i) for i in range(10**9)), "at most 2,000"),
        (lambda: arc((0, 0), 1, 0, 90), "in radians, and at most one turn"),
        (lambda: arc((0, 0), -1, 0, 1), "radius must be positive"),
        (lambda: arc((0, 0), 1, 0, 1, segments=0), "segments"),
        (lambda: Collider(Circle), "must be a shape"),
        (lambda: Collider([]), "must be a shape"),
        (lambda: Collider(Circle(1), friction=-1), "Collider.friction"),
        (lambda: Collider(Circle(1), restitution=1.5), "Collider.restitution"),
    ],
)
def test_a_bad_shape_is_refused_by_its_cause(make, cause):
    with pytest.raises(StunecsError, match=cause):
        make()


@pytest.mark.parametrize("end", [math.pi, -math.pi])
def test_an_arc_runs_either_way_in_bends_of_two_degrees(end):
    points = np.array(arc((3, 1), 2, 0, end)) @ (1, 1j)
    assert points == pytest.approx(3 + 1j + 2 * np.exp(1j * np.linspace(0, end, 91)))


@pytest.mark.parametrize("start", [0, 0.3, 100])
def test_a_whole_turn_closes_into_a_regular_polygon(start):
    hexagon = Polygon(arc((0, 0), 1, start, start + math.tau, segments=6))
    assert len(hexagon.points) == 6
    assert hexagon.area == pytest.approx(1.5 * math.sqrt(3))
