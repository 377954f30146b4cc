"""A line is written with | for the caret and ^ for the selection's other end."""

import random

import pytest
from uniseg.graphemecluster import grapheme_cluster_boundaries

from stunecs.play.ui.editing import Line, edited

FAMILY, FLAG = "👨\u200d👩\u200d👧", "🇫🇷"


def line(marked):
    caret = marked.replace("^", "").index("|")
    anchor = marked.replace("|", "").index("^") if "^" in marked else caret
    return Line(marked.replace("|", "").replace("^", ""), caret, anchor)


@pytest.mark.parametrize(
    ("before", "name", "detail", "after"),
    [
        ("a|c", "type", "b", "ab|c"),
        ("a^bc|d", "type", "x", "ax|d"),
        (
            "|",
            "type",
            "a\u3000b\xa0c\u200cd\U0001fae9\n\0\ud800",
            "a\u3000b\xa0c\u200cd\U0001fae9|",
        ),
        ("a^b|", "type", "\n", "a^b|"),
        (f"a{FAMILY}|b", "backspace", "", "a|b"),
        (f"|{FLAG}{FLAG}", "delete", "", f"|{FLAG}"),
        ("e\u0301|", "left", "", "|e\u0301"),
        ("|\u1112\u1161\u11ab글", "right", "shift", "^\u1112\u1161\u11ab|글"),
        ("|ab", "backspace", "", "|ab"),
        ("ab|", "right", "", "ab|"),
        ("a^bc|d", "left", "", "a|bcd"),
        ("a|bc^d", "right", "", "abc|d"),
        ("a|bc^d", "delete", "ctrl", "a|d"),
        ("ab|cd", "home", "shift", "|ab^cd"),
        ("a|bcd", "right", "meta", "abcd|"),
        ("one, can't |x", "left", "ctrl", "one, |can't x"),
        ("one|, 3.14 x", "right", "shift alt", "one^, 3.14| x"),
        ("one two  |", "backspace", "ctrl", "one |"),
        ("אב|ג", "left", "", "אבג|"),
        ("a|b", "a", "ctrl", "^ab|"),
        ("a^b|c", "x", "meta", "a|c"),
        ("a|b", "x", "ctrl", "a|b"),
        ("|e\u0301x", "point", "7 1", "e\u0301|x"),
        ("a|bc", "drag", "7 99", "a^bc|"),
        ("|one two x", "point_twice", "7 5", "one ^two| x"),
        ("|one two", "point_twice", "7 7", "one ^two|"),
    ],
)
def test_an_edit(before, name, detail, after):
    assert edited(line(before), (name, detail), 40) == line(after)


def test_the_limit_cuts_no_character_in_two():
    assert edited(line("ab|"), ("type", f"c{FAMILY}d"), 6) == line("abc|")
    assert edited(line("^abcd|"), ("type", "vwxyz"), 4) == line("vwxy|")
    assert edited(line("abcd|"), ("type", "e"), 2) == line("abcd|")


@pytest.mark.parametrize("seed", range(6))
def test_the_caret_and_the_anchor_are_always_between_characters(seed):
    dice, now = random.Random(seed), line("|")
    for _ in range(150):
        key = dice.choice(["backspace", "delete", "left", "left", "right", "home"])
        typed = dice.choice(["a", " ", "\u0301", "\u200d", "🇫", FLAG, "👩", "ש"])
        modifiers = dice.choice(["", "", "shift", "ctrl"])
        now = edited(now, dice.choice([("type", typed), (key, modifiers)]), 12)
        assert {now.caret, now.anchor} <= {0, *grapheme_cluster_boundaries(now.text)}
        assert len(now.text) <= 12
