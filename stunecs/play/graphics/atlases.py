"""Frames of any size, from a packer's atlas, an Aseprite file or an animated image."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError

import numpy as np

from ...ecs.errors import NotFoundError, suggestion
from ...ecs.fields import Array
from .. import exported
from ..assets import FOUND, AssetError
from . import aseprite, atlas_files
from .atlas_files import USUAL_MILLISECONDS, Description, Entry, Page
from .compositing import window
from .pictures import MAX_SIDE, Picture, opened, read
from .tags import Tag, tags_of

MAX_FRAMES = 50_000
MAX_PIXELS = MAX_SIDE * MAX_SIDE
MIDDLE = (0.5, 0.5)
_MAX_MESH_WORK = 2**29  # pixels in the boxes of all triangles
_TRIANGLE_WORK = 2**11  # what the smallest triangle counts for

# What a file with the wrong structure makes its reader raise.
BROKEN = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError),
    *(SyntaxError, ExpatError, OSError),
)


class Frame(NamedTuple):
    name: str
    pixels: Array
    milliseconds: int = USUAL_MILLISECONDS
    pivot: tuple[float, float] = MIDDLE
    """In shares of its size, from the top left."""


class Slice(NamedTuple):
    """A part of the frames from `start` on. Lengths are pixels."""

    start: int
    box: tuple[int, ...]
    pivot: tuple[float, float]


class Atlas(Picture):
    """The frames upright and untrimmed, packed anew. `boxes` are left, top, width and height."""

    boxes: Array
    names: tuple[str, ...]
    milliseconds: tuple[int, ...]
    pivots: tuple[tuple[float, float], ...]
    animations: dict[str, Tag]
    slices: dict[str, list[Slice]]
    sources: tuple[Path, ...]

    def part(self, name: str) -> Atlas:
        """The same frames, cut down to one of Aseprite's slices."""
        if name not in self.slices:
            hint = suggestion(name, self.slices)
            raise NotFoundError(f"{self.sources[0]} has no slice {name!r}{hint}")
        parts: dict[str, Atlas] = vars(self).setdefault("parts", {})
        if name not in parts:
            try:
                parts[name] = _packed(_bounded(self._sliced(self.slices[name])))
            except ValueError as error:
                raise AssetError(f"{self.sources[0]}, slice {name!r}: {error}") from None
            vars(parts[name]).update(animations=self.animations, sources=self.sources)
        return parts[name]

    def _sliced(self, keys: list[Slice]) -> Iterator[Frame]:
        starts = [key.start for key in keys]
        for n, (x, y, width, height) in enumerate(self.boxes.tolist()):
            _, box, pivot = keys[max(bisect_right(starts, n) - 1, 0)]
            pixels = _part(self.names[n], self.pixels[y : y + height, x : x + width], *box)
            yield Frame(self.names[n], pixels, self.milliseconds[n], pivot)


def read_atlas(path: Path) -> Atlas:
    notes, pixel = Description(files=[path]), (1, 1)
    try:
        if path.suffix.lower() in atlas_files.SUFFIXES:
            notes = atlas_files.described(path)
            FOUND.update(notes.files)
            frames = _bounded(_of_entries(notes.entries))
        elif path.suffix.lower() in aseprite.SUFFIXES:
            with aseprite.blaming(path):
                document = aseprite.Document(path, MAX_SIDE)
                frames, pixel = _bounded(_of_aseprite(document)), document.pixel_size
            notes = replace(notes, tags=document.tags, slices=document.slices)
        else:
            frames = frames_of_image(path)
        atlas = _packed(frames)
        vars(atlas).update(
            animations=tags_of(atlas.names, notes.tags, notes.lists),
            slices={one["name"]: _keys(one, pixel) for one in notes.slices[::-1] if one["keys"]},
            sources=notes.sources,
        )
    except AssetError:
        raise
    except BROKEN as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise AssetError(f"{path} cannot be read as an atlas: {cause}") from None
    return atlas


