"""Checks a folder of maps made in Tiled, each as .tmx and .tmj, named by STUNECS_TILED_MAPS."""

import os
from pathlib import Path

import numpy as np
import pytest

from stunecs import Collider, Level, LevelError, Position, Sprite, Text, TileLayer, World

FOLDER = os.environ.get("STUNECS_TILED_MAPS")
MAPS = sorted(Path(FOLDER).rglob("*.tmx")) if FOLDER else []


def described(path):
    """Everything about a level, flat, so that numbers compare to the six digits of the XML."""
    level = Level.load(path)
    facts = [*level.bounds, repr(sorted(level.properties.items()))]
    for thing in level.objects():
        facts += [thing.kind, thing.name, thing.id, thing.layer, thing.z, thing.text, thing.angle]
        facts += [*np.ravel(thing.points), repr(sorted(thing.properties.items()))]
    facts += [grid.ids.tobytes() for grid in level._map.grids]
    with World() as world:
        try:
            level.spawn(world)
        except LevelError as error:
            return (
                [*facts, "no images"]
                if ".png" in str(error) and "there is no" in str(error)
                else None
            )
        for kind in (TileLayer, Collider, Sprite, Text):
            facts += [part for _, (place, _) in world.query(Position, kind) for part in place]
    return facts


@pytest.mark.parametrize("path", MAPS, ids=[path.stem for path in MAPS])
def test_both_formats_give_the_same_level(path):
    from_xml = described(path)
    assert from_xml is not None
    assert from_xml == pytest.approx(described(path.with_suffix(".tmj")), abs=1e-3)
