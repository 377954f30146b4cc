"""A whole Tiled map: its layers in drawing order, and the objects on them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...dynamics.components import Position, Rotation
from ...ecs.checks import finite
from ...ecs.errors import InvalidTypeError, suggestion
from ...rigid.collider import Collider
from ..graphics.looks import Hidden
from ..graphics.sprites import Sprite
from .cells import Cells
from .documents import Node, read_document
from .figures import (
    Figure,
    Material,
    is_solid,
    material_of,
    phase,
    shape_of,
    stretched,
    turn_of,
    turned,
    vec,
)
from .files import MAX_OBJECTS, LevelError, blaming, find_beside
from .geometry import Geometry, Projection
from .layers import Grids, Layer, TileGrid, hitboxes, tile_object
from .lettering import text_looks
from .objects import LevelObject
from .tilesets import FlippedTile, TiledTileset, has_image, sheet_of

MAX_LAYERS = 10_000
MAX_GROUP_DEPTH = 100


@dataclass(frozen=True)
class Placed:
    """An object, and what it is if the game has no function for it."""

    thing: LevelObject
    layer: Layer
    tile: FlippedTile | None
    is_drawn: bool
    """Whether it has a look without being a tile, as text does."""
    own: Mapping[str, Any]
    """Its properties without those of its tile."""
    y: float
    """As its file has it, in pixels down the screen."""


class TiledMap:
    """The bottom left corner of the map is at `origin`, and a cell is `cell` metres wide."""

    def __init__(self, node: Node, cell: float, origin: complex, grids: Grids) -> None:
        self._pixels = complex(node.whole("tilewidth", low=1), node.whole("tileheight", low=1))
        scale, geometry = cell / self._pixels.real, Geometry(node)
        size, top = geometry.high - geometry.low, origin - geometry.low * scale
        focus = complex(node.number("parallaxoriginx", 0), -node.number("parallaxoriginy", 0))
        self.properties, self.background = node.properties(), node.color("backgroundcolor")
        self._tilesets = [TiledTileset(one, self._pixels) for one in node.children("tilesets")]
        self._templates: dict[str, tuple[Node, list[TiledTileset]]] = {}
        self._root = Layer(node, top, scale, geometry, top + focus * scale)
        self.layers = [*map(self._adjusted, _in_depth([*_flattened(self._root, 0)]))]
        shape = None if node.flag("infinite") else (node.whole("height", 0), node.whole("width", 0))
        corner = top + geometry.first * scale
        self.cells = [Cells(geometry.lattice, corner, geometry.cell * scale, shape)]
        self.grids: list[TileGrid] = []
        self._placed: list[Placed] = []
        self._read_layers(grids)
        low, high = origin, origin + size * scale
        if node.flag("infinite") and (extents := [grid.extent() for grid in self.grids]):
            low, high = Figure("polygon", sum(extents, ())).extent
        self.bounds = (*vec(low), *vec(high))

    def _adjusted(self, layer: Layer) -> Layer:
        """Hook for a format whose layers lie differently."""
        return layer

    def _read_layers(self, grids: Grids) -> None:
        for layer in self.layers:
            node = layer.node
            if node.text("type") == "tilelayer":
                patches = (TileGrid(layer, *patch, self._tilesets) for patch in grids.read(node))
                self.grids += [grid for grid in patches if grid.tiles]
            objects = node.children("objects")
            if grids.count_objects(len(objects)) > MAX_OBJECTS:
                raise node.error(f"the map has over {MAX_OBJECTS:,} objects")
            placed = [self._read_object(one, layer) for one in objects]
            if node.text("draworder") != "index":  # lower on the screen is in front
                placed.sort(key=lambda one: one.y if one.tile else -float("inf"))
            self._placed += placed

    def objects(self, kind: str | None = None) -> list[LevelObject]:
        things = [placed.thing for placed in self._placed]
        return things if kind is None else [thing for thing in things if thing.kind == kind]

    def plan(
        self, legend: Mapping[str, Any] | None
    ) -> tuple[list[list[object]], list[tuple[Any, LevelObject]]]:
        """The scenery's components, and the objects with their spawn functions."""
        scenery, calls, known = list(self._images()), [], legend or {}
        for key, meaning in known.items():
            if meaning is not None and not callable(meaning):
                raise InvalidTypeError(f"{key!r} needs a function: a Tile is for text levels")
        for grid in self.grids:
            taken = [key for key, one in grid.tiles.items() if _has(known, one.tile.kind)]
            scenery += grid.scenery(taken)
            calls += [(known[thing.kind], thing) for thing in grid.objects(taken)]
        for placed in self._placed:
            thing = placed.thing
            if _has(known, key := thing.kind or thing.name):
                calls.append((known[key], thing))
            elif thing.kind and legend is not None:
                raise LevelError(
                    f"{thing._place}: the legend has no function (or None) for the class "
                    f"{thing.kind!r}{suggestion(thing.kind, known)}"
                )
            else:
                with blaming(thing._place):
                    scenery += _as_scenery(placed)
        return scenery, [(function, thing) for function, thing in calls if function is not None]

    def _images(self) -> Iterator[list[object]]:
        for layer in self.layers:
            if (node := layer.node).text("type") == "imagelayer" and has_image(node):
                sheet = sheet_of(node)
                size = complex(sheet.width, sheet.height) * layer.scale
                sprite = Sprite(
                    sheet,
                    *vec(size),
                    tint=layer.tint,
                    opacity=layer.opacity,
                    z=layer.z,
                    blend=layer.blend,
                )
                shift = complex(node.number("x", 0), -node.number("y", 0)) * layer.scale
                middle = layer.origin + shift + size.conjugate() / 2
                repeats = {"repeat": node.flag("repeatx"), "repeat_y": node.flag("repeaty")}
                yield layer.shown(middle, sprite, **repeats)

    def _template(self, node: Node) -> tuple[Node, list[TiledTileset]]:
        """The template's object, and the tileset by which its tile's id goes."""
        if (name := node.text("template")) not in self._templates:
            file = read_document(find_beside(node.path.parent, name, node.place), "template")
            sets = [TiledTileset(file.child("tileset"), self._pixels)] if "tileset" in file else []
            self._templates[name] = file.child("object"), sets
        return self._templates[name]

    def _read_object(self, node: Node, layer: Layer) -> Placed:
        tilesets, kind, properties = self._tilesets, node.kind, node.properties()
        if "template" in node:
            template, own_tilesets = self._template(node)
            tilesets = tilesets if "gid" in node else own_tilesets
            kind, properties = kind or template.kind, _merged(template.properties(), properties)
            own = {key: value for key, value in node.values.items() if value not in ("", None)}
            node = Node(template.values | own, node.path, node.trail)
        opacity = layer.opacity * min(max(node.number("opacity", 1), 0.0), 1.0)
        layer = replace(
            layer, visible=layer.visible and node.flag("visible", True), opacity=opacity
        )
        point = layer.geometry.projection.point(complex(node.number("x", 0), -node.number("y", 0)))
        origin = layer.origin + point * layer.scale
        tile = None
        if tile_id := node.whole("gid", 0, -(2**31)) % 2**32:
            with blaming(node.place):
                tile = FlippedTile.of(tile_id, tilesets)
        thing = _tile(node, layer, origin, tile) if tile else _outline(node, layer, origin)
        thing = replace(
            thing,
            kind=kind or thing.kind,
            name=node.text("name"),
            id=node.whole("id", 0),
            properties=_merged(thing.properties, properties),
        )
        return Placed(thing, layer, tile, "text" in node, properties, -point.imag)


