"""Games played in Firefox, with real keys."""

import pytest

from stunecs import Vec2
from stunecs.tools.starter import write_starter

pytestmark = pytest.mark.browser

FOX = "[*world.query(Character, Position)[0][1][1]]"


def small(page):
    page.set_viewport_size({"width": 480, "height": 300})


def test_the_starter_is_won(visit, firefox, tmp_path):
    game, _ = write_starter(tmp_path / "drone_flight")
    visitor = visit(game.parent, small, context=firefox)
    assert visitor.pixels().std() > 2
    visitor.start_afresh()
    held = set()
    while way := visitor.way_to_the_star():
        x, y = way
        pushes = {"ArrowRight": x, "ArrowLeft": -x, "ArrowUp": y, "ArrowDown": -y}
        wanted = {key for key, push in pushes.items() if push > 0.3}
        for key in held ^ wanted:
            (visitor.keyboard.down if key in wanted else visitor.keyboard.up)(key)
        held = wanted
        visitor.play(6)
    assert (visitor.ask("world.outcome"), visitor.complaints) == ("won", [])


def test_the_platformers_hero_runs_and_jumps(visit, firefox):
    visitor = visit("platformer", small, context=firefox)
    visitor.start_afresh()
    visitor.play(30)  # while the scene fades in
    assert visitor.pixels().std() > 2
    visitor.keyboard.press("Enter")
    visitor.play(60)
    start = Vec2(*visitor.ask(FOX))
    for key in ("ArrowRight", "Space"):
        visitor.keyboard.down(key)
    visitor.play(15)
    assert min(Vec2(*visitor.ask(FOX)) - start) > 0.5
    assert visitor.complaints == []
