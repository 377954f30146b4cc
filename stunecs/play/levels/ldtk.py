"""LDtk's projects. Each level is put as a Tiled map, but for its grids of values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from ...ecs.fields import Array
from ...ecs.vector import Vec2
from ..graphics.tiles import TileLayer
from .ascii import TextMap, Tile
from .documents import Node, read_document
from .figures import vec
from .files import blaming, find_beside
from .layers import Grids
from .objects import LevelObject
from .tiled import MAX_LAYERS, TiledMap
from .worlds import Maps, Part, assembled, chosen

_IDS = 2**20  # for each tileset


def ldtk_project(project: Node, cell: float, origin: complex, part: str | None) -> Maps:
    worlds = project.children("worlds") or [project]
    levels = [level for world in worlds for level in world.children("levels")]
    if part is None:  # the other worlds and floors would lie over these
        levels = worlds[0].children("levels")
        floor = min((level.number("worldDepth", 0) for level in levels), key=abs, default=0)
        levels = [level for level in levels if level.number("worldDepth", 0) == floor]
    scale = cell / project.whole("defaultGridSize", 16, 1)
    parts, along, grids, layout = [], 0j, Grids(), worlds[0].text("worldLayout")
    for level in chosen(project, levels, [one.text("identifier") for one in levels], part):
        width, height = level.whole("pxWid"), level.whole("pxHei")
        corner = complex(level.number("worldX", 0), -level.number("worldY", 0))
        if layout.startswith("Linear"):  # which stores no places
            corner, along = along, along + (width if "Horizontal" in layout else -1j * height)
        if name := level.text("externalRelPath"):
            level = read_document(find_beside(project.path.parent, name, level.place), "level")
        parts.append(Part(corner - 1j * height, partial(_Level, project, level, scale, grids)))
    return assembled(parts, scale, origin)


class _Level:
    def __init__(self, project: Node, node: Node, scale: float, grids: Grids, origin: complex):
        definitions = project.child("defs")
        self._defined = {
            (kind, one.whole("uid")): one
            for kind in ("tilesets", "layers", "entities")
            for one in definitions.children(kind)
        }
        self._scale, self._grids, self._grid = scale, grids, project.whole("defaultGridSize", 16, 1)
        self._top = origin + 1j * node.whole("pxHei") * scale
        self._tilesets: dict[object, dict[str, Any]] = {}
        self._value_grids: list[_ValueGrid] = []
        sources = node.children("layerInstances")[::-1]
        peopled = [n for n, layer in enumerate(sources) if layer.text("__type") == "Entities"]
        zero = max(peopled, default=len(sources))
        layers = [*self._backdrop(node, -zero - 1)]
        layers += [self._layer(layer, n - zero) for n, layer in enumerate(sources)]
        tiled = {
            **{"tilewidth": 1, "tileheight": 1, "layers": layers},
            **{"width": node.whole("pxWid"), "height": node.whole("pxHei")},
            **{"tilesets": [*self._tilesets.values()], "properties": self._fields(node)},
            "backgroundcolor": node.text("__bgColor"),
        }
        self._map = TiledMap(Node(tiled, project.path, node.trail), scale, origin, grids)
        self.bounds, self.background = self._map.bounds, self._map.background
        self.properties = self._map.properties

    def objects(self, kind: str | None = None) -> list[LevelObject]:
        return Maps([self._map, *self._value_grids]).objects(kind)

    def plan(self, legend: Mapping[str, Any] | None) -> tuple[list[Any], list[Any]]:
        functions = legend and {k: None if isinstance(v, Tile) else v for k, v in legend.items()}
        scenery, calls = self._map.plan(functions)
        for more_scenery, more_calls in (grid.plan(legend) for grid in self._value_grids):
            scenery, calls = scenery + more_scenery, calls + more_calls
        return scenery, calls

    def _definition(self, kind: str, user: Node, key: str) -> Node:
        if (found := self._defined.get((kind, user.whole(key)))) is None:
            raise user.error(f"{key} {user.whole(key)} is none of the project's {kind}")
        return found

    def _layer(self, layer: Node, z: float) -> dict[str, Any]:
        definition = self._definition("layers", layer, "layerDefUid")
        shift = complex(layer.number("__pxTotalOffsetX", 0), layer.number("__pxTotalOffsetY", 0))
        self._grid = layer.whole("__gridSize", low=1)
        if "intGridCsv" in layer and layer.values["intGridCsv"]:
            self._grids.claim(layer.whole("__cWid") * layer.whole("__cHei"), layer)
            corner = self._top + shift.conjugate() * self._scale
            self._value_grids.append(_ValueGrid(layer, definition, self._scale, corner, z))
        inner = [*self._tiles(layer)]
        if things := [self._entity(one) for one in layer.children("entityInstances")]:
            inner.append({"type": "objectgroup", "draworder": "index", "objects": things})
        for number, one in enumerate(inner):
            one |= {
                "name": layer.text("__identifier"),
                "properties": {"z": z + number / len(inner)},
            }
        return {
            **{"type": "group", "layers": inner, "offsetx": shift.real, "offsety": shift.imag},
            **{"opacity": layer.number("__opacity", 1), "visible": layer.flag("visible", True)},
            **{
                f"parallax{a.lower()}": 1 - definition.number(f"parallaxFactor{a}", 0) for a in "XY"
            },
        }

    def _first_id(self, key: object, tileset: dict[str, Any]) -> int:
        known = self._tilesets.setdefault(
            key, {"firstgid": 1 + _IDS * len(self._tilesets), **tileset}
        )
        return int(known["firstgid"])

    def _tiles(self, layer: Node) -> Iterator[dict[str, Any]]:
        """Tiles may be stacked, faint or off the grid, so they take as many layers as they need."""
        tiles, size = [*layer.children("autoLayerTiles"), *layer.children("gridTiles")], self._grid
        if not tiles:
            return
        sheet = self._definition("tilesets", layer, "__tilesetDefUid")
        if not (image := sheet.text("relPath")):  # LDtk's own icons have no file
            return
        side = sheet.whole("tileGridSize", low=1)
        margin, spacing = sheet.whole("padding", 0), sheet.whole("spacing", 0)
        tileset = {"image": image, "tilewidth": side, "tileheight": side, "margin": margin}
        first = self._first_id(sheet.whole("uid"), tileset | {"spacing": spacing})
        columns = (sheet.whole("pxWid") - margin + spacing) // (side + spacing)
        layers: list[dict[tuple[int, int], int]] = []
        styles: dict[tuple[int, int, float], list[int]] = {}
        topmost: dict[tuple[int, int], int] = {}
        for tile in tiles:
            (x, y), (u, v), flips = (
                _numbers(tile, "px", 2),
                _numbers(tile, "src", 2),
                tile.whole("f", 0),
            )
            x, y = int(x), int(y)
            cells = [*product(*({n // size, (n + size - 1) // size} for n in (x, y)))]
            below = max(topmost.get((i, j), -1) for i, j in cells)
            alike = styles.setdefault((x % size, y % size, tile.number("a", 1)), [])
            if (number := next((n for n in alike if n > below), None)) is None:
                alike.append(number := len(layers))
                layers.append({})
                if len(layers) > MAX_LAYERS:
                    raise layer.error(f"the tiles are stacked in over {MAX_LAYERS:,} layers")
            topmost |= dict.fromkeys(((i, j) for i, j in cells), number)
            frame = int(
                (v - margin) // (side + spacing) * columns + (u - margin) // (side + spacing)
            )
            mirror = TileLayer.FLIP_X * (flips & 1) + TileLayer.FLIP_Y * (flips >> 1 & 1)
            layers[number][x // size, y // size] = first + frame + mirror
        style_of = {number: style for style, numbers in styles.items() for number in numbers}
        for number, filled in enumerate(layers):
            x, y, opacity = style_of[number]
            yield {
                **{"offsetx": x, "offsety": y + side - size, "opacity": opacity},
                "grid": {"tilewidth": size, "tileheight": size},
                "chunks": _chunks(filled),
            }

    def _picture(self, image: str, box: Any, fill: str = "stretch") -> int:
        """The id of a tile that is cut from an image."""
        tile = dict(zip(("x", "y", "width", "height"), map(int, box), strict=True))
        tileset = {"fillmode": fill, "objectalignment": "topleft", "tiles": []}
        self._first_id(fill, tileset)
        tiles = self._tilesets[fill]["tiles"]
        known = (n for n, one in enumerate(tiles) if one == tile | {"id": n, "image": image})
        if (number := next(known, len(tiles))) == len(tiles):
            tiles.append(tile | {"id": number, "image": image})
        return self._first_id(fill, tileset) + number

    def _backdrop(self, level: Node, z: float) -> Iterator[dict[str, Any]]:
        if (image := level.text("bgRelPath")) and "__bgPos" in level:
            place = level.child("__bgPos")
            (x, y), (across, down) = _numbers(place, "topLeftPx", 2), _numbers(place, "scale", 2)
            box = _numbers(place, "cropRect", 4)
            thing = {"x": x, "y": y, "width": box[2] * across, "height": box[3] * down}
            thing["gid"] = self._picture(image, box)
            yield {"type": "objectgroup", "objects": [thing], "properties": {"z": z}}

    def _entity(self, entity: Node) -> dict[str, Any]:
        (x, y), (across, down) = _numbers(entity, "px", 2), _numbers(entity, "__pivot", 2)
        width, height = entity.number("width"), entity.number("height")
        thing = {
            **{"x": x - across * width, "y": y - down * height, "width": width, "height": height},
            **{"class": entity.text("__identifier"), "name": entity.text("iid")},
            "properties": self._fields(entity),
        }
        tile = entity.child("__tile")
        if tile.values and (
            image := self._definition("tilesets", tile, "tilesetUid").text("relPath")
        ):
            fits = (
                self._definition("entities", entity, "defUid").text("tileRenderMode") == "FitInside"
            )
            box = [tile.whole(key) for key in "xywh"]
            thing["gid"] = self._picture(image, box, "preserve-aspect-fit" if fits else "stretch")
        return thing

    def _fields(self, owner: Node) -> dict[str, Any]:
        def plain(value: Any, field: Node) -> Any:
            if isinstance(value, list):
                return [plain(one, field) if isinstance(one, dict) else one for one in value]
            if isinstance(value, dict) and "cx" in value:
                x, y = (Node(value, field.path, field.trail).number(k) + 0.5 for k in ("cx", "cy"))
                return Vec2(*vec(self._top + complex(x, -y) * self._grid * self._scale))
            return value.get("entityIid", value) if isinstance(value, dict) else value

        fields = owner.children("fieldInstances")
        return {one.text("__identifier"): plain(one.values.get("__value"), one) for one in fields}


def _numbers(node: Node, key: str, count: int) -> list[float]:
    given = node.values.get(key)
    if not isinstance(given, list) or len(given) != count:
        raise node.error(f"{key} must be {count} numbers, not {given!r:.60}")
    return [Node({key: one}, node.path, node.trail).number(key) for one in given]


def _chunks(filled: dict[tuple[int, int], int]) -> list[dict[str, Any]]:
    chunks: dict[tuple[int, int], list[int]] = {}
    for (x, y), tile in filled.items():
        chunks.setdefault((x // 16, y // 16), [0] * 256)[y % 16 * 16 + x % 16] = tile
    return [
        {"x": 16 * x, "y": 16 * y, "width": 16, "height": 16, "data": data}
        for (x, y), data in chunks.items()
    ]


class _ValueGrid(TextMap):
    """An IntGrid layer. The legend goes by the name of a value, or else by its number."""

    def __init__(self, layer: Node, definition: Node, scale: float, corner: complex, z: float):
        shape, cell = (
            (layer.whole("__cHei"), layer.whole("__cWid")),
            layer.whole("__gridSize") * scale,
        )
        try:
            codes: Array = np.array(layer.values["intGridCsv"], np.uint16).reshape(shape)
        except (TypeError, ValueError, OverflowError):
            raise layer.error(f"intGridCsv must be {shape[1]} x {shape[0]} whole numbers") from None
        self._lay(codes, layer.place, cell, corner - 1j * cell * shape[0])
        self._first_line = self._indent = 0
        values = {one.whole("value"): one for one in definition.children("intGridValues")}
        self._names = {n: one.text("identifier") or str(n) for n, one in values.items()}
        is_drawn = layer.flag("visible", True) and "__tilesetDefUid" not in layer
        alpha = round(255 * min(max(layer.number("__opacity", 1), 0), 1))
        self._plain = {
            n: Tile(color=f"{one.color('color') or '#ffffff':.7}{alpha:02x}", solid=False, z=z)
            for n, one in values.items()
            if is_drawn
        }

    def _kind(self, code: int) -> str:
        return self._names.get(code, "")

    def objects(self, kind: str | None = None) -> list[LevelObject]:
        codes = [code for code, name in self._names.items() if name == kind]
        return self._objects(np.isin(self._codes, codes))

    def plan(self, legend: Mapping[str, Any] | None) -> tuple[list[Any], list[Any]]:
        known = legend or {}
        meanings = {n: known.get(name, self._plain.get(n)) for n, name in self._names.items()}
        tiles = {chr(n): one for n, one in meanings.items() if isinstance(one, Tile)}
        with blaming(self._source):
            scenery = [*self._pictures(tiles), *self._blocks(tiles)]
        called = np.isin(self._codes, [n for n, one in meanings.items() if callable(one)])
        return scenery, [(known[thing.kind], thing) for thing in self._objects(called)]