def _has(legend: Mapping[str, Any], key: str) -> bool:
    return bool(key) and key in legend


def _merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = {**under, **over}
    for name, value in over.items():
        if isinstance(value, dict) and isinstance(under.get(name), dict):
            merged[name] = _merged(under[name], value)
    return merged


def _flattened(group: Layer, depth: int) -> Iterator[Layer]:
    if depth > MAX_GROUP_DEPTH:
        raise group.node.error(f"groups are nested over {MAX_GROUP_DEPTH} deep")
    for node in group.node.children("layers"):
        kind = node.choice("type", ("tilelayer", "objectgroup", "imagelayer", "group"), "tilelayer")
        layer = group.inner(replace(node, values=node.values | {"type": kind}))
        yield from _flattened(layer, depth + 1) if kind == "group" else [layer]


def _in_depth(layers: list[Layer]) -> list[Layer]:
    """One apart in z, with the top object layer at 0, where a game's own looks are by default."""
    if len(layers) > MAX_LAYERS:
        raise layers[-1].node.error(f"the map has over {MAX_LAYERS:,} layers")
    peopled = [n for n, layer in enumerate(layers) if layer.node.text("type") == "objectgroup"]
    zero, placed = max(peopled, default=len(layers)), []
    for number, layer in enumerate(layers):
        with blaming(layer.node.place):
            z = finite("the property z", layer.properties.get("z", number - zero))
        placed.append(replace(layer, z=z))
    return placed


def _tile(node: Node, layer: Layer, origin: complex, flipped: FlippedTile) -> LevelObject:
    natural, tileset, turn = flipped.tile.size, flipped.tile.tileset, turn_of(node)
    width = node.number("width", 0) or natural.real
    height = node.number("height", 0) or natural.imag
    box, alignment = complex(width, height) * layer.scale, tileset.alignment
    if alignment is None:
        alignment = -0.5j - 0.5 * (layer.geometry.lattice.orientation != "isometric")
    size, shift = tileset.fit(flipped.tile, box)
    middle = origin + turned(shift - stretched(alignment, box), turn)
    return tile_object(layer, flipped, middle, size, turn * flipped.turn, node.place)


def _outline(node: Node, layer: Layer, origin: complex) -> LevelObject:
    view, turn = Projection() if "text" in node else layer.geometry.projection, turn_of(node)
    figure = Figure.read(node).mapped(lambda point: view.vector(point) * layer.scale)
    low, high = figure.extent
    centre = (low + high) / 2
    thing = LevelObject(
        "",
        vec(origin + turned(centre, turn)),
        vec(high - low),
        tuple(vec(origin + turned(point, turn)) for point in figure.points),
        phase(turn),
        layer=layer.name,
        z=layer.z,
        _figures=(figure.mapped(lambda point: point - centre),),
        _place=node.place,
    )
    if "text" not in node:
        return thing
    words = node.child("text")
    looks = text_looks(words, layer, complex(*thing.position), high - low, turn)
    return replace(thing, text=words.text("text"), _looks=looks)


def _as_scenery(placed: Placed) -> Iterator[list[object]]:
    """A tile or text is drawn. A tile's hitboxes, and a plain shape, are solid."""
    thing, layer = placed.thing, placed.layer
    if placed.tile or placed.is_drawn:
        yield thing._components()
    solids: dict[Material, list[Figure]] = {}
    properties = {**layer.properties, **placed.own}
    if placed.tile:
        for figure, material in hitboxes(placed.tile, complex(*thing.size), 1, layer, placed.own):
            solids.setdefault(material, []).append(figure)
    elif is_solid(properties, not thing.kind and not placed.is_drawn):
        solids[material_of(properties)] = list(thing._figures)
    for material, figures in solids.items():
        if layer.is_near() and (shape := shape_of(figures)):
            collider = Collider(shape, **dict(material))
            yield [Position(*thing.position), Rotation(thing.angle), collider, Hidden()]
