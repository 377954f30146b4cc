"""Text and typing in the page, against the same in a window."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.browser

FONTS = runpy.run_path(str(Path(__file__).parents[1] / "view" / "test_fonts.py"))
SIGNS = """
import numpy as np
from stunecs import *

def build():
    world, gem = World(), Sprite(np.full((4, 4, 3), (0, 0, 255)))
    world.camera.background = "black"
    for font in ("tiny", "pixels.ttf"):
        words = Markup("Ag[b red]gA[/]{}Ag\\u200bAgAg", gem)
        world.spawn(Text(words, font=font, size=32, width=120, reveal=0.8))
    for share, anchor in ((1, "right"), (0.5, "bottom-right")):
        words = Markup("[red]ببب[/]ببب {} [lime]abc", gem)
        world.spawn(Text(words, anchor, size=40, reveal=share))
    return world

if __name__ == "__main__":
    run(build)
"""
FORM = """
from stunecs import *

with World() as world:
    world.spawn_children(world.spawn(Panel()), TextField("Name"), Button("OK"))
    run(world)
"""
PADS = """
const buttons = (down) => Array.from({ length: 17 }, (_, n) => ({ value: +(n === down) }));
globalThis.pads = [
  { index: 0, connected: true, mapping: "", buttons: buttons(), axes: [0, -1, -1] },
  { index: 1, connected: true, mapping: "standard", buttons: buttons(0), axes: [0, 0, 0, 0] },
];
navigator.getGamepads = () => pads;
addEventListener("keyup", (event) => (globalThis.cancelled = event.defaultPrevented));
"""


def test_fonts_markup_and_a_reveal_are_as_in_a_window(visit, picture, tmp_path):
    (art := tmp_path / "art").mkdir()
    FONTS["write_font"](art, "binary")
    FONTS["write_pixel_font"](tmp_path / "pixels.ttf")
    (script := tmp_path / "signs.py").write_text(SIGNS.replace('"tiny"', '"art/tiny"'), "utf-8")
    visitor = visit(script)
    in_page, desktop = visitor.pixels(), picture(runpy.run_path(str(script))["build"](), (960, 600))
    assert desktop[:, :480].any()
    assert (in_page[:, :480] == desktop[:, :480]).all()
    for rows in (slice(200, 400), slice(400, 600)):
        for color in ((255, 0, 0), (255, 255, 255), (0, 0, 255), (0, 255, 0)):
            found, wanted = (
                np.nonzero((one[rows, 480:] == color).all(axis=2))[1] for one in (in_page, desktop)
            )
            assert len(found) == pytest.approx(len(wanted), rel=0.3)
            assert not len(wanted) or found.mean() == pytest.approx(wanted.mean(), abs=4)
    assert visitor.complaints == []


def test_typing_composing_and_the_clipboard(visit):
    visitor = visit(FORM, lambda page: page.add_init_script(PADS.replace("pads;", "[];")))
    page, keys = visitor.page, visitor.keyboard

    def holds(value, selected=""):
        visitor.until(f"world.single(TextField).value == {json.dumps(value, ensure_ascii=False)}")
        page.wait_for_function("(text) => document.activeElement.value === text", arg=selected)

    holds("")
    keys.type("pr x")
    keys.press("Backspace")
    keys.insert_text("\u3000👍🏽")
    holds("pr \u3000👍🏽")
    keys.press("Shift+ArrowLeft")
    holds("pr \u3000👍🏽", "👍🏽")
    for key in ("Control+x", "Home", "Control+v"):
        keys.press(key)
    holds("👍🏽pr \u3000")
    keys.press("Control+a")
    holds("👍🏽pr \u3000", "👍🏽pr \u3000")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "に", "selectionStart": 1, "selectionEnd": 1})
    visitor.frames()
    holds("👍🏽pr \u3000", "に")
    devtools.send("Input.insertText", {"text": "日本"})
    holds("日本")

    visitor.mouse.move(480 + 120, 300 - 20)  # the field is above the button, right of its label
    visitor.mouse.down()
    visitor.wait_for_a_step()
    visitor.mouse.move(480 - 200, 300 - 20)
    visitor.mouse.up()
    holds("日本", "日本")
    keys.press("Tab")
    page.wait_for_function("document.activeElement.id === 'canvas'")
    assert visitor.complaints == []


def test_alt_stays_with_the_game_and_pedals_are_no_player(visit):
    visitor = visit("from stunecs import *\nrun(World)", lambda page: page.add_init_script(PADS))
    visitor.keyboard.press("Alt")
    assert visitor.page.evaluate("cancelled")
    visitor.until("world.input.held('pad_a', player=1)")
    visitor.page.evaluate("pads[0].buttons[1].value = 1; pads[0].axes[0] = 1")
    visitor.until(
        "world.input.held('pad_b', player=2) and world.input.held('stick_right', player=2)"
    )
    assert not visitor.ask("any(map(world.input.held, ['stick_up', 'right_stick_left']))")
