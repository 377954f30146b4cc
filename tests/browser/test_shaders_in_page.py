"""Shaders and a resolution look the same in a page as on the desktop."""

import runpy

import pytest

pytestmark = pytest.mark.browser

GAME = '''
import numpy as np
from stunecs import *

class Wave(Shader):
    height: float = 0.1
    wash: Shader.Color = "gold"
    glsl = """
    vec4 shade(vec2 uv) {
        float row = floor(uv.y * picture_size.y);
        uv.x += floor(height * picture_size.x * sin(row) + 0.5) / picture_size.x;
        return picture(uv) * wash;
    }
    """

class Broken(Shader):
    glsl = """
    vec4 shade(vec2 uv) {
        return picture(uv) * missing;
    }
    """

def build():
    world = World()
    camera = world.camera
    camera.resolution, camera.zoom, camera.ambient = (160, 90), 8, "silver"
    art = np.random.default_rng(1).integers(0, 256, (16, 16, 3), np.uint8)
    world.spawn(Position(-6, 2), Sprite(art, height=2), Wave())
    world.spawn(Position(-2, 2), Sprite(art, height=2, blend="overlay"), Wave(), Dissolve(0.4))
    world.spawn(Position(3, 1), Look(Box(4, 3), "teal"), Dissolve(0.5), Light())
    world.spawn(Position(-3, -3), Look(Circle(1), "white"))
    world.spawn(OnScreen("top-left"), Position(60, -60), Look(Box(60, 60), "red"))
    world.spawn(Viewport((0.75, 0, 1, 0.3), zoom=2))
    world.spawn(Bloom())
    world.spawn(Crt(lines=90))
    return world
'''
LOSE = """async () => {
  const canvas = document.getElementById("canvas");
  const loss = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
  // As a browser does, this gives the context back only if the page has asked for that.
  const lost = new Promise((resolve) => canvas.addEventListener("webglcontextlost", resolve));
  const back = new Promise((resolve) => canvas.addEventListener("webglcontextrestored", resolve));
  loss.loseContext();
  const event = await lost;
  await new Promise((resolve) => setTimeout(resolve));
  if (!event.defaultPrevented) throw new Error("the page did not ask for its context back");
  loss.restoreContext();
  await back;
}"""


def test_the_page_draws_what_the_desktop_does(visit, picture, tmp_path):
    visitor = visit(GAME)
    with runpy.run_path(str(tmp_path / f"{tmp_path.name}.py"))["build"]() as world:

        def assert_alike(size):
            difference = abs(visitor.pixels(size) - picture(world, size)).max(axis=2)
            assert difference.mean() < 1
            assert (difference > 6).mean() < 0.001

        assert_alike((960, 600))
        visitor.page.evaluate(LOSE)
        assert_alike((960, 600))

        # At 1.25 pixels to a point, the picture is 7 times 160 by 90, between bars of 40 and 60.
        metrics = {"width": 960, "height": 600, "deviceScaleFactor": 1.25, "mobile": False}
        devtools = visitor.page.context.new_cdp_session(visitor.page)
        devtools.send("Emulation.setDeviceMetricsOverride", metrics)
        assert_alike((1200, 750))
    visitor.mouse.move((40 + 7 * 120) / 1.25, (60 + 7 * 5) / 1.25)
    visitor.until("world.input.mouse.x")
    assert visitor.ask("[*world.input.mouse]") == pytest.approx((5, 5))
    assert [words for words in visitor.complaints if "CONTEXT_LOST" not in words] == []

    visitor.do(f"import {tmp_path.name} as source; world.spawn(source.Broken())")
    visitor.wait("failed")
    line = GAME.splitlines().index("        return picture(uv) * missing;") + 1
    assert f'{tmp_path.name}.py", line {line}, in Broken' in visitor.message


def test_a_context_that_is_lost_while_the_page_loads_comes_back(visit):
    losses = []

    def lose_it_during_the_download(page):
        def hold(route):
            if route.request.resource_type == "fetch" and not losses:
                losses.append(route.request.url)
                page.evaluate(LOSE)
            route.continue_()

        page.route("**/*", hold)

    visitor = visit(GAME, before=lose_it_during_the_download)
    visitor.wait("playing")
    assert losses
    assert visitor.pixels().std() > 10
