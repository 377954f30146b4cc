"""Styled text, as release 0.3.0 saved it."""

from pathlib import Path

import pytest
import scroll_1

from stunecs import Text

pytestmark = pytest.mark.filterwarnings("error")


def test_markup_opens_with_its_styles_and_its_icon(world):
    world.load(Path(scroll_1.__file__).with_suffix(".save"))
    assert world.single(Text) == Text(scroll_1.WORDS, reveal=0.5)
