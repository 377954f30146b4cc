"""A real window under Xvfb, with real keys."""

import numpy as np
import pytest
from PIL import Image

GREEN = (0, 255, 0)

GAME = """
from stunecs import *

def watch(world, dt):
    for name in ("space", "shift", "7", "mouse_left"):
        if world.input.pressed(name):
            print("pressed", name)
        if world.input.released(name):
            print("released", name)
    if world.input.pressed("mouse_right"):
        print(*world.input.mouse)
    if world.input.wheel:
        print("wheel", world.input.wheel)
    if world.input.pressed("right"):
        world.get(1, Position).x += 5

def build():
    world = World()
    world.camera.background = "blue"
    world.spawn(Position(0, 0), Look(Box(2, 2), "lime"))
    world.add_processor(watch)
    print("built")
    return world
"""


def green_box(player):
    """(left, top, right, bottom) of the green pixels, or None."""
    rows, columns = np.nonzero((player.pixels() == GREEN).all(axis=2))
    return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if len(rows) else None


def start(play, ending="run(build)"):
    player = play(GAME + ending)
    assert player.line() == "built"
    player.until(lambda: green_box(player) == (432, 252, 528, 348))
    return player


def test_keys_move_the_picture_and_r_restarts_and_escape_quits(play):
    player = start(play)
    player.xdotool("key", "Right")
    player.until(lambda: green_box(player) == (672, 252, 768, 348))
    player.xdotool("key", "r")
    assert player.line() == "built"
    player.until(lambda: green_box(player) == (432, 252, 528, 348))
    player.xdotool("key", "Escape")
    assert player.exit_status() == 0


def test_the_briefest_taps_clicks_and_the_wheel_arrive(play):
    player = start(play)
    player.point_at(100, 100)
    for command, name in [
        (("key", "--delay", 0, "space"), "space"),
        (("key", "Shift_R"), "shift"),
        (("key", "7"), "7"),
        (("click", 1), "mouse_left"),
    ]:
        player.xdotool(*command)
        assert [player.line(), player.line()] == [f"pressed {name}", f"released {name}"]
    player.xdotool("click", 4)
    assert player.line() == "wheel 1.0"


def test_a_key_held_through_a_loss_of_focus_is_released_and_works_again(play):
    player = start(play)
    player.xdotool("keydown", "space")
    assert player.line() == "pressed space"
    root = player.xdotool("search", "--maxdepth", 0, "--name", "").split()[0]
    player.xdotool("windowfocus", root)
    assert player.line() == "released space"
    player.xdotool("mousemove", 1279, 799, "keyup", "space")
    player.focus()
    player.xdotool("key", "space")
    assert player.line() == "pressed space"


def test_resizing_scales_the_picture_and_the_mouse_follows(play):
    player = start(play)
    player.xdotool("windowsize", player.window, 800, 300)
    player.until(lambda: green_box(player) == (376, 126, 424, 174))
    player.point_at(424, 126)
    player.xdotool("click", 3)
    assert [*map(float, player.line().split())] == pytest.approx([1, 1], abs=1 / 24)


def test_pause_and_single_step(play):
    player = play("""
        from stunecs import *
        world = World()
        def show(world, dt):
            print(round(world.time * 60))
        def talk(world, window):
            window.push_handlers(on_key_press=lambda key, _: show(world, 0) if key == 32 else None)
        run(world, on_open=talk)
    """)
    player.xdotool("key", "p", "space")
    paused_at = int(player.line())
    player.until(lambda: (player.pixels()[:50] > 200).all(axis=2).any())  # the notice
    player.xdotool("sleep", 0.2, "key", "n", "n", "sleep", 0.2, "key", "space")
    assert int(player.line()) == paused_at + 2
    player.xdotool("key", "p")
    player.until(lambda: player.xdotool("key", "space") or int(player.line()) > paused_at + 9)


