import base64
import json
import random
import re
import sys
import tracemalloc
import zlib

import pytest

from stunecs import AssetError, Level, LevelError, NotFoundError, Position

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def test_missing_files_are_named_with_the_nearest(world, maps):
    path = maps.path(maps.tiles([[1]]), tilesets=[maps.tileset(image="tile.png")])
    with pytest.raises(AssetError, match=r"did you mean .*map\.tm"):
        Level.load(path.with_name("mapp"))
    with pytest.raises(LevelError, match=r"map\.tm.*tileset 'ground'.*did you mean 'tiles.png'"):
        Level.load(path).spawn(world)
    assert world.query() == []


def test_a_broken_image_is_named(world, maps):
    (maps.folder / "tiles.png").write_bytes(b"\x89PNG")
    with pytest.raises(LevelError, match=r"tileset 'ground'.*tiles.png cannot be read"):
        maps.load(maps.tiles([[1]])).spawn(world)


@pytest.mark.parametrize(
    ("layer", "more", "message"),
    [
        ({}, {"orientation": "isomertic"}, "orientation 'isomertic'; did you mean 'isometric'"),
        ({}, {"tilewidth": 0}, "tilewidth must be a whole number from 1 up"),
        ({}, {"tilesets": []}, r"layer 'floor', tile \(1, 0\): no tileset has tile 1"),
        ({"data": [1]}, {}, "layer 'floor': there are 1 tiles, not 2 x 1"),
        ({"data": [1, 0.5]}, {}, "layer 'floor': tile number 2 has the id 0.5"),
        ({"data": "AAAA", "encoding": "base64", "compression": "zip"}, {}, "mean 'gzip'"),
        ({"data": "AAAA", "encoding": "base64", "compression": "zstd"}, {}, "damaged"),
        ({"offsetx": "wide"}, {}, "layer 'floor': offsetx must be a number, not 'wide'"),
        ({"width": 10**6, "height": 10**6}, {}, "too large"),
        ({"properties": {"solid": "yes"}}, {}, "solid must be a bool"),
        ({"properties": {"solid": True, "friction": -1}}, {}, "layer 'floor'.*friction"),
    ],
)
def test_a_fault_names_the_file_and_place(world, maps, layer, more, message):
    with pytest.raises(LevelError, match=rf"map\.tm.*{message}"):
        maps.load(maps.tiles([[0, 1]], **layer), **more).spawn(world)
    assert world.query() == []


def test_an_unknown_class_or_name_suggests_the_nearest(world, maps):
    level = maps.load(maps.objects({"type": "coim", "name": "first"}))
    with pytest.raises(LevelError, match=r"object 'first'.*'coim'; did you mean 'coin'"):
        level.spawn(world, {"coin": None, "bat": None})
    with pytest.raises(NotFoundError, match="did you mean 'first'"):
        level.find("frist")


def test_a_failing_spawn_function_leaves_nothing_and_names_the_object(world, maps):
    def bat(world, thing):
        world.spawn(Position(thing.properties["hp"], 0))

    with pytest.raises(KeyError) as failure:
        maps.load(maps.tiles([[1]]), maps.objects({"type": "bat"})).spawn(world, {"bat": bat})
    assert "layer 'things', object" in failure.value.__notes__[0]
    assert world.query() == []


@pytest.mark.parametrize("compression", ["zlib", "zstd"])
def test_a_layer_is_not_unpacked_past_its_size(maps, compression):
    packed = {"zlib": zlib.compress, "zstd": zstd.compress}[compression](bytes(2**25))
    data = base64.b64encode(packed).decode()
    path = maps.path(maps.tiles([[0]], data=data, encoding="base64", compression=compression))
    tracemalloc.start()
    with pytest.raises(LevelError, match="unpacks to more than its 1 cells"):
        Level.load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**23


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'<!DOCTYPE map [<!ENTITY e0 "ha">{LAUGHS}]><map>&e12;</map>', "defines XML entities"),
        ("<map>" + "<group>" * 10**4 + "</group>" * 10**4 + "</map>", "nested too deeply"),
        ("[" * 10**5, "nested too deeply"),
        ("\n<map>\n<layer></map>", "line 3, column 10: broken XML"),
        ('{"width": 3,\n,}', "line 2 column 1"),
        ("<tileset/>", "holds a tileset, not a Tiled map"),
        ("", "is empty"),
        ("tiles", "not a Tiled map"),
        (" " * (2**25 + 1), "too large: at most 32 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_map_is_refused(tmp_path, text, message):
    (path := tmp_path / "map.tmx").write_text(text)
    with pytest.raises(LevelError, match=message):
        Level.load(path)


@pytest.mark.filterwarnings("ignore:.*has no picture")
def test_any_value_anywhere_gives_a_level_or_a_level_error(world, maps):
    hitbox = {"objects": [{"x": 1, "width": 8, "height": 9, "rotation": 30, "ellipse": True}]}
    tile = {"id": 0, "objectgroup": hitbox, "animation": [{"tileid": 1, "duration": 50}]}
    line = [{"x": 0, "y": 0}, {"x": 9, "y": 1}, {"x": 3, "y": 8}]
    things = [
        {"gid": 1, "x": 3, "width": 9, "height": 9},
        {"polygon": line, "properties": {"a": 1}},
    ]
    things.append({"text": {"text": "hi", "pixelsize": 9, "color": "#ffffff"}})
    layers = maps.tiles([[1, 2]], opacity=1, parallaxx=1), maps.objects(*things)
    path = maps.path(*layers, tilesets=[maps.tileset(tile, margin=0)])
    text, dice = path.read_text(), random.Random(1)
    values = list(re.finditer(r'(?<==)"[^"]*"|(?<=: )("[^"]*"|[\w.]+)', text))
    odd = ["", 0, -1, 0.5, 1e-300, 1e11, 1e300, "nan", "x", "..", None, [], [1], {}, {"a": 1}, True]
    refused = 0
    for _ in range(400):
        spot, value = dice.choice(values), dice.choice(odd)
        word = f'"{value}"' if maps.suffix == "tmx" else json.dumps(value)
        path.write_text(text[: spot.start()] + word + text[spot.end() :])
        try:
            Level.load(path).spawn(world)
        except LevelError as error:
            refused += path.name in str(error)
    assert 100 < refused < 400
