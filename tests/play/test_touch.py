"""Fingers as data, and the sizes that the interface keeps to on a touch screen."""

import pytest

from stunecs import (
    Button,
    Circle,
    Clickable,
    InvalidTypeError,
    InvalidValueError,
    Look,
    Mass,
    Menu,
    MouseJoint,
    NotFoundError,
    OnScreen,
    Panel,
    Position,
    Slider,
    Style,
    Text,
    Touch,
    TouchControl,
    World,
    replay,
)
from stunecs.games import galaxy
from stunecs.play.replays import recording
from stunecs.play.ui.interaction import work_widgets_between_steps
from stunecs.play.ui.layout import Layouts

PHONES = [(390, 720), (720, 390)]


def fingers(world):
    return [(t.finger, *t.on_screen, t.pressed, t.released) for t in world.input.touches]


def test_each_finger_comes_moves_and_goes_by_itself(world):
    world.input.touch((1, 2))
    world.input.touch((-30, 40), finger=2, on_screen=True)
    world.step()
    assert fingers(world) == [(1, 48, 96, True, False), (2, -30, 40, True, False)]
    assert world.input.touches[0].position == world.input.mouse == (1, 2)
    assert isinstance(world.input.touches[0], Touch)
    assert world.input.held("mouse_left")
    world.step()
    world.input.touch((-35, 40), finger=2, on_screen=True)
    world.step()
    assert fingers(world) == [(1, 48, 96, False, False), (2, -35, 40, False, False)]
    world.input.lift(2)
    world.step()
    assert fingers(world) == [(1, 48, 96, False, False), (2, -35, 40, False, True)]
    world.input.lift()
    world.run(seconds=0.1)
    assert fingers(world) == []


def test_a_tap_within_one_step_is_not_lost(world):
    world.input.touch((5, 6), finger=3, on_screen=True)
    world.input.lift(3)
    seen = [world.step() or fingers(world) for _ in range(3)]
    assert seen == [[(3, 5, 6, True, False)], [(3, 5, 6, False, True)], []]
    assert world.input.just_pressed == ()


def test_a_second_finger_presses_a_button_which_hides_it_from_the_game(world):
    world.spawn(Position(200, 0), OnScreen(), Button("Go", (setattr, "outcome", "pressed")))
    world.input.touch((-200, 0), on_screen=True)
    world.input.touch((200, 0), finger=2, on_screen=True)
    world.step()
    assert [touch.finger for touch in world.input.touches] == [1]
    world.input.lift(2)
    world.step()
    assert world.outcome == "pressed"


def hear(world, entity):
    world.heard = [*world.heard, (entity, world.get(entity, Clickable).held)]


def two_pieces():
    world = World(gravity=(0, 0))
    world.heard = []
    for x, body in ((-3, []), (3, [Mass(1)])):
        thing = Clickable(hear, on_release=hear, draggable=True)
        world.spawn(Position(x, 0), Look(Circle(1)), thing, *body)
    return world


def test_each_finger_drags_its_own_clickable_in_a_replay_and_after_a_load_too(tmp_path):
    with two_pieces() as world, two_pieces() as loaded:
        left, right = (entity for entity, _ in world.query(Clickable))
        with recording(world, tmp_path / "drag.replay"):
            for finger, x in ((1, 0), (2, 3), (3, -3), (4, -3.5)):  # the last comes too late
                world.input.touch((x, 0), finger=finger)
                world.step()
            assert [touch.finger for touch in world.input.touches] == [1]
            assert [one.hovered for _, (one,) in world.query(Clickable)] == [True, True]
            world.save(tmp_path / "drag.save")
            loaded.load(tmp_path / "drag.save")
            for one in (loaded, world):
                one.input.lift(1)
                one.input.lift(4)
                one.input.touch((3, 2), finger=2)
                one.input.touch((-3, -2), finger=3)
                one.run(seconds=2)
                assert one.get(left, Position) == (-3, -2)
                assert [*one.get(right, Position)] == pytest.approx([3, 2], abs=0.01)
                one.input.lift(2)
                one.run(seconds=0.1)
                assert one.heard == [(right, True), (left, True), (right, False)]
                assert not one.query(MouseJoint)
                assert [thing.hovered for _, (thing,) in one.query(Clickable)] == [True, False]
    with replay(two_pieces, tmp_path / "drag.replay") as again:
        assert again.heard == [(right, True), (left, True), (right, False)]


