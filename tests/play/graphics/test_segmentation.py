"""The shortcuts must give what uniseg gives for the whole text."""

import random

import pytest
from uniseg.graphemecluster import grapheme_cluster_boundaries
from uniseg.linebreak import line_break_boundaries
from uniseg.wordbreak import word_boundaries

from stunecs.play.graphics.segmentation import cluster_bounds, last_break, word_bounds, wrapped

PIECES = [
    *'abcdé      ,.!?-()«»"/$%1:—\xa0\xad\u200b\u2060\u0301漢字かっ。「」한글שกั々',
    *("word", "'", ";", "3.50", "🇫🇷", "👩\u200d🚀", "👍🏽", "क्षि"),
]


def lines(text, most, hyphen=0):
    widths = [float(c not in "\xad\u200b\u0301") for c in text]
    return [text[start:stop] for start, stop in wrapped(text, widths, most, hyphen)]


@pytest.mark.parametrize("seed", range(12))
def test_random_text_is_cut_as_unicode_says(seed):
    text = "".join(random.Random(seed).choices(PIECES, k=90))
    assert [*cluster_bounds(text)] == [*grapheme_cluster_boundaries(text)]
    assert [*word_bounds(text)] == [*word_boundaries(text)]
    allowed = [0, *line_break_boundaries(text)]
    for end in range(seed % 3, len(text), 3):
        assert last_break(text, 0, end) == max(place for place in allowed if place <= end)


@pytest.mark.parametrize(
    ("text", "most", "expected"),
    [
        ("xxxx\u200bxxxx\u200bxxxx", 7, ["xxxx"] * 3),
        ("a well-known dog", 8, ["a well-", "known", "dog"]),
        ("pay 10\xa0kg now", 7, ["pay", "10\xa0kg", "now"]),
        ("ab Oui !", 6, ["ab", "Oui !"]),
        ("これは「本」です。", 4, ["これは", "「本」で", "す。"]),
        ("e\u0301e\u0301e\u0301  x", 0.5, ["e\u0301"] * 3 + ["x"]),
        ("ab     cd", 2, ["ab", "cd"]),
        ("", 5, [""]),
    ],
)
def test_lines(text, most, expected):
    assert lines(text, most) == expected


def test_a_soft_hyphen_needs_room_once_it_shows():
    assert lines("ab\xadcd\xadef", 5, hyphen=1) == ["ab\xadcd\xad", "ef"]
    assert lines("ab\xadcd\xadef", 4, hyphen=1) == ["ab\xad", "cd\xadef"]


@pytest.mark.parametrize("run", [" ", "\u0301", "(", "1"])
def test_a_long_run_loses_nothing(run):
    text = "a" + run * 300 + "b"
    assert "".join(lines(text, 150)).replace(" ", "") == text.replace(" ", "")
    assert cluster_bounds(text)[-1] == len(text)
