"""Many moving sprites, beside pyglet's own. Both draw the same picture, offscreen."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stunecs import Position, Sheet, Sprite, Velocity, World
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
                for batch in canvas.runs():
                    offscreen.gpu._instances.upload(batch)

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
