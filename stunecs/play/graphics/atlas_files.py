"""The text files in which packers say where frames lie, read into one kind of record."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..assets import locate

MAX_BYTES = 2**25
MAX_FILES = 100
SUFFIXES = (".json", ".xml", ".plist", ".atlas", ".tpsheet")
USUAL_MILLISECONDS = 100


@dataclass(frozen=True)
class Page:
    """An image that frames are cut from."""

    path: Path
    is_premultiplied: bool = False


@dataclass
class Entry:
    """One frame. Lengths are pixels, from the top left."""

    name: str
    page: Page
    corner: Sequence[Any]
    size: Sequence[Any]
    """Of what is packed, when that is upright."""
    turns: int = 0
    """The quarter turns counter-clockwise that bring it upright."""
    trim: Sequence[Any] | None = None
    """The left and top of what is packed within the whole frame, and that frame's size."""
    pivot: Sequence[Any] | None = None
    """In shares of the whole frame."""
    mesh: tuple[Sequence[Any], Sequence[Any]] | None = None
    """For one packed as a polygon: points of the page, and their indices by threes."""
    milliseconds: int = USUAL_MILLISECONDS


@dataclass
class Description:
    """`tags` and `slices` are laid out as in Aseprite's JSON. `lists` name frames."""

    entries: list[Entry] = field(default_factory=list)
    tags: list[Any] = field(default_factory=list)
    slices: list[Any] = field(default_factory=list)
    lists: dict[str, list[str]] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    """The text files that it was read from."""

    @property
    def sources(self) -> tuple[Path, ...]:
        return *self.files, *dict.fromkeys(entry.page.path for entry in self.entries)


def described(path: Path) -> Description:
    """With the other files of a multipack. A broken file raises one of many built-in errors."""
    whole, budget = Description(files=[path]), MAX_BYTES
    for file in whole.files:  # which may grow meanwhile
        if (budget := budget - file.stat().st_size) < 0 or len(whole.files) > MAX_FILES:
            raise ValueError(f"it is over {MAX_BYTES >> 20} MB or {MAX_FILES} files")
        data, suffix = file.read_bytes(), file.suffix.lower()
        if suffix in (".xml", ".plist"):
            if b"<!ENTITY" in data.replace(b"\0", b""):
                raise ValueError("it defines XML entities, which are not read")
            is_plist = suffix == ".plist" or b"<plist" in data[:1000]
            whole.entries += _of_plist(file, data) if is_plist else _of_xml(file, data)
        elif suffix == ".atlas":
            whole.entries += _of_libgdx(file, data.decode("utf-8-sig"))
        else:
            _add_json(whole, file, json.loads(data))
    return whole


def _page(path: Path, name: str | None, is_premultiplied: Any = False) -> Page:
    """Exporters often name an image that has since been renamed along with the atlas."""
    named = (name or "").replace("\\", "/")
    choices = named.lstrip("/"), Path(named).name, f"{path.stem}.png"
    if (image := locate([path.parent], choices)) is None:
        raise ValueError(f"its image {name!r} is not beside it")
    return Page(image, bool(is_premultiplied))


def _add_json(whole: Description, path: Path, document: Any) -> None:
    """JSON as a hash or an array, and its dialects for Aseprite, Phaser, PixiJS and Godot."""
    meta = document.get("meta") or {}
    for sheet in document.get("textures") or [document | meta]:
        entries = sheet["sprites" if "sprites" in sheet else "frames"]
        page = _page(path, sheet.get("image"))
        if isinstance(entries, list):
            pairs = [(entry.get("filename", n), entry) for n, entry in enumerate(entries)]
        else:
            pairs = entries.items()
        whole.entries += [_json_entry(str(name), page, entry) for name, entry in pairs]
    whole.tags += meta.get("frameTags") or ()
    whole.slices += meta.get("slices") or ()
    whole.lists = (document.get("animations") or {}) | whole.lists
    for name in (meta.get("related_multi_packs") or [])[: MAX_FILES + 1]:
        other = locate([path.parent], [name])  # a game may ship only some of them
        if other and other.resolve() not in map(Path.resolve, whole.files):
            whole.files.append(other)


def _json_entry(name: str, page: Page, record: Any) -> Entry:
    box = record["region" if "region" in record else "frame"]
    entry = Entry(name, page, (box["x"], box["y"]), (box["w"], box["h"]))
    entry.turns = int(record.get("rotated") in (True, "true"))
    entry.milliseconds = max(int(record.get("duration", USUAL_MILLISECONDS)), 1)
    if (inner := record.get("spriteSourceSize")) and (size := record.get("sourceSize")):
        entry.trim = inner["x"], inner["y"], size["w"], size["h"]
    elif margin := record.get("margin"):
        entry.trim = margin["x"], margin["y"], box["w"] + margin["w"], box["h"] + margin["h"]
    if pivot := record.get("anchor") or record.get("pivot"):
        entry.pivot = pivot["x"], pivot["y"]
    if record.get("triangles") and record.get("verticesUV"):
        entry.mesh = record["verticesUV"], record["triangles"]
    return entry


