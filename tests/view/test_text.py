import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from stunecs import (
    AssetError,
    Hidden,
    InvalidValueError,
    Markup,
    Panel,
    Position,
    Sheet,
    Sprite,
    Style,
    Text,
    World,
    measure_text,
)
from stunecs.view.desktop.fonts import _installed
from stunecs.view.glyphs import Typesetter
from stunecs.view.painters import paint

pytestmark = pytest.mark.kernels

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


def small_world(*texts):
    world = World()
    world.camera.background, world.camera.screen = "black", (320, 160)
    return world, [world.spawn(*parts) for parts in texts]


def shot(picture, *texts):
    return picture(small_world(*([text] for text in texts))[0], (320, 160))


@pytest.mark.parametrize("gap", [" ", "\u200b", "\u3000"])
def test_a_line_breaks_at_any_kind_of_space(gap):
    width = measure_text(Text("x" * 7, font="mono")).x + 2
    text = Text(gap.join(["xxxx"] * 3), font="mono", width=width)
    assert measure_text(text) == measure_text(Text("xxxx\nxxxx\nxxxx", font="mono"))


def test_a_soft_hyphen_shows_only_at_the_end_of_a_line(picture):
    wrapped = Text("ex\xadtra\xadmural", font="mono", width=75)
    assert (shot(picture, wrapped) == shot(picture, Text("extra-\nmural", font="mono"))).all()


@pytest.mark.parametrize(("first", "second"), [("Red ", "white"), ("بب", "بب"), ("של", " abc")])
def test_a_span_colours_its_own_letters_and_moves_none(picture, first, second):
    plain = shot(picture, Text(first + second, size=30))
    styled = shot(picture, Text(Markup("[red]{}[/]{}", first, second), size=30))
    assert (styled[..., 0] == plain[..., 0]).all()
    rest = plain - shot(
        picture, Text(first + second, size=30, reveal=len(first) / len(first + second))
    )
    assert 0 < styled[..., 1].sum() == pytest.approx(rest[..., 1].sum(), rel=0.03)


def test_bold_is_the_bold_family_and_keeps_mono_s_columns(picture):
    assert (shot(picture, Text(Markup("[b]Hi"))) == shot(picture, Text("Hi", font="bold"))).all()
    thin, thick = (Text(text, font="mono") for text in ("Hi", Markup("[b]Hi")))
    assert measure_text(thin) == measure_text(thick)
    assert shot(picture, thick).sum() > 1.2 * shot(picture, thin).sum()


@pytest.mark.parametrize("template", ["[red]a {} b", "[red]א {} ב"])
def test_an_icon_keeps_its_colours_and_takes_its_room(picture, template):
    frames = np.zeros((8, 24, 3), np.uint8)
    frames[:, :12, 1] = frames[:, 12:, 2] = 255
    icon = Sprite(Sheet(frames, 12, 8), frame=1)
    pixels = shot(picture, Text(Markup(template, icon), size=20, color="lime", opacity=0.4))
    rows, columns = np.nonzero(pixels[..., 2])
    assert (np.ptp(rows) + 1, np.ptp(columns) + 1) == (24, 36)  # the most that fits a line of 26
    assert {*map(tuple, pixels[rows, columns].tolist())} == {(0, 0, 102)}
    letters = np.nonzero(pixels[..., 0])[1]
    assert letters.min() < columns.min() < columns.max() < letters.max()


@pytest.mark.parametrize("words", [WORDS, "שלום עולם " * 4])
def test_a_reveal_only_ever_adds_ink(picture, words):
    def at(share):
        return shot(picture, Text(words, "center", width=150, reveal=share))

    steps = np.array([at(share) for share in np.linspace(0, 1, 7)])
    assert not steps[0].any()
    assert (np.diff(steps, axis=0) >= 0).all()
    assert (np.diff(steps.sum(axis=(1, 2, 3))) > 0).all()
    assert measure_text(Text(words, reveal=0)) == measure_text(Text(words))


def test_a_reveal_shows_a_letter_with_its_accents(picture):
    half = Text("x\u0301\u0323y", reveal=0.5)
    assert (shot(picture, half) == shot(picture, Text("x\u0301\u0323"))).all()


def test_a_kept_label_follows_every_change(picture):
    """Each frame is compared with one that is painted from nothing, by a copy of the world."""
    world, (first, second, placed) = small_world(
        [Text("one")], [Text("two")], [Position(), Text("three")]
    )
    start = world.snapshot()
    for change in [
        lambda: setattr(world.get(first, Text), "text", "one\nmore"),
        lambda: setattr(world.get(second, Text), "text", Markup("[red]two")),
        lambda: setattr(world.get(second, Text), "anchor", "bottom"),
        lambda: world.get(placed, Position).set((1, 0.5)),
        lambda: (world.tween(placed, Text, 0.1, reveal=0.4), world.run(seconds=0.2)),
        lambda: world.add(first, Hidden()),
        lambda: world.add(second, Position(-1, 0)),
        lambda: (world.despawn(placed), world.spawn(Text("four")), world.step()),
        lambda: setattr(world.camera, "screen", (200, 100)),
        lambda: world.restore(start),
    ]:
        before = picture(world, (320, 160))
        change()
        after = picture(world, (320, 160))
        assert (after != before).any()
        assert (after == picture(world.fork(), (320, 160))).all()


def test_a_label_that_is_given_its_own_text_is_not_set_again(monkeypatch):
    world, (label,) = small_world([Text(f"Score {10}")])
    [before] = paint(world, (320, 160)).runs()
    monkeypatch.delattr(Typesetter, "layout")
    world.get(label, Text).text = f"Score {10}"
    [after] = paint(world, (320, 160)).runs()
    assert after.styles.tobytes() == before.styles.tobytes()


def test_a_text_on_a_panel_is_drawn_once():
    world = World()
    world.spawn_children(world.spawn(Panel(), Style(backdrop=None)), Text("abc"))
    world.step()
    assert sum(len(batch.poses) for batch in paint(world, (320, 160)).runs() if batch.page) == 3
