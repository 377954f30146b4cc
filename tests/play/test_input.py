import json

import pytest

from stunecs import InvalidTypeError, InvalidValueError, NotFoundError, Stage, World


def steps(world, name, count):
    """For each step: P if pressed, H if held, R if released."""
    seen = []
    for _ in range(count):
        world.step()
        reads = zip(
            "PHR", (world.input.pressed, world.input.held, world.input.released), strict=True
        )
        seen.append("".join(letter for letter, read in reads if read(name)))
    return seen


def test_a_key_is_pressed_then_held_then_released(world):
    world.input.press("a")
    assert not world.input.held("a"), "not before the next step"
    assert steps(world, "a", 2) == ["PH", "H"]
    world.input.press("a")
    assert steps(world, "a", 1) == ["H"]
    world.input.release("a")
    assert steps(world, "a", 2) == ["R", ""]


def test_a_tap_between_steps_lasts_one_step(world):
    world.input.tap("space")
    assert steps(world, "space", 3) == ["PH", "R", ""]


def test_taps_in_consecutive_steps_each_count(world):
    world.input.tap("space")
    world.step()
    world.input.tap("space")
    assert steps(world, "space", 2) == ["PHR", "R"]


def test_input_is_constant_within_a_step(world):
    seen = []
    world.input.bind("go", "a")
    world.add_processor(lambda world, dt: world.input.press("a"), Stage.INPUT)
    world.add_processor(lambda world, dt: seen.append(world.input.held("a")), Stage.LATE)
    world.run(seconds=2 * world.dt)
    assert seen == [False, True]


def test_a_step_in_which_no_time_passes_does_not_use_up_a_tap(world):
    world.input.tap("a")
    world.step(0)
    assert steps(world, "a", 1) == ["PH"]


def test_an_action_is_released_with_its_last_control(world):
    world.input.bind("jump", "space", "pad_a")
    world.input.press("jump")
    world.input.press("pad_a")
    assert steps(world, "jump", 1) == ["PH"]
    world.input.release("space")
    assert steps(world, "jump", 1) == ["H"]
    world.input.release("jump")
    assert steps(world, "jump", 1) == ["R"]


def test_an_action_may_have_a_keys_name(world):
    world.input.bind("left", "a", "left")
    world.input.press("a")
    assert steps(world, "left", 1) == ["PH"]


def test_axes_mix_keys_and_sticks(world):
    world.input.bind_axis("zoom", "minus", ["plus", "pad_right_trigger"])
    for name, strength in [("a", 1), ("right", 1), ("stick_up", 0.3), ("pad_right_trigger", 0.6)]:
        world.input.press(name, strength)
    world.step()
    assert [world.input.axis(name) for name in ("horizontal", "vertical", "zoom")] == [0, 0.3, 0.6]
    assert (world.input.held("stick_up"), world.input.pressed("pad_right_trigger")) == (False, True)


def test_the_mouse_stays_on_its_pixel_when_the_camera_moves(world):
    world.input.move_mouse((2, 1))
    world.step()
    assert (world.input.mouse, world.input.mouse_on_screen) == ((2, 1), (96, 48))
    world.camera.position = (10, 0)
    assert world.input.mouse == (12, 1)


def test_the_wheel_and_typing_add_up_and_last_one_step(world):
    for clicks, letter in ((1, "é"), (2, "!")):
        world.input.scroll(clicks)
        world.input.write(letter)
    world.step()
    assert (world.input.wheel, world.input.text) == (3, "é!")
    world.step()
    assert (world.input.wheel, world.input.text) == (0, "")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda keys: keys.held("spcae"), NotFoundError, "'spcae'; did you mean 'space'"),
        (lambda keys: keys.pressed("LEFT"), NotFoundError, "did you mean 'left'"),
        (lambda keys: keys.press("jmup"), NotFoundError, "did you mean 'jump'"),
        (lambda keys: keys.bind("jump", "w", "escpe"), NotFoundError, "did you mean 'escape'"),
        (lambda keys: keys.axis("horisontal"), NotFoundError, "did you mean 'horizontal'"),
        (lambda keys: keys.held(32), InvalidTypeError, "by name"),
        (lambda keys: keys.bind("jump"), InvalidValueError, "at least one"),
        (lambda keys: keys.press("a", 2), InvalidValueError, "strength"),
        (lambda keys: keys.move_mouse((0, float("nan"))), InvalidValueError, "point.y"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(world, call, error, words):
    world.input.bind("jump", "space")
    with pytest.raises(error, match=words):
        call(world.input)
    world.input.tap("space")
    assert steps(world, "jump", 1) == ["PH"]


def test_each_player_has_her_own_pad_and_her_own_keys(world):
    keys = world.input
    keys.bind("fire", "space", "pad_a")
    keys.bind("fire", "enter", "pad_a", player=2)
    keys.press("stick_left", 0.75, player=3)
    keys.press("pad_a", player=2)
    keys.press("d")
    keys.press("up")
    world.step()
    assert [keys.axis("horizontal", player=n) for n in (1, 2, 3, 4)] == [1, 0, -0.75, 0]
    assert [keys.axis("vertical", player=n) for n in (1, 2, 3)] == [0, 1, 0]
    assert [keys.pressed("fire", player=n) for n in (None, 1, 2, 3)] == [True, False, True, False]
    assert keys.just_pressed == ("d", "pad_a", "stick_left", "up")
    keys.tap("space")
    keys.release("pad_a", player=1)
    world.step()
    assert [keys.held("fire", player=n) for n in (1, 2, 3)] == [True, True, False]
    assert keys.held("pad_a")


def test_an_action_named_like_a_key_leaves_that_key_working(world):
    world.input.bind("jump", "up")
    world.input.bind("up", "i")
    for key, jumps in (("up", True), ("i", False)):
        world.input.tap(key)
        world.step()
        assert (world.input.held("up"), world.input.held("jump")) == (True, jumps)


def test_bindings_go_through_json_and_bad_ones_change_nothing(world):
    world.input.bind("fire", "key_z", player=2)
    stored = json.loads(json.dumps(world.input.bindings))
    with World() as other:
        other.input.bindings = stored
        with pytest.raises(InvalidValueError, match="nokey"):
            other.input.bindings = {"actions": {"a": ["x"]}, "axes": {"b": [["nokey"], ["y"]]}}
        assert other.input.bindings == stored
