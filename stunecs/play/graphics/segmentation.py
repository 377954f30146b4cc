"""Where characters, words and lines end, by Unicode's rules: UAX 29 and UAX 14.

The rules are uniseg's. It is slow, and slower still on long runs, so it is given only the short
stretches that are in doubt.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from unicodedata import bidirectional

SOFT_HYPHEN = "\xad"

_WINDOW = 64
"""The most characters that uniseg gets at once. A longer character or word is cut there."""
_CONTEXT = 16
"""How far to each side the rules for a line break may look."""
_FIRST_COMBINING = "\u0300"
# Han, Hangul, and the kana that are not small.
_WIDE = "\u4e00-\u9fff\uac00-\ud7a3あいうえおか-ぢつ-もやゆよ-ろわ-ん"
_WIDE += "アイウエオカ-ヂツ-モヤユヨ-ロワ-ン"
# A line may always break after the spaces between two words, and between two of those letters.
_CERTAIN_BREAK = re.compile(
    r"""(?:[^\W_]|[.,!?;:"']) +(?=[^\W_]|[("'])|\) +(?=[A-Za-z])"""
    rf"|[{_WIDE}、。」](?=[{_WIDE}「])"
)
# It never breaks within a Latin word and the punctuation around it.
_UNBROKEN = re.compile(r"""[("']*[A-Za-z0-9'\xc0-\u024f]*[.,!?;:)"']* *""")
_HANGING = " \u200b\u3000"
"""These take no room at the end of a line."""


def load_rules() -> None:
    """Import uniseg ahead of its first use, which would otherwise delay a frame."""
    for segments in (_clusters_in, _words_in, _breaks_in):
        segments("a")


def is_right_to_left(paragraph: str) -> bool:
    """By its first letter, as in UAX 9."""
    kinds = (kind for kind in map(bidirectional, paragraph) if kind in ("L", "R", "AL"))
    return not paragraph.isascii() and next(kinds, "L") != "L"


def cluster_bounds(text: str) -> Sequence[int]:
    """Where each character as a reader counts them begins, and lastly the text's length."""
    if max(text, default="") < _FIRST_COMBINING and "\r" not in text:
        return range(len(text) + 1)
    return _bounds(text, words=False)


def word_bounds(text: str) -> Sequence[int]:
    """Where each word, and each thing between words, begins, and lastly the text's length."""
    return _bounds(text, words=True)


@lru_cache(maxsize=256)
def _bounds(text: str, words: bool) -> tuple[int, ...]:
    bounds = [0]
    while (start := bounds[-1]) < len(text):
        found = (_words_in if words else _clusters_in)(text[start : start + _WINDOW])[1:]
        if start + _WINDOW < len(text):  # the last ones may depend on what follows
            found = found[:-2] or found[:1]
        bounds += [start + place for place in found]
    return tuple(bounds)


def last_break(text: str, start: int, end: int) -> int:
    """The last place up to `end` where a line that begins at `start` may break, or `start`."""
    certain = start
    for found in _CERTAIN_BREAK.finditer(text, start, end + 1):
        certain = found.end()
    while end > certain:
        low = max(certain, end - _WINDOW + 2 * _CONTEXT)
        trusted = certain if low == certain else low + _CONTEXT
        if not _UNBROKEN.fullmatch(text, low, end + 1):
            following = _CERTAIN_BREAK.search(text, end, end + _CONTEXT)
            places = _breaks_in(text[low : following.end() if following else end + _CONTEXT])
            if allowed := [low + place for place in places if trusted < low + place <= end]:
                return allowed[-1]
        end = trusted
    return certain


def wrapped(
    paragraph: str, widths: Sequence[float], most: float, hyphen: float = 0.0
) -> Iterator[tuple[int, int]]:
    """The start and stop of each line, without the spaces at its end.

    `widths` has one for each character, and `hyphen` is what a soft hyphen takes once it ends a
    line. A word that is wider than `most` is cut between two characters.
    """
    edges, start = [0.0, *accumulate(widths)], 0
    while True:
        fits = max(bisect_right(edges, edges[start] + most, start) - 1, start)
        while fits < len(paragraph) and paragraph[fits] in _HANGING:
            fits += 1
        stop = last_break(paragraph, start, fits) if fits < len(paragraph) else fits
        is_hyphenated = start < stop < len(paragraph) and paragraph[stop - 1] == SOFT_HYPHEN
        if is_hyphenated and edges[stop] - edges[start] + hyphen > most:
            stop = last_break(paragraph, start, stop - 1)
        if stop == start < len(paragraph):
            bounds = cluster_bounds(paragraph[start : fits + _WINDOW])
            stop = start + bounds[max(bisect_right(bounds, fits - start) - 1, 1)]
            while stop < len(paragraph) and paragraph[stop] in _HANGING:
                stop += 1
        yield start, start + len(paragraph[start:stop].rstrip(_HANGING))
        if (start := stop) == len(paragraph):
            return


@lru_cache(maxsize=1024)
def _clusters_in(text: str) -> tuple[int, ...]:
    from uniseg.graphemecluster import grapheme_cluster_boundaries

    return tuple(grapheme_cluster_boundaries(text))


@lru_cache(maxsize=256)
def _words_in(text: str) -> tuple[int, ...]:
    from uniseg.wordbreak import word_boundaries

    return tuple(word_boundaries(text))


@lru_cache(maxsize=4096)
def _breaks_in(text: str) -> tuple[int, ...]:
    from uniseg.linebreak import line_break_boundaries

    return tuple(line_break_boundaries(text))
