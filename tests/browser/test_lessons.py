"""An experiment on a phone, worked by real touches."""

import csv

import pytest

pytestmark = pytest.mark.browser

# For each usable widget, by its label: its middle, its size, and the right end of a slider's track.
WIDGETS = """
from stunecs.play.ui.layout import layouts_of
from stunecs.play.ui.views import origins
game.widgets = {
    box.part.label: [
        [*(origin + box.middle)],
        [*box.size],
        box.track()[1] if isinstance(box.part, Slider) else 0,
    ]
    for tree in layouts_of(world).trees()
    for origin in origins(world, tree)
    for box in tree.choices
}
"""
# The size at which each text of a picture is set, if it has one pixel for each CSS pixel.
TEXT_SIZES = """
from stunecs.view.painters import paint
from stunecs.view.glyphs import typesetter
game.sizes, setter = [], typesetter()
def face(font, pixels, *more, usual=setter.face, sizes=game.sizes):
    sizes.append(pixels)
    return usual(font, pixels, *more)
with world.fork(*world.processors) as fork:
    setter.face = face
    paint(fork, tuple(map(int, world.input.window_size)))
    del setter.face
"""
TABLE = "[text.text for _, (text,) in world.query(Text)][2].splitlines()[2].split()[2:]"


def widgets(visitor):
    visitor.do(WIDGETS)
    return visitor.ask("game.widgets")


def tap(visitor, label):
    (x, y), _, track_end = widgets(visitor)[label]
    visitor.fingers.tap(*visitor.on_page((x + track_end, y)))


def assert_readable(visitor, phone):
    assert visitor.ask("[*world.camera.screen]") == [*phone]  # so a screen unit is a CSS pixel
    for (x, y), (width, height), _ in widgets(visitor).values():
        assert min(width, height) >= 44
        assert 2 * abs(x) + width <= phone[0]
        assert 2 * abs(y) + height <= phone[1]
    visitor.do(TEXT_SIZES)
    assert min(visitor.ask("game.sizes")) >= 11


@pytest.mark.parametrize("phone", [(390, 720), (720, 390)])
def test_an_experiment_is_paused_changed_and_restarted(visit, phone):
    visitor = visit("spring", phone=phone)
    visitor.until("world.time > 0.2")
    assert_readable(visitor, phone)

    tap(visitor, "Pause")
    visitor.until("not world.enabled")
    tap(visitor, "Start at (m)")
    visitor.until("world.time == 0")
    assert visitor.ask("[*Lab.of(world).recording['x (m), simulated']]") == [100]
    assert visitor.ask(TABLE) == ["...", "223.61"]  # the amplitude of 100 m and 200 m/s

    tap(visitor, "Step")
    visitor.until("world.time == world.dt and not world.enabled")
    with visitor.page.expect_download() as download:
        tap(visitor, "Data")
    assert download.value.suggested_filename == "simple-harmonic-motion-data.csv"
    header, first, _ = csv.reader(download.value.path().read_text("utf-8").splitlines())
    assert (header[:2], first[:2]) == (["time (s)", "x (m), simulated"], ["0.0", "100.0"])

    tap(visitor, "Restart")
    visitor.until("world.time == 0")
    assert visitor.ask("[*Lab.of(world).recording['x (m), simulated']]") == [100]

    visitor.page.set_viewport_size({"width": phone[1], "height": phone[0]})
    visitor.until(f"world.camera.screen == {phone[::-1]}")
    tap(visitor, "Graphs")
    visitor.until("world.query(Panel, Hidden)")
    tap(visitor, "Play")
    visitor.until("world.time > 0.2")
    assert_readable(visitor, phone[::-1])
    assert visitor.complaints == []
