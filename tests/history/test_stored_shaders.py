"""A save with shaders and a resolution must open, whole, in every later release."""

from pathlib import Path

import pytest
import shaders_1

from stunecs import Bloom, Crt, Dissolve, World

pytestmark = pytest.mark.filterwarnings("error")
SAMPLES = Path(__file__).parent / "samples"


def test_the_shaders_and_the_resolution_come_back():
    with World() as loaded, World() as made:
        loaded.load(SAMPLES / "shaders_1.save")
        shaders_1.play(made)
        camera = loaded.camera
        assert (camera.resolution, camera.zoom, camera.pixel_hud) == ((160, 90), 8, True)
        assert camera.to_world((0, 0)) == made.camera.to_world((0, 0))
        assert loaded.single(Bloom) == Bloom(2, 0.5, 0.1)
        assert loaded.single(Crt) == Crt(90, 0.5, 0.1, 0.2, hud=False)
        assert loaded.single(shaders_1.Wash) == shaders_1.Wash("gold")
        loaded.run(seconds=2)
        assert loaded.single(Dissolve) == Dissolve(1, "red", 3)
