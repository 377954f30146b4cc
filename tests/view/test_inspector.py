"""The inspector, driven as the window drives it, and its pixels."""

import gc
import time
import weakref
from dataclasses import dataclass

import numpy as np
import pytest

from stunecs import (
    Box,
    Chain,
    Circle,
    Collider,
    DistanceJoint,
    Hidden,
    HingeJoint,
    Look,
    Mass,
    Polygon,
    Position,
    Rotation,
    Static,
    Vec2,
    Velocity,
    World,
)
from stunecs.ecs.resources import registry_of, table_of
from stunecs.rigid import queries
from stunecs.tools import catalogue
from stunecs.view.auto_camera import frame_bodies
from stunecs.view.canvas import Pen
from stunecs.view.fixed_timestep import FixedTimestep
from stunecs.view.inspector import Inspector, style
from stunecs.view.inspector.overlay import LONGEST, paint_overlay
from stunecs.view.inspector.panels import describe, entity_lines
from stunecs.view.painters import paint
from stunecs.view.rewinding import SECONDS, Timeline

SIZE = (960, 600)
FRAME = 1 / 60 + 1e-12


class Seat:
    """A window's loop with the inspector open, and no window."""

    def __init__(self, world):
        self.world, self.timestep = world, FixedTimestep(world)
        self.inspector = Inspector(self.timestep)
        self.frames(0)

    def frames(self, count, *keys_down):
        for _ in range(count):
            self.inspector.timeline._rested_at = 0.0  # as if each frame took its time
            self.timestep.advance(FRAME)
            self.inspector.update(FRAME, keys_down)
        self.inspector.paint(canvas := paint(self.world, SIZE))
        return canvas

    def keys(self, *names):
        for name in names:
            self.inspector.commands[name]()
            self.frames(0)

    def click(self, point):
        self.inspector.press(self.world.camera.to_screen(point))
        self.inspector.release()
        return self.inspector.selected


def pile(world, count=6):
    world.spawn(Position(0, -4.5), Collider(Box(18, 1)))
    return [
        world.spawn(Position(0.1 * i, 1.2 * i - 3), Mass(1), Collider(Box(1, 1)))
        for i in range(count)
    ]


def state(world):
    bodies = world.arrays(Mass)
    return world.time, bodies.position.tolist(), bodies.velocity.tolist()


def where(pixels, color):
    """The pixels of a colour, as (n, 2) screen units from the middle."""
    rows, columns = np.nonzero(abs(pixels - color).max(axis=2) < 40)
    return np.column_stack([columns - 479.5, 299.5 - rows])


def near(points, place, radius=4):
    return bool((np.hypot(*(points - tuple(place)).T) < radius).any())


@pytest.mark.kernels
def test_outlines_show_hidden_colliders_and_who_sleeps(world, picture):
    world.spawn(Position(0, -4.5), Collider(Box(18, 1)), Hidden())
    box = world.spawn(Position(0, -3), Mass(1), Collider(Box(2, 2)), Look(Circle(0.1)))
    world.spawn(Position(5, 0), Collider(Circle(1), sensor=True))
    world.step()
    pixels = picture(world, inspect=True)
    assert near(where(pixels, style.IMMOVABLE), (300, -4 * 48))
    assert near(where(pixels, style.AWAKE), (48, -3 * 48))
    assert near(where(pixels, style.SENSOR), (6 * 48, 0))
    assert near(where(pixels, style.CONTACT), (0, -4 * 48), radius=50)
    assert not len(where(pixels, style.ASLEEP))
    world.run(3)
    pixels = picture(world, inspect=True)
    assert near(where(pixels, style.ASLEEP), (48, -3 * 48))
    assert not len(where(pixels, style.AWAKE))
    assert entity_lines(world, box)[0][0] == f"Entity {box}, asleep"


@pytest.mark.kernels
def test_the_touches_are_those_that_the_world_reports(world):
    boxes = pile(world, 3)
    world.spawn(Position(0, -3), Collider(Circle(2), sensor=True))
    world.run(1)
    world.despawn(boxes[2])
    world.step()
    pairs, points, normals, impulses = queries.touches(world)
    assert sorted(map(sorted, pairs.tolist())) == [[1, boxes[0]], boxes[:2]]
    for (a, b), point, normal, impulse in zip(
        pairs.tolist(), points, normals, impulses, strict=True
    ):
        (contact,) = [contact for contact in world.contacts(a) if contact.b == b]
        assert (*point, *normal, impulse) == (*contact.point, *contact.normal, contact.impulse)


@pytest.mark.kernels
def test_joints_and_velocities(world, picture):
    world.gravity = (0, 0)
    pivot = world.spawn(Position(-4, 4))
    world.spawn(DistanceJoint(pivot, world.spawn(Position(-4, 0), Mass(1))))
    world.spawn(Position(2, 0), Velocity(0, 5))
    pixels = picture(world, inspect=True)
    assert near(where(pixels, style.JOINT), (-4 * 48, 4 * 48), radius=6)
    assert where(pixels, style.VELOCITY)[:, 1].max() == pytest.approx(5 * 0.2 * 48, abs=3)