def standstill():
    world = World()
    world.spawn(Position(200, 0), OnScreen(), Button("Go", (setattr, "enabled", True)))
    world.spawn(Position(-200, 0), OnScreen(), Slider("x", 0, 1, step=1, width=200))
    world.after(0.1, setattr, "enabled", False)
    return world


def test_other_fingers_work_widgets_while_the_world_stands_still(tmp_path):
    with standstill() as world, recording(world, tmp_path / "still.replay"):
        world.run(seconds=1)
        for finger, point in [(1, (0, 200)), (2, (-200, 0)), (2, (0, 0)), (3, (200, 0))]:
            world.input.touch(point, finger=finger, on_screen=True)
            work_widgets_between_steps(world)
        assert (world.single(Slider).value, world.enabled) == (1, False)
        world.input.lift(3)
        work_widgets_between_steps(world)
        assert world.enabled
        world.step()
        assert [touch.finger for touch in world.input.touches if not touch.released] == [1]
        time = world.time
    with replay(standstill, tmp_path / "still.replay") as again:
        assert (again.single(Slider).value, again.time) == (1, time)


def note(world, dt):
    world.seen = [*world.seen, (fingers(world), *world.input.window_size)]


def noting():
    world = World()
    world.seen = []
    world.add_processor(note)
    return world


def test_a_replay_a_save_and_a_snapshot_hold_the_fingers_and_the_screen(tmp_path):
    with noting() as world:
        with recording(world, tmp_path / "a.replay"):
            world.input.resize_window((390, 720), touch=True)
            for x in range(3):
                world.input.touch((x, 7), finger=2, on_screen=True)
                world.step()
        seen, snapshot = world.seen, world.snapshot()
        world.save(tmp_path / "a.save")
        world.input.lift(2)
        world.run(seconds=0.1)
        world.restore(snapshot)
        assert fingers(world) == [(2, 2, 7, False, False)]
    assert seen[0] == ([(2, 0, 7, True, False)], 390, 720)
    with replay(noting, tmp_path / "a.replay") as again:
        assert (again.seen, again.input.is_touch_screen) == (seen, True)
    with noting() as loaded:
        loaded.load(tmp_path / "a.save")
        loaded.step()
        assert fingers(loaded) == [(2, 2, 7, False, False)]


@pytest.mark.parametrize("size", PHONES)
@pytest.mark.parametrize("touch", [True, False])
def test_widgets_are_large_enough_for_a_finger_only_on_a_touch_screen(world, size, touch):
    parts = Button("x", width=20, height=20), Slider("Speed"), Text("small", size=9)
    world.spawn_children(world.spawn(Panel(), Style(size=10)), *parts)
    world.spawn(Menu({"Play": World.quit, "Quit": World.quit}))
    world.step()
    world.input.resize_window(size, touch=touch)
    world.step()
    unit = min(size[0] / 960, size[1] / 600)
    boxes = [box for tree in Layouts.of(world).trees() for box in tree.boxes]
    targets = [box for box in boxes if isinstance(box.part, (Button, Slider))]
    assert [round(min(box.size) * unit, 9) >= 44 for box in targets] == [touch] * 4
    assert (round(min(box.theme.size for box in targets) * unit, 9) == 11) == touch


def test_bad_input_is_refused(world):
    with pytest.raises(InvalidValueError, match="finger"):
        world.input.touch((0, 0), finger=11)
    with pytest.raises(InvalidValueError, match="from 44 to 400"):
        TouchControl("space", size=20)
    with pytest.raises(InvalidTypeError, match="a list like"):
        world.input.touch_controls = "stick"
    with pytest.raises(NotFoundError, match="jump"):
        world.input.touch_controls = ["stick", "jump"]
    world.step()
    assert (world.input.touch_controls, world.input.touches) == (None, ())


def test_two_fingers_that_move_twice_as_far_apart_double_the_galaxys_zoom(world):
    world.add_processor(galaxy.observe)
    world.camera.zoom = 10
    for x in (50, 75, 100):
        world.input.touch((-x, 0), on_screen=True)
        world.input.touch((x, 0), finger=2, on_screen=True)
        world.step()
    assert world.camera.zoom == pytest.approx(20)
