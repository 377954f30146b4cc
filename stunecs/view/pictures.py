"""Screenshots and GIFs of any world. They need no window, and no display where there is EGL."""

from __future__ import annotations

import math
import os
import zlib
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..ecs.checks import Range, positive
from ..ecs.errors import InvalidTypeError, InvalidValueError, StateError
from ..ecs.fields import Array
from ..ecs.processor import stepping
from ..ecs.resources import registry_of
from ..history.atomic_write import replacing
from ..world import World
from .desktop.capture import Offscreen, picture_path, picture_size
from .desktop.display import DisplayError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 1_000_000_000
"""In all frames together. Writing takes a byte of memory for each."""

# A GIF counts time in hundredths of a second, and viewers slow down frames shorter than two.
_rate = Range(1.0, 50.0, "from 1 to 50")
_PALETTE_FRAMES = 12


class GifWriter:
    """Takes its first frame at once. Call `after_step` after each step, and then `save`."""

    def __init__(
        self,
        world: World,
        path: str | os.PathLike[str],
        seconds: float,
        size: tuple[int, int] | None = None,
        fps: float = 25,
        inspect: bool | int = False,
    ) -> None:
        """At most `seconds` of the world's time are filmed."""
        self._world, self._inspect = world, inspect
        self._path, self._size = picture_path(path, ".gif"), picture_size(world, size)
        self._fps = _rate("fps", fps)
        self._steps_per_frame = (world.time_scale or 1.0) / self._fps / world.dt
        frames = seconds / world.dt / self._steps_per_frame
        if frames * math.prod(self._size) > MAX_PIXELS:
            raise InvalidValueError(
                f"a GIF holds at most {MAX_PIXELS:,} pixels in all, and this one has {frames:,.0f} "
                f"frames of {self._size[0]} by {self._size[1]}: make it shorter or smaller"
            )
        self._wanted, self._steps = max(round(frames), 1), 0
        self._frames: list[bytes] = []

    def __enter__(self) -> Self:
        self._offscreen = Offscreen()
        try:
            self._shoot()
        except BaseException:
            self._offscreen.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._offscreen.close()

    def after_step(self) -> None:
        self._steps += 1
        self._shoot()

    def save(self) -> None:
        from PIL import Image

        # One palette for all: colours do not flicker, and what stands still is stored once.
        count, (width, height) = len(self._frames), self._size
        samples = range(count - 1, -1, -math.ceil(count / _PALETTE_FRAMES))
        strip = Image.new("RGB", (width, height * len(samples)))
        for place, index in enumerate(samples):
            strip.paste(self._frame(index), (0, place * height))
        palette = strip.quantize(255, Image.Quantize.FASTOCTREE)
        frames = (
            self._frame(index).quantize(palette=palette, dither=Image.Dither.NONE)
            for index in range(count)
        )
        ends = [10 * round(100 * index / self._fps) for index in range(count + 1)]
        durations = [ends[index + 1] - ends[index] for index in range(count)]
        with replacing(self._path) as file:
            next(frames).save(
                file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0
            )

    def _shoot(self) -> None:
        """Take the frames whose moments lie in the last step."""
        while len(self._frames) < self._wanted:
            behind = self._steps - len(self._frames) * self._steps_per_frame
            if behind < -1e-9:
                return
            alpha = min(1.0 - behind, 1.0) if self._world.enabled else 1.0
            pixels = self._offscreen.picture(self._world, self._size, alpha, self._inspect)
            self._frames.append(zlib.compress(pixels.tobytes(), 1))

    def _frame(self, index: int) -> Image:
        from PIL import Image

        return Image.frombytes("RGB", self._size, zlib.decompress(self._frames[index]))


def screenshot(
    world: World,
    path: str | os.PathLike[str] | None = None,
    *,
    size: tuple[int, int] | None = None,
    inspect: bool | int = False,
) -> Array:
    """What a window would show of `world`, as (height, width, 3) bytes with the top row first.

    It is also saved at `path`, if one is given. `size` is in pixels, by default a new window's.
    With `inspect=True` the inspector's layers are drawn over it, and with an entity also that one's
    forces and components. Raises `DisplayError` without OpenGL.
    """
    from .desktop.capture import Offscreen, picture_path, picture_size, save_picture

    _check(world, inspect)
    size, file = picture_size(world, size), None if path is None else picture_path(path)
    with Offscreen() as offscreen:
        pixels = offscreen.picture(world, size, inspect=inspect)
    if file:
        save_picture(pixels, file)
    return pixels


def record_gif(
    world: World,
    path: str | os.PathLike[str],
    seconds: float,
    *,
    size: tuple[int, int] | None = None,
    fps: float = 25,
    inspect: bool | int = False,
) -> None:
    """Run `world` for `seconds` of its own time, and save what a window would show at `path`.

    The GIF loops, and plays at the world's `time_scale`, with `fps` from 1 to 50. `size` and
    `inspect` are as in `screenshot`. Raises `DisplayError` without OpenGL, and `StateError` during
    a step.
    """

    _check(world, inspect)
    if world in stepping:
        raise StateError("record_gif() steps the world, so it cannot be called during a step")
    with GifWriter(world, path, positive("seconds", seconds), size, fps, inspect) as gif:
        for _ in range(round(seconds / world.dt)):
            world.step()
            gif.after_step()
        gif.save()


def _check(world: World, inspect: bool | int) -> None:
    if not isinstance(world, World):
        raise InvalidTypeError(f"expected a World, not {world!r}")
    if not isinstance(inspect, bool):
        registry_of(world).row(inspect)


def as_png(world: World) -> bytes | None:
    """None where there is no OpenGL, so that a notebook shows the world's name instead."""
    from PIL import Image

    try:
        Image.fromarray(screenshot(world)).save(file := BytesIO(), "PNG")
    except DisplayError:
        return None
    return file.getvalue()


class _Film(bytes):
    """The bytes of a GIF, which a notebook plays."""

    def __repr__(self) -> str:
        return f"<a GIF of {len(self):,} bytes>"

    def _repr_html_(self) -> str:
        return f'<img alt="A run" src="data:image/gif;base64,{b64encode(self).decode()}">'


def film(
    world: World, seconds: float, *, size: tuple[int, int] | None = (640, 400), fps: float = 25
) -> bytes:
    """Like `record_gif`, but it returns the GIF. At the end of a notebook's cell, it plays.

    `world`, `seconds`, `size` and `fps` are as there, and so are the errors.
    """
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        record_gif(world, path := Path(folder, "run.gif"), seconds, size=size, fps=fps)
        return _Film(path.read_bytes())
