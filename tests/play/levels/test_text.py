import numpy as np
import pytest
from PIL import Image

from stunecs import (
    Collider,
    InvalidTypeError,
    Level,
    LevelError,
    Look,
    Polygon,
    Position,
    Sheet,
    Tile,
    TileLayer,
)

CLEAN = "  é  \n     \n#  ==\n#####"


def marker(world, thing):
    thing.spawn(world, Look())


LEGEND = {"#": Tile(color="gray"), "=": Tile(one_way=True), "é": marker}


def test_rows_run_down_and_y_runs_up(world, solids):
    level = Level.from_text(CLEAN, cell=2, origin=(10, 0))
    *_, last = level.spawn(world, LEGEND)
    assert level.bounds == (10, 0, 20, 8)
    assert world.get(last, Position) == level.find("é").position == (15, 7)
    assert solids() == [(10, 0, 20, 2), (10, 2, 12, 4), (16, 2, 20, 4)]
    assert [collider.one_way for _, (collider,) in world.query(Collider)] == [False, False, True]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("é", "e\u0301").encode(),
        CLEAN.replace(" ", "\xa0").encode(),
        "\n \n  é\n\n#  ==\t\n#####      \n\n\n".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "ebene-ü.txt").write_bytes(saved)
    level, clean = Level.load(tmp_path / "ebene-ü"), Level.from_text(CLEAN)
    assert (level.bounds, level.objects()) == (clean.bounds, clean.objects())


@pytest.mark.parametrize("seed", range(10))
def test_merged_blocks_cover_each_solid_cell_once(world, solids, seed):
    dice = np.random.default_rng(seed)
    cells = dice.random((9, 13)) < dice.uniform(0.3, 0.95)
    Level.from_text("\n".join(map("".join, np.where(cells, "#", ".")))).spawn(world, LEGEND)
    covered = np.zeros(cells.shape, int)
    for left, bottom, right, top in np.array(solids(), int):
        covered[bottom:top, left:right] += 1
    assert (covered[::-1] == cells).all()


def test_pictures_share_a_layer_and_a_collider(world, solids, tmp_path):
    Image.new("RGB", (24, 8)).save(tmp_path / "ground.png")
    sheet, ramp = Sheet(tmp_path / "ground.png", 8, 8), Polygon([(-0.5, -0.5), (0.5, -0.5), (0, 0)])
    legend = {"g": Tile(sheet), "#": Tile(sheet, 1), "*": Tile(sheet, 2, solid=False)}
    Level.from_text("gg*\n##/").spawn(world, legend | {"/": Tile(shape=ramp)})
    assert [layer.tiles.tolist() for _, (layer,) in world.query(TileLayer)] == [
        [[1, 1, 3], [2, 2, 0]]
    ]
    assert solids() == [(0, 0, 2, 2), (2, 0, 3, 0.5)]


def test_mistakes_are_named_and_nothing_is_spawned(world):
    level = Level.from_text("\n    ###\n    #0#\n")
    with pytest.raises(LevelError, match=r"line 3, column 6: '0' is not in.*did you mean 'o'"):
        level.spawn(world, LEGEND | {"o": marker})
    with pytest.raises(InvalidTypeError, match="the legend's '0' must be a function"):
        level.spawn(world, LEGEND | {"0": "coin"})
    with pytest.raises(LevelError, match="use spaces"):
        Level.from_text("#\t#").spawn(world, LEGEND)
    with pytest.raises(LevelError, match="is empty"):
        Level.from_text(" \n")
    with pytest.raises(LevelError, match="too large: 10000 x 10000"):
        Level.from_text("#" * 10**4 + "\n#" * (10**4 - 1))
    assert world.query() == []
