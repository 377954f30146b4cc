"""Writes small Tiled maps, in both formats, from one description in the JSON layout."""

import json
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import pytest
from PIL import Image

from stunecs import Collider, Level, Position, Rotation

TYPES = {bool: "bool", int: "int", float: "float", str: "string", dict: "class"}
TAGS = {"tilesets": "tileset", "tiles": "tile", "objects": "object", "chunks": "chunk"}


def word(value):
    return str(int(value) if isinstance(value, bool) else value)


def as_xml(element, record):
    for key, value in record.items():
        if key == "properties":
            add_properties(element, value)
        elif key == "layers":
            for layer in value:
                rest = {name: part for name, part in layer.items() if name != "type"}
                as_xml(SubElement(element, layer["type"].replace("tilelayer", "layer")), rest)
        elif key in ("data", "chunks") and element.tag == "layer":
            how = {"encoding": "csv"} | {
                k: record[k] for k in ("encoding", "compression") if k in record
            }
            as_xml(SubElement(element, "data", how), {key: value})
        elif key == "data":
            element.text = value if isinstance(value, str) else ",\n".join(map(str, value))
        elif key in TAGS:
            for one in value:
                as_xml(SubElement(element, TAGS[key]), one)
        elif key == "animation":
            frames = SubElement(element, key)
            for frame in value:
                as_xml(SubElement(frames, "frame"), frame)
        elif key in ("polygon", "polyline"):
            SubElement(element, key, points=" ".join(f"{p['x']},{p['y']}" for p in value))
        elif key in ("point", "ellipse", "capsule"):
            SubElement(element, key)
        elif key == "image":
            key_color = record.get("transparentcolor")
            SubElement(
                element, key, {"source": value} | ({"trans": key_color[1:]} if key_color else {})
            )
        elif isinstance(value, dict):
            as_xml(SubElement(element, key), value)
        elif key == "text":
            element.text = value
        elif key not in ("encoding", "compression", "transparentcolor"):
            element.set(key, word(value))
    return element


def add_properties(element, properties):
    holder = SubElement(element, "properties")
    for name, value in properties.items():
        one = SubElement(holder, "property", name=name, type=TYPES[type(value)])
        if isinstance(value, dict):
            add_properties(one, value)
        else:
            one.set("value", str(value).lower() if isinstance(value, bool) else str(value))


def as_json(record):
    if isinstance(record, list):
        return [as_json(one) for one in record]
    if not isinstance(record, dict):
        return record
    return {
        key: [{"name": n, "type": TYPES[type(v)], "value": v} for n, v in value.items()]
        if key == "properties"
        else as_json(value)
        for key, value in record.items()
    }


class Maps:
    """Maps of 32 px cells. `tiles.png` has four tiles; the first is red where x < 8 and y < 16."""

    def __init__(self, folder, suffix):
        self.folder, self.suffix = folder, suffix
        sheet = Image.new("RGB", (128, 32), "white")
        sheet.paste("red", (0, 0, 8, 16))
        for number, color in enumerate(["lime", "blue", "yellow"], 1):
            sheet.paste(color, (32 * number, 0, 32 * number + 32, 32))
        sheet.save(folder / "tiles.png")

    def write(self, name, kind, record):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        if self.suffix == "tmx":
            indent(root := as_xml(Element(kind), record))
            text = '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, "unicode")
        else:
            text = json.dumps(as_json(record) | {"type": kind}, indent=1, ensure_ascii=False)
        path.write_text(text + "\n", encoding="utf-8")
        return path

    def tileset(self, *tiles, **more):
        base = {"firstgid": 1, "name": "ground", "tilewidth": 32, "tileheight": 32}
        return base | {"image": "tiles.png", "tiles": list(tiles)} | more

    def tiles(self, rows, **more):
        height, width = np.shape(rows)
        base = {"type": "tilelayer", "name": "floor", "width": width, "height": height}
        return base | {"data": np.ravel(rows).tolist()} | more

    def objects(self, *objects, **more):
        numbered = [{"id": number} | one for number, one in enumerate(objects, 1)]
        return {"type": "objectgroup", "name": "things", "objects": numbered} | more

    def path(self, *layers, **more):
        base = {"orientation": "orthogonal", "tilewidth": 32, "tileheight": 32}
        size = {"width": layers[0].get("width", 8), "height": layers[0].get("height", 8)}
        record = base | size | {"tilesets": [self.tileset()], "layers": list(layers)} | more
        return self.write(f"map.{self.suffix}", "map", record)

    def load(self, *layers, cell=1, **more):
        return Level.load(self.path(*layers, **more), cell=cell)


@pytest.fixture(params=["tmx", "tmj"])
def maps(request, tmp_path):
    return Maps(tmp_path, request.param)


@pytest.fixture
def solids(world):
    """(left, bottom, right, top) of each collider."""

    def extent(entity, collider):
        angle = world.get(entity, Rotation).angle if world.has(entity, Rotation) else 0
        rims = [
            np.array(world.get(entity, Position) + point.rotated(angle)) + side * piece.radius
            for piece in collider.shape._pieces
            for point in piece.points
            for side in (-1, 1)
        ]
        return tuple(np.round([*np.min(rims, axis=0), *np.max(rims, axis=0)], 9).tolist())

    return lambda: sorted(extent(entity, one) for entity, (one,) in world.query(Collider))
