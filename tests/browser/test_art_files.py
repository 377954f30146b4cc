"""A page reads the files of editors and packers as the desktop does."""

import json
import plistlib
import runpy
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.browser

GAME = """
import zlib
from stunecs import *

def build():
    world = World()
    for sheet in (Sheet.load("hero"), Sheet.load("cocos"), Sheet.load("gdx"), Sheet.load("one")):
        world.spawn(Sprite(sheet), sheet.animation())
    Level.load("cave").spawn(world)
    sheets = [sprite.image for _, (sprite,) in world.query(Sprite)]
    sheets += [one.sheet for _, (layer,) in world.query(TileLayer) for one in layer.tilesets]
    world.sums = [[len(sheet), zlib.crc32(sheet._picture.pixels.tobytes())] for sheet in sheets]
    return world
"""


def aseprite(pixels):
    """Two frames of two layers, the upper in the mode "overlay"."""

    def chunk(kind, body):
        return struct.pack("<IH", len(body) + 6, kind) + body

    layers = b"".join(chunk(0x2004, struct.pack("<H8xHB5x", 1, mode, 200)) for mode in (0, 3))
    cels = [struct.pack("<H2hBH7x2H", n, n, 0, 255, 2, 6, 6) for n in (0, 1)]
    cels = [chunk(0x2005, cel + zlib.compress(pixels.tobytes())) for cel in cels]
    frames = layers + b"".join(cels), cels[1]
    header = struct.pack("<4x5HI", 0xA5E0, 2, 6, 6, 32, 1).ljust(128, b"\0")
    return header + b"".join(struct.pack("<I12x", len(one) + 16) + one for one in frames)


def test_every_kind_gives_the_same_pixels(visit, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (6, 6, 4), np.uint8) | np.uint8(
        [0, 0, 0, 255]
    )
    for name in "abc":
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")
    for name in ("hero", "tiles"):
        (tmp_path / f"{name}.aseprite").write_bytes(aseprite(pixels))
    frames = {"x": {"frame": "{{1,1},{2,3}}", "rotated": True}}
    cocos = {"frames": frames, "metadata": {"textureFileName": "a.png"}}
    (tmp_path / "cocos.plist").write_bytes(plistlib.dumps(cocos))
    (tmp_path / "gdx.atlas").write_text("b.png\nx\nbounds: 1, 1, 2, 3\n")
    mesh = {"verticesUV": [[0, 0], [5, 0], [0, 5]], "triangles": [[0, 1, 2]]}
    for name, other in (("one", "two"), ("two", "one")):
        frames = {name: {"frame": {"x": 0, "y": 0, "w": 5, "h": 5}, **mesh}}
        meta = {"image": "c.png", "related_multi_packs": [f"{other}.json"]}
        (tmp_path / f"{name}.json").write_text(json.dumps({"frames": frames, "meta": meta}))
    wall = {"__identifier": "Wall", "defUid": 2, "px": [0, 0], "width": 9, "height": 9}
    wall["__tile"] = {"tilesetUid": 1, "x": 0, "y": 0, "w": 4, "h": 4}
    layer = {"__gridSize": 4, "__tilesetDefUid": 1, "entityInstances": [wall]}
    layer["gridTiles"] = [{"px": [0, 0], "src": [4, 4]}]
    defs = {
        "tilesets": [{"uid": 1, "relPath": "tiles.aseprite", "tileGridSize": 4}],
        "entities": [{"uid": 2, "tileRenderMode": "Repeat"}],
    }
    levels = [{"pxWid": 16, "pxHei": 16, "layerInstances": [layer]}]
    (tmp_path / "cave.ldtk").write_text(json.dumps({"defs": defs, "levels": levels}))
    (tmp_path / "desktop.py").write_text(GAME)
    with runpy.run_path(str(tmp_path / "desktop.py"))["build"]() as world:
        assert [count for count, _ in world.sums] == [2, 1, 1, 2, 1, 1, 1]
        assert visit(GAME).ask("world.sums") == world.sums
