"""Compares what a world looks like with a picture kept beside the tests."""

import os
from pathlib import Path

import numpy as np

from ..ecs.checks import whole
from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array
from ..view import screenshot
from ..world import World

_UPDATE = "STUNECS_UPDATE_PICTURES"
_MARK = np.array([255, 0, 255], np.uint8)


def assert_picture(
    world: World,
    path: str | os.PathLike[str],
    *,
    size: tuple[int, int] | None = None,
    within: int = 16,
    stray: int = 10,
) -> None:
    """Check that `world` looks like the PNG file at `path`, drawn at `size` or else at that one's.

    Each channel may be off by `within` (of 255), and `stray` pixels by more. A failure leaves
    NAME.found.png and NAME.diff.png beside it. A missing picture is written, and the check fails
    once so that you look at it. With STUNECS_UPDATE_PICTURES=1, the picture is replaced. Raises
    `DisplayError` without OpenGL.
    """
    __tracebackhide__ = True
    from ..view.desktop.capture import save_picture

    path, within, stray = Path(path), whole("within", within, 0, 254), whole("stray", stray, 0)
    if path.suffix.lower() != ".png":
        raise InvalidValueError(f"{path} must be a .png file, which keeps every pixel as it is")
    found_path, diff_path = (path.with_suffix(f".{name}.png") for name in ("found", "diff"))
    expected = _read(path) if path.exists() else None
    if size is None and expected is not None:
        size = expected.shape[1], expected.shape[0]
    found = screenshot(world, size=size)
    for leftover in (found_path, diff_path):
        leftover.unlink(missing_ok=True)

    updating = os.environ.get(_UPDATE, "0") not in ("", "0")
    if expected is None or updating:
        path.parent.mkdir(parents=True, exist_ok=True)
        save_picture(found, path)
        if updating:
            return
        raise AssertionError(f"{path} was missing and has been written: look at it, and run again")
    if found.shape != expected.shape:
        problem = f"it is {_dimensions(found)} pixels, not {_dimensions(expected)}"
    else:
        wrong = abs(found.astype(int) - expected).max(axis=2) > within
        if np.count_nonzero(wrong) <= stray:
            return
        ys, xs = np.nonzero(wrong)
        save_picture(np.where(wrong[..., None], _MARK, found // 3), diff_path)
        problem = (
            f"{len(xs):,} pixels differ, where {stray:,} may, between ({xs.min()}, {ys.min()}) "
            f"and ({xs.max()}, {ys.max()}) from the top left; {diff_path.name} marks them"
        )
    save_picture(found, found_path)
    raise AssertionError(
        f"at t = {world.time:.6g} s the world does not look like {path}: {problem}\n"
        f"{found_path.name} is what was drawn. To accept it, run again with {_UPDATE}=1"
    )


def _read(path: Path) -> Array:
    from PIL import Image

    try:
        with Image.open(path) as image:
            if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
                return np.dstack([np.asarray(image) >> 8] * 3)
            return np.asarray(image.convert("RGBA"))[..., :3]
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InvalidValueError(f"{path} cannot be read as a picture: {error}") from None


def _dimensions(pixels: Array) -> str:
    return f"{pixels.shape[1]} by {pixels.shape[0]}"
