"""Styled text and a field in use, as release 0.3.0 saved them."""

from pathlib import Path

import pytest
import scroll_1

from stunecs import Text, TextField

pytestmark = pytest.mark.filterwarnings("error")


def test_markup_opens_with_its_styles_and_its_icon(world):
    world.load(Path(scroll_1.__file__).with_suffix(".save"))
    assert world.single(Text) == Text(scroll_1.WORDS, reveal=0.5)


def test_a_field_opens_with_its_selection_and_the_edits_that_were_on_their_way(world):
    world.load(Path(scroll_1.__file__).with_name("scribe_1.save"))
    world.step()
    assert world.single(TextField).value == "Ada Byron"