@pytest.mark.parametrize("parts", [(), (Collider(Box(1, 1)),), (Mass(1), Static())])
def test_a_joint_has_an_arm_only_to_a_body_that_can_move(world, picture, parts):
    y = 2 + 0.5 / 48  # through the middles of pixels
    fixed, door = world.spawn(Position(-6, -4), *parts), world.spawn(Position(5, y), Mass(1))
    world.spawn(HingeJoint(fixed, door, at=(2, y)))
    lit = where(picture(world, inspect=True), style.JOINT)
    assert lit.min(axis=0) == pytest.approx((2 * 48, 2 * 48), abs=6)
    assert lit.max(axis=0) == pytest.approx((5 * 48, 2 * 48), abs=6)


def test_a_crowd_gets_a_sample_of_arrows(world):
    world.spawn_many(
        Position.many(np.linspace(-9, 9, 5000), np.zeros(5000)), Velocity(0, 5), Hidden()
    )
    canvas = paint(world, SIZE)
    paint_overlay(world, canvas, ["velocity"])
    strokes = sum(len(batch.poses) for batch in canvas.runs()) - 1  # less the veil
    assert 500 <= strokes / 3 <= 1000


def test_the_free_body_diagram_has_one_arrow_per_force_to_one_scale(world, picture):
    world.gravity = (0, -10)
    ball = world.spawn(Position(-3, 0), Mass(2))
    world.add_force(lambda bodies: (10, 0)).name = "wind"
    world.add_force(lambda bodies: (0, 5)).name = "lift"
    world.step(1e-6)
    pixels = picture(world, inspect=ball)[:, :600]
    for color, force in zip(style.FORCES, [Vec2(0, -20), Vec2(10, 0), Vec2(0, 5)], strict=False):
        points, way = where(pixels, color) - (-3 * 48, 0), force.normalized()
        length = LONGEST * force.length / 20
        assert all(near(points, way * (length * share), 2) for share in (0.4, 0.7, 1.0))
        beyond = points[points @ tuple(way) > length + 2] @ tuple(way)
        assert len(beyond) > 10, "its label"
        assert beyond.min() > length + 5
    lines = [" ".join(text.split()) for text, _ in entity_lines(world, ball)]
    assert lines[1:5] == [
        "gravity (0, -20) N",
        "wind (10, 0) N",
        "lift (0, 5) N",
        "net force (10, -15) N",
    ]


def test_any_component_is_described_briefly():
    @dataclass
    class Bag:
        items: list
        weight: float

    class Plain:
        def __init__(self):
            self.lives, self.me, self._secret = 3, self, 1

    class Broken:
        def __repr__(self):
            raise RuntimeError

    assert describe(Position(1 / 3, -0.0)) == "Position(x=0.3333, y=0)"
    assert describe(Bag(list(range(10**5)), 2.5)) == "Bag(items=[0, 1, 2, 3, ...], weight=2.5)"
    assert describe(Plain()).startswith("Plain(lives=3, me=Plain(lives=3")
    assert "Broken" in describe(Broken())
    assert len(describe(Look(Chain([(x, x % 2) for x in range(5000)])))) < 250


def test_a_click_picks_what_is_drawn_there(world):
    world.gravity = (0, 0)
    wall = world.spawn(Position(0, 0), Look(Box(16, 8)))
    plank = world.spawn(Position(-4, 0), Rotation(np.pi / 2), Look(Box(3, 0.2), scale=2))
    corner = Polygon([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)])
    ell = world.spawn(Position(2, 0), Look(corner))
    dot = world.spawn(Position(0, -2), Mass(1))
    seat = Seat(world)
    for point, entity in [
        ((-4, 2.8), plank),
        ((-2.5, 0), wall),
        ((2.5, 2.5), ell),
        ((4.5, 2.5), wall),
        ((0.1, -2.1), dot),
        ((0, 5.5), None),
    ]:
        assert seat.click(point) == entity


def test_the_game_gets_clicks_only_while_it_runs_and_not_on_the_bar(world):
    seat = Seat(world)
    assert not seat.inspector.press(Vec2(0, 0))
    assert seat.inspector.press(seat.inspector._bar.buttons["velocity"])
    assert "velocity" not in seat.inspector.layers
    seat.keys("f2")
    assert seat.inspector.press(Vec2(0, 0))


def test_a_selected_entity_may_go_and_come_back(world):
    ball = world.spawn(Position(0, 0), Mass(1))
    seat = Seat(world)
    seat.click((0, 0))
    seat.frames(1)
    world.despawn(ball)
    seat.frames(1)
    assert "not there" in entity_lines(world, ball)[0][0]
    seat.keys("comma")
    assert "Mass(value=1)" in [text for text, _ in entity_lines(world, seat.inspector.selected)]


