"""What the renderer does with batches, whichever painter has made them."""

import numpy as np
import pytest

from stunecs import Resource


@pytest.mark.parametrize("hud", [False, True])
def test_a_clip_keeps_a_batch_inside_its_rectangle_and_no_other(world, picture, hud):
    class Panel(Resource):
        def draw(self, pen):
            pen = pen.on_screen() if hud else pen
            pen.clipped((-100, -50), (200, 1e9)).boxes([(-999, -999)], [(999, 999)], "red")
            pen.boxes([(-400, -200)], [(-300, -100)], "lime")

    world.camera.background, world.camera.zoom, world.camera.letterbox = "black", 1, True
    Panel.of(world)
    expected = np.zeros((800, 960, 3))
    expected[100:450, 380:680, 0] = expected[500:600, 80:180, 1] = 255
    assert (picture(world, (960, 800)) == expected).all()
