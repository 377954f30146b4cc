"""Every spelling of a colour means what it does to Pillow."""

import pytest
from PIL import ImageColor

from stunecs import InvalidValueError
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
