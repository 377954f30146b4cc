r"""Turns the sketches into Tiled maps. A sketch is stretches of 14 rows, joined left to right.

# / \  ground and slopes     =  plank        T  tree        1 to 9  a hint
@  start     G  home         f  lantern      o  coin        *  gem
b  beetle    ^  spikes       s  spring       c  crate       R  rope
L  lift, and w  wasp: each travels to the nearest + to its right or above it
"""

from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from random import Random
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from . import landscape as land
from .figures import THINGS

ROWS, CELL, FLIP_X = 14, 16, 1 << 31
THEME_OF = {"title": "day", "meadow": "day", "canyon": "dusk", "summit": "night"}
HINTS = {
    "1": "Arrows to run, Space to jump",
    "2": "Hold Space to jump higher",
    "3": "Land on beetles",
    "4": "Down + Space drops through planks",
    "5": "Crates can be pushed",
    "6": "Jump off walls",
    "7": "X to dash, in the air too",
    "8": "Swing, and jump to let go",
}
SMALL = {"o": "coin", "*": "gem", "b": "beetle", "w": "wasp", "s": "spring", "c": "crate"}
SMALL |= {"^": "spikes", "f": "lantern"}
THINGS_ID, FOX_ID, LIFT_ID, HOUSE_ID, TREE_ID = 33, 49, 65, 66, 67
# The class, tile id, width and height of what each letter stands for.
OBJECTS = {key: (kind, THINGS_ID + THINGS.index(kind), 16, 16) for key, kind in SMALL.items()}
OBJECTS |= {"@": ("fox", FOX_ID, 24, 24), "L": ("lift", LIFT_ID, 48, 10)}
OBJECTS |= {"G": ("home", HOUSE_ID, 64, 64), "T": ("", TREE_ID, 48, 64)}


def add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})


def add_property(parent: Element, name: str, value: float) -> None:
    holder = parent.find("properties")
    holder = add(parent, "properties") if holder is None else holder
    add(holder, "property", name=name, type=type(value).__name__, value=str(value).lower())


class Sketch:
    def __init__(self, name: str) -> None:
        text = (Path(__file__).parent / "sketches" / f"{name}.txt").read_text(encoding="utf-8")
        lines = text.split()
        self.rows = ["".join(lines[row::ROWS]) for row in range(ROWS)]
        self.width = len(self.rows[0])
        if len(lines) % ROWS or any(len(row) != self.width for row in self.rows):
            raise ValueError(f"the stretches of {name}.txt are not all rectangles of {ROWS} rows")
        self.theme, self.chance = THEME_OF[name], Random(name)

    def at(self, x: int, y: int) -> str:
        return self.rows[min(max(y, 0), ROWS - 1)][min(max(x, 0), self.width - 1)]

    def ground(self, x: int, y: int) -> int:
        letter, above = self.at(x, y), self.at(x, y - 1)
        if letter == "=":
            return 1 + land.PLANK
        if letter in "/\\":
            return 1 + land.SLOPE + FLIP_X * (letter == "\\")
        if letter != "#":
            return 0
        if above in "/\\":
            return 1 + land.UNDER_SLOPE + FLIP_X * (above == "\\")
        ways = {land.TOP: (0, -1), land.RIGHT: (1, 0), land.BOTTOM: (0, 1), land.LEFT: (-1, 0)}
        sides = sum(s for s, (dx, dy) in ways.items() if self.at(x + dx, y + dy) not in "#/\\")
        return 1 + (sides or land.DEEP + self.chance.randrange(3))

    def plants(self, x: int, y: int) -> int:
        grows = self.at(x, y) in ".oT" and self.at(x, y + 1) == "#" and self.chance.random() < 0.55
        return grows * (1 + land.PLANTS + self.chance.randrange(6))

    def water(self, x: int, y: int) -> int:
        return (y == ROWS - 1 and self.at(x, y) == ".") * (1 + land.WATER)

    def travel(self, x: int, y: int) -> tuple[int, int]:
        ways = (way for far in range(1, 20) for way in ((far, 0), (0, far)))
        return next((right, up) for right, up in ways if self.at(x + right, y - up) == "+")