def _keys(record: Any, pixel: tuple[int, int]) -> list[Slice]:
    keys = []
    for key in record["keys"]:
        x, y, width, height = (int(key["bounds"][letter]) for letter in "xywh")
        pivot = MIDDLE
        if "pivot" in key and width and height:
            pivot = _pivot((key["pivot"]["x"] / width, key["pivot"]["y"] / height))
        box = x * pixel[0], y * pixel[1], width * pixel[0], height * pixel[1]
        keys.append(Slice(int(key["frame"]), box, pivot))
    return sorted(keys)


def _pivot(pair: Any) -> tuple[float, float]:
    x, y = map(float, pair)
    if not abs(x) + abs(y) < 1e6:
        raise ValueError(f"it has the pivot {x, y}")
    return x, y


def _require_room(frames: int, pixels: float) -> None:
    if frames > MAX_FRAMES or pixels > MAX_PIXELS:
        raise ValueError(f"it has over {MAX_FRAMES:,} frames or {MAX_PIXELS:,} pixels")


def _bounded(frames: Iterable[Frame]) -> list[Frame]:
    """Frames that share their pixels count once."""
    kept: list[Frame] = []
    seen, pixels = set(), 0
    for frame in frames:
        kept.append(frame)
        pixels += frame.pixels.size // 4 * (id(frame.pixels) not in seen)
        seen.add(id(frame.pixels))
        _require_room(len(kept), pixels)
    if not kept:
        raise ValueError("it has no frames")
    return kept


def frames_of_image(path: Path) -> list[Frame]:
    return _bounded(_of_animated_image(path))


def _of_animated_image(path: Path) -> Iterator[Frame]:
    if exported.IN_BROWSER:
        for number, (name, delay) in enumerate(exported.frames_of(path)):
            yield Frame(str(number), exported.pixels_of(name), delay)
        return
    from PIL import ImageSequence

    with opened(path) as file:
        for number, image in enumerate(ImageSequence.Iterator(file)):
            pixels, delay = Picture(image).pixels, round(image.info.get("duration", 0))
            # As browsers do, since many GIFs say 0 or 10 ms.
            yield Frame(str(number), pixels, delay if delay > 10 else USUAL_MILLISECONDS)


def _of_aseprite(document: aseprite.Document) -> Iterator[Frame]:
    count, (across, down) = len(document.milliseconds), document.pixel_size
    _require_room(count, count * document.width * across * document.height * down)
    for n, pixels in enumerate(document.frames(count)):
        yield Frame(str(n), pixels.repeat(down, 0).repeat(across, 1), document.milliseconds[n])


def _of_entries(entries: list[Entry]) -> Iterator[Frame]:
    _require_room(len(entries), 0)
    pages: dict[Page, Array] = {}
    cuts: dict[object, Array] = {}  # a packer stores equal frames once, and so do we
    work = [_MAX_MESH_WORK]
    for entry in entries:
        if entry.page not in pages:
            pages[entry.page] = read(entry.page.path).pixels
            if sum(page.size for page in pages.values()) > 4 * 4 * MAX_PIXELS:
                raise ValueError(f"its images have over {4 * MAX_PIXELS:,} pixels")
        key = entry.page, *entry.corner, *entry.size, entry.turns, entry.trim, repr(entry.mesh)
        if key not in cuts:
            cuts[key] = _cut(entry, pages[entry.page], work)
        yield Frame(entry.name, cuts[key], entry.milliseconds, _pivot(entry.pivot or MIDDLE))


