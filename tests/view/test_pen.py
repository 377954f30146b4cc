import numpy as np
import pytest

from stunecs import InvalidValueError, Resource, Sheet, World, screenshot

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
QUARTERS = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)


def drawn(draw):
    """A picture of 100 x 100 pixels and as many metres, indexed [x, y] from the bottom left."""

    class Drawing(Resource):
        scope = "derived"

        def draw(self, pen):
            draw(pen)

    with World() as world:
        world.camera.screen, world.camera.background = (100, 100), "black"
        world.camera.show(0, 0, 100, 100)
        Drawing.of(world)
        return screenshot(world)[::-1].transpose(1, 0, 2)


@pytest.mark.parametrize("way", [1, -1])
def test_a_concave_polygon_covers_its_area_once(way):
    corners = [(10, 10), (90, 10), (90, 90), (50, 30), (10, 90), (10, 10)][::way]
    red = drawn(lambda pen: pen.polygon(corners, (255, 0, 0, 128)))[..., 0]
    assert red[50, 60] == 0
    assert (abs(red - 128.0) <= 1).sum() == pytest.approx(80 * 80 - 80 * 60 / 2, rel=0.01)


@pytest.mark.parametrize("corners", [[], [(5, 5)] * 3, [(1, 1), (9, np.nan), (5, 9)]])
def test_a_polygon_of_nothing_draws_nothing(corners):
    assert not drawn(lambda pen: pen.polygon(corners, "red")).any()


def test_a_flat_polygon_keeps_its_outline():
    picture = drawn(lambda pen: pen.polygon([(10, 50), (90, 50), (40, 50)], "red", GREEN, 4))
    assert tuple(picture[70, 50]) == GREEN


def test_a_polygon_that_crosses_itself_is_refused():
    with pytest.raises(InvalidValueError, match="cross itself"):
        drawn(lambda pen: pen.polygon([(0, 0), (9, 9), (9, 0), (0, 9)], "red"))


def test_a_picture_is_upright_unless_its_corners_are_swapped():
    picture = drawn(lambda pen: pen.pictures(QUARTERS, [(0, 0), (100, 60)], [(40, 40), (60, 100)]))
    places = (10, 30), (30, 30), (10, 10), (30, 10), (70, 90), (50, 50)
    assert [tuple(picture[at]) for at in places] == [RED, GREEN, BLUE, WHITE, GREEN, BLACK]


def test_regions_count_from_the_frame():
    sheet, regions = Sheet(QUARTERS, 1, 2), [(0, 0, 1, 1), (0, 1, 1, 1)]
    corners = [(0, 0), (50, 0)], [(50, 100), (100, 100)]
    picture = drawn(lambda pen: pen.pictures(sheet, *corners, frame=1, regions=regions))
    assert (picture[:50] == GREEN).all()
    assert (picture[50:] == WHITE).all()


@pytest.mark.parametrize("slip", [{"frame": 1}, {"regions": (1, 1, 2, 1)}])
def test_what_a_picture_lacks_is_refused(slip):
    with pytest.raises(InvalidValueError, match=next(iter(slip))):
        drawn(lambda pen: pen.pictures(QUARTERS, (0, 0), (9, 9), **slip))


def test_clips_nest():
    def draw(pen):
        pen.clipped((10, 10), (60, 60)).clipped((90, 30), (30, 90)).boxes((0, 0), (99, 99), RED)

    lit = drawn(draw).any(axis=2)
    assert lit[30:60, 30:60].all()
    assert lit.sum() == 30 * 30


@pytest.mark.parametrize(
    "slip",
    [
        lambda pen: pen.lines(np.zeros((3, 2)), np.ones((2, 2)), RED),
        lambda pen: pen.circles(np.zeros((3, 2)), [1, 2], RED),
        lambda pen: pen.boxes(np.zeros((3, 2)), (1, 1), np.zeros((2, 4), np.uint8)),
        lambda pen: pen.path(np.zeros((4, 2)), RED, []),
    ],
)
def test_lists_of_different_lengths_are_refused(slip):
    with pytest.raises(InvalidValueError, match="expected 1 or 3"):
        drawn(slip)


@pytest.mark.parametrize(
    "colors", [[RED, GREEN], [(1.0, 0, 0), (0, 1.0, 0)], [(*RED, 255), (*GREEN, 255)]]
)
def test_an_array_of_colours_may_hold_bytes_or_fractions(colors):
    picture = drawn(lambda pen: pen.circles([(20, 50), (70, 50)], 9, np.array(colors)))
    assert (tuple(picture[20, 50]), tuple(picture[70, 50])) == (RED, GREEN)
