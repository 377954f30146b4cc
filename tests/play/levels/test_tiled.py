import base64
import gzip
import itertools
import math
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from stunecs import (
    Capsule,
    Chain,
    Circle,
    Collider,
    Hidden,
    Level,
    Parallax,
    Polygon,
    Position,
    Rotation,
    Sprite,
    Text,
    TileLayer,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FLIP_X, FLIP_Y, DIAGONAL = TileLayer.FLIP_X, TileLayer.FLIP_Y, TileLayer.FLIP_DIAGONAL
FLIPS = [sum(bits) for bits in itertools.product((0, FLIP_X), (0, FLIP_Y), (0, DIAGONAL))]
CORNER = {"id": 0, "objectgroup": {"objects": [{"x": 0, "y": 0, "width": 8, "height": 16}]}}
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def only(world, kind):
    ((entity, (component,)),) = world.query(kind)
    return entity, component


def points(*pairs):
    return [{"x": x, "y": y} for x, y in pairs]


def box_of(mask):
    """(left, bottom, right, top) of the true pixels, y up."""
    rows, columns = np.nonzero(mask[::-1])
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def flipped_corner(flips):
    mask = np.zeros((32, 32), bool)
    mask[:16, :8] = True
    mask = mask.T if flips & DIAGONAL else mask
    return mask[:: -1 if flips & FLIP_Y else 1, :: -1 if flips & FLIP_X else 1]


def solid_thing(world, thing):
    thing.spawn(world, Collider(thing.shape))


@pytest.mark.parametrize("compression", PACKERS)
def test_every_encoding_gives_the_same_tiles(world, maps, compression):
    rows = [[1, 0, 2 + FLIP_X], [0, 4, 3]]
    data = base64.encodebytes(PACKERS[compression](np.array(rows, "<u4").tobytes())).decode()
    maps.load(maps.tiles(rows, data=data, encoding="base64", compression=compression)).spawn(world)
    entity, layer = only(world, TileLayer)
    assert layer.tiles.tolist() == rows
    assert world.get(entity, Position) == (0, 2)


def test_old_files_load(world, maps):
    (xml := maps.folder / "old.tmx").write_text(
        '<!DOCTYPE map SYSTEM "map.dtd"><map width="2" height="1" tilewidth="32" tileheight="32">'
        '<tileset firstgid="1" tilewidth="32" tileheight="32"><image source="tiles.png"/></tileset>'
        '<layer width="2" height="1"><data><tile/><tile gid="2"/></data></layer></map>'
    )
    (old := maps.folder / "old.json").write_text(
        '{"width": 2, "height": 1, "tilewidth": 32, "tileheight": 32, "properties": {"par": 3},'
        '"tilesets": [{"tilewidth": 32, "tileheight": 32, "image": "tiles.png", "firstgid": 1,'
        '"tileproperties": {"1": {"solid": true}}}],'
        '"layers": [{"width": 2, "height": 1, "data": [0, 2]}]}'
    )
    Level.load(xml).spawn(world)
    Level.load(old).spawn(world)
    assert [layer.tiles.tolist() for _, (layer,) in world.query(TileLayer)] == [[[0, 2]]] * 2
    assert (len(world.query(Collider)), Level.load(old).properties) == (1, {"par": 3})


@pytest.mark.parametrize("legend", [None, {"ledge": solid_thing}], ids=["tile", "object"])
@pytest.mark.parametrize("flips", FLIPS)
def test_a_hitbox_follows_the_picture(world, maps, solids, picture, flips, legend):
    sets = [maps.tileset(CORNER | {"type": "ledge"})]
    level = maps.load(maps.tiles([[1 + flips]]), tilesets=sets, cell=32)
    level.spawn(world, legend)
    assert solids() == [box_of(flipped_corner(flips))]
    world.camera.screen = 32, 32
    world.camera.show(*level.bounds)
    assert ((picture(world, (32, 32))[..., 1] < 128) == flipped_corner(flips)).all()


def test_a_horizontal_flip_puts_the_hitbox_on_the_right(world, maps, solids):
    maps.load(maps.tiles([[1 + FLIP_X]]), tilesets=[maps.tileset(CORNER)], cell=32).spawn(world)
    assert solids() == [(24, 16, 32, 32)]


def test_a_tile_object_turns_about_its_bottom_left_corner(world, maps, solids, picture):
    crate = {"gid": 3, "x": 128, "y": 128, "width": 64, "height": 32, "rotation": 90}
    level = maps.load(maps.objects(crate | {"properties": {"solid": True}}), cell=32)
    level.spawn(world)
    covered = (128, 256 - 192, 160, 256 - 128)
    assert solids() == [covered]
    assert world.get(only(world, Sprite)[0], Rotation).angle == -math.pi / 2
    world.camera.screen = 256, 256
    world.camera.show(*level.bounds)
    assert box_of(picture(world, (256, 256))[..., 2] > 200) == covered


def test_a_tile_object_stretches_and_flips_its_hitbox_and_obeys_its_alignment(world, maps, solids):
    sets = [maps.tileset(CORNER, objectalignment="center")]
    thing = {"gid": 1 + FLIP_X, "x": 128, "y": 128, "width": 64, "height": 128}
    maps.load(maps.objects(thing), tilesets=sets, cell=32).spawn(world)
    assert solids() == [(144, 128, 160, 192)]


@pytest.mark.parametrize("in_template", ["type", "class"])
@pytest.mark.parametrize("in_instance", ["type", "class"])
def test_an_instance_overrides_its_template(world, maps, in_template, in_instance):
    stats = {"hp": 10, "speed": 2, "loot": {"gold": 5, "key": False}}
    maps.write(
        "kinds/bat.t",
        "template",
        {"object": {in_template: "bat", "width": 16, "height": 32, "properties": stats}},
    )
    bat = {"template": "kinds/bat.t", "x": 32, "y": 0, in_instance: ""}
    bat["properties"] = {"hp": 3, "loot": {"key": True}}
    level = maps.load(maps.objects(bat, bat | {in_instance: "boss"}))
    seen = []
    level.spawn(world, {"bat": lambda world, thing: seen.append(thing), "boss": None})
    (thing,) = seen
    assert thing.properties == {"hp": 3, "speed": 2, "loot": {"gold": 5, "key": True}}
    assert (thing.position, thing.size) == ((1.25, 7.5), (0.5, 1))


def test_a_template_numbers_its_tile_by_its_own_tileset(world, maps):
    sheet = maps.tileset(
        {"id": 2, "class": "gem", "properties": {"worth": 7}}, image="..\\tiles.png"
    )
    maps.write("sets/gems.t", "tileset", sheet)
    reference = {"firstgid": 1, "source": "sets/gems.t"}
    maps.write("gem.t", "template", {"tileset": reference, "object": {"gid": 3}})
    sets = [maps.tileset(), reference | {"firstgid": 41}]
    level = maps.load(maps.objects({"template": "gem.t"}, {"gid": 43}), tilesets=sets)
    assert [thing.properties for thing in level.objects("gem")] == [{"worth": 7}] * 2
    level.spawn(world)
    assert [sprite.frame for _, (sprite,) in world.query(Sprite)] == [2, 2]


def test_solid_tiles_merge_whatever_their_picture(world, maps, solids):
    rows = [[1, 2 + FLIP_X, 3, 0], [4, 4 + DIAGONAL, 4, 0], [0, 0, 0, 1]]
    maps.load(maps.tiles(rows, properties={"solid": True}), cell=0.1).spawn(world)
    assert solids() == [(0, 0.1, 0.3, 0.3), (0.3, 0, 0.4, 0.1)]


def test_one_way_tiles_merge_only_sideways(world, maps, solids):
    plank = {"id": 0, "properties": {"one_way": True, "friction": 0.1}}
    maps.load(maps.tiles([[1, 1, 2], [1, 1, 2]]), tilesets=[maps.tileset(plank)]).spawn(world)
    assert solids() == [(0, 0, 2, 1), (0, 1, 2, 2)]
    assert {(c.one_way, c.friction) for _, (c,) in world.query(Collider)} == {(True, 0.1)}


def test_a_slope_and_a_large_tile_stand_on_their_cell(world, maps, solids):
    slope = {
        "id": 0,
        "objectgroup": {"objects": [{"y": 32, "polygon": points((0, 0), (32, 0), (32, -32))}]},
    }
    sets = [maps.tileset(slope, tileoffset={"x": 4, "y": 8})]
    maps.load(maps.tiles([[0, 1]]), tilesets=sets, tilewidth=16, tileheight=8, cell=16).spawn(world)
    assert solids() == [(20, -8, 52, 24)]
    assert only(world, Collider)[1].shape.area == 512
    assert only(world, TileLayer)[1].tilesets[0].size == (2, 4)


def test_plain_shapes_become_colliders(world, maps, solids):
    level = maps.load(
        maps.objects(
            {"x": 0, "y": 224, "width": 64, "height": 32, "properties": {"restitution": 1}},
            {"x": 32, "y": 0, "width": 32, "height": 32, "ellipse": True},
            {"x": 64, "y": 0, "width": 64, "height": 32, "ellipse": True},
            {"x": 96, "y": 64, "polygon": points((0, 0), (32, 0), (0, 32)), "rotation": 90},
            {"x": 128, "y": 128, "polyline": points((0, 0), (32, 32), (64, 0))},
            {"x": 160, "y": 0, "width": 64, "height": 32, "capsule": True},
            {"x": 32, "y": 32, "point": True, "name": "start"},
            {"width": 9, "height": 9, "properties": {"solid": False}},
        )
    )
    level.spawn(world)
    assert solids() == [
        (0, 0, 2, 1),
        (1, 7, 2, 8),
        (2, 5, 3, 6),
        (2, 7, 4, 8),
        (4, 3, 6, 4),
        (5, 7, 7, 8),
    ]
    colliders = [collider for _, (collider,) in world.query(Collider)]
    assert [type(c.shape) for c in colliders[1:]] == [Circle, Polygon, Polygon, Chain, Capsule]
    assert colliders[0].restitution == 1
    assert (level.find("start").position, level.find("start").shape) == ((1, 7), None)
    assert level.find(5).points == ((4, 4), (5, 3), (6, 4))


def test_an_infinite_map_keeps_far_chunks_apart(world, maps, solids):
    places = [(-2, -2), (0, -2), (4_000_000, 4_000_000)]
    chunks = [{"x": x, "y": y, "width": 2, "height": 2, "data": [0, 0, 1, 1]} for x, y in places]
    layer = {"type": "tilelayer", "chunks": chunks, "properties": {"solid": True}}
    near = maps.load(layer | {"chunks": chunks[:2]}, infinite=True)
    near.spawn(world)
    assert solids() == [near.bounds] == [(-2, 8, 2, 9)]
    assert maps.load(layer, infinite=True).bounds == (-2, 6 - 4e6, 4e6 + 2, 9)


def test_groups_pass_their_looks_down(world, maps):
    inner = maps.tiles([[1]], offsetx=16, opacity=0.5, tintcolor="#ff00ff", parallaxx=0.5)
    group = {"type": "group", "layers": [inner], "offsety": 32, "opacity": 0.5}
    group |= {"tintcolor": "#80ffff00", "parallaxx": 0.5, "visible": False}
    maps.load(group, backgroundcolor="#102030", parallaxoriginx=128).spawn(world)
    entity, layer = only(world, TileLayer)
    assert (layer.opacity, layer.tint) == (0.25, (255, 0, 0, 128))
    assert world.get(entity, Position) == (0.5 - 4 * 0.75, 7)
    assert world.get(entity, Parallax) == Parallax(0.25, 1)
    assert world.has(entity, Hidden)
    assert world.camera.background == (16, 32, 48, 255)


def test_layers_keep_their_order_around_the_objects(world, maps):
    sky = {"type": "imagelayer", "image": "tiles.png", "repeatx": True}
    words = {"text": {"text": "<b>{0}%s\nü", "halign": "right"}, "width": 64, "height": 32}
    maps.load(sky, maps.tiles([[1]]), maps.objects(words), maps.tiles([[2]])).spawn(world)
    (picture, sprite), (label, text) = only(world, Sprite), only(world, Text)
    assert [sprite.z, *(layer.z for _, (layer,) in world.query(TileLayer)), text.z] == [
        -2,
        -1,
        1,
        0,
    ]
    assert (world.get(picture, Position), world.get(picture, Parallax).repeat) == ((2, 7.5), True)
    assert (text.text, text.anchor, text.height) == ("<b>{0}%s\nü", "top-right", 0.5)
    assert (world.get(label, Position), world.query(Collider)) == ((2, 8), [])


@pytest.mark.parametrize("collection", [False, True])
def test_tiles_and_tile_objects_animate_in_step(world, maps, picture, collection):
    frames = [{"tileid": 1, "duration": 100}, {"tileid": 2, "duration": 300}]
    tileset = maps.tileset({"id": 1, "animation": frames})
    if collection:
        del tileset["image"]
        Image.new("RGB", (32, 32), "lime").save(maps.folder / "lime.png")
        cut = {"id": 2, "image": "tiles.png", "x": 64, "y": 0, "width": 32, "height": 32}
        tileset["tiles"] = [tileset["tiles"][0] | {"image": "lime.png"}, cut]
    thing = {"gid": 2, "x": 64, "y": 32}
    level = maps.load(maps.tiles([[2, 3, 0]]), maps.objects(thing), tilesets=[tileset])
    level.spawn(world)
    world.camera.screen = 96, 32
    world.camera.show(*level.bounds)
    lime, blue = [0, 255, 0], [0, 0, 255]
    for seconds, color in ((0.05, lime), (0.1, blue), (0.2, blue), (0.1, lime)):
        world.run(seconds)
        assert picture(world, (96, 32))[16, 16::32].tolist() == [color, blue, color]


def test_tiles_of_a_class_in_the_legend_leave_the_layer(world, maps):
    sets = [maps.tileset({"id": 1, "type": "coin"}, {"id": 0, "type": "grass"})]
    level = maps.load(maps.tiles([[1, 2]]), tilesets=sets)
    entities = level.spawn(world, {"coin": lambda world, thing: thing.spawn(world)})
    assert only(world, TileLayer)[1].tiles.tolist() == [[1, 0]]
    assert world.get(entities[-1], Position) == (1.5, 0.5)
    assert world.get(entities[-1], Sprite).frame == 1


def test_a_tileset_may_have_margins_and_a_transparent_colour(world, maps, picture):
    sheet = Image.new("RGB", (70, 36), "white")
    sheet.paste("magenta", (36, 2, 68, 34))
    sheet.paste("red", (36, 2, 44, 18))
    sheet.save(maps.folder / "tiles.png")
    sets = [maps.tileset(margin=2, spacing=2, transparentcolor="#ff00ff")]
    (level := maps.load(maps.tiles([[2]]), tilesets=sets, backgroundcolor="#000000")).spawn(world)
    world.camera.screen = 32, 32
    world.camera.show(*level.bounds)
    assert (picture(world, (32, 32)).any(axis=2) == flipped_corner(0)).all()


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n\n" + text + "\n\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "backslashes": lambda text: text.replace("ü/", "ü\\\\" if "{" in text else "ü\\").encode(),
    "other case": lambda text: text.replace("bö.png", "BÖ.PNG").encode(),
    "split accents": lambda text: text.replace("bö.png", "bo\u0308.png").encode(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_map_reads_the_same_however_it_was_saved(world, maps, saved):
    (maps.folder / "ü").mkdir()
    (maps.folder / "tiles.png").rename(maps.folder / "ü" / "bö.png")
    sign = {"name": "Tür", "text": {"text": "zwölf\nzwei"}}
    path = maps.path(
        maps.tiles([[1, 2]]), maps.objects(sign), tilesets=[maps.tileset(image="ü/bö.png")]
    )
    path.write_bytes(SAVED[saved](path.read_text(encoding="utf-8")))
    (level := Level.load(path)).spawn(world)
    assert level.find("Tür").text == "zwölf\nzwei"
    assert only(world, TileLayer)[1].tiles.tolist() == [[1, 2]]