def _cut(entry: Entry, page: Array, work: list[int]) -> Array:
    """`work` holds what is left of the limit on triangles."""
    x, y, width, height = (round(float(one)) for one in (*entry.corner, *entry.size))
    width, height = (height, width) if entry.turns % 2 else (width, height)
    if width and height and not (-width < x < page.shape[1] and -height < y < len(page)):
        raise ValueError(f"the frame {entry.name!r} lies outside {entry.page.path.name}")
    pixels = _part(entry.name, page, x, y, width, height)
    if entry.mesh:
        points = np.array(entry.mesh[0], float).reshape(-1, 2) - (x, y)
        triangles = points[np.array(entry.mesh[1], np.int64).reshape(-1, 3)]
        pixels = pixels * _covered(triangles, pixels.shape[:2], work)[..., None]
    if entry.page.is_premultiplied:
        pixels, alpha = pixels.copy(), np.maximum(pixels[..., 3:], 1).astype(np.uint16)
        pixels[..., :3] = np.minimum((pixels[..., :3] * np.uint16(255) + alpha // 2) // alpha, 255)
    pixels = np.rot90(pixels, entry.turns)
    if not entry.trim:
        return pixels
    left, top, across, down = (round(float(one)) for one in entry.trim)
    return _part(entry.name, pixels, -left, -top, across, down) if across and down else pixels


def _part(name: str, pixels: Array, left: int, top: int, width: int, height: int) -> Array:
    """An empty part is one clear pixel."""
    if not 0 <= min(width, height) <= max(width, height) <= MAX_SIDE:
        raise ValueError(f"the frame {name!r} is {width} x {height}: at most {MAX_SIDE} a side")
    return window(pixels, left, top, width, height) if width and height else _NOTHING


_NOTHING = np.zeros((1, 1, 4), np.uint8)


def _covered(triangles: Array, shape: tuple[int, ...], work: list[int]) -> Array:
    """Whether the middle of each pixel is in a triangle. A neighbour may lie in the rest."""
    if not np.isfinite(triangles).all():
        raise ValueError("a polygon's corner is not a number")
    lows = np.floor(triangles.min(axis=1)).clip(0, shape[::-1]).astype(np.int64)
    highs = np.ceil(triangles.max(axis=1)).clip(0, shape[::-1]).astype(np.int64)
    work[0] -= int(((highs - lows).prod(axis=1) + _TRIANGLE_WORK).sum())
    if work[0] < 0:
        raise ValueError("its polygons have too many triangles")
    inside = np.zeros(shape, bool)
    for (a, b, c), (left, top), (right, bottom) in zip(triangles, lows, highs, strict=True):
        x, y = np.arange(left, right) + 0.5, np.arange(top, bottom)[:, None] + 0.5
        way = np.sign((b - a)[0] * (c - a)[1] - (b - a)[1] * (c - a)[0])
        sides = [
            way * (q[0] - p[0]) * (y - p[1]) >= way * (q[1] - p[1]) * (x - p[0])
            for p, q in ((a, b), (b, c), (c, a))
        ]
        inside[top:bottom, left:right] |= sides[0] & sides[1] & sides[2] & bool(way)
    return inside


def _packed(frames: list[Frame]) -> Atlas:
    """On shelves, the tallest first."""
    arrays = {id(frame.pixels): frame.pixels for frame in frames}
    boxes = np.array([(0, 0, *array.shape[1::-1]) for array in arrays.values()], np.int64)
    side = math.isqrt(int((boxes[:, 2] * boxes[:, 3]).sum() * 1.1))
    for width in (min(max(side, boxes[:, 2].max()), MAX_SIDE), MAX_SIDE):
        if (height := _shelve(boxes, width)) <= MAX_SIDE >= boxes[:, 2].max():
            break
    else:
        raise ValueError(f"its frames do not fit in {MAX_SIDE} pixels a side")
    pixels = np.zeros((height, width, 4), np.uint8)
    for (left, top, across, down), array in zip(boxes.tolist(), arrays.values(), strict=True):
        pixels[top : top + down, left : left + across] = array
    box_of = dict(zip(arrays, boxes, strict=True))
    names, _, milliseconds, pivots = zip(*frames, strict=True)
    vars(atlas := Atlas(pixels)).update(
        boxes=np.array([box_of[id(frame.pixels)] for frame in frames]),
        names=names,
        milliseconds=milliseconds,
        pivots=pivots,
    )
    return atlas


def _shelve(boxes: Array, width: int) -> int:
    """Give each box its corner, and return the height that they take."""
    x = top = bottom = 0
    for index in np.argsort(-boxes[:, 3], kind="stable").tolist():
        if x + boxes[index, 2] > width:
            x, top = 0, bottom
        boxes[index, :2] = x, top
        x, bottom = x + boxes[index, 2], max(bottom, top + boxes[index, 3])
    return bottom
