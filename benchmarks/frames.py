"""A whole frame in a window, beside Arcade with pymunk: sprites bounce in a box under six labels.

Each side has a process and a window of its own, and plays at 60 Hz with no vsync. A frame's time
runs from taking the window's events until the driver has drawn it. Without a display, it uses Xvfb.
This file is imported in Arcade's environment too, which lacks stunecs and NumPy.
"""

import os
import random
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

from .elsewhere import ARCADE, Environment, run_in
from .harness import Row, Side, Target

WIDTH, HEIGHT = SIZE = 960, 600
ZOOM = 48
"""Pixels to a metre."""
RADIUS = 8
"""In pixels, as are all other lengths here."""
WALLS = [(x, HEIGHT / 2, 100, HEIGHT + 200) for x in (-50, WIDTH + 50)]
WALLS += [(WIDTH / 2, y, WIDTH + 200, 100) for y in (-50, HEIGHT + 50)]
LABELS = "Score 0", "Lives 3", "Level 1", "Best 12,000", "Time 60", "Arrows move, Space fires"
SCORING = 6
"""The score changes once in so many frames."""
IMAGE = Path(__file__).parents[1] / "docs" / "assets" / "tiles.png"
FRAMES = 30
"""In one sample."""


def _balls(number: int) -> Iterator[tuple[float, float, float, float]]:
    """Places and velocities."""
    dice = random.Random(1)
    for cell in dice.sample(range(30 * 18), number):
        yield 30 * (cell % 30) + 45, 30 * (cell // 30) + 45, dice.gauss(0, 120), dice.gauss(0, 120)


def _paced(window: Any, frame: Callable[[int], None]) -> Callable[[], float]:
    """Gives the mean milliseconds of some more frames."""
    from pyglet import gl

    def sample() -> float:
        taken, due = 0.0, perf_counter()
        for _ in range(FRAMES):
            sleep(max((due := due + 1 / 60) - perf_counter(), 0))
            began = perf_counter()
            window.dispatch_events()
            frame(next(numbers))
            window.flip()
            gl.glFinish()
            taken += perf_counter() - began
        return 1000 * taken / FRAMES

    numbers = count()
    window.set_vsync(False)
    for _ in range(3):
        sample()
    return sample


def _ours(number: int) -> Iterator[Callable[[], float]]:
    import stunecs as s
    from stunecs.view.desktop.display import open_window

    with s.World(gravity=(0, 0), sleep=False) as world:
        world.camera.show(0, 0, WIDTH / ZOOM, HEIGHT / ZOOM)
        for x, y, width, height in WALLS:
            wall = s.Collider(s.Box(width / ZOOM, height / ZOOM), friction=0, restitution=1)
            world.spawn(s.Position(x / ZOOM, y / ZOOM), wall, s.Hidden())
        sheet = s.Sheet(str(IMAGE), 8, 8)
        for x, y, vx, vy in _balls(number):
            body = s.Position(x / ZOOM, y / ZOOM), s.Velocity(vx / ZOOM, vy / ZOOM), s.Mass(1)
            ball = s.Collider(s.Circle(RADIUS / ZOOM), friction=0, restitution=1)
            world.spawn(*body, ball, s.Sprite(sheet, 2 * RADIUS / ZOOM))
        score, *_ = labels = [s.Text(text, size=18) for text in LABELS]
        for label in labels:
            world.spawn(label)
        window = open_window(SIZE)
        from stunecs.view.desktop.window import GameWindow

        player = GameWindow(window, world, None, float("inf"), None)

        def frame(index: int) -> None:
            if index % SCORING == 0:
                score.text = f"Score {index}"
            player._frame(1 / 60)

        yield _paced(window, frame)
        player.close()
        window.close()


def _on_arcade(number: int) -> Iterator[Callable[[], float]]:
    """As fast as Arcade's manual makes it: one sprite list, one batch of text, and bare pymunk."""
    import arcade
    import pyglet
    import pymunk

    window = arcade.Window(*SIZE, antialiasing=False)
    space, sprites, bodies = pymunk.Space(), arcade.SpriteList(), []
    for x, y, width, height in WALLS:
        body = pymunk.Body(body_type=pymunk.Body.STATIC)
        body.position = x, y
        wall = pymunk.Poly.create_box(body, (width, height))
        wall.elasticity = 1
        space.add(body, wall)
    texture = arcade.load_texture(IMAGE).crop(0, 0, 8, 8)
    for x, y, vx, vy in _balls(number):
        bodies.append(body := pymunk.Body())
        body.position, body.velocity = (x, y), (vx, vy)
        ball = pymunk.Circle(body, RADIUS)
        ball.mass = ball.elasticity = 1
        space.add(body, ball)
        sprites.append(arcade.Sprite(texture, 2 * RADIUS / 8, x, y))
    batch = pyglet.graphics.Batch()
    score, *_ = labels = [
        arcade.Text(text, 16, HEIGHT - 34 - 27 * line, font_size=13.5, batch=batch)  # in points
        for line, text in enumerate(LABELS)
    ]

    def frame(index: int) -> None:
        if index % SCORING == 0:
            score.text = f"Score {index}"
        space.step(1 / 60)
        for sprite, body in zip(sprites, bodies, strict=True):
            sprite.position, sprite.radians = body.position, -body.angle
        window.clear()
        sprites.draw(pixelated=True)
        batch.draw()

    yield _paced(window, frame)
    labels.clear()
    window.close()


@contextmanager
def _display() -> Iterator[None]:
    if sys.platform != "linux" or os.environ.get("DISPLAY"):
        yield
        return
    if not shutil.which("Xvfb"):
        raise ModuleNotFoundError("there is no display, and no Xvfb")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x800x24"]
    server: Any = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    with server:
        os.environ["DISPLAY"] = f":{server.stdout.readline().decode().strip()}"
        try:
            yield
        finally:
            del os.environ["DISPLAY"]
            server.terminate()


def _in_window(environment: Environment | None, side: Side) -> Iterator[Callable[[], float]]:
    with _display(), contextmanager(run_in(environment, side))() as call:
        yield call


ROWS = [
    Row(
        f"frame-{number}",
        f"a whole frame in a window: {number} bouncing sprites and {len(LABELS)} labels",
        {
            "stunecs": partial(_in_window, None, partial(_ours, number)),
            "Arcade + pymunk": partial(_in_window, ARCADE, partial(_on_arcade, number)),
        },
        [Target("Arcade + pymunk", must=1 / must, goal=1 / goal)],
        rounds=9,
        burst=1,
        unit="ms",
    )
    for number, must, goal in [(30, 0.8, 0.5), (300, 0.45, 0.25)]
]
