"""AngelCode's BMFont: a descriptor, as text, XML or binary, and the pages of letters that it names.

The format is at https://www.angelcode.com/products/bmfont/doc/file_format.html.
"""

from __future__ import annotations

import html
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...ecs.fields import Array
from ..assets import AssetError, locate, stamp
from .pictures import MAX_SIDE, read

SUFFIXES = (".fnt", ".xml")
MAX_BYTES = 32 * 2**20

Record = tuple[str, dict[str, Any]]

# XML is read like the text form, since tools write letter="<" and letter="&" unescaped.
_TAG = re.compile(r"(?m)(?:^[ \t]*|<)(info|common|page|char|kerning|distanceField)\s")
_ATTRIBUTE = re.compile(r"""\b(\w+) *= *(?:"([^"\n]*)"|'([^'\n]*)'|([^\s/>]*(?:/[^\s/>]+)*))""")
_BOX = ("x", "y", "width", "height")
_BLOCKS = {
    1: ("info", "<hxB9xB", ("size", "charset", "outline")),
    2: ("common", "<HH7x4B", ("lineHeight", "base", "alphaChnl", "redChnl", "green", "blue")),
    4: ("char", "<i4H3h2B", ("id", *_BOX, "xoffset", "yoffset", "xadvance", "page", "chnl")),
    5: ("kerning", "<iih", ("first", "second", "amount")),
}
_PAGES_BLOCK = 3
_LANES = {1: 2, 2: 1, 4: 0, 8: 3}  # of RGBA, by a packed letter's `chnl`
_GLYPH_AND_OUTLINE = 2
# A font that is not Unicode numbers its letters in one of Windows' character sets.
_CODE_PAGES = {
    name: code_page
    for *names, code_page in (
        *(("ANSI", "0", "cp1252"), ("GREEK", "161", "cp1253"), ("TURKISH", "162", "cp1254")),
        *(("HEBREW", "177", "cp1255"), ("BALTIC", "186", "cp1257"), ("RUSSIAN", "204", "cp1251")),
        *(("EASTEUROPE", "238", "cp1250"), ("OEM", "255", "cp437")),
    )
    for name in names
}


class Letter(NamedTuple):
    """In the font's pixels. `left` and `top` count from the pen and from the top of the line."""

    page: int
    box: tuple[int, ...]
    lane: int | None
    """The channel that it is packed into, if it has only one."""
    left: int
    top: int
    advance: float


@dataclass(frozen=True, eq=False)
class BitmapFont:
    size: int
    line_height: int
    base: int
    letters: dict[str, Letter]
    kerning: dict[str, float]
    """By the two letters."""
    pages: dict[int, Array]
    has_outline: bool
    """Whether a lone channel holds a letter in its upper half, and an outline in its lower."""
    is_crisp: bool
    """Whether no pixel is partly covered, as in pixel art."""

    def picture_of(self, letter: Letter) -> Array:
        """RGBA bytes, white wherever the text's colour is to show in full."""
        x, y, width, height = letter.box
        pixels = self.pages[letter.page][y : y + height, x : x + width]
        if letter.lane is None:
            return pixels
        level = pixels[..., letter.lane].astype(int)
        shade, alpha = (2 * level - 255, 2 * level) if self.has_outline else (level | 255, level)
        return np.dstack([shade, shade, shade, alpha]).clip(0, 255).astype(np.uint8)


