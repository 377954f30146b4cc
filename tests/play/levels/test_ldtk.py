"""What an LDtk project looks like. Each level is drawn a pixel to a pixel, on black."""

import json

import numpy as np
import pytest
from PIL import Image

from stunecs import (
    Collider,
    Level,
    LevelError,
    Position,
    Sprite,
    Tile,
    TileLayer,
    World,
    screenshot,
)

ART = np.random.default_rng(0).integers(20, 256, (20, 20, 3), np.uint8)


@pytest.fixture
def load(tmp_path):
    Image.fromarray(ART).save(tmp_path / "art.png")

    def load(layer=(), definition=(), level=(), tileset=(), entity=(), more=()):
        tileset = {"uid": 1, "relPath": "art.png", "tileGridSize": 8, "pxWid": 8, **dict(tileset)}
        sizes = {"__gridSize": 8, "__cWid": 4, "__cHei": 3}
        layer = {"layerDefUid": 2, "__tilesetDefUid": 1, **sizes, **dict(layer)}
        level = {"pxWid": 32, "pxHei": 24, "__bgColor": "#000000", **dict(level)}
        defs = {
            "tilesets": [tileset],
            "layers": [{"uid": 2, **dict(definition)}],
            "entities": [{"uid": 3, **dict(entity)}],
        }
        levels = [level | {"layerInstances": [layer]}, *more]
        project = {"defaultGridSize": 8, "defs": defs, "levels": levels}
        (tmp_path / "p.ldtk").write_text(json.dumps(project))
        return Level.load(tmp_path / "p.ldtk", cell=8)

    return load


def drawn(level, shift=0):
    with World() as world:
        level.spawn(world)
        left, bottom, right, top = level.bounds
        world.camera.screen = int(right), int(top)
        world.camera.show(left + shift, bottom, right + shift, top)
        return screenshot(world).tolist()


def pasted(*pieces):
    """Each piece is (x, y, pixels)."""
    picture = Image.new("RGB", (32, 24))
    for x, y, pixels in pieces:
        picture.paste(Image.fromarray(np.ascontiguousarray(pixels)), (x, y))
    return np.asarray(picture).tolist()


def tile(x, y, u=0, v=0, **more):
    return {"px": [x, y], "src": [u, v], **more}


def test_tiles_may_be_part_of_one_or_lie_past_the_image(load):
    tiles = [tile(0, 0, 16, 0), tile(8, 0, 0, 16, f=2), tile(16, 0, 8, 8, f=1), tile(24, 0, 80, 0)]
    pieces = (0, 0, ART[:8, 16:]), (8, 4, ART[:15:-1, :8]), (16, 0, ART[8:16, 15:7:-1])
    assert drawn(load({"gridTiles": tiles})) == pasted(*pieces)


def test_padding_and_spacing_go_by_the_image_as_it_is_now(load):
    level = load({"gridTiles": [tile(8, 8, 11, 11)]}, tileset={"padding": 1, "spacing": 2})
    assert drawn(level) == pasted((8, 8, ART[11:19, 11:19]))


@pytest.mark.parametrize(
    ("side", "pivot", "corner"),
    [(4, (0, 0), (8, 8)), (4, (1, 0.5), (12, 10)), (16, (0.5, 1), (4, 0))],
)
def test_a_tile_of_another_size_lies_at_the_layers_pivot(load, side, pivot, corner):
    definition = {"tilePivotX": pivot[0], "tilePivotY": pivot[1]}
    level = load({"gridTiles": [tile(8, 8)]}, definition, tileset={"tileGridSize": side})
    assert drawn(level) == pasted((*corner, ART[:side, :side]))