def test_the_wheel_reaches_the_last_of_many_components(world, monkeypatch):
    world.spawn(Position(0, 0), *(type(f"Tag{number}", (), {})() for number in range(60)))
    seat, written = Seat(world), []
    seat.click((0, 0))
    monkeypatch.setattr(Pen, "label", lambda pen, text, *_: written.append(text))

    def shown_after(clicks):
        assert seat.inspector.scroll(Vec2(400, 0), clicks)
        written.clear()
        seat.frames(0)
        return ["Entity 1" in written, "Tag0()" in written, "Tag59()" in written]

    assert shown_after(0) == [True, True, False]
    assert shown_after(-99) == [True, False, True]
    assert shown_after(12) == [True, True, False]
    assert not seat.inspector.scroll(Vec2(0, 0), 1)


def test_each_processor_is_timed_by_name(world):
    def dawdle(world, dt):
        time.sleep(0.002)

    world.add_processor(dawdle)
    seat = Seat(world)
    seat.frames(2)
    readings = seat.inspector.stopwatch.readings
    assert [*readings] == ["dawdle", "GravityProcessor", "ForceIntegrator", "ClearForces"]
    assert readings["dawdle"] >= 0.002


def test_slow_motion_leaves_the_games_own_scale_alone_and_ends_on_closing(world):
    seat = Seat(world)
    seat.keys("f3", "f3")
    seat.frames(40)
    assert (world.time, world.time_scale) == (pytest.approx(10 / 60), 1)
    seat.inspector.close()
    assert seat.timestep.speed == 1


@pytest.mark.kernels
def test_scrubbing_shows_the_past_exactly_and_changes_no_future():
    def rain(world, dt):
        if world.random.random() < 0.2:
            world.spawn(Position(world.random.uniform(-2, 2), 6), Mass(1), Collider(Circle(0.3)))

    with World() as plain, World() as watched:
        for world in (plain, watched):
            pile(world)
            world.add_processor(rain)
        truth = [state(plain)] + [(plain.step(), state(plain))[1] for _ in range(150)]
        seat = Seat(watched)
        seat.inspector.selected = 2
        for _ in range(90):
            seat.frames(1)
        seat.keys("comma", "comma", "comma")
        assert state(watched) == truth[87]
        seat.keys(*["period"] * 5)
        assert state(watched) == truth[92]
        start, end = seat.inspector._bar.track
        seat.inspector.press(end)
        seat.inspector.drag((start + end) / 2 + (0, 200))
        assert state(watched) == truth[46]
        seat.frames(28, "comma")
        assert state(watched) in truth[34:38]
        seat.keys("f2")
        seat.frames(100)
        now = round(watched.time * 60)
        assert state(watched) == truth[now]
        assert [moment.step for moment in seat.inspector.timeline.moments][-1] == now


def test_going_back_leaves_the_keys_as_they_are_now(world):
    world.input.press("left")
    seat = Seat(world)
    seat.frames(5)
    world.input.release("left")
    world.input.press("up")
    seat.keys("comma", "comma", "f2")
    seat.frames(1)
    assert (world.input.held("left"), world.input.held("up")) == (False, True)


def test_the_timeline_is_bounded_in_time_and_in_memory(world):
    world.dt = 0.05
    world.spawn(Mass(1))
    world.step()
    each = world.snapshot().nbytes
    roomy, tight, hopeless = (Timeline(world, limit) for limit in (10**9, 30 * each, each // 2))
    for _ in range(400):
        world.step()
        for timeline in (roomy, tight, hopeless):
            timeline.advance(1)
        assert sum(moment.snapshot.nbytes for moment in tight.moments) <= 30 * each
    steps = round(SECONDS / world.dt)
    assert [moment.step for moment in roomy.moments] == list(range(400 - steps, 401))
    gaps = np.diff([moment.step for moment in tight.moments])
    assert gaps.sum() >= steps
    assert gaps[-5:].sum() < gaps[:5].sum() / 2
    assert not hopeless.moments
    assert not hopeless.move(-1)


@pytest.mark.kernels
def test_a_closed_inspector_leaves_nothing_behind(world):
    pile(world)
    world.step()
    paint(world, SIZE)

    def fittings():
        watches = sum(len(store.member_watches) for store in table_of(world).stores.values())
        return world.processors, watches, registry_of(world).stopwatch

    before, seat = fittings(), Seat(world)
    seat.frames(5)
    snapshot = weakref.ref(seat.inspector.timeline.moments[0].snapshot)
    seat.inspector.close()
    del seat
    gc.collect()
    assert snapshot() is None
    assert fittings() == before


@pytest.mark.kernels
@pytest.mark.parametrize("name", catalogue.games())
def test_every_game_can_be_inspected_and_scrubbed(name, picture):
    with catalogue.builder(name)() as world:
        frame_bodies(world)
        world.input.tap("enter")
        world.step()
        seat = Seat(world)
        for entity, _ in world.query(Mass)[-1:]:
            seat.inspector.selected = entity
        while len(seat.inspector.timeline.moments) < 4:
            seat.frames(1)
        seat.keys("f2")
        before = picture(world, inspect=True)
        seat.keys("comma", "comma", "period", "period")
        assert np.array_equal(picture(world, inspect=True), before)
        for entity, _ in world.query()[:300]:
            assert entity_lines(world, entity)[0][0].startswith(f"Entity {entity}")
        seat.inspector.press(Vec2(0, 0))
        seat.frames(0)
