"""Pixels, from a file or from memory. A picture lasts while something uses it."""

from __future__ import annotations

import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ...ecs.declarations import immutable, saved_as
from ...ecs.errors import InvalidTypeError, InvalidValueError, StunecsError
from ...ecs.fields import Array
from .. import exported
from ..assets import FOUND, AssetError, stamp
from . import aseprite

MAX_SIDE = 8192
_RECENT_BYTES = 32 * 2**20  # of files that are kept though unused, so as not to decode them again


@immutable
@saved_as("Picture")
@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """`pixels` are (height, width, 4) bytes, top row first."""

    pixels: Any

    def __post_init__(self) -> None:
        object.__setattr__(self, "pixels", _as_bytes(self.pixels))

    def __repr__(self) -> str:
        return "<a picture of {1} x {0}>".format(*self.pixels.shape)


def is_in_memory(image: Any) -> bool:
    return isinstance(image, (Picture, np.ndarray)) or hasattr(image, "getbands")


def _as_bytes(image: Any) -> Array:
    array = _of_pillow(image) if hasattr(image, "getbands") else np.asarray(image)
    if array.dtype.kind not in "biuf" or (array.ndim != 2 and array.shape[2:] not in _CHANNELS):
        raise InvalidTypeError(
            "a picture is numbers of shape (height, width), or with 1 to 4 channels, "
            f"not {array.dtype.name} of shape {array.shape}"
        )
    if not 0 < min(array.shape[:2]) <= max(array.shape[:2]) <= MAX_SIDE:
        raise InvalidValueError(f"a picture has 1 to {MAX_SIDE} pixels a side, not {array.shape}")
    most = 1 if array.dtype.kind in "bf" else 255
    if array.dtype != np.uint8:
        if not -1e-6 <= array.min() <= array.max() <= most + 1e-6:
            raise InvalidValueError(
                f"a picture of {array.dtype.name} needs values from 0 to {most}, "
                f"not from {array.min()} to {array.max()}"
            )
        array = np.rint(array * (255 / most))
    array = array.reshape(*array.shape[:2], -1)
    pixels = np.full((*array.shape[:2], 4), 255, np.uint8)
    colors = 3 if array.shape[2] > 2 else 1
    pixels[..., :3] = array[..., :colors]
    if array.shape[2] > colors:
        pixels[..., 3] = array[..., -1]
    pixels.flags.writeable = False
    return pixels


_CHANNELS = [(count,) for count in range(1, 5)]


def _of_pillow(image: Any) -> Array:
    if image.mode == "F":
        return np.asarray(image).clip(0, 255).astype(np.uint8)
    if not image.mode.startswith("I"):
        return np.asarray(image.convert("RGBA"))
    grey = np.asarray(image)  # 16 bits, which `convert` would clip
    is_opaque = grey != image.info.get("transparency", -1)
    return np.dstack([grey.clip(0, 65535) >> 8, is_opaque * 255]).astype(np.uint8)


@contextmanager
def opened(path: Path | BytesIO) -> Iterator[Any]:
    """A damaged file can make Pillow raise anything."""
    from PIL import Image

    name = path if isinstance(path, Path) else "the embedded file"
    too_large = AssetError(f"{name} is too large: at most {MAX_SIDE} pixels a side")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
            if max(file.size) > MAX_SIDE:  # known from the header, before any decoding
                raise too_large
            yield file
    except StunecsError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except Exception as error:
        raise AssetError(f"{name} cannot be read as an image: {error}") from None


def decode(path: Path | BytesIO) -> Picture:
    """Whatever its mode and orientation. Of an animation, the first frame."""
    if isinstance(path, Path) and path.suffix.lower() in aseprite.SUFFIXES:
        return Picture(aseprite.first_frame(path, MAX_SIDE))
    if exported.IN_BROWSER:
        return Picture(exported.pixels_of(exported.frames_of(path)[0][0]))
    from PIL import ImageOps

    with opened(path) as image:
        _narrow_transparency(image)
        image.load()
        with suppress(Exception):  # a malformed tag does no harm to the pixels
            image = ImageOps.exif_transpose(image) or image
        return Picture(image)


def _narrow_transparency(image: Any) -> None:
    """Pillow takes a PNG's samples to 8 bits, but leaves its transparent colour as it was."""
    key: Any = image.info.get("transparency") if image.format == "PNG" else None
    layout = image.tile[0][3] if key is not None else ""
    if layout == "RGB;16B":
        image.info["transparency"] = tuple(part >> 8 for part in key)
    elif layout in ("L;2", "L;4") and key < (levels := 2 ** int(layout[2])):
        image.info["transparency"] = key * 255 // (levels - 1)


_in_use: WeakValueDictionary[Any, Any] = WeakValueDictionary()
_recent: OrderedDict[Any, Any] = OrderedDict()


def read(path: Path, reader: Callable[[Path], Any] = decode) -> Any:
    """What `reader` makes of a file. It is read again once the file has changed."""
    key = path, stamp(path), reader
    if (picture := _in_use.get(key)) is None:
        FOUND.add(path)
        picture = _in_use[key] = _recent[key] = reader(path)
        while sum(one.pixels.nbytes for one in _recent.values()) > _RECENT_BYTES:
            _recent.popitem(last=False)
    return picture


def forget(path: Path) -> None:
    """For a file that depends on another one, which has changed."""
    for key in [key for key in _in_use if key[0] == path]:
        _in_use.pop(key, None)
