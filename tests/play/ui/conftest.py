import pytest


@pytest.fixture
def tap(world):
    """Taps keys one after another, with a step for the press and one for the release."""

    def tap(*keys):
        for key in keys:
            world.input.tap(key)
            world.step()
            world.step()

    return tap


@pytest.fixture
def drag(world):
    """Presses at a point of the screen, moves to another, waits there, and lets go."""

    def drag(start, end=None, steps=6, rest=12):
        (x, y), (right, up) = start, end or start
        world.input.press("mouse_left")
        for step in range(steps + 1 + rest if end else 1):
            share = min(step / steps, 1)
            world.input.move_mouse((x + share * (right - x), y + share * (up - y)), on_screen=True)
            world.step()
        world.input.release("mouse_left")
        world.step()

    return drag
