"""Scripts that join, reorder or run from right to left: the bidi algorithm, and then HarfBuzz."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from importlib import import_module
from itertools import groupby
from typing import Any
from unicodedata import bidirectional, category, name

import numpy as np

from ...ecs.fields import Array

_SUBPIXELS = 64


def load() -> None:
    for library in ("uharfbuzz", "bidi.algorithm"):
        import_module(library)


def shaped(
    line: str, right_to_left: bool, pixels: int, file_with: Callable[[str], str]
) -> Iterator[tuple[int, tuple[str, int], float, float, float]]:
    """From left to right: each glyph's index in `line`, file and number, offset, and advance."""
    import uharfbuzz

    for file, level, indices in _runs(line, right_to_left, file_with):
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints([ord(line[index]) for index in indices])
        buffer.guess_segment_properties()
        buffer.direction = "rtl" if level % 2 else "ltr"
        uharfbuzz.shape(_font(file, pixels), buffer)
        for glyph, at in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            x, y, advance = (one / _SUBPIXELS for one in (at.x_offset, at.y_offset, at.x_advance))
            yield indices[glyph.cluster], (file, glyph.codepoint), x, y, advance


def _runs(
    line: str, right_to_left: bool, file_with: Callable[[str], str]
) -> Iterator[tuple[str, int, list[int]]]:
    """Stretches of one font, direction and script, from left to right, as rising indices."""
    from bidi import algorithm

    state = algorithm.get_empty_storage()
    state["base_level"], state["base_dir"] = int(right_to_left), "LR"[right_to_left]
    # It knows neither isolates nor unassigned characters, and would drop the joiners.
    known = [
        c if bidirectional(c) not in ("", "BN", "LRI", "RLI", "FSI", "PDI") else "\u0300"
        for c in line
    ]
    algorithm.get_embedding_levels("".join(known), state)
    file = script = ""
    for index, (entry, letter) in enumerate(zip(state["chars"], line, strict=True)):
        if not file or category(letter)[0] not in "MCZ":
            file = file_with(letter)
        script = name(letter, "").partition(" ")[0] if letter.isalpha() else script
        entry["index"], entry["run"] = index, (file, script)
    for rule in (
        *(algorithm.explicit_embed_and_overrides, algorithm.resolve_weak_types),
        *(algorithm.resolve_neutral_types, algorithm.resolve_implicit_levels),
        algorithm.reorder_resolved_levels,
    ):
        rule(state, False)
    for (level, (file, _)), run in groupby(state["chars"], lambda one: (one["level"], one["run"])):
        yield file, level, sorted(entry["index"] for entry in run)


def forget_fonts() -> None:
    _font.cache_clear()


@lru_cache(maxsize=256)
def _font(file: str, pixels: int) -> Any:
    import uharfbuzz

    font = uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(file)))
    font.scale = (pixels * _SUBPIXELS,) * 2
    return font


def coverage(file: str, pixels: int, glyph: int) -> tuple[Array, int, int]:
    """A glyph's mask with the top row first, and its left and its top from the origin, y up."""
    import uharfbuzz

    pen = uharfbuzz.RasterDraw()
    pen.scale_factor = _SUBPIXELS, _SUBPIXELS
    pen.draw_glyph(_font(file, pixels), glyph)
    if (image := pen.render()) is None or not (box := image.extents).height:
        return np.zeros((0, 0), np.uint8), 0, 0
    rows = np.frombuffer(image.buffer, np.uint8).reshape(box.height, box.stride)
    return rows[::-1, : box.width], box.x_origin, box.y_origin + box.height
