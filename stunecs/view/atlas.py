"""Packs many small pictures into a few large ones, so that they draw in one call."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from ..ecs.fields import Array

_FIRST_SIDE = 256
_LAST_SIDE = 4096


class Page:
    """One texture's worth of premultiplied pixels. It doubles as it fills; nothing in it moves."""

    def __init__(self, width: int, height: int) -> None:
        self.pixels = np.zeros((height, width, 4), np.uint8)
        self.written: list[tuple[int, int]] = []
        """The first and last rows of each picture added, for uploading only those."""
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
        target = self.pixels[top : top + height, left : left + width]
        target[..., :3] = (picture[..., :3] * picture[..., 3:].astype(np.uint16) + 127) // 255
        target[..., 3] = picture[..., 3]
        self.written.append((top, top + height))
        return left, top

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