def is_bitmap_font(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_bitmap_font(path: Path) -> BitmapFont:
    """It is read again once it or a page has changed. Raises `AssetError` if it is unusable."""
    pages = page_files(path)
    return _font(path, stamp(path), tuple((n, page, stamp(page)) for n, page in pages.items()))


def page_files(path: Path) -> dict[int, Path]:
    """By their numbers. One that is not where the descriptor says may lie right beside it."""
    files = {}
    for number, name in _page_names(path, stamp(path)).items():
        beside = re.split(r"[\\/]", name)[-1]
        ways = [name] * (not re.match(r"[\\/]|\w:", name)) + [beside]
        if (file := locate([path.parent], ways)) is None:
            raise AssetError(f"the font {path} needs its page {name!r}, which is not beside it")
        files[number] = file
    return files


def _unreadable(path: Path, why: object) -> AssetError:
    return AssetError(f"{path} cannot be read as a BMFont: {why}")


@lru_cache(maxsize=32)
def _page_names(path: Path, version: object) -> dict[int, str]:
    pages = [fields for tag, fields in _records(path, version) if tag == "page"]
    if not pages or not all(str(p.get("id", 0)).isdecimal() and p.get("file") for p in pages):
        raise _unreadable(path, "it does not name its pages")
    return {int(fields.get("id", n)): fields["file"] for n, fields in enumerate(pages)}


@lru_cache(maxsize=1)
def _records(path: Path, version: object) -> list[Record]:
    from ..levels.files import read_text  # late, since levels spawn text

    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is too large: at most {MAX_BYTES >> 20} MB")
        if (data := path.read_bytes()).startswith(b"BMF"):
            return [*_binary_records(data)]
        return [*_text_records(read_text(path))]
    except struct.error:
        raise _unreadable(path, "it is cut short") from None
    except (OSError, ValueError) as error:
        raise _unreadable(path, error) from None


def _text_records(text: str) -> Iterator[Record]:
    _, *parts = _TAG.split(text)
    for tag, rest in zip(parts[::2], parts[1::2], strict=True):
        found = _ATTRIBUTE.findall(rest)[::-1]  # so that the first of a name counts
        fields = {name: double or single or bare for name, double, single, bare in found}
        if "file" in fields and text.lstrip().startswith("<"):
            fields["file"] = html.unescape(fields["file"])
        yield tag, fields


def _binary_records(data: bytes) -> Iterator[Record]:
    if (version := struct.unpack_from("B", data, 3)[0]) != 3:
        raise ValueError(f"it is of version {version}; export it again, as version 3 or as text")
    place = 4
    while place < len(data):
        kind, size = struct.unpack_from("<BI", data, place)
        (block,), place = struct.unpack_from(f"{size}s", data, place + 5), place + 5 + size
        if kind == _PAGES_BLOCK:
            for number, name in enumerate(block.rstrip(b"\0").split(b"\0")):
                yield "page", {"id": number, "file": name.decode(errors="replace")}
        elif kind in _BLOCKS:
            tag, layout, names = _BLOCKS[kind]
            is_list = tag in ("char", "kerning")
            rows = struct.iter_unpack(
                layout, block if is_list else block[: struct.calcsize(layout)]
            )
            yield from ((tag, dict(zip(names, row, strict=True))) for row in rows)


@lru_cache(maxsize=32)
def _font(path: Path, version: object, files: tuple[tuple[int, Path, object], ...]) -> BitmapFont:
    by_tag: dict[str, list[dict[str, Any]]] = {"info": [], "common": [], "char": [], "kerning": []}
    for tag, fields in _records(path, version):
        by_tag.setdefault(tag, []).append(fields)
    if "distanceField" in by_tag:
        raise _unreadable(path, "it is a distance field; export it as a plain bitmap")
    if not (by_tag["common"] and by_tag["char"]):
        raise _unreadable(path, "it has no letters, or no line height")
    pages = {number: read(file).pixels for number, file, _ in files}
    try:
        return _assembled(by_tag, pages)
    except KeyError as error:
        raise _unreadable(path, f"a line lacks {error}") from None
    except (ValueError, OverflowError) as error:
        raise _unreadable(path, error) from None


def _assembled(by_tag: dict[str, list[dict[str, Any]]], pages: dict[int, Array]) -> BitmapFont:
    info, common = (*by_tag["info"], {})[0], by_tag["common"][0]
    is_unicode = str(info.get("unicode")) == "1"
    code_page = None if is_unicode else _CODE_PAGES.get(str(info.get("charset")))
    letters = {_character(one["id"], code_page): _letter(one) for one in by_tag["char"]}
    for character, (page, (x, y, width, height), *_) in letters.items():
        rows, columns = pages[page].shape[:2] if page in pages else (-1, -1)
        if page not in pages or (width and height and not (0 <= x < columns and 0 <= y < rows)):
            raise ValueError(f"the letter {character!r} is not on its page")
    kerning = {}
    for one in by_tag["kerning"]:
        pair = _character(one["first"], code_page) + _character(one["second"], code_page)
        kerning[pair] = _number(one["amount"]) * (len(pair) == 2)
    encodings = {_whole(common.get(name, 0)) for name in ("alphaChnl", "redChnl")}
    has_outline = _whole(info.get("outline", 0)) > 0 and _GLYPH_AND_OUTLINE in encodings
    lanes = {number: _lone_lane(pixels) for number, pixels in pages.items()}
    for character, letter in letters.items():
        if letter.lane is None:
            letters[character] = letter._replace(lane=lanes[letter.page])
    used = {(letter.page, 3 if letter.lane is None else letter.lane) for letter in letters.values()}
    # One that is 0 or 255 wraps round to under 2, and an outline is 127.
    levels = (pages[page][..., lane] + np.uint8(1) for page, lane in used)
    is_crisp = all(((one < 2) | (one == 128)).all() for one in levels)
    line_height = _whole(common["lineHeight"])
    if not (size := abs(_whole(info.get("size", 0))) or line_height) > 0 < line_height:
        raise ValueError(f"its line height is {line_height}")
    base = _whole(common.get("base", line_height))
    return BitmapFont(size, line_height, base, letters, kerning, pages, has_outline, is_crisp)


def _lone_lane(pixels: Array) -> int | None:
    """The channel that holds the letters, on a page that has no colours of its own.

    Such a page is opaque and grey, or has four equal channels, or is black where it is not clear.
    """
    red, green, blue, alpha = np.moveaxis(pixels, 2, 0)
    if (red != green).any() or (red != blue).any():
        return None
    if alpha.min() == 255:
        return 0
    return 3 if (red == alpha).all() or not red[alpha > 0].any() else None


def _letter(fields: dict[str, Any]) -> Letter:
    box = tuple(max(_whole(fields[name]), 0) for name in _BOX)
    left, top, page, channel = (
        _whole(fields.get(name, 0)) for name in ("xoffset", "yoffset", "page", "chnl")
    )
    return Letter(page, box, _LANES.get(channel), left, top, _number(fields["xadvance"]))


def _character(number: Any, code_page: str | None) -> str:
    if not 0 <= (code := int(number)) <= 0x10FFFF:
        return ""  # BMFont numbers its box for missing letters -1
    if code_page and code < 256:
        return bytes([code]).decode(code_page, "ignore") or chr(code)
    return chr(code)


def _number(value: Any) -> float:
    """Some tools write fractions of a pixel."""
    if not abs(number := float(value)) <= MAX_SIDE:
        raise ValueError(f"{value} is too large: at most {MAX_SIDE} pixels")
    return number


def _whole(value: Any) -> int:
    return round(_number(value))
