"""Tells a pixel font in a TrueType or OpenType file by its outlines: they follow a square grid."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from .. import exported
from ..assets import stamp

_SAMPLE = "AGSaegsx02357&"
"""Letters that have curves or slants in any other kind of font."""
_GRIDS = np.arange(4, 65)
_TOLERANCE = 0.0015  # of the size, since a font's coordinates are whole numbers


def pixel_grid(path: Path) -> int:
    """The size at which the font's pixels are the screen's, or 0 if it is no pixel font."""
    if exported.IN_BROWSER:
        return int(exported.notes_on(path, "font")["grid"])
    return _grid(path, stamp(path))


@lru_cache(maxsize=256)
def _grid(path: Path, version: object) -> int:
    import uharfbuzz

    font = uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(path))))
    sides: list[float] = []
    for glyph in filter(None, map(font.get_nominal_glyph, map(ord, _SAMPLE))):
        font.draw_glyph_with_pen(glyph, outline := _Outline())
        if not outline.is_square:
            return 0
        sides += outline.sides
    pixels = np.outer(_GRIDS, sides) / font.face.upem
    errors = abs(pixels - pixels.round()).max(axis=1, initial=0).round(6)
    fitting = [
        (error, grid)
        for error, grid in zip(errors, _GRIDS, strict=True)
        if error <= _TOLERANCE * grid
    ]
    return int(min(fitting)[1]) if sides and fitting else 0


class _Outline:
    """A pen, with the methods that HarfBuzz calls. It notes how long each side is."""

    def __init__(self) -> None:
        self.sides: list[float] = []
        self.is_square = True
        self._last = 0.0, 0.0

    def moveTo(self, point: tuple[float, float]) -> None:  # noqa: N802
        self._last = point

    def lineTo(self, point: tuple[float, float]) -> None:  # noqa: N802
        short, long = sorted(abs(a - b) for a, b in zip(point, self._last, strict=True))
        self.is_square &= short <= long / 20
        self.sides.append(long)
        self._last = point

    def curveTo(self, *points: tuple[float, float]) -> None:  # noqa: N802
        self.is_square = False

    qCurveTo = curveTo  # noqa: N815

    def closePath(self) -> None:  # noqa: N802
        pass
