"""Pictures of a world, drawn where nobody sees it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array
from ..world import World
from .display import open_window
from .framing import frame_bodies
from .painters import paint


class Offscreen:
    """A hidden OpenGL context that draws worlds into arrays."""

    def __init__(self) -> None:
        self._window = open_window((16, 16), visible=False)
        from .gpu import Gpu

        self.gpu = Gpu()

    def picture(
        self, world: World, size: tuple[int, int] | None = None, alpha: float = 1.0
    ) -> Array:
        """(height, width, 3) bytes, top row first. The size is that of a new window by default."""
        size = size or (int(world.camera.screen.x), int(world.camera.screen.y))
        frame_bodies(world)
        canvas = paint(world, size, alpha)
        with self.target(size):
            self.gpu.draw(canvas)
            return self.gpu.read(size)

    @contextmanager
    def target(self, size: tuple[int, int]) -> Iterator[None]:
        """Make the context current, with a framebuffer of this size bound."""
        from pyglet import gl
        from pyglet.image.buffer import Framebuffer, Renderbuffer

        with ExitStack() as stack:
            if (outer := gl.current_context) not in (None, self._window.context):
                stack.callback(outer.set_current)
            self._window.switch_to()
            colors, framebuffer = Renderbuffer(*size, gl.GL_RGBA8), Framebuffer()
            for undo in (colors.delete, framebuffer.delete, framebuffer.unbind):
                stack.callback(undo)
            framebuffer.attach_renderbuffer(colors)
            framebuffer.bind()
            yield

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.target((1, 1)):
            self.gpu.close()
        self._window.close()


def picture_path(file: Any) -> Path:
    """`file` as a path that a picture can be saved to. Checked before a run, not after it."""
    from PIL import Image

    path = Path(os.fspath(file))
    if Image.registered_extensions().get(path.suffix.lower()) not in Image.SAVE:
        raise InvalidValueError(f"cannot save a picture as {path}: end the name in .png or .jpg")
    if not path.parent.is_dir():
        raise InvalidValueError(f"cannot save a picture as {path}: there is no such folder")
    return path


def save_picture(pixels: Array, path: Path) -> None:
    from PIL import Image

    Image.fromarray(pixels).save(path)
