"""Images, sounds and fonts in a browser, which has neither Pillow nor libsndfile.

The export reads each with the desktop's decoders, and notes what the simulation may depend on:
sizes, frames and lengths. The page then decodes the pixels and the samples.
"""

import hashlib
import json
import sys
from functools import cache, lru_cache
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from ..ecs.fields import Array
from .assets import AssetError, stamp

IN_BROWSER = sys.platform == "emscripten"
INDEX = "/media/index.json"
"""For each kind, the notes on each file by its `key_of`."""


def key_of(data: bytes) -> str:
    """A file goes by its contents, since an image may be embedded in a level."""
    return hashlib.sha256(data).hexdigest()[:24]


def notes_on(source: Path | BytesIO, kind: str) -> dict[str, Any]:
    key = _key(source, stamp(source)) if isinstance(source, Path) else key_of(source.getvalue())
    if key not in _index()[kind]:
        name = source if isinstance(source, Path) else "the embedded file"
        raise AssetError(f"{name} is no {kind} that was exported, so a browser cannot read it")
    notes: dict[str, Any] = _index()[kind][key]
    return notes


def frames_of(source: Path | BytesIO) -> list[tuple[str, int]]:
    """The file and the milliseconds of each of an image's frames."""
    return [(file, milliseconds) for file, milliseconds in notes_on(source, "image")["frames"]]


def pixels_of(file: str) -> Array:
    images = import_module("stunecs_page").images
    width, height = images.size(file)
    pixels = np.empty((height, width, 4), np.uint8)
    images.read(file, pixels.ctypes.data)
    return pixels


@lru_cache(maxsize=4096)
def _key(path: Path, version: object) -> str:
    return key_of(path.read_bytes())


@cache
def _index() -> Any:
    return json.loads(Path(INDEX).read_bytes())
