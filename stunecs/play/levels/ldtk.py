"""LDtk's projects. A level's layers and entities are put as those of a Tiled map."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...ecs.fields import Array
from ...ecs.vector import Vec2
from ...rigid.shapes import Box
from ..graphics.looks import Look
from ..graphics.tiles import Lattice
from .ascii import TextMap, Tile
from .cells import Cells
from .documents import Node, read_document
from .figures import vec
from .files import blaming, find_beside
from .layers import Grids, Layer
from .ldtk_pictures import EntityPicture, Images, background
from .ldtk_tiles import TileStack
from .objects import LevelObject
from .tiled import Placed, TiledMap
from .worlds import Maps, Part, assembled, chosen


def ldtk_project(project: Node, cell: float, origin: complex, part: str | None) -> Maps:
    worlds = project.children("worlds") or [project]
    levels = [level for world in worlds for level in world.children("levels")]
    if part is None:  # the other worlds and floors would lie over these
        levels = worlds[0].children("levels")
        floor = min((level.number("worldDepth", 0) for level in levels), key=abs, default=0)
        levels = [level for level in levels if level.number("worldDepth", 0) == floor]
    scale = cell / project.whole("defaultGridSize", 16, 1)
    parts, along, layout = [], 0j, worlds[0].text("worldLayout")
    shared = _Project(project, scale)
    for level in chosen(project, levels, [one.text("identifier") for one in levels], part):
        width, height = level.whole("pxWid"), level.whole("pxHei")
        corner = complex(level.number("worldX", 0), -level.number("worldY", 0))
        if layout.startswith("Linear"):  # which stores no places
            corner, along = along, along + (width if "Horizontal" in layout else -1j * height)
        if name := level.text("externalRelPath"):
            level = read_document(find_beside(project.path.parent, name, level.place), "level")
        parts.append(Part(corner - 1j * height, partial(_Level, shared, level)))
    return assembled(parts, scale, origin)


class _Project:
    """What its levels share."""

    def __init__(self, node: Node, scale: float) -> None:
        self.path, self.scale, self.grid = node.path, scale, node.whole("defaultGridSize", 16, 1)
        self.grids, self.images = Grids(), Images(node)
        self.first_level: _Level | None = None
        self._defined = {
            (kind, one.whole("uid")): one
            for kind in ("tilesets", "layers", "entities")
            for one in node.child("defs").children(kind)
        }

    def definition(self, kind: str, user: Node, key: str) -> Node:
        """Empty if it has been deleted, as from under a level in a file of its own."""
        return self._defined.get((kind, user.whole(key, -1, -1))) or Node({}, self.path)


class _Level(TiledMap):
    """A map whose cells are pixels. The key "#" of a layer or an object holds what LDtk adds."""

    def __init__(self, project: _Project, node: Node, origin: complex) -> None:
        self._project, self._node, scale = project, node, project.scale
        self._width, self._height = node.whole("pxWid"), node.whole("pxHei")
        self._top, self._grid = origin + 1j * self._height * scale, project.grid
        self._value_grids: list[_ValueGrid] = []
        project.first_level = project.first_level or self
        sources = node.children("layerInstances")[::-1]
        peopled = [n for n, layer in enumerate(sources) if layer.text("__type") == "Entities"]
        self._zero = max(peopled, default=len(sources))
        layers = [self._layer(layer, n - self._zero) for n, layer in enumerate(sources)]
        tiled = {
            **{"tilewidth": 1, "tileheight": 1, "width": self._width, "height": self._height},
            **{"layers": layers, "properties": self._fields(node)},
            "backgroundcolor": node.text("__bgColor"),
        }
        super().__init__(Node(tiled, project.path, node.trail), scale, origin, project.grids)
        shape = -(-self._height // project.grid), -(-self._width // project.grid)
        self.cells = [Cells(Lattice(), self._top, (1 + 1j) * project.grid * scale, shape)]

    def objects(self, kind: str | None = None) -> list[LevelObject]:
        cells = (thing for grid in self._value_grids for thing in grid.objects(kind))
        return [*super().objects(kind), *cells]

    def plan(self, legend: Mapping[str, Any] | None) -> tuple[list[Any], list[Any]]:
        if self is self._project.first_level:
            self._project.images.start_anew()
        functions = legend and {k: None if isinstance(v, Tile) else v for k, v in legend.items()}
        scenery, calls = super().plan(functions)
        for more_scenery, more_calls in (grid.plan(legend) for grid in self._value_grids):
            scenery, calls = scenery + more_scenery, calls + more_calls
        return scenery, calls

    def _layer(self, layer: Node, z: float) -> dict[str, Any]:
        project = self._project
        definition = project.definition("layers", layer, "layerDefUid")
        x, y = (layer.number(f"__pxTotalOffset{axis}", 0) for axis in "XY")
        self._grid = layer.whole("__gridSize", low=1)
        if layer.values.get("intGridCsv") or layer.values.get("intGrid"):
            project.grids.claim(layer.whole("__cWid") * layer.whole("__cHei"), layer)
            corner = self._top + complex(x, -y) * project.scale
            self._value_grids.append(_ValueGrid(layer, definition, project.scale, corner, z))
        tileset, tiles = project.definition("tilesets", layer, "__tilesetDefUid"), None
        if tileset.text("relPath"):  # LDtk's own icons have no file
            room = tuple(round(n) for n in (-x, -y, self._width - x, self._height - y))
            tiles = TileStack(layer, definition, tileset, room, project.grids)
        across, down = (definition.number(f"parallaxFactor{axis}", 0) for axis in "XY")
        return {
            **{"type": "objectgroup", "draworder": "index", "name": layer.text("__identifier")},
            **{"objects": [self._entity(one) for one in layer.children("entityInstances")]},
            **{"opacity": layer.number("__opacity", 1), "visible": layer.flag("visible", True)},
            **{"offsetx": x, "offsety": y, "parallaxx": 1 - across, "parallaxy": 1 - down},
            **{"properties": {"z": z}, "#": (tiles, definition.flag("parallaxScaling", True))},
        }

    def _adjusted(self, layer: Layer) -> Layer:
        """A distant layer shrinks to the top left, or is in place when seen from the middle."""
        if not layer.node.values["#"][1]:
            middle = self._top + complex(self._width, -self._height) * layer.scale / 2
            return replace(layer, parallax_origin=middle)
        if (zoom := max(layer.parallax.real, 0.01)) == 1:
            return layer
        origin = self._top + (layer.origin - self._top) * zoom
        return replace(layer, origin=origin, scale=layer.scale * zoom)

    def _images(self) -> Iterator[list[object]]:
        project, node, z = self._project, self._node, -self._zero - 1
        left, bottom, right, top = self.bounds
        first = project.first_level
        if self.background and first and self.background != first.background and left < right:
            sky = Look(Box(right - left, top - bottom), self.background, z=z - 1)
            yield [Position((left + right) / 2, (bottom + top) / 2), sky]
        if node.text("bgRelPath") and "__bgPos" in node:
            with blaming(node.place):
                yield from background(node, replace(self._root, z=z), project.images)
        for layer in self.layers:
            if (tiles := layer.node.values["#"][0]) and tiles.sheaves:
                yield from tiles.scenery(layer, project.images)

    def _entity(self, entity: Node) -> dict[str, Any]:
        definition = self._project.definition("entities", entity, "defUid")
        # Old versions keep the size and the pivot only in the definition.
        width, height = (entity.number(k, definition.number(k, 0)) for k in ("width", "height"))
        pivot = [definition.number(f"pivot{axis}", 0) for axis in "XY"]
        across, down = entity.numbers("__pivot", 2) if "__pivot" in entity else pivot
        (x, y), tile, picture = entity.numbers("px", 2), entity.child("__tile"), None
        if (tileset := self._project.definition("tilesets", tile, "tilesetUid")).text("relPath"):
            size = complex(width, height)
            picture = EntityPicture(tile, tileset, definition, size, complex(across, down))
        return {
            **{"x": x - across * width, "y": y - down * height, "width": width, "height": height},
            **{"class": entity.text("__identifier"), "name": entity.text("iid")},
            **{"properties": self._fields(entity), "#": picture},
        }

    def _read_object(self, node: Node, layer: Layer) -> Placed:
        placed = super()._read_object(node, layer)
        if (picture := node.values["#"]) is None or picture.is_empty:
            return placed
        middle, images = complex(*placed.thing.position), self._project.images
        thing = replace(
            placed.thing, _looks=lambda: layer.shown(middle, picture.sprite(layer, images))
        )
        return replace(placed, thing=thing, is_drawn=True)

    def _fields(self, owner: Node) -> dict[str, Any]:
        def plain(value: Any, field: Node) -> Any:
            if isinstance(value, list):
                return [plain(one, field) if isinstance(one, dict) else one for one in value]
            if isinstance(value, dict) and "cx" in value:
                x, y = (Node(value, field.path, field.trail).number(k) + 0.5 for k in ("cx", "cy"))
                return Vec2(*vec(self._top + complex(x, -y) * self._grid * self._project.scale))
            return value.get("entityIid", value) if isinstance(value, dict) else value

        fields = owner.children("fieldInstances")
        return {one.text("__identifier"): plain(one.values.get("__value"), one) for one in fields}


def _values(layer: Node, shape: tuple[int, int]) -> Array:
    """As in LDtk, a list that is too short ends in empty cells, and one too long is cut."""
    codes = np.zeros(shape[0] * shape[1], np.uint16)
    try:
        listed = np.array(layer.values.get("intGridCsv") or [], np.uint16)[: len(codes)]
        codes[: len(listed)] = listed
        for one in [] if len(listed) else layer.children("intGrid"):  # before LDtk 0.8
            codes[one.whole("coordId") :][:1] = one.whole("v") + 1
    except (TypeError, ValueError, OverflowError, IndexError):
        raise layer.error("intGridCsv must be a list of whole numbers up to 65,535") from None
    return codes.reshape(shape)


class _ValueGrid(TextMap):
    """An IntGrid layer. The legend goes by the name of a value, or else by its number."""

    def __init__(self, layer: Node, definition: Node, scale: float, corner: complex, z: float):
        shape, cell = (
            (layer.whole("__cHei"), layer.whole("__cWid")),
            layer.whole("__gridSize") * scale,
        )
        self._lay(_values(layer, shape), layer.place, cell, corner - 1j * cell * shape[0])
        self._first_line = self._indent = 0
        kinds = enumerate(definition.children("intGridValues"), 1)
        values = {one.whole("value", number): one for number, one in kinds}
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
