"""Orientations, worlds and LDtk. Expected places follow from the formats' references."""

import base64
import json
import math

import numpy as np
import pytest
from PIL import Image

from stunecs import (
    Collider,
    Lattice,
    Level,
    LevelError,
    Parallax,
    Position,
    Sprite,
    Text,
    Tile,
    TileLayer,
)

SET = {"firstgid": 1, "image": "t.png", "tilewidth": 8, "tileheight": 4}


@pytest.fixture
def write(tmp_path):
    Image.new("RGB", (16, 16), "red").save(tmp_path / "t.png")

    def write(name, values):
        (tmp_path / name).write_text(json.dumps(values))
        return tmp_path / name

    return write


def tiled(*objects, **values):
    solid = {"data": [0, 0, 0, 1], "width": 2, "height": 2, "properties": {"solid": True}}
    layers = [solid, {"type": "objectgroup", "objects": objects}]
    sizes = {"width": 2, "height": 2, "tilewidth": 8, "tileheight": 4}
    return {**sizes, "tilesets": [SET], "layers": layers, **values}


@pytest.mark.parametrize(
    ("values", "size", "middle", "area"),
    [
        ({"orientation": "isometric"}, (16, 8), (8, 2), 16),
        ({"orientation": "staggered"}, (20, 6), (16, 2), 16),
        ({"orientation": "staggered", "staggerindex": "even"}, (20, 6), (12, 2), 16),
        ({"orientation": "hexagonal", "hexsidelength": 2}, (20, 7), (16, 2), 24),
        (
            {"orientation": "hexagonal", "hexsidelength": 4, "staggeraxis": "x"},
            (14, 10),
            (10, 2),
            24,
        ),
    ],
)
def test_a_solid_cell_has_its_place_and_outline(world, write, values, size, middle, area):
    level = Level.load(write("m.tmj", tiled(**values)), cell=8)
    level.spawn(world)
    [(_, (position, collider))] = world.query(Position, Collider)
    assert (level.bounds, tuple(position)) == ((0, 0, *size), middle)
    assert collider.shape.area == pytest.approx(area)
    assert world.single(TileLayer).lattice != Lattice()


def test_isometric_objects_are_projected(write):
    thing = {"name": "a", "x": 4, "y": 4, "width": 4, "height": 4}
    level = Level.load(write("m.tmj", tiled(thing, orientation="isometric")), cell=8)
    assert set(level.find("a").points) == {(8, 4), (12, 2), (8, 0), (4, 2)}


def test_an_outline_may_cross_itself(write):
    tie = [{"x": x, "y": y} for x, y in ((0, 0), (2, 2), (2, 0), (0, 2))]
    level = Level.load(write("m.tmj", tiled({"name": "a", "polygon": tie})), cell=8)
    assert level.find("a").shape.area == pytest.approx(2)


def test_text_wraps_or_is_turned(world, write):
    box = {"width": 40, "height": 30, "text": {"text": "one two", "wrap": True}}
    Level.load(write("m.tmj", tiled(box, box | {"rotation": 30})), cell=8).spawn(world)
    assert (world.single(Text).width, world.single(Sprite).width) == (40, 40)


def test_an_image_may_be_embedded(world, write, tmp_path):
    image = "data:image/png;base64," + base64.b64encode((tmp_path / "t.png").read_bytes()).decode()
    Level.load(write("m.tmj", tiled(tilesets=[SET | {"image": image}]))).spawn(world)
    assert len(world.single(TileLayer).tilesets[0].sheet) == 8


