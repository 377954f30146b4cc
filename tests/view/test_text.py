import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from stunecs import AssetError, InvalidValueError, Position, Text, World, measure_text
from stunecs.view.desktop.fonts import _installed

WORDS = "The quick brown fox jumps over a well-known dog, twice"


@pytest.fixture
def ink(picture):
    def cropped(text):
        with World() as world:
            world.camera.background = "black"
            world.spawn(Position(), text)
            lit = picture(world).max(axis=2) > 100
        rows, columns = np.nonzero(lit)
        return lit[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]

    return cropped


@pytest.mark.parametrize("words", [WORDS, "x" * 60, "שלום עולם " * 6])
def test_text_wraps_within_its_width_and_measures_as_it_is_drawn(ink, words):
    size = measure_text(text := Text(words, size=20, width=200))
    assert 150 < size.x <= 200
    assert size.y // 26 == pytest.approx(measure_text(Text(words, size=20)).x / 200 + 0.6, abs=1)
    assert ink(text).shape[::-1] == pytest.approx(tuple(size), abs=16)  # less the leading


@pytest.mark.parametrize(("align", "share"), [("left", 0.05), ("center", 0.5), ("right", 0.95)])
def test_lines_align(ink, align, share):
    lit = ink(Text("H\nHHHHHHHHHH", size=30, align=align))
    assert np.nonzero(lit[:10])[1].mean() / lit.shape[1] == pytest.approx(share, abs=0.02)


def test_hebrew_runs_from_the_right_round_a_number_that_does_not(ink):
    word, first, digits = (ink(Text(text, size=60)) for text in ("של 12", "ש", "12"))
    assert word[:, -first.shape[1] :].sum() == pytest.approx(first.sum(), rel=0.05)
    assert (word[: len(digits), : digits.shape[1]] == digits).mean() > 0.9


def test_arabic_joins_as_its_presentation_forms_do(ink):
    """Beh's initial, medial and final forms, drawn one by one from the left by Pillow."""
    font = ImageFont.truetype(_installed("sans"), 60, layout_engine=ImageFont.Layout.BASIC)
    page = Image.new("L", (300, 120))
    ImageDraw.Draw(page).text((10, 10), "\ufe90\ufe92\ufe91", 255, font)
    expected, drawn = np.asarray(page.crop(page.getbbox())) > 100, ink(Text("ببب", size=60))
    assert drawn.shape == pytest.approx(expected.shape, abs=2)
    assert drawn.sum() == pytest.approx(expected.sum(), rel=0.1)


@pytest.mark.parametrize(
    "odd", ["\u2067a\u2069 \u0300\u200d", "\u05d0\U000e0001\u0378\u202e1", "\u0301"]
)
def test_any_text_can_be_measured(odd):
    assert measure_text(Text(odd, width=30)).y > 0


def test_a_bad_font_or_alignment_fails_where_it_is_named(tmp_path):
    (font := tmp_path / "a.ttf").write_text("not a font")
    with pytest.raises(AssetError, match=r"a\.ttf"):
        Text("Hi", font=str(font))
    with pytest.raises(InvalidValueError, match=r"Text\.align"):
        Text("Hi", align="middle")
