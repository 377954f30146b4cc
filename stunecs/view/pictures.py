"""Screenshots and GIFs of any world. They need no window, and no display where there is EGL."""

from __future__ import annotations

import os

from ..ecs.checks import positive
from ..ecs.errors import InvalidTypeError, StateError
from ..ecs.fields import Array
from ..ecs.resources import registry_of
from ..ecs.running import stepping
from ..world import World


def screenshot(
    world: World,
    path: str | os.PathLike[str] | None = None,
    *,
    size: tuple[int, int] | None = None,
    inspect: bool | int = False,
) -> Array:
    """What a window would show, as (height, width, 3) bytes with the top row first.

    It is also saved at `path`, if one is given. `size` is in pixels. With `inspect=True` the
    inspector's layers are drawn over it, and with an entity also that one's forces and components.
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
    """Run the world for `seconds` of its own time, and save what a window would show as a GIF.

    The GIF loops, and plays at the world's `time_scale`. `size` and `inspect` are as in
    `screenshot`.
    """
    from .gif import Film

    _check(world, inspect)
    if world in stepping:
        raise StateError("record_gif() steps the world, so it cannot be called during a step")
    with Film(world, path, positive("seconds", seconds), size, fps, inspect) as film:
        for _ in range(round(seconds / world.dt)):
            world.step()
            film.after_step()
        film.save()


def _check(world: World, inspect: bool | int) -> None:
    if not isinstance(world, World):
        raise InvalidTypeError(f"expected a World, not {world!r}")
    if not isinstance(inspect, bool):
        registry_of(world).row(inspect)
