import copy
import pickle

import numpy as np
import pytest
from PIL import Image

from stunecs import (
    Button,
    InvalidTypeError,
    InvalidValueError,
    Markup,
    Sheet,
    Sprite,
    Text,
    World,
)
from stunecs.play.graphics.markup import ICON, spans_of

RED, GOLD = (255, 0, 0, 255), (255, 215, 0, 255)


def looks(text):
    return [(piece, style.color, style.bold) for piece, style in spans_of(text)]


def test_tags_nest_and_end_with_the_template():
    assert looks(Markup("a[red]b[b]c[/b]d[/]e[b #ffd700]f")) == [
        ("a", None, False),
        ("b", RED, False),
        ("c", RED, True),
        ("d", RED, False),
        ("e", None, False),
        ("f", GOLD, True),
    ]


@pytest.mark.parametrize("name", ["[/][b]Eve", "{0} {", "[[", "]]", "[nonsense", "\\[b]", ICON])
def test_a_value_stays_text(name):
    assert looks(Markup("[red]{}[/]!", name)) == [(name, RED, False), ("!", None, False)]
    assert looks(Markup("[red]{name:s}", name=name)) == [(name, RED, False)]
    assert looks(name + Markup("[red]x") + name)[::2] == [(name, None, False)] * 2
    assert looks(Text(name).text) == [(name, None, False)]


def test_fields_are_formatted_and_markup_inherits_what_it_does_not_set():
    inner = Markup("[red]x[/]y")
    assert looks(Markup("[b gold]{}{n:03d}", inner, n=7)) == [
        ("x", RED, True),
        ("y007", GOLD, True),
    ]
    assert Markup("[[a]] {{b}} ] {0[k]!r}", {"k": "v"}) == "[a] {b} ] 'v'"


def test_styles_count_in_a_comparison():
    assert Markup("[red]a[/][red]b") == Markup("[#f00]ab") != Markup("[gold]ab")
    assert "ab" == Markup("ab") != Markup("[b]ab") != "ab"
    assert len({"ab", Markup("ab"), Markup("[b]ab")}) == 2
    assert eval(repr(tricky := Markup("[b red]{}[/]x", "[{]"))) == tricky


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("[gld]x", "gold"),
        ("press [E]", r"\[\[ is a bracket"),
        ("a[b", "no tag"),
        ("x[/]", "no tag is open"),
        ("[b][red]x[/b]", r"\[red\] is open"),
        ("{", "brace"),
        ("{nam}", "no value for {nam}.*name"),
        ("{}", "no value"),
        ("{name:d}", "cannot fill in"),
    ],
)
def test_a_slip_in_the_template_is_named(template, words):
    with pytest.raises(InvalidValueError, match=words):
        Markup(template, name="Ada")


def test_an_icon_is_a_sprite_with_a_frame_that_exists():
    sheet = Sheet(np.ones((4, 8, 4)), 4, 4)
    assert len(Markup("a{}b", Sprite(sheet, frame=1))) == 3
    with pytest.raises(InvalidValueError, match="frame"):
        Markup("{}", Sprite(sheet, frame=2))
    with pytest.raises(InvalidTypeError, match="Sprite"):
        Markup("{}", sheet)


def test_markup_survives_rewinding_forking_saving_and_copying(tmp_path):
    Image.new("RGBA", (8, 4), "gold").save(file := tmp_path / "coins.png")
    coin = Sprite(Sheet(str(file), 4, 4), frame=1, tint="red", smooth=True)
    words = Markup("[b red]{}[/] has {}", "[b]", coin)
    assert copy.deepcopy(words) == pickle.loads(pickle.dumps(words)) == words
    world = World()
    label, button = world.spawn(Text(words, reveal=0.5)), world.spawn(Button(words))
    before = world.snapshot()
    world.get(label, Text).text = "".join(words)
    world.restore(before)
    world.save(tmp_path / "game.save")
    (loaded := World()).load(tmp_path / "game.save")
    for one in (world, world.fork(), loaded):
        assert one.get(label, Text) == Text(words, reveal=0.5)
        assert one.get(button, Button).label == words
