"""Where each picture lies on a page. Its place is free again once nothing uses the picture."""

from __future__ import annotations

from collections import defaultdict
from itertools import count
from typing import Any
from weakref import WeakValueDictionary, finalize

from ..play.graphics.sprites import Sheet, layout_of, picture_of
from .instances import Page

_SHARED_SIDE = 512  # A larger picture has a page of its own, which goes with it.

PAGES: WeakValueDictionary[int, Page] = WeakValueDictionary()
"""By their numbers, which start at 1. The pictures on a page keep it alive."""

_numbers = count(1)
_shared: list[int] = []
_vacant: defaultdict[tuple[int, ...], list[tuple[int, int, int]]] = defaultdict(list)


def spot_of(sheet: Sheet, alone: bool = False) -> tuple[int, int, int]:
    """The page, left and top of its picture. With `alone`, its first frame fills a page."""
    picture = picture_of(sheet)
    left, top, width, height, *_ = (
        layout_of(sheet) if alone else (0, 0, *picture.pixels.shape[1::-1])
    )
    spots, key = (
        vars(picture).setdefault("spots", {}),
        (sheet.transparent, alone, left, top, width, height),
    )
    if key not in spots:
        pixels = picture.pixels[top : top + height, left : left + width]
        if sheet.transparent is not None:
            pixels = (pixels[..., :3] != sheet.transparent[:3]).any(axis=2, keepdims=True) * pixels
        if alone or max(width, height) > _SHARED_SIDE:
            page, spot = _new_page(width, height)
            page.write(pixels, 0, 0)
        else:
            page, spot = _share(pixels)
            finalize(picture, _vacant[pixels.shape].append, spot).atexit = False
        spots[key] = spot, page
    found: tuple[int, int, int] = spots[key][0]
    return found


def _new_page(width: int, height: int) -> tuple[Page, tuple[int, int, int]]:
    page = PAGES[(number := next(_numbers))] = Page(width, height)
    return page, (number, 0, 0)


def _share(pixels: Any) -> tuple[Page, tuple[int, int, int]]:
    vacant = _vacant[pixels.shape]
    while vacant:
        number, left, top = spot = vacant.pop()
        if page := PAGES.get(number):
            page.write(pixels, left, top)
            return page, spot
    page = PAGES.get(_shared[0]) if _shared else None
    if page is None or (corner := page.add(pixels)) is None:
        page, (number, _, _) = _new_page(256, 256)
        _shared[:], corner = [number], page.add(pixels) or (0, 0)
    return page, (_shared[0], *corner)