def test_a_world_places_its_maps_by_list_and_by_pattern(write):
    for name in ("a.tmj", "m-1-1.tmj"):
        write(name, tiled({"name": name, "point": True}))
    pattern = {"regexp": r"m-(\d+)-(\d+)", "multiplierX": 16, "multiplierY": 8}
    path = write("w.world", {"maps": [{"fileName": "a.tmj"}], "patterns": [pattern]})
    level = Level.load(path, cell=8)
    assert level.bounds == (0, 0, 32, 16)
    assert [thing.position for thing in level.objects()] == [(0, 16), (16, 8)]
    assert Level.load(path, part="a").bounds == (0, 0, 2, 1)
    with pytest.raises(LevelError, match="no part 'b'"):
        Level.load(path, part="b")


def project(**changes):
    fields = [{"__identifier": "goal", "__value": {"cx": 1, "cy": 0}}]
    hero = {"__identifier": "Hero", "px": [4, 8], "__pivot": [0.5, 1], "fieldInstances": fields}
    layer = {"layerDefUid": 1, "__gridSize": 8, "__cWid": 2, "__cHei": 2}
    tiles = [{"px": [8, 8], "src": [8, 8]}, {"px": [8, 8], "src": [0, 0], "f": 1}]
    layers = [
        layer | {"__type": "Entities", "entityInstances": [hero | {"width": 8, "height": 8}]},
        layer
        | {"intGridCsv": [0, 0, 1, 1], "__tilesetDefUid": 2, "autoLayerTiles": tiles}
        | changes,
    ]
    defs = {
        "layers": [{"uid": 1, "intGridValues": [{"value": 1, "identifier": "wall"}]}],
        "tilesets": [{"uid": 2, "relPath": "t.png", "tileGridSize": 8, "pxWid": 16}],
    }
    level = {"identifier": "One", "pxWid": 16, "pxHei": 16, "layerInstances": layers}
    return {"jsonVersion": "1.5.3", "defaultGridSize": 8, "defs": defs, "levels": [level]}


def test_an_ldtk_project_gives_tiles_walls_and_entities(world, write):
    level, heroes = Level.load(write("p.ldtk", project())), []
    level.spawn(world, {"wall": Tile(), "Hero": lambda world, thing: heroes.append(thing)})
    assert (heroes[0].position, heroes[0].properties) == ((0.5, 1.5), {"goal": (1.5, 1.5)})
    [(_, (position, collider))] = world.query(Position, Collider)
    assert (tuple(position), collider.shape.area) == ((1, 0.5), 2)
    under, over = sorted((one for _, (one,) in world.query(TileLayer)), key=lambda one: one.z)
    assert (under.tiles[1, 1], over.tiles[1, 1]) == (4, 1 + TileLayer.FLIP_X)
    assert np.count_nonzero(under.tiles) == 1


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"__cWid": 10**9}, "too large"),
        ({"intGridCsv": ["wall"]}, "list of whole numbers"),
        ({"autoLayerTiles": [{"px": [0, math.inf], "src": [0, 0]}]}, "px must be"),
    ],
)
def test_a_broken_project_names_the_place(write, changes, words):
    with pytest.raises(LevelError, match=rf"p\.ldtk, level 1, layerInstance 2.*{words}"):
        Level.load(write("p.ldtk", project(**changes)))


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("x.json", {"ogmoVersion": "3"}, "Ogmo"),
        ("x.json", {"frames": [], "meta": {}}, "sprite atlas"),
        ("x.ldtkl", {}, "load the project"),
        ("x.tscn", {}, "Godot"),
    ],
)
def test_another_format_is_named(write, name, values, words):
    with pytest.raises(LevelError, match=words):
        Level.load(write(name, values))


def test_a_lattice_gives_the_corners_of_cells():
    assert Lattice("oblique", skew=(0.5, 0), order="left-up").corners(2, 1) == (2, 2)
    assert Lattice("hexagonal", stagger="even columns", side=0.5).corners(0, 2) == (1.5, 0.5)


