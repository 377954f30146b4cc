"""`Level`, the front of every kind of level."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ...ecs.attribute_guard import OnlySettings
from ...ecs.checks import Range, vector, whole
from ...ecs.errors import InvalidTypeError, InvalidValueError, NotFoundError, suggestion
from ...ecs.processor import require_arguments
from ...ecs.resources import table_of
from ...ecs.vector import Vec2, VectorLike
from ..assets import find_asset
from .ascii import TextMap, Tile
from .figures import vec
from .files import MAX_BYTES, LevelError, plain_lines, read_text
from .objects import LevelObject

if TYPE_CHECKING:
    from ...world import World
    from .tiled import TiledMap
    from .worlds import Maps

Legend: TypeAlias = Mapping[str, Callable[["World", LevelObject], object] | Tile | None]

_DOCUMENTS = (".tmx", ".tmj", ".json", ".xml", ".tsx", ".tsj", ".tx", ".tj", ".world", ".ldtk")
_OTHER_FORMATS = {
    ".ldtkl": "one level of an LDtk project; load the project, and name the level as its part",
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp"), "an image, not a level"),
    **dict.fromkeys((".tscn", ".tres"), "a file of Godot, which is not read"),
    **dict.fromkeys((".oel", ".ogmo"), "a file of Ogmo Editor, which is not read"),
    ".tiled-project": "a project file of Tiled; load one of its maps or worlds",
}
_FARTHEST = 1e100  # metres; a cell's number beyond that could overflow
_cell = Range(1e-12, 1e12, "positive and finite (1e-12 to 1e12)")


class Level(OnlySettings):
    """A level as plain data, to spawn any number of times. Make one with `load` or `from_text`.

    A cell is `cell` metres wide, and the level's bottom left corner is at `origin`.

    >>> level = Level.from_text('''
    ...     ..P.
    ...     ####
    ... ''')
    >>> level.bounds, level.find("P").position
    ((0.0, 0.0, 4.0, 2.0), Vec2(x=2.5, y=1.5))
    """

    _plain_settings = ("bounds", "properties")

    _instead = "its file's name or its text, and load it from that"

    def __init__(self, contents: TextMap | TiledMap | Maps, source: str) -> None:
        self._map, self._source = contents, source
        left, bottom, right, top = contents.bounds
        self.bounds = (left, bottom, right, top)
        """(left, bottom, right, top), as the camera takes it."""
        self.properties: Mapping[str, Any] = contents.properties
        """A Tiled map's own properties, or an LDtk level's fields."""

    @classmethod
    def load(
        cls,
        name: str | os.PathLike[str],
        *,
        cell: float = 1.0,
        origin: VectorLike = (0.0, 0.0),
        part: str | None = None,
    ) -> Level:
        """Read `name`, a Tiled map or world, an LDtk project or a text file, from beside the game.

        Of a world or project, `part` names the one map or level to read. `cell` and `origin` are as
        for the class. Raises `AssetError` for a missing file, and `LevelError` for a broken one.
        """
        if isinstance(name, str) and "\n" in name:
            raise InvalidValueError("Level.load takes a file's name; text goes to Level.from_text")
        cell, corner = _cell("cell", cell), complex(*vector("origin", origin))
        path = find_asset(name, "level").path
        return cls(_read(path, cell, corner, part), str(path))

    @classmethod
    def from_text(cls, text: str, *, cell: float = 1.0, origin: VectorLike = (0.0, 0.0)) -> Level:
        """Read `text` as rows of characters. Indentation that all of them share is dropped.

        `cell` and `origin` are as for the class. Raises `LevelError` if it is too large.
        """
        if not isinstance(text, str):
            raise InvalidTypeError(f"a level's text must be one string, not {text!r:.60}")
        cell, corner = _cell("cell", cell), complex(*vector("origin", origin))
        if len(text) > MAX_BYTES:
            raise LevelError(f"the level is too large: at most {MAX_BYTES:,} characters")
        text = plain_lines(text)
        flush = textwrap.dedent(text)
        return cls(
            TextMap(flush, "the level", cell, corner, _indent(text) - _indent(flush)), "the level"
        )

    def objects(self, kind: str | None = None) -> list[LevelObject]:
        """The objects of one `kind`, which is a class or a character, or all of them."""
        return self._map.objects(kind)

    def find(self, key: str | int) -> LevelObject:
        """The first object whose name, class, character or Tiled id is `key`.

        Raises `NotFoundError` if there is none.
        """
        if isinstance(self._map, TextMap) and (found := self.objects(str(key))):
            return found[0]
        things = self.objects()
        for field in ("id",) if isinstance(key, int) else ("name", "kind"):
            for thing in things:
                if key and getattr(thing, field) == key:
                    return thing
        known = sorted({word for thing in things for word in (thing.name, thing.kind) if word})
        hint = suggestion(key, known) if isinstance(key, str) else ""
        raise NotFoundError(f"{self._source} has no object {key!r}{hint}")

    def cell_at(self, point: VectorLike) -> tuple[int, int] | None:
        """The row and the column of the cell under `point`, in metres, or None outside the level.

        Rows count from the top, as in `TileLayer.tiles`. Where there are several maps, the first
        one's cells are carried on across the others.
        """
        place, grids = complex(*vector("point", point)), self._map.cells
        is_inside = abs(place) < _FARTHEST and any(cells.holds(place) for cells in grids)
        return grids[0].at(place) if is_inside else None

    def center_of(self, row: int, column: int) -> Vec2:
        """The middle of the cell in that `row` and `column`, in metres. It may lie outside."""
        row, column = whole("row", row, -(2**53)), whole("column", column, -(2**53))
        return vec(self._map.cells[0].center(row, column))

    def spawn(self, world: World, legend: Legend | None = None) -> list[int]:
        """Spawn the scenery in `world`, and call `legend[kind](world, object)` for each object.

        A character may stand for a `Tile` instead, and any kind for None, which leaves it out.
        Returns all the new entities. If anything fails, none of them is left. Raises `LevelError`
        for a kind that the legend lacks.
        """
        _check(legend)
        scenery, calls = self._map.plan(legend)
        world.despawn(last := world.spawn())

        def spawned() -> list[int]:
            entities = table_of(world).entities
            return sorted(entities[entities > last].tolist())

        place = self._source
        try:
            for components in scenery:
                world.spawn(*components)
            for function, thing in calls:
                place = thing._place
                function(world, thing)
        except BaseException as error:
            for entity in spawned():
                world.despawn(entity)
            error.add_note(f"while spawning {place}")
            raise
        if self._map.background:
            world.camera.background = self._map.background
        return spawned()


def _read(path: Path, cell: float, origin: complex, part: str | None) -> TextMap | TiledMap | Maps:
    from .documents import read_document
    from .layers import Grids
    from .ldtk import ldtk_project
    from .tiled import TiledMap
    from .worlds import tiled_world

    if (suffix := path.suffix.lower()) in _OTHER_FORMATS:
        raise LevelError(f"{path} is {_OTHER_FORMATS[suffix]}")
    kinds = ("project",) if suffix == ".ldtk" else ("map", "world", "project")
    node = read_document(path, *kinds) if suffix in _DOCUMENTS else None
    if node and node.text("type") != "map":
        return (tiled_world if node.text("type") == "world" else ldtk_project)(
            node, cell, origin, part
        )
    if part is not None:
        raise LevelError(f"{path} is a single map, so it has no part {part!r}")
    if node:
        return TiledMap(node, cell, origin, Grids())
    return TextMap(read_text(path), str(path), cell, origin, 0)


def _indent(text: str) -> int:
    """Of the first line that is not blank."""
    return len(text[: len(text) - len(text.lstrip())].rpartition("\n")[2])


def _check(legend: Any) -> None:
    if legend is None:
        return
    if not isinstance(legend, Mapping) or not all(isinstance(key, str) for key in legend):
        raise InvalidTypeError(f"a legend maps characters or classes to functions, not {legend!r}")
    for key, meaning in legend.items():
        if meaning is not None and not isinstance(meaning, Tile):
            require_arguments(f"the legend's {key!r}", meaning, "world, thing")
