import pytest

from stunecs import InvalidTypeError, InvalidValueError, NotFoundError, Stage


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
