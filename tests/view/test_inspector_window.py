"""The inspector and restarting in a real window, with real keys."""

import numpy as np

from stunecs import Position, replay
from stunecs.view.inspector import style

GAME = """
from stunecs import *

world = World(gravity=(0, -1e-6))
world.spawn(Position(-4, 0), Mass(1), Look(Box(2, 2), "lime"))

def game(world, dt):
    world.input.held("p")
    if world.input.pressed("mouse_left"):
        print("clicked")
    if world.input.pressed("right"):
        world.get(1, Position).x += 5

def talk(world, window):
    def report(key, _):
        if key == 32:
            print(round(world.time * 60), round(world.get(1, Position).x))
    window.push_handlers(on_key_press=report)

world.add_processor(game)
run(world, on_open=talk)
"""


def shows(player, color):
    return (abs(player.pixels()[:540] - color).max(axis=2) < 12).any()


def bar_is_up(player):
    return (abs(player.pixels()[546:] - style.JOINT).max(axis=2) < 30).any()


def ask(player):
    player.xdotool("key", "space")
    return tuple(map(int, player.line().split()))


def start(play):
    player = play(GAME)
    player.until(lambda: shows(player, (0, 255, 0)))
    return player


def test_open_select_scrub_and_close(play):
    player = start(play)
    before = player.pixels()
    player.xdotool("key", "F1")
    player.until(lambda: bar_is_up(player))
    opened_by, _ = ask(player)
    player.xdotool("key", "Right")
    player.until(lambda: ask(player) > (opened_by + 40, 0))
    player.xdotool("key", "F2")
    paused_at, x = ask(player)
    assert x == 1

    player.point_at(528, 300)
    player.xdotool("click", 1)
    player.until(lambda: shows(player, style.FORCES[0]))  # the arrow of its weight
    player.xdotool("key", "period", "period", "comma")
    assert ask(player) == (paused_at + 1, 1)  # and the game heard no click

    player.point_at(900, 561)
    player.xdotool("mousedown", 1, "mousemove", "--window", player.window, 20, 400, "mouseup", 1)
    first, x = ask(player)
    assert first <= opened_by
    assert x == -4
    player.xdotool("keydown", "period")
    player.until(lambda: ask(player)[0] > paused_at + 3)
    player.xdotool("keyup", "period")

    player.point_at(900, 561)
    player.xdotool("mousedown", 1, "mousemove", "--window", player.window, 20, 400, "mouseup", 1)
    player.xdotool("key", "F1", "p")  # P ends a pause, although this game reads it
    player.until(lambda: np.array_equal(player.pixels(), before))
    player.until(lambda: ask(player)[0] > first)


def test_r_takes_a_world_with_no_build_function_back_to_its_start(play):
    player = start(play)
    for _ in range(2):
        player.xdotool("key", "Right")
        player.until(lambda: ask(player)[1] == 1)
        player.until(lambda: ask(player)[0] > 30)
        player.xdotool("key", "--delay", 0, "r", "space")
        steps, x = map(int, player.line().split())
        assert steps < 30
        assert x == -4
        player.until(lambda: (player.pixels()[300, 288] == (0, 255, 0)).all())
    player.xdotool("key", "F1", "r")
    player.until(lambda: bar_is_up(player))
    player.xdotool("key", "Escape")
    assert player.exit_status() == 0


def test_a_screenshot_during_play_leaves_the_window_drawing(play):
    player = play("""
        from stunecs import *
        world = World()
        box = world.spawn(Position(0, 0), Look(Box(2, 2), "lime"))
        def shoot(world, dt):
            if world.input.pressed("s"):
                print(*screenshot(world)[300, 480])
                world.get(box, Look).color = "red"
        world.add_processor(shoot)
        run(world)
    """)
    player.until(lambda: shows(player, (0, 255, 0)))
    player.xdotool("key", "s")
    assert player.line() == "0 255 0"
    player.until(lambda: shows(player, (255, 0, 0)))


def test_a_recording_follows_restarts_and_scrubbing(play, tmp_path):
    source = GAME.replace("run(world, on_open=talk)", "")
    player = play(source + "run(world, on_open=talk, record='play.rec')")
    player.until(lambda: shows(player, (0, 255, 0)))
    player.xdotool("key", "Right", "sleep", 0.1, "key", "r", "F1", "Right")
    player.until(lambda: ask(player)[1] == 1)
    player.xdotool("key", "F2", "Right", "period", "period")
    assert ask(player)[1] == 6
    player.xdotool("key", "comma", "comma", "period", "comma", "n", "n", "n")
    steps, x = ask(player)
    player.xdotool("key", "Escape")
    assert (player.exit_status(), x) == (0, 1)

    def build():
        exec(source, names := {})
        return names["world"]

    with replay(build, tmp_path / "play.rec") as world:
        assert (round(world.time * 60), world.get(1, Position).x) == (steps, 1)
