"""Games played in Firefox, with real keys."""

import pytest

from stunecs.tools.starter import write_starter

pytestmark = pytest.mark.browser


def test_the_starter(visit, firefox, tmp_path):
    game, _ = write_starter(tmp_path / "drone_flight")
    visitor = visit(game.parent, context=firefox)
    assert visitor.page.evaluate("document.body.dataset.state") == "playing", visitor.message
    visitor.keyboard.down("ArrowUp")
    visitor.until("world.query(Mass, Position)[0][1][1].y > 1")
    assert visitor.pixels().std() > 2
    assert visitor.complaints == []
