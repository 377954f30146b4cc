"""Pictures of a world, drawn where nobody sees it."""

from __future__ import annotations

import os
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
        self.window = open_window((16, 16), visible=False)
        from pyglet.image.buffer import Framebuffer

        from .gpu import Gpu

        self.gpu = Gpu()
        self._framebuffer = Framebuffer()
        self._colors: Any = None

    def picture(
        self, world: World, size: tuple[int, int] | None = None, alpha: float = 1.0
    ) -> Array:
        """(height, width, 3) bytes, top row first. The size is that of a new window by default."""
        size = size or (int(world.camera.screen.x), int(world.camera.screen.y))
        frame_bodies(world)
        self.bind(size)
        self.gpu.draw(paint(world, size, alpha))
        return self.gpu.read(size)

    def bind(self, size: tuple[int, int]) -> None:
        """Make the context current, with a framebuffer of this size."""
        from pyglet import gl
        from pyglet.image.buffer import Renderbuffer

        if gl.current_context is not self.window.context:
            self.window.switch_to()
        if self._colors is None or (self._colors.width, self._colors.height) != size:
            if self._colors:
                self._colors.delete()
            self._colors = Renderbuffer(*size, gl.GL_RGBA8)
            self._framebuffer.attach_renderbuffer(self._colors)
        self._framebuffer.bind()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.bind((1, 1))
        self.gpu.close()
        self._colors.delete()
        self._framebuffer.delete()
        self.window.close()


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
