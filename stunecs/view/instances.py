"""What is sent to the GPU: atlases of pictures, and for each instance a pose and a style."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import heapify, heappop, heappush
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array
from ..play.graphics.colors import rgba, word_of
from .records import SHRUNKEN as SHRUNKEN
from .records import Form as Form

_FIRST_SIDE = 256
_LAST_SIDE = 4096

RAYS = 512
"""The directions in which a light's shadows are found."""


class Page:
    """One texture's worth of premultiplied pixels. It doubles as it fills; nothing in it moves."""

    def __init__(self, width: int, height: int) -> None:
        self.pixels = np.zeros((height, width, 4), np.uint8)
        self.writes = 0
        self.written: deque[tuple[int, int]] = deque(maxlen=64)
        """The first and last rows of the latest writes, for uploading only those."""
        self._shelves: list[list[int]] = []  # top, height, width used

    def add(self, picture: Array) -> tuple[int, int] | None:
        """Where the picture went, or None if the page is full."""
        height, width = picture.shape[:2]
        while (shelf := self._shelf_for(width, height)) is None:
            rows, columns = self.pixels.shape[:2]
            if max(rows, columns) >= _LAST_SIDE:
                return None
            self.pixels = np.pad(self.pixels, ((0, rows), (0, columns), (0, 0)))
        top, _, left = shelf
        shelf[2] += width
        self.write(picture, left, top)
        return left, top

    def write(self, picture: Array, left: int, top: int) -> None:
        target = self.pixels[top : top + len(picture), left : left + picture.shape[1]]
        target[:] = picture
        if picture[..., 3].min(initial=255) < 255:
            target[..., :3] = (picture[..., :3] * picture[..., 3:].astype(np.uint16) + 127) // 255
        self._note(top, top + len(picture))

    def replace(self, data: Array) -> None:
        self.pixels = data
        self._note(0, len(data))

    def _note(self, top: int, bottom: int) -> None:
        self.written.append((top, bottom))
        self.writes += 1

    def _shelf_for(self, width: int, height: int) -> list[int] | None:
        rows, columns = self.pixels.shape[:2]
        for shelf in self._shelves:
            if height <= shelf[1] <= 2 * height and shelf[2] + width <= columns:
                return shelf
        top = sum(self._shelves[-1][:2]) if self._shelves else 0
        if top + height > rows or width > columns:
            return None
        self._shelves.append([top, height, 0])
        return self._shelves[-1]


class Spot(NamedTuple):
    """Where a picture is: the number of its page, and its top left corner there."""

    page: int
    left: int
    top: int


class Atlas:
    """Pages, and what is on them."""

    def __init__(self) -> None:
        self.pages: list[Page] = []
        self._spots: dict[Hashable, Spot] = {}

    def spot(self, key: Hashable, picture: Callable[[], Array]) -> Spot:
        """Where the picture called `key` is. It is made and added the first time."""
        if key not in self._spots:
            self._spots[key] = self._add(picture())
        return self._spots[key]

    def _add(self, picture: Array) -> Spot:
        height, width = picture.shape[:2]
        oversize = max(width, height) > _LAST_SIDE
        for number, page in enumerate(() if oversize else self.pages):
            if corner := page.add(picture):
                return Spot(number, *corner)
        self.pages.append(Page(width, height) if oversize else Page(_FIRST_SIDE, _FIRST_SIDE))
        self.pages[-1].add(picture)
        return Spot(len(self.pages) - 1, 0, 0)


SHAPE = np.dtype(
    [
        ("geometry", np.float32, 6),
        ("form", np.float32),
        ("width", np.float32),  # of the stroke, in screen units
        ("fill", np.uint8, 4),
        ("stroke", np.uint8, 4),
        ("repeat", np.float32),  # a texture's width, in the units of the geometry
        ("unused", np.float32),  # the GPU fetches 16 bytes at a time
    ]
)
QUAD = np.dtype(
    [
        ("corners", np.float32, 4),  # left, top, right, bottom
        ("texels", np.uint16, 4),  # where in the page those sides are
        ("tint", np.uint8, 4),
        ("flags", np.uint8, 4),  # smooth + 2 transposed; a flash's RGB565 and its share
    ]
)


Clip = tuple[float, float, float, float]
"""The left, bottom, right and top of a rectangle, in pixels from the middle of the canvas."""


