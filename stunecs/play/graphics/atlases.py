"""Packed frames: Aseprite's and TexturePacker's JSON, Kenney's XML, and animated images."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...ecs.fields import Array
from .. import exported
from ..assets import AssetError, locate
from .pictures import MAX_SIDE, Picture, opened, read

MAX_BYTES = 2**25
MAX_FRAMES = 50_000
MAX_PIXELS = MAX_SIDE * MAX_SIDE
_USUAL_MILLISECONDS = 100


class Frame(NamedTuple):
    name: str
    pixels: Array
    milliseconds: int = _USUAL_MILLISECONDS


class Atlas(Picture):
    """The frames upright and untrimmed, packed anew. `boxes` are left, top, width and height."""

    boxes: Array
    names: tuple[str, ...]
    milliseconds: tuple[int, ...]
    animations: dict[str, list[int]]
    sources: tuple[Path, ...]


def read_atlas(path: Path) -> Atlas:
    animations: dict[str, list[int]] = {}
    sources: list[Path] = []
    try:
        if path.suffix.lower() not in (".json", ".xml"):
            frames = frames_of_image(path)
        elif path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES >> 20} MB")
        elif path.suffix.lower() == ".xml":
            frames = _bounded(path, _of_xml(path, sources))
        else:
            document = json.loads(path.read_bytes())
            frames = _bounded(path, _of_json(path, document, sources))
            animations = _tagged(document, [frame.name for frame in frames])
        atlas = _packed(frames)
    except AssetError:
        raise
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
        SyntaxError,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise AssetError(f"{path} cannot be read as an atlas: {cause}") from None
    vars(atlas).update(animations=_numbered(atlas.names) | animations, sources=tuple(sources))
    return atlas


def _bounded(path: Path, frames: Iterator[Frame]) -> list[Frame]:
    kept, pixels = [], 0
    for frame in frames:
        kept.append(frame)
        if (pixels := pixels + frame.pixels.size // 4) > MAX_PIXELS or len(kept) > MAX_FRAMES:
            raise ValueError(f"it has over {MAX_FRAMES:,} frames or {MAX_PIXELS:,} pixels")
    if not kept:
        raise ValueError("it has no frames")
    return kept


def frames_of_image(path: Path) -> list[Frame]:
    return _bounded(path, _of_animated_image(path))


def _of_animated_image(path: Path) -> Iterator[Frame]:
    if exported.IN_BROWSER:
        for number, (name, delay) in enumerate(exported.frames_of(path)):
            yield Frame(str(number), exported.pixels_of(name), delay)
        return
    from PIL import ImageSequence

    with opened(path) as file:
        for number, image in enumerate(ImageSequence.Iterator(file)):
            pixels, delay = Picture(image).pixels, round(image.info.get("duration", 0))
            # As browsers do, since many GIFs say 0 or 10 ms.
            yield Frame(str(number), pixels, delay if delay > 10 else _USUAL_MILLISECONDS)


def _image_of(path: Path, name: str | None, sources: list[Path]) -> Array:
    """Exporters often name a file that has since been renamed along with the atlas."""
    named = (name or "").replace("\\", "/")
    choices = named.lstrip("/"), Path(named).name, f"{path.stem}.png"
    if (image := locate([path.parent], choices)) is None:
        raise ValueError(f"its image {name!r} is not beside it")
    sources.append(image)
    pixels: Array = read(image).pixels
    return pixels


def _cut(name: str, pixels: Array, box: list[Any], turned: bool, trim: list[Any] | None) -> Array:
    """`box` is where it lies, and `trim` its place in the whole frame and that frame's size."""
    x, y, width, height = map(int, map(float, box))
    if min(x, y, width, height) < 0 or x + width > pixels.shape[1] or y + height > len(pixels):
        raise ValueError(f"the frame {name!r} lies outside its image")
    cut = np.rot90(pixels[y : y + height, x : x + width], int(turned))
    left, top, *size = [int(float(one)) for one in trim] if trim else (0, 0, *cut.shape[1::-1])
    if not (0 < min(size) <= max(size) <= MAX_SIDE and left >= 0 <= top):
        raise ValueError(f"the frame {name!r} has the size {size} and the offset {left, top}")
    whole = np.zeros((size[1], size[0], 4), np.uint8)
    part = whole[top : top + len(cut), left : left + cut.shape[1]]
    part[:] = cut[: len(part), : part.shape[1]]
    return whole