def test_a_key_that_the_game_reads_is_not_the_windows(play):
    player = start(
        play,
        "world = build()\n"
        "world.add_processor(lambda world, dt: world.input.pressed('escape') and print('mine'))\n"
        "world.step()\nworld.step()\nrun(world)",
    )
    player.xdotool("key", "Escape")
    assert player.line() == "mine"
    player.xdotool("key", "Right")
    player.until(lambda: green_box(player) == (672, 252, 768, 348))


def test_own_pyglet_drawing_in_metres_and_in_pixels(play):
    player = start(
        play,
        """
def in_metres(world, dt):
    import pyglet
    pyglet.shapes.Rectangle(2, 2, 1, 1, color=(255, 0, 0)).draw()

def on_open(world, window):
    import pyglet
    square = pyglet.shapes.Rectangle(0, 0, 10, 10, color=(255, 255, 0))
    window.push_handlers(on_draw=lambda: square.draw())

world = build()
world.add_processor(in_metres, Stage.RENDER)
run(world, on_open=on_open)
""",
    )
    pixels = player.pixels()
    assert (pixels[156:204, 576:624] == (255, 0, 0)).all()
    assert (pixels == (255, 0, 0)).all(axis=2).sum() == 48 * 48
    assert (pixels[-10:, :10] == (255, 255, 0)).all()


def test_a_restart_gives_own_handlers_the_new_world(play):
    player = start(
        play,
        """
def on_open(world, window):
    @window.event
    def on_mouse_scroll(*_):
        print("at", world.get(1, Position).x)
        return True

run(build, on_open=on_open)
""",
    )
    player.point_at(100, 100)
    player.xdotool("key", "Right", "sleep", 0.3, "click", 4)
    assert player.line() == "at 5.0"
    player.xdotool("key", "r", "sleep", 0.3, "click", 4, "key", "space")
    assert [player.line() for _ in range(3)] == ["built", "at 0.0", "pressed space"]


def test_a_key_let_go_under_shift_does_not_stick(play):
    player = start(play)
    player.xdotool("keydown", "7")
    assert player.line() == "pressed 7"
    player.xdotool("keydown", "Shift_L")
    assert player.line() == "pressed shift"
    player.xdotool("keyup", "7")
    assert player.line() == "released 7"
    player.xdotool("keyup", "Shift_L", "sleep", 0.3, "key", "7")
    assert [player.line(), player.line()] == ["released shift", "pressed 7"]


def test_run_twice_leaves_the_world_as_it_was_and_saves_the_last_frame(play, tmp_path):
    player = play("""
        import esper, pathlib
        from stunecs import *
        world = World()
        before = world.processors
        world.spawn(Velocity(10, 0), Look(Circle(0.5), "lime"))
        def on_open(world, window):
            print([type(processor).__name__ for processor in world.processors][-1])
            esper.process(0)
        world.input.bind("go", "space")
        wait = lambda world, dt: world.input.pressed("go") and world.quit()
        world.add_processor(wait)
        run(world, on_open=on_open)
        print(any(isinstance(processor, Render) for processor in world.processors))
        world.get(1, Position).x, start = 0, world.time
        run(world, seconds=0.5, screenshot="last.png")
        print(round(world.time - start, 9))
    """)
    assert player.line() == "Render"
    player.xdotool("key", "space")
    assert [player.line(), player.line()] == ["False", "0.5"]
    assert Image.open(tmp_path / "last.png").getpixel((480 + 5 * 48, 300)) == GREEN


def test_an_error_in_a_processor_closes_the_window_and_propagates(play):
    player = play("""
        import pyglet
        from stunecs import *
        world = World()
        world.add_processor(lambda world, dt: world.input.pressed("x") and 1 / 0)
        try:
            run(world)
        except ZeroDivisionError:
            print(len(pyglet.app.windows))
    """)
    player.xdotool("key", "x")
    assert player.line() == "0"


def test_f11_fills_the_screen_and_the_picture_follows(play):
    player = start(play)
    player.xdotool("key", "F11")
    player.until(lambda: player.focus() or green_box(player) == (576, 336, 704, 464))
