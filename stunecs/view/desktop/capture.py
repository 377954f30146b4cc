"""Pictures of a world, drawn where nobody sees it."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any, Self

from ...ecs.checks import vector, whole
from ...ecs.errors import InvalidValueError
from ...ecs.fields import Array
from ...history.atomic_write import replacing
from ...play.graphics.camera import MAX_SCREEN, window_size
from ...world import World
from ..auto_camera import frame_bodies
from ..painters import paint
from .display import open_window


class Offscreen:
    """A hidden OpenGL context that draws worlds into arrays."""

    def __init__(self) -> None:
        self._outer = getattr(sys.modules.get("pyglet.gl"), "current_context", None)
        self.window = open_window((16, 16), visible=False)
        from pyglet.image.buffer import Framebuffer

        from ..gpu import Gpu
        from .opengl import OpenGl

        self.gpu = Gpu(OpenGl())
        self._framebuffer = Framebuffer()
        self._colors: Any = None

    def picture(
        self,
        world: World,
        size: tuple[int, int] | None = None,
        alpha: float = 1.0,
        inspect: bool | int = False,
    ) -> Array:
        """(height, width, 3) bytes, top row first. The size is that of a new window by default."""
        from ..inspector.overlay import paint_overlay
        from ..inspector.panels import paint_entity

        size = picture_size(world, size)
        frame_bodies(world)
        self.bind(size)
        canvas = paint(world, size, alpha)
        if inspect is not False:
            paint_overlay(world, canvas, selected=None if inspect is True else inspect)
        if not isinstance(inspect, bool):
            paint_entity(world, canvas, inspect)
        self.gpu.draw(canvas)
        return self.gpu.read(size)

    def bind(self, size: tuple[int, int]) -> None:
        """Make the context current, with a framebuffer of this size."""
        from pyglet import gl
        from pyglet.image import Texture

        if gl.current_context is not self.window.context:
            self.window.switch_to()
        if self._colors is None or (self._colors.width, self._colors.height) != size:
            if self._colors:
                self._colors.delete()
            # In a window's byte order, so that the driver draws the same way as in a window.
            self._colors = Texture.create(
                *size, internalformat=gl.GL_RGBA, fmt=gl.GL_BGRA, blank_data=False
            )
            self._framebuffer.attach_texture(self._colors)
        self._framebuffer.bind()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the context, and make the one from before it current again."""
        self.bind((1, 1))
        self.gpu.close()
        self._colors.delete()
        self._framebuffer.delete()
        self.window.close()
        if self._outer is not None and self._outer.canvas:
            self._outer.set_current()


def picture_size(world: World, size: Any) -> tuple[int, int]:
    """`size` as whole pixels. By default, that of a new window."""
    sides = window_size(world.camera) if size is None else vector("size", size)
    width, height = (whole("size", side, 1, MAX_SCREEN) for side in sides)
    return width, height


def picture_path(file: Any, suffix: str | None = None) -> Path:
    """`file` as a path that a picture can be saved to. Checked before a run, not after it."""
    from PIL import Image

    path = Path(os.fspath(file))
    if suffix and path.suffix.lower() != suffix:
        raise InvalidValueError(f"cannot save a picture as {path}: end the name in {suffix}")
    if Image.registered_extensions().get(path.suffix.lower()) not in Image.SAVE:
        raise InvalidValueError(f"cannot save a picture as {path}: end the name in .png or .jpg")
    if not path.parent.is_dir():
        raise InvalidValueError(f"cannot save a picture as {path}: there is no such folder")
    if path.is_dir():
        raise InvalidValueError(f"cannot save a picture as {path}: that is a folder")
    return path


def save_picture(pixels: Array, path: Path) -> None:
    from PIL import Image

    with replacing(path) as file:
        Image.fromarray(pixels).save(file, Image.registered_extensions()[path.suffix.lower()])
