"""The interface under a finger, in a page."""

import pytest

pytestmark = pytest.mark.browser

LEVELS = """
import numpy as np
from stunecs import *

def choose(world, number):
    world.outcome = str(number)

world = World()
red = NineSlice(np.full((3, 3, 3), (255, 0, 0), np.uint8), 1)
world.spawn(Style(button=red, focused=red, size=20, gap=0))
world.spawn(Menu({f"Level {n}": (choose, n) for n in range(60)}, rows=5))
run(world)
"""


def test_a_finger_swipes_a_clipped_menu_and_taps_a_row(visit):
    visitor = visit(LEVELS)
    devtools = visitor.page.context.new_cdp_session(visitor.page)

    def touch(kind, *heights):
        points = [{"x": 480, "y": y} for y in heights]
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        visitor.until(f"world.time > {visitor.ask('world.time') + 0.3}")

    touch("touchStart", 372)
    touch("touchMove", 246)  # by three and a half rows of 36
    touch("touchEnd")
    assert visitor.ask("world.outcome") is None
    rows, _ = (visitor.pixels() == (255, 0, 0)).all(axis=2).nonzero()
    assert (rows.min(), rows.max()) == (210, 389)
    visitor.fingers.tap(480, 246)
    visitor.until("world.outcome")
    assert (visitor.ask("world.outcome"), visitor.complaints) == ("4", [])
