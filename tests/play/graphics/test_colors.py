"""Every spelling of a colour means what it does to Pillow."""

import numpy as np
import pytest
from PIL import ImageColor

from stunecs import InvalidValueError, Look
from stunecs.play.graphics.colors import rgba

SPELLINGS = [
    *("Gold", "#F0a", "#f0a8", "#12AB9f", "#12ab9f80", "rgb(1, 20,255)", "rgba( 1,2,3,4 )"),
    *("rgb(10%, 50%, 100%)", "hsl(200, 63.5%, 41%)", "HSV(17.5,80%,90%)", "hsb(300, 5%, 99%)"),
]


def test_names_and_notations_agree_with_pillow():
    for text in [*ImageColor.colormap, *SPELLINGS]:
        assert rgba("color", text) == ImageColor.getcolor(text, "RGBA"), text


@pytest.mark.parametrize("text", ["", "#12", "#12345", "rgb(1,2)", "rgb(1,2,300)", "hsl(1,2,3)"])
def test_what_is_no_colour_is_refused(text):
    with pytest.raises(InvalidValueError, match="color"):
        rgba("color", text)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ((1.0, 0.5, 0.0), (255, 128, 0, 255)),
        ((1, 0, 0), (255, 0, 0, 255)),
        ((1, 1, 1, 1), (255, 255, 255, 255)),
        ([0.2, 0.4, 0.6, 1], (51, 102, 153, 255)),
        ((0, 0, 0, 0.2), (0, 0, 0, 51)),
        (np.array([0.2, 1, 0], np.float32), (51, 255, 0, 255)),
        ((0.004, 0, 0, 0.004), (0, 0, 0, 0)),
        ((0, 0, 0), (0, 0, 0, 255)),
        ((0, 0, 0, 1), (0, 0, 0, 1)),
        ((2, 1, 0), (2, 1, 0, 255)),
        ((0.6, 0.2, 0.0, 255), (1, 0, 0, 255)),
        ("#010101", (1, 1, 1, 255)),
        ("rgb(1, 0, 0)", (1, 0, 0, 255)),
    ],
)
def test_numbers_up_to_1_are_fractions_and_a_colour_reads_back_as_itself(given, meant):
    assert Look(color=given).color == meant == Look(color=meant).color


def test_an_array_of_colours_has_one_scale(world):
    world.spawn_many(2, Look.many(color=np.array([[0.9, 0, 0], [200, 0, 0]])))
    assert [look.color[0] for _, (look,) in world.query(Look)] == [1, 200]
    for rows, reds in (([[0.2, 0, 0], [1, 1, 1]], [51, 255]), ([[0.9, 0, 0], [9, 0, 0]], [1, 9])):
        with world.arrays(Look) as things:
            things[Look].color = np.array(rows)
        assert [look.color[0] for _, (look,) in world.query(Look)] == reds


def test_the_end_of_a_fade_does_not_flash(world):
    entity = world.spawn(look := Look(color=(9, 0, 0, 9)))
    world.tween(entity, Look, 1, color=(0, 0, 0, 0))
    assert max(world.step() or max(look.color) for _ in range(70)) == 9
