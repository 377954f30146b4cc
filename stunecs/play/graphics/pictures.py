"""Image files, and sheets that cut one into frames."""

from __future__ import annotations

import warnings
from dataclasses import KW_ONLY, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...ecs.checks import whole
from ...ecs.declarations import immutable, saved_as
from ...ecs.errors import InvalidValueError
from ...ecs.fields import Array
from ..assets import AssetError, find_asset
from .colors import ColorLike, rgba_or_none

MAX_SIDE = 8192


@immutable
@saved_as("Sheet")
@dataclass(frozen=True)
class Sheet:
    """An `image` cut into frames of `width` by `height` pixels, numbered in reading order from 0.

    `margin` pixels surround the frames and `spacing` pixels lie between them. With no size,
    the whole image is the one frame. Pixels of the colour `transparent` are left out.
    """

    image: str
    width: int = 0
    height: int = 0
    _: KW_ONLY
    margin: int = 0
    spacing: int = 0
    transparent: ColorLike | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "image", find_asset(self.image, "image"))
        object.__setattr__(self, "transparent", rgba_or_none("Sheet.transparent", self.transparent))
        for name in ("width", "height", "margin", "spacing"):
            object.__setattr__(self, name, whole(f"Sheet.{name}", getattr(self, name), 0, MAX_SIDE))
        height, width = load_pixels(self._path).shape[:2]
        object.__setattr__(self, "width", self.width or width - 2 * self.margin)
        object.__setattr__(self, "height", self.height or height - 2 * self.margin)
        if min(self.width, self.height) < 1 or min(self._grid) < 1:
            raise InvalidValueError(
                f"{self.image} is {width} x {height} pixels: no frame of "
                f"{self.width} x {self.height} fits inside a margin of {self.margin}"
            )

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        columns, rows = self._grid
        return columns * rows

    @property
    def _path(self) -> Path:
        return find_asset(self.image, "image").path

    def _pixels(self) -> Array:
        pixels = load_pixels(self._path)
        if self.transparent is None:
            return pixels
        kept: Array = (pixels[..., :3] != self.transparent[:3]).any(axis=2, keepdims=True) * pixels
        return kept

    @property
    def _grid(self) -> tuple[int, int]:
        height, width = load_pixels(self._path).shape[:2]
        spare = self.spacing - 2 * self.margin
        return (
            (width + spare) // (self.width + self.spacing),
            (height + spare) // (self.height + self.spacing),
        )


def as_sheet(label: str, image: Any) -> Sheet:
    """A file's name stands for the sheet whose one frame is that whole image."""
    if isinstance(image, Sheet):
        return image
    asset = find_asset(image, "image")
    return _whole_image(asset, asset.path)


@cache
def _whole_image(name: str, path: Path) -> Sheet:
    return Sheet(name)  # `path` is in the key since two games may use one name


@cache
def load_pixels(path: Path) -> Array:
    """An image as (height, width, 4) bytes, top row first, whatever its mode and orientation."""
    from PIL import Image, ImageOps

    too_large = AssetError(f"{path} is too large: at most {MAX_SIDE} pixels a side")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
            if max(file.size) > MAX_SIDE:  # known from the header, before any decoding
                raise too_large
            image = ImageOps.exif_transpose(file) or file
            if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            return np.asarray(image.convert("RGBA"))
    except AssetError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise AssetError(f"{path} cannot be read as an image: {error}") from None