def test_tiles_overlap_in_the_files_order_and_large_ones_by_rows(load):
    spots = np.random.default_rng(1).integers((-4, -4, 0, 0), (30, 22, 12, 12), (40, 4)).tolist()
    level = load({"autoLayerTiles": [tile(*spot) for spot in spots]})
    assert drawn(level) == pasted(*((x, y, ART[v:, u:][:8, :8]) for x, y, u, v in spots))
    places = (8, 8), (8, 0), (0, 0), (0, 8)
    level = load({"gridTiles": [tile(*p) for p in places]}, tileset={"tileGridSize": 16})
    assert drawn(level) == pasted(*((x, y, ART[:16, :16]) for y in (0, 8) for x in (0, 8)))


def test_tiles_end_at_their_levels_edge_and_each_level_has_its_colour(load):
    beside = {"worldX": 12, "pxWid": 20, "pxHei": 24, "__bgColor": "#0000ff"}
    beside["layerInstances"] = [{"__gridSize": 8}]
    level = load({"gridTiles": [tile(8, 0, f=1)]}, level={"pxWid": 12}, more=[beside])
    blue = np.full((24, 20, 3), (0, 0, 255), np.uint8)
    assert drawn(level) == pasted((8, 0, ART[:8, 7:3:-1]), (12, 0, blue))


def twice(pixels):
    return pixels.repeat(2, 0).repeat(2, 1)


SMALL = ART[:4, :6]
NINE = SMALL[[0, 1, 2, 1, 2, 1, 2, 3]][:, [0, 1, 2, 3, 4, 2, 3, 5]]


@pytest.mark.parametrize(
    ("mode", "size", "piece"),
    [
        ("Stretch", (12, 4), (8, 16, SMALL.repeat(2, 1))),
        ("FitInside", (16, 8), (8, 12, twice(SMALL))),
        ("Cover", (8, 8), (12, 12, twice(SMALL[:, 2:]))),
        ("Repeat", (14, 6), (6, 14, np.tile(SMALL, (2, 3, 1))[:6, :14])),
        ("FullSizeCropped", (4, 8), (16, 16, SMALL[:, 2:])),
        ("FullSizeUncropped", (2, 2), (14, 16, SMALL)),
        ("NineSlice", (8, 8), (12, 12, NINE)),
    ],
)
def test_an_entitys_tile_follows_its_mode_and_pivot(load, mode, size, piece):
    door = {"__identifier": "Door", "defUid": 3, "px": [20, 20], "__pivot": [1, 1]}
    door |= {"width": size[0], "height": size[1]}
    door["__tile"] = {"tilesetUid": 1, "x": 0, "y": 0, "w": 6, "h": 4}
    entity = {"tileRenderMode": mode, "nineSliceBorders": [1, 1, 1, 2]}
    level = load({"entityInstances": [door]}, entity=entity)
    assert (drawn(level), level.find("Door").size) == (pasted(piece), size)


def test_an_old_entity_has_its_definitions_size_and_its_tile_may_overhang(load, world):
    box = {"tilesetUid": 1, "srcRect": [16, 16, 8, 8]}
    layer = {"entityInstances": [{"__identifier": "Bat", "defUid": 3, "px": [8, 8], "__tile": box}]}
    entity = {"width": 8, "height": 8, "pivotX": 1}
    assert drawn(load(layer, entity=entity)) == pasted((0, 8, ART[16:, 16:]))
    load(layer | {"__opacity": 0.5}, entity=entity | {"tileOpacity": 0.5}).spawn(world)
    assert world.single(Sprite).opacity == 0.25


@pytest.mark.parametrize("pivot", [0, 0.5, 1])
def test_a_background_repeats_from_its_pivot(load, tmp_path, pivot):
    Image.fromarray(SMALL[:, :6]).save(tmp_path / "sky.png")
    level = {"bgRelPath": "sky.png", "bgPos": "Repeat", "__bgPos": {}}
    x, y = np.arange(32) - int(26 * pivot), np.arange(24) - int(20 * pivot)
    found = drawn(load(level=level | {"bgPivotX": pivot, "bgPivotY": pivot}))
    assert found == SMALL[y % 4][:, x % 6].tolist()