def _of_xml(path: Path, data: bytes) -> Iterator[Entry]:
    """Starling's, which Kenney uses, and TexturePacker's generic XML."""
    from xml.etree import ElementTree

    # Flash declares UTF-16 in files that are UTF-8.
    root = ElementTree.fromstring(data.replace(b' encoding="UTF-16"', b"", 1))
    if root.tag != "TextureAtlas" and root.find(".//SubTexture") is None:
        raise ValueError(f"it holds a <{root.tag:.60}>, not a <TextureAtlas>")
    page = _page(path, root.get("imagePath"))
    pivots: dict[str, tuple[float, float]] = {}
    for one in (element.attrib for element in root.iter("SubTexture")):
        entry = _xml_entry(page, one, "name", "width", "height", one.get("rotated") == "true")
        width, height = (float(one.get(key) or 0) for key in ("frameWidth", "frameHeight"))
        if width and height:
            entry.trim = *(-float(one.get(key, 0)) for key in ("frameX", "frameY")), width, height
        else:
            width, height = map(float, entry.size)
        # Adobe Animate gives the pivot only for the first frame of a numbered series.
        series = entry.name.rstrip("0123456789")
        if "pivotX" in one or "pivotY" in one:
            pivots[series] = float(one.get("pivotX", 0)), float(one.get("pivotY", 0))
        if series in pivots and width and height:
            entry.pivot = pivots[series][0] / width, pivots[series][1] / height
        yield entry
    for element in root.iter("sprite"):
        one = element.attrib
        entry = _xml_entry(page, one, "n", "w", "h", one.get("r") == "y")
        if "oW" in one:
            entry.trim = one.get("oX", 0), one.get("oY", 0), one["oW"], one["oH"]
        if "pX" in one:
            entry.pivot = one["pX"], one["pY"]
        if points := element.findtext("verticesUV"):
            entry.mesh = points.split(), element.findtext("triangles", "").split()
        yield entry


def _xml_entry(page: Page, one: Any, name: str, width: str, height: str, turned: bool) -> Entry:
    """XML gives the size as it lies on the page."""
    size = (one[height], one[width]) if turned else (one[width], one[height])
    return Entry(one[name], page, (one["x"], one["y"]), size, int(turned))


def _of_plist(path: Path, data: bytes) -> Iterator[Entry]:
    """Cocos2d's formats 0 to 3. Their offsets are between middles, with y up."""
    import plistlib

    document = plistlib.loads(data)
    meta = document.get("metadata", {})
    page = _page(path, meta.get("textureFileName"), meta.get("premultiplyAlpha"))
    for name, one in document["frames"].items():
        if "x" in one:
            x, y, width, height = (one[key] for key in ("x", "y", "width", "height"))
            shift = [one.get(key, 0) for key in ("offsetX", "offsetY")]
            whole = [abs(one.get("originalWidth", width)), abs(one.get("originalHeight", height))]
        else:
            x, y, width, height = _numbers(one.get("textureRect") or one["frame"])
            shift = _numbers(one.get("spriteOffset") or one.get("offset", "0 0"))
            whole = _numbers(one.get("spriteSourceSize") or one.get("sourceSize", ""))
        across, down = whole if whole and all(whole) else (width, height)
        trim = (across - width) / 2 + shift[0], (down - height) / 2 - shift[1], across, down
        turns = int(bool(one.get("textureRotated") or one.get("rotated")))
        anchor = _numbers(one.get("anchor", "0.5 0.5"))
        mesh = (one["verticesUV"].split(), one["triangles"].split()) if "triangles" in one else None
        for alias in (name, *one.get("aliases", ())):
            pivot = anchor[0], 1 - anchor[1]
            yield Entry(alias, page, (x, y), (width, height), turns, trim, pivot, mesh)


def _numbers(text: str) -> list[float]:
    return [float(word) for word in re.split(r"[{},\s]+", text) if word]


def _of_libgdx(path: Path, text: str) -> Iterator[Entry]:
    """The old and the new layout. A page follows a blank line, and offsets have y up."""
    records: list[tuple[str, bool, dict[str, str]]] = []
    is_page = True
    for line in map(str.strip, text.splitlines()):
        key, colon, value = line.partition(":")
        if colon and records:
            records[-1][2][key.strip()] = value.strip()
        elif not colon:
            records += [(line, is_page, {})] if line else []
            is_page = not line
    page = Page(path)
    for name, is_page, one in records:
        if is_page:
            page = _page(path, name, one.get("pma") == "true")
            continue
        x, y, width, height = _numbers(one.get("bounds") or f"{one['xy']},{one['size']}")
        old = f"{one.get('offset', '0,0')},{one.get('orig', f'{width},{height}')}"
        left, bottom, across, down = _numbers(one.get("offsets", old))
        degrees = {"true": 90, "false": 0}.get(word := one.get("rotate", "0"), word)
        name += f"_{one['index']}" if int(one.get("index", -1)) >= 0 else ""
        trim = left, down - height - bottom, across, down
        yield Entry(name, page, (x, y), (width, height), -int(degrees) // 90, trim)