def test_an_image_layer_repeats_up_and_down(world, write):
    layer = {"type": "imagelayer", "image": "t.png", "repeaty": True, "mode": "add"}
    Level.load(write("m.tmj", tiled(layers=[layer]))).spawn(world)
    assert (world.single(Parallax).repeat_y, world.single(Sprite).blend) == (True, "add")


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"orientation": "isometric"},
        {"orientation": "oblique", "skewx": 3, "skewy": -1},
        *(
            {"orientation": kind, "hexsidelength": 2, "staggeraxis": axis, "staggerindex": index}
            for kind in ("staggered", "hexagonal")
            for axis in "xy"
            for index in ("odd", "even")
        ),
    ],
    ids=str,
)
def test_the_cell_under_a_point_is_the_one_whose_collider_is_there(world, write, values):
    def level_with(cell):
        data = [int(n == cell) for n in range(6)]
        solid = {"data": data, "width": 3, "height": 2, "properties": {"solid": True}}
        path = write(f"{cell}.tmj", tiled(width=3, layers=[solid], **values))
        return Level.load(path, cell=2, origin=(-3, 5))

    cell_of = {}
    for cell in range(6):
        level, place = level_with(cell), divmod(cell, 3)
        [entity] = (one for one in level.spawn(world) if world.has(one, Collider))
        cell_of[entity] = place
        assert level.cell_at(level.center_of(*place)) == place
        middle = world.get(entity, Collider).shape.centroid + world.get(entity, Position)
        assert level.center_of(*place) == pytest.approx(middle)
    low, high = np.reshape(level.bounds, (2, 2))
    for point in np.random.default_rng(0).uniform(low - 0.5, high + 0.5, (150, 2)):
        assert level.cell_at(point) == next(map(cell_of.get, world.at_point(point)), None)


def test_cells_in_text_an_infinite_map_and_a_world(write):
    level = Level.from_text("ab\ncd", cell=2, origin=(1, 1))
    assert [level.cell_at((x, 2)) for x in (0.9, 1, 4.9, 5, 1e308)] == [
        None,
        (1, 0),
        (1, 1),
        None,
        None,
    ]
    assert level.center_of(0, 1) == level.find("b").position
    assert Level.load(write("m.tmj", tiled(infinite=True)), cell=8).cell_at((-1, 9)) == (-1, -1)
    maps = [{"fileName": write("a.tmj", tiled()).name, "x": x} for x in (0, 32)]
    level = Level.load(write("w.world", {"maps": maps}), cell=8)
    assert [level.cell_at((x, 1)) for x in (1, 17, 33)] == [(1, 0), None, (1, 4)]


def test_objects_on_one_line_keep_their_order(write):
    things = [
        {"id": n, "gid": 1, "y": 190, "width": 8, "height": 17 + n * 7 % 40} for n in range(40)
    ]
    level = Level.load(write("m.tmj", tiled(*things, tilewidth=24)))
    assert [thing.id for thing in level.objects()] == [*range(40)]


def test_a_stale_count_or_a_tile_that_is_gone_stops_no_map(world, write):
    frames = [{"tileid": n, "duration": 100} for n in (1, 50, 2)]
    sheet = SET | {"tilecount": 1, "tiles": [{"id": 0, "animation": frames}]}
    stale = {"id": 0, "image": "t.png", "imagewidth": 32, "imageheight": 4}
    layers = [{"data": [1, 8, 9, 100, 101, 0], "width": 6, "height": 1}]
    layers.append({"type": "objectgroup", "objects": [{"gid": 9}]})
    path = write(
        "m.tmj", tiled(layers=layers, tilesets=[sheet, {"firstgid": 100, "tiles": [stale]}])
    )
    with pytest.warns(UserWarning, match=r"m\.tmj.*tile (8|50|1) has no picture"):
        Level.load(path).spawn(world)
    layer = world.single(TileLayer)
    assert (layer.tiles != 0).tolist() == [[True, True, False, True, False, False]]
    assert (layer.tilesets[0].animations, layer.tilesets[1].size) == (
        ((0, ((1, 0.1), (2, 0.1))),),
        (2, 4),
    )
    assert not world.query(Sprite)