def add_tileset(
    root: Element, first: int, name: str, size: tuple[int, int], tiles: int = 1
) -> Element:
    (width, height), columns = size, min(tiles, 8)
    cut = {"tilewidth": width, "tileheight": height, "tilecount": tiles, "columns": columns}
    tileset = add(root, "tileset", firstgid=first, name=name, **cut)
    whole = {"width": width * columns, "height": height * tiles // columns}
    add(tileset, "image", source=f"../images/{name}.png", **whole)
    return tileset


def add_ground_tileset(root: Element, theme: str) -> None:
    tileset = add_tileset(root, 1, f"{theme}-tiles", (CELL, CELL), land.TILES)
    for number in range(land.WATER):
        shapes = add(tile := add(tileset, "tile", id=number), "objectgroup")
        if number == land.SLOPE:
            add(add(shapes, "object", id=1, x=0, y=0), "polygon", points="0,16 16,0 16,16")
        else:
            add(
                shapes, "object", id=1, x=0, y=0, width=16, height=6 if number == land.PLANK else 16
            )
        if number == land.PLANK:
            add_property(tile, "one_way", True)
    waves = add(add(tileset, "tile", id=land.WATER), "animation")
    for frame in range(4):
        add(waves, "frame", tileid=land.WATER + frame, duration=180)


def add_objects(root: Element, sketch: Sketch, layers: Iterator[int], ids: Iterator[int]) -> None:
    scenery = add(root, "objectgroup", id=next(layers), name="scenery")
    things = add(root, "objectgroup", id=next(layers), name="things")
    for x, y in product(range(sketch.width), range(ROWS)):
        letter, middle = sketch.at(x, y), x * CELL + CELL // 2
        if letter in HINTS:
            box = {"x": middle - 80, "y": y * CELL, "width": 160, "height": 12}
            hint = add(scenery, "object", id=next(ids), type="hint", **box)
            add(hint, "text", pixelsize=7, halign="center").text = HINTS[letter]
        elif letter == "R":
            box = {"x": middle - 2, "y": y * CELL + CELL // 2, "width": 4, "height": 5 * CELL}
            add(things, "object", id=next(ids), type="rope", **box)
        elif letter in OBJECTS:
            kind, tile, width, height = OBJECTS[letter]
            bottom = y * CELL + (height if letter == "L" else CELL)
            box = {"x": middle - width // 2, "y": bottom, "width": width, "height": height}
            layer = scenery if letter in "TG" else things
            made = add(layer, "object", id=next(ids), type=kind, gid=tile, **box)
            if letter in "Lw":
                for name, cells in zip(("right", "up"), sketch.travel(x, y), strict=True):
                    add_property(made, name, cells)
    for x in (-CELL, sketch.width * CELL):  # shapes with no class are walls
        add(things, "object", id=next(ids), x=x, y=-200, width=CELL, height=500)


def tiled_map(name: str) -> str:
    sketch, layers, ids = Sketch(name), count(1), count(1)
    theme = sketch.theme
    size = {"width": sketch.width, "height": ROWS}
    grid = {"orientation": "orthogonal", "tilewidth": CELL, "tileheight": CELL, **size}
    root = add(Element("file"), "map", version="1.10", renderorder="right-down", **grid)
    add_ground_tileset(root, theme)
    add_tileset(root, THINGS_ID, "things", (16, 16), len(THINGS))
    add_tileset(root, FOX_ID, "fox", (24, 24), 16)
    add_tileset(root, LIFT_ID, "lift", (48, 10))
    add_tileset(root, HOUSE_ID, "house", (64, 64))
    add_tileset(root, TREE_ID, f"{theme}-tree", (48, 64))

    def add_tiles(kind: str) -> None:
        layer, tile = add(root, "layer", id=next(layers), name=kind, **size), getattr(sketch, kind)
        rows = (",".join(str(tile(x, y)) for x in range(sketch.width)) for y in range(ROWS))
        add(layer, "data", encoding="csv").text = "\n" + ",\n".join(rows) + "\n"

    for part, share in (("sky", 0), ("mountains", 0.15), ("hills", 0.4)):
        layer = add(root, "imagelayer", id=next(layers), name=part, parallaxx=share, repeatx=1)
        layer.set("offsetx", str(-land.WIDTH // 2))
        source = f"../images/{theme}-{part}.png"
        add(layer, "image", source=source, width=land.WIDTH, height=land.HEIGHT)
    add_tiles("ground")
    add_tiles("plants")
    add_objects(root, sketch, layers, ids)
    add_tiles("water")
    root.attrib |= {"nextlayerid": str(next(layers)), "nextobjectid": str(next(ids))}
    indent(root, " ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def files() -> dict[str, str]:
    return {f"{name}.tmx": tiled_map(name) for name in THEME_OF}