@dataclass(slots=True)
class Batch:
    """Instances of one kind. They are `QUAD`s of a `page`, or `SHAPE`s that it may texture."""

    poses: Array
    """(n, 4) float32: x and y in pixels from the middle, angle, and pixels per local unit."""
    styles: Array
    z: Array | float = 0.0
    """One for all, or one each in ascending order."""
    page: Page | None = None
    blend: str = "normal"
    filtered: bool = False
    """Whether any quad is smooth, shrunken or flashing."""
    ambient: Any = None
    """With this colour, the quads are lights, and the page is their shadows."""
    clip: Clip | None = None
    """Nothing of it is drawn outside this rectangle."""
    shader: Any = None
    """A game's own shader with its uniforms, which colours every instance."""

    def __getitem__(self, chosen: slice | Array) -> Batch:
        z = self.z[chosen] if isinstance(self.z, np.ndarray) else self.z
        if isinstance(chosen, slice):
            poses, styles = self.poses[chosen], self.styles[chosen]
        else:  # take() copies whole records, where indexing goes field by field
            chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
            poses, styles = self.poses.take(chosen, axis=0), self.styles.take(chosen)
        return self.holding(poses, styles, z)

    def holding(self, poses: Array, styles: Array, z: Array | float) -> Batch:
        """A batch of other instances, drawn in the same way."""
        way = self.page, self.blend, self.filtered, self.ambient, self.clip, self.shader
        return Batch(poses, styles, z, *way)


def unmoved(count: int) -> Array:
    """The poses of instances whose geometry is in pixels. They may be shared: change none."""
    return _UNMOVED[:count] if count <= len(_UNMOVED) else np.tile(_UNMOVED[:1], (count, 1))


_UNMOVED = np.tile(np.array([0, 0, 0, 1], np.float32), (8192, 1))
_UNMOVED.setflags(write=False)
_Z: Any = attrgetter("z")


def in_draw_order(batches: Sequence[Batch]) -> list[Batch]:
    """The fewest runs that draw everything back to front. At equal z, earlier batches go first."""
    if np.ndarray in map(type, map(_Z, batches)):
        return [*_interleaved(batches)]
    return sorted(batches, key=_Z)


def _interleaved(batches: Sequence[Batch]) -> Iterator[Batch]:
    # A batch is drawn from its start until the next other batch is due.
    due = [(_depth(batch, 0), number, 0) for number, batch in enumerate(batches)]
    heapify(due)
    while due:
        _, number, start = heappop(due)
        batch, stop = batches[number], len(batches[number].poses)
        if due and isinstance(batch.z, np.ndarray):
            depth, other, _ = due[0]
            side: Any = "right" if number < other else "left"
            stop = max(int(batch.z.searchsorted(depth, side)), start + 1)
        if stop < len(batch.poses):
            heappush(due, (_depth(batch, stop), number, stop))
        yield batch[start:stop] if stop - start < len(batch.poses) else batch


def _depth(batch: Batch, index: int) -> float:
    return float(batch.z[index] if isinstance(batch.z, np.ndarray) else batch.z)


def overlap(clip: Clip, other: Clip | None) -> Clip:
    """What two rectangles have in common. It may have no area, but is never inside out."""
    if other is None:
        return clip
    left, bottom = max(clip[0], other[0]), max(clip[1], other[1])
    return left, bottom, max(min(clip[2], other[2]), left), max(min(clip[3], other[3]), bottom)


def strokes(starts: Array, ends: Array) -> Array:
    """The (n, 6) geometry of straight strokes between (n, 2) points."""
    dx, dy = (ends - starts).T
    geometry = np.zeros((len(starts), 6))
    geometry[:, :2] = (starts + ends) / 2
    geometry[:, 2], geometry[:, 4] = np.hypot(dx, dy) / 2, np.arctan2(dy, dx)
    return geometry


def faded(colors: Array, opacity: Array | float) -> Array:
    """(n, 4) colour bytes with their alpha scaled."""
    result = np.array(colors, np.uint8)
    result[..., 3] = result[..., 3] * opacity + 0.5
    return result


def color_word(color: Any) -> int:
    """One colour as one number, with red in the lowest byte."""
    if isinstance(color, (str, tuple)):
        return _word(*color) if isinstance(color, tuple) else _word(color)
    return word_of(
        rgba("color", color.ravel().tolist() if isinstance(color, np.ndarray) else color)
    )


@lru_cache(maxsize=1024, typed=True)  # typed, since (1, 1, 1) and (1.0, 1.0, 1.0) may differ
def _word(*color: Any) -> int:
    return word_of(rgba("color", color[0] if len(color) == 1 else color))


def color_bytes(color: Any) -> Array:
    """One colour as four bytes, or an array of colours as four bytes each."""
    if not isinstance(color, np.ndarray) or (color.ndim == 1 and color.dtype != np.uint8):
        return np.array(rgba("color", color), np.uint8)
    if color.shape[-1:] == (4,) and color.dtype == np.uint8:
        return color
    if color.shape[-1:] not in ((3,), (4,)) or not ((color >= 0) & (color <= 255)).all():
        raise InvalidValueError("an array of colours needs rows of 3 or 4 numbers from 0 to 255")
    are_fractions = color.dtype != np.uint8 and color.max(initial=0) <= 1
    channels = np.full((*color.shape[:-1], 4), 255, np.uint8)
    channels[..., : color.shape[-1]] = np.rint(color * (255.0 if are_fractions else 1.0))
    return channels