def _of_json(path: Path, document: Any, sources: list[Path]) -> Iterator[Frame]:
    for sheet in document.get("textures") or [document | document.get("meta", {})]:
        entries = sheet["frames"]
        pixels = _image_of(path, sheet.get("image"), sources)
        if isinstance(entries, list):
            entries = [(entry.get("filename", str(n)), entry) for n, entry in enumerate(entries)]
        for name, entry in entries.items() if isinstance(entries, dict) else entries:
            box, turned, trim = entry["frame"], bool(entry.get("rotated")), None
            if "spriteSourceSize" in entry and (size := entry.get("sourceSize")):
                trim = [entry["spriteSourceSize"][k] for k in "xy"] + [size["w"], size["h"]]
            cut = _cut(name, pixels, [box[k] for k in ("xyhw" if turned else "xywh")], turned, trim)
            yield Frame(str(name), cut, max(int(entry.get("duration", _USUAL_MILLISECONDS)), 1))


def _of_xml(path: Path, sources: list[Path]) -> Iterator[Frame]:
    from xml.etree import ElementTree

    if b"<!ENTITY" in (data := path.read_bytes()).replace(b"\0", b""):
        raise ValueError("it defines XML entities, which are not read")
    root = ElementTree.fromstring(data)
    pixels = _image_of(path, root.get("imagePath"), sources)
    for entry in (one.attrib for one in root.iter("SubTexture")):
        box, trim = [entry[key] for key in ("x", "y", "width", "height")], None
        if "frameWidth" in entry:
            shift = [-float(entry.get(key, 0)) for key in ("frameX", "frameY")]
            trim = [*shift, entry["frameWidth"], entry["frameHeight"]]
        yield Frame(
            entry["name"], _cut(entry["name"], pixels, box, entry.get("rotated") == "true", trim)
        )


def _tagged(document: Any, names: list[str]) -> dict[str, list[int]]:
    """Aseprite's tags, and TexturePacker's lists."""
    numbers = {name: number for number, name in enumerate(names)}
    found = {
        key: [numbers[one] for one in row] for key, row in document.get("animations", {}).items()
    }
    for tag in document.get("meta", {}).get("frameTags", ()):
        if not 0 <= tag["from"] <= tag["to"] < len(names):
            raise ValueError(f"the tag {tag['name']!r} names frames that it lacks")
        frames, way = [*range(tag["from"], tag["to"] + 1)], tag.get("direction", "")
        frames = frames[::-1] if "reverse" in way else frames
        found[tag["name"]] = frames + frames[-2:0:-1] * ("pingpong" in way)
    return found


def _numbered(names: tuple[str, ...]) -> dict[str, list[int]]:
    """walk_1.png, walk_2.png and so on make the animation "walk"."""
    rows: dict[str, list[tuple[int, int]]] = {}
    for index, name in enumerate(names):
        if match := re.fullmatch(r"(.*?)[ _/-]?(\d{1,9})(\.\w+)?", name[-300:]):
            rows.setdefault(match[1], []).append((int(match[2]), index))
    return {stem: [index for _, index in sorted(row)] for stem, row in rows.items() if stem}


def _packed(frames: list[Frame]) -> Atlas:
    """On shelves, the tallest first."""
    boxes = np.array([(0, 0, *frame.pixels.shape[1::-1]) for frame in frames])
    side = math.isqrt(int((boxes[:, 2] * boxes[:, 3]).sum() * 1.1))
    width, x, top, bottom = min(max(side, boxes[:, 2].max()), MAX_SIDE), 0, 0, 0
    for index in np.argsort(-boxes[:, 3], kind="stable").tolist():
        if x + boxes[index, 2] > width:
            x, top = 0, bottom
        boxes[index, :2] = x, top
        x, bottom = x + boxes[index, 2], max(bottom, top + boxes[index, 3])
    if bottom > MAX_SIDE:
        raise ValueError(f"its frames do not fit in {MAX_SIDE} pixels a side")
    pixels = np.zeros((bottom, width, 4), np.uint8)
    for (left, top, across, down), frame in zip(boxes.tolist(), frames, strict=True):
        pixels[top : top + down, left : left + across] = frame.pixels
    names, _, milliseconds = zip(*frames, strict=True)
    vars(atlas := Atlas(pixels)).update(boxes=boxes, names=names, milliseconds=milliseconds)
    return atlas