def test_a_background_may_be_cropped_through_its_pixels(load):
    place = {"topLeftPx": [0, 0], "scale": [4, 4], "cropRect": [2.5, 0.25, 8, 6]}
    level = load(level={"bgRelPath": "art.png", "bgPos": "Cover", "__bgPos": place})
    assert drawn(level) == ART.repeat(4, 0).repeat(4, 1)[1:25, 10:42].tolist()


def test_a_distant_layer_is_scaled_or_in_place_from_the_middle(load):
    layer, definition = {"gridTiles": [tile(8, 8)]}, {"parallaxFactorX": 0.5}
    level = load(layer, definition | {"parallaxScaling": False})
    assert drawn(level) == pasted((8, 8, ART[:8, :8]))
    assert drawn(level, shift=8) == pasted((4, 8, ART[:8, :8]))
    # At twice the size, less the camera's 16 pixels from the left.
    assert drawn(load(layer, {"parallaxFactorX": -1})) == pasted((0, 16, twice(ART[:8, :8])))


@pytest.mark.parametrize(
    "values",
    [
        {"intGridCsv": [0, 1]},
        {"intGridCsv": [0, 1, *[0] * 10, 1]},
        {"intGrid": [{"coordId": 1, "v": 0}]},
    ],
)
def test_a_grid_of_values_may_have_a_stale_count_or_an_old_layout(load, world, values):
    level = load(values, {"intGridValues": [{"identifier": "wall"}]})
    level.spawn(world, {"wall": Tile()})
    assert [level.cell_at(one.position) for one in level.objects("wall")] == [(0, 1)]
    assert world.single(Collider).shape.area == 64


def test_what_has_lost_its_definition_stops_nothing(load, world):
    load({"layerDefUid": 9, "gridTiles": [tile(0, 0)]}).spawn(world)
    load({"__tilesetDefUid": 9, "gridTiles": [tile(0, 0)]}).spawn(world)
    assert world.single(TileLayer).tiles.tolist() == [[1]]


def test_repeats_are_bounded(load, world, tmp_path):
    Image.new("RGB", (1, 1)).save(tmp_path / "dot.png")
    level = {"bgRelPath": "dot.png", "bgPos": "Repeat", "__bgPos": {}, "pxWid": 10**9}
    with pytest.raises(LevelError, match="too large"):
        load(level=level).spawn(world)
    sea = {"__identifier": "Sea", "defUid": 3, "px": [0, 0], "width": 10**9, "height": 2}
    sea["__tile"] = {"tilesetUid": 1, "x": 0, "y": 0, "w": 8, "h": 8}
    load({"entityInstances": [sea]}, entity={"tileRenderMode": "Repeat"}).spawn(world)
    assert (world.single(Sprite).width, world.single(Sprite).image.width) == (10**9, 8192)


def test_a_vast_level_on_a_fine_grid_costs_only_its_tiles(load, world):
    layer = {"__gridSize": 1, "gridTiles": [tile(3, 5), tile(90_000, 90_001)]}
    load(layer, level={"pxWid": 10**5, "pxHei": 10**5}).spawn(world)
    found = [(*place, one.tiles.size) for _, (place, one) in world.query(Position, TileLayer)]
    assert found == [(3, 99_995, 1), (90_000, 9_999, 1)]
    assert drawn(load(layer)) == pasted((3, 5, ART[:8, :8]))


def test_cut_tiles_are_saved(load, world, tmp_path):
    load({"gridTiles": [tile(0, 0, 16, 0), tile(8, 0)]}).spawn(world)
    world.camera.show(0, 0, 32, 24)
    before = screenshot(world)
    world.save(tmp_path / "a.save")
    with World() as other:
        other.load(tmp_path / "a.save")
        assert before.any()
        assert (screenshot(other) == before).all()
