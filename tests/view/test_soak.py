"""A window stays the same size in memory and in OpenGL, however many scenes come and go."""

import json
from pathlib import Path

import pytest

ASSETS = Path(__file__).parents[2] / "docs" / "assets"

GAME = """
import gc, json, os, sys
from stunecs import *
from stunecs.play import audio

audio.REMEMBERED = 10  # so that the history of effects is full before the first count

def level(world, number):
    global levels
    levels += 1
    sheet = Sheet(TILES, 8, 8)
    world.spawn(Text(f"Level {number}", size=12 + number % 5))
    world.spawn(Position(0, -3), Collider(Polygon([(0, 0), (4 + number / 999, 0), (2, 1)])))
    ball = world.spawn(Position(2, -1.6), Mass(1), Collider(Circle(0.5)), Trail())
    world.spawn(Parent(ball), Sprite(sheet), Emitter(rate=600))
    world.spawn(DistanceJoint(world.spawn(Position(2, 1)), ball))
    world.audio.play(COIN)
    world.add_force(lambda bodies: -bodies.velocity)
    world.on_collision(ball, begin=lambda *_: None)
    world.after(9, level, 0)

def pause(world):
    world.spawn(Menu({"Again": (level, 0)}, "Paused"))

def census():
    from pyglet import gl
    kinds = gl.glIsTexture, gl.glIsBuffer, gl.glIsVertexArray, gl.glIsProgram, gl.glIsFramebuffer
    kinds += gl.glIsShader, gl.glIsRenderbuffer
    gc.collect()
    pages = int(open("/proc/self/statm").read().split()[1])
    print(json.dumps({
        "levels": levels,
        "gl": [sum(map(is_one, range(1, 5000))) for is_one in kinds],
        "objects": len(gc.get_objects()),
        "bytes": pages * os.sysconf("SC_PAGE_SIZE"),
    }))

changes = levels = 0

def change_scene(world, dt):
    global changes
    changes += 1
    if changes in (100, 1100, 2100):
        census()
    if changes % 4 == 1:
        world.scenes.push(pause)
    elif changes % 4 == 2:
        world.scenes.pop()
    else:
        world.scenes.switch(level, changes % 50)  # few, to fill the caches of text and shapes
    if changes == 2100:
        world.quit()

def open_throttle(world, window):
    # One step in every frame, and no waiting for the screen.
    from stunecs.view import fixed_timestep
    from stunecs.view.desktop import window as playing
    playing._refresh_rate = lambda _: 1e4
    fixed_timestep.LONGEST_FRAME = 1e-9
    window.set_vsync(False)

world = World()
world.time_scale = world.dt / 1e-9
world.camera.screen = (240, 150)
world.camera.zoom = 12
world.add_processor(change_scene, Stage.RENDER)  # which a pushed scene does not pause
world.scenes.reset(level, 0)
run(world, on_open=open_throttle)
"""


@pytest.mark.slow
def test_a_thousand_scene_changes_leave_nothing_behind(play):
    files = [str(ASSETS / name) for name in ("tiles.png", "coin.wav")]
    player = play(f"TILES, COIN = {files}" + GAME)
    before, between, after = (json.loads(player.line()) for _ in range(3))
    assert after["levels"] - before["levels"] == 1000, "and as many pushes and pops between them"
    assert after["gl"] == before["gl"]
    assert before["gl"][0] >= 4, "two buffer textures, the letters and the sheet"
    assert after["objects"] - before["objects"] < 500
    # The allocator may take one more huge page as it settles. A leak shows in both halves.
    assert min(between["bytes"] - before["bytes"], after["bytes"] - between["bytes"]) < 2**20
    assert player.exit_status() == 0
