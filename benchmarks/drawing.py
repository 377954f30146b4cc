"""Many moving sprites, beside pyglet's own. Both draw the same picture, offscreen."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stunecs import (
    Arrows,
    Box,
    Circle,
    Collider,
    Light,
    Mass,
    Polygon,
    Position,
    Sheet,
    Sprite,
    Velocity,
    World,
)
from stunecs.view.desktop.capture import Offscreen
from stunecs.view.painters import paint

from .harness import Limit, Row, Target

COUNT = 10_000
SIZE = (960, 600)
PIXELS = 8
IMAGE = Path(__file__).parent.parent / "docs" / "assets" / "tiles.png"
DT = 1 / 60

Frames = Iterator[Callable[[], Any]]


def scatter(count: int) -> Any:
    """One row of x, y, vx and vy per sprite, in pixels. All stay in view."""
    return np.random.default_rng(1).uniform((40, 40, -9, -9), (920, 560, 9, 9), (count, 4))


def ours(count: int = COUNT, *, draw: bool) -> Frames:
    with Offscreen() as offscreen, World(dt=DT) as world:
        from pyglet import gl

        x, y, vx, vy = scatter(count).T
        sprite = Sprite(Sheet(str(IMAGE), PIXELS, PIXELS), PIXELS)
        world.spawn_many(Position.many(x, y), Velocity.many(vx, vy), sprite)
        world.camera.show(0, 0, *SIZE)

        def frame() -> None:
            offscreen.bind(SIZE)
            world.step()
            canvas = paint(world, SIZE, alpha=0.5)
            if draw:
                offscreen.gpu.draw(canvas)
                gl.glFinish()
            else:
                offscreen.gpu._stream.load([[*canvas.runs()]])

        frame()
        yield frame


def on_pyglet(count: int = COUNT, *, draw: bool) -> Frames:
    with Offscreen() as offscreen:
        import pyglet
        from pyglet import gl

        offscreen.bind(SIZE)
        offscreen.window.projection = pyglet.math.Mat4.orthogonal_projection(
            0, SIZE[0], 0, SIZE[1], -1, 1
        )
        texture = pyglet.image.load(str(IMAGE)).get_texture()
        texture.bind()
        for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(texture.target, name, gl.GL_NEAREST)  # as ours, and cheaper
        image = texture.get_region(0, texture.height - PIXELS, PIXELS, PIXELS)
        batch, state = pyglet.graphics.Batch(), scatter(count)
        sprites = [pyglet.sprite.Sprite(image, batch=batch) for _ in range(count)]

        def frame() -> None:
            offscreen.bind(SIZE)
            state[:, :2] += state[:, 2:] * DT
            for sprite, (x, y) in zip(sprites, state[:, :2].tolist(), strict=True):
                sprite.position = (x, y, 0)
            if draw:
                gl.glViewport(0, 0, *SIZE)
                gl.glClear(gl.GL_COLOR_BUFFER_BIT)
                batch.draw()
                gl.glFinish()

        frame()
        yield frame


ROWS = [
    Row(
        name,
        f"{COUNT:,} moving sprites of {PIXELS} pixels: {job}",
        {"stunecs": partial(ours, draw=draw), "pyglet": partial(on_pyglet, draw=draw)},
        [Target("pyglet", must=must)],
    )
    for name, job, draw, must in [
        ("sprites-update", "moving them", False, 20),
        ("sprites", "a whole frame", True, 2.5),
    ]
]
ROWS.append(
    Row(
        "many-sprites",
        "a whole frame of 100,000; the goal is for a GPU",
        {"stunecs": partial(ours, 100_000, draw=True)},
        [Limit("stunecs", goal=1000 / 60)],
        rounds=4,
    )
)


def lights() -> Frames:
    with World(gravity=(0, 0)) as world:
        x, y, *_ = (scatter(350) - (480, 300, 0, 0)).T / 48
        world.spawn_many(Position.many(x[50:], y[50:]), Collider(Box(0.4, 0.4)))
        world.spawn_many(Position.many(x[:50], y[:50]), Light(4))
        world.camera.ambient = "#202020"
        world.step()
        yield lambda: paint(world, SIZE).runs()


def arrows() -> Frames:
    with World() as world:
        x, y, vx, vy = (scatter(1000) - (480, 300, 0, 0)).T / 48
        world.spawn_many(Position.many(x, y), Velocity.many(vx, vy), Mass(1), Arrows(1, 0.1))
        world.step()
        yield lambda: paint(world, SIZE).runs()


def crater() -> Frames:
    with World() as world:
        x, dice = np.linspace(0, 100, 200), np.random.default_rng(1)
        hills = Polygon([(100, -20), (0, -20), *zip(x, 3 * np.sin(x / 5), strict=True)])
        world.spawn(ground := Collider(hills))
        shape: Any = hills

        def dig() -> None:
            nonlocal shape
            where = dice.uniform(0, 100)
            ground.shape = shape = shape.minus(Circle(1.5), at=(where, 3 * np.sin(where / 5)))
            world.step()

        yield dig


ROWS += [
    Row(name, title, {"stunecs": side}, [Limit("stunecs", must=most)])
    for name, title, side, most in [
        ("lights", "preparing a frame of 50 lights and 300 boxes' shadows", lights, 3),
        ("arrows", "preparing a frame of 2,000 arrows", arrows, 3),
        ("crater", "one more crater in hills of 200 points, and a step", crater, 4),
    ]
]
