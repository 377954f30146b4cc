"""Level files as one kind of tree. Tiled's XML is rearranged into the layout of its JSON."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ...ecs.errors import suggestion
from .files import LevelError, read_text

MAX_ELEMENTS = 2_000_000
MAX_DEPTH = 200
LARGEST_NUMBER = 1e12

Word = TypeVar("Word", bound=str)

_NEEDED: Any = object()
_LAYERS = ("layer", "objectgroup", "imagelayer", "group")
_LISTS = {"tileset": "tilesets", "tile": "tiles", "object": "objects", "chunk": "chunks"}
# The keys by which JSON that has no type is known.
_SIGNS = {
    "defs jsonVersion": "project",
    "layerInstances pxWid": "level",
    "frames meta": "sprite atlas (see Sheet.load)",
    "ogmoVersion": "level of Ogmo Editor",
    "automappingRulesFile": "project file of Tiled",
    "maps": "world",
    "patterns": "world",
}


@dataclass(frozen=True)
class Node:
    """One record of a file. Its values are read through checks that name the place."""

    values: dict[str, Any]
    path: Path
    trail: str = ""

    @property
    def place(self) -> str:
        line = f", line {self.values['#line']}" if "#line" in self.values else ""
        return f"{self.path}{line}{self.trail}"

    def error(self, message: str) -> LevelError:
        return LevelError(f"{self.place}: {message}")

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def _get(self, key: str, default: Any) -> Any:
        if key not in self and default is _NEEDED:
            raise self.error(f"{key} is missing")
        return self.values[key] if key in self else default

    def _refuse(self, key: str, wanted: str) -> LevelError:
        return self.error(f"{key} must be {wanted}, not {self.values[key]!r:.60}")

    def number(self, key: str, default: Any = _NEEDED, most: float = LARGEST_NUMBER) -> float:
        try:
            number = float(self._get(key, default))
        except (TypeError, ValueError, OverflowError):
            raise self._refuse(key, "a number") from None
        if key in self and not abs(number) <= most:
            raise self._refuse(key, f"a number within {most:g} of 0")
        return number

    def whole(self, key: str, default: Any = _NEEDED, low: float = 0) -> int:
        number = self.number(key, default)
        if key in self and (not number.is_integer() or number < low):
            raise self._refuse(key, "a whole number" + f" from {low} up" * math.isfinite(low))
        return int(number)

    def numbers(self, key: str, count: int) -> list[float]:
        given = self.values.get(key)
        if not isinstance(given, list) or len(given) != count:
            raise self.error(f"{key} must be {count} numbers, not {given!r:.60}")
        if all(type(one) is int and abs(one) <= LARGEST_NUMBER for one in given):
            return given
        return [Node({key: one}, self.path, self.trail).number(key) for one in given]

    def flag(self, key: str, default: bool = False) -> bool:
        word = str(self._get(key, default)).strip().lower()
        if word not in ("0", "1", "false", "true"):
            raise self._refuse(key, "true or false")
        return word in ("1", "true")

    def text(self, key: str, default: Any = "") -> str:
        value = self._get(key, default)
        if isinstance(value, (dict, list)):
            raise self._refuse(key, "text")
        return str(value)

    def choice(self, key: str, known: Collection[Word], default: Word) -> Word:
        word = self.text(key).strip().lower() or default
        if word not in known:
            raise self.error(f"unsupported {key} {word!r:.60}{suggestion(word[:60], known)}")
        return cast(Word, word)

    def color(self, key: str) -> str | None:
        """Tiled puts alpha first."""
        digits = self.text(key).removeprefix("#")
        if not re.fullmatch("|([0-9a-fA-F]{2}){3,4}", digits):
            raise self._refuse(key, "a colour, #rrggbb or #aarrggbb")
        return f"#{digits[-6:]}{digits[:-6]}".lower() if digits else None

    @property
    def kind(self) -> str:
        """An object's or tile's class, which all versions of Tiled but 1.9 call its type."""
        return self.text("class") or self.text("type")

    def child(self, key: str) -> Node:
        if not isinstance(values := self._get(key, {}), dict):
            raise self._refuse(key, "a record")
        return Node(values, self.path, self.trail)

    def children(self, key: str) -> list[Node]:
        records = self._get(key, [])
        if not isinstance(records, list) or not all(isinstance(one, dict) for one in records):
            raise self._refuse(key, "a list of records")
        noun = "property" if key == "properties" else key.removesuffix("s")
        return [
            Node(
                one, self.path, f"{self.trail}, {noun} {one.get('name') or one.get('id', n)!r:.60}"
            )
            for n, one in enumerate(records, 1)
        ]

    def properties(self) -> dict[str, Any]:
        if isinstance(plain := self.values.get("properties"), dict):  # before Tiled 1.2
            return dict(plain)
        return {one.text("name", _NEEDED): one._typed() for one in self.children("properties")}

    def _typed(self) -> Any:
        kind, value = self.text("type"), self.values.get("value")
        if kind == "class":
            return self.child("value").values if isinstance(value, dict) else self.properties()
        if kind == "list":
            return [item._typed() for item in self.children("value")]
        if kind in ("int", "object"):
            return self.whole("value", 0, -math.inf)
        if kind == "float":
            return self.number("value", 0, math.inf)
        if kind == "bool":
            return self.flag("value")
        if kind == "color":
            return self.color("value")
        return self.text("value").replace("\\", "/") if kind == "file" else self.text("value")


def read_document(path: Path, *expected: str) -> Node:
    """A document of one of these kinds, in XML or JSON whatever its suffix."""
    text, is_ldtk = read_text(path), expected[0] in ("project", "level")
    wanted = f"{'an LDtk' if is_ldtk else 'a Tiled'} {expected[0]}"
    if not (body := text.lstrip()):
        raise LevelError(f"{path} is empty")
    try:
        if body.startswith("<"):
            root = _parse_xml(body, path, text.count("\n", 0, len(text) - len(body)))
            values = _from_xml(root) | {"type": root.tag}
        else:
            values = json.loads(text, strict=False)
    except ValueError as error:
        raise LevelError(f"{path} is not {wanted} in XML or JSON: {error}") from None
    except RecursionError:
        raise LevelError(f"{path} is nested too deeply") from None
    if (found := _kind_of(values) or expected[0]) not in expected:
        raise LevelError(f"{path} holds a {found!s:.60}, not {wanted}")
    return Node(values | {"type": found}, path)


def _kind_of(values: Any) -> str:
    if not isinstance(values, dict):
        return type(values).__name__
    telling = (kind for keys, kind in _SIGNS.items() if values.keys() >= set(keys.split()))
    return next(telling, str(values.get("type") or ""))


def _parse_xml(text: str, path: Path, lines_before: int) -> Element:
    if text.count("<") > MAX_ELEMENTS:
        raise LevelError(f"{path} has over {MAX_ELEMENTS:,} tags; save its layers as CSV or Base64")
    builder, parser = TreeBuilder(), expat.ParserCreate()
    open_tags = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        open_tags.append(tag)
        if len(open_tags) > MAX_DEPTH:
            raise LevelError(f"{path} is nested too deeply: at most {MAX_DEPTH} tags")
        builder.start(tag, attributes | {"#line": str(parser.CurrentLineNumber + lines_before)})

    def doctype(_name: str, _system: object, _public: object, has_definitions: bool) -> None:
        if has_definitions:  # Tiled writes none, and they can expand without bound
            raise LevelError(f"{path} defines XML entities or attributes, which are not read")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: builder.end(open_tags.pop())
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, doctype
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        place = f"{path}, line {error.lineno + lines_before}, column {error.offset + 1}"
        raise LevelError(f"{place}: broken XML: {expat.ErrorString(error.code)}") from None
    return builder.close()


def _from_xml(element: Element) -> dict[str, Any]:
    values: dict[str, Any] = dict(element.attrib)
    if element.tag in ("property", "item") and values.get("type") == "list":
        return values | {"value": [_from_xml(item) for item in element]}
    if element.tag in ("data", "chunk") and element.find("chunk") is None:
        tiles = [tile.get("gid", "0") for tile in element]
        return values | {"data": ",".join(tiles) if tiles else element.text or ""}
    if element.tag in ("property", "item", "text") and element.text:
        values.setdefault("text" if element.tag == "text" else "value", element.text)
    for child in element:
        tag, inner = child.tag, _from_xml(child)
        if tag in _LAYERS and element.tag != "tile":
            kind = "tilelayer" if tag == "layer" else tag
            values["layers"] = _appended(values.get("layers"), inner | {"type": kind})
        elif tag in _LISTS and element.tag != "template":
            values[_LISTS[tag]] = _appended(values.get(_LISTS[tag]), inner)
        elif tag in ("properties", "animation"):
            values[tag] = inner.get("#items", [])
        elif tag in ("property", "frame"):
            values["#items"] = _appended(values.get("#items"), inner)
        elif tag in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in child.get("points", "").split())
            values[tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif tag == "image":
            names = {"source": "image", "trans": "transparentcolor"}
            values |= {names.get(key, f"image{key}"): value for key, value in inner.items()}
        elif tag == "data":
            values |= inner
        else:
            values[tag] = True if tag in ("point", "ellipse", "capsule") else inner
    return values


def _appended(records: Any, record: dict[str, Any]) -> list[Any]:
    grown = records if isinstance(records, list) else []
    grown.append(record)
    return grown
