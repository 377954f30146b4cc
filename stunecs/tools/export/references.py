"""The files that a level, an atlas or a table of data refers to."""

import html
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...play.assets import AssetError, locate
from ...play.graphics import aseprite
from ...play.graphics.atlas_files import described
from ...play.graphics.atlases import BROKEN
from ...play.graphics.bitmap_fonts import page_files
from ...play.levels.files import LevelError, read_text
from .kinds import LINKING, MEDIA, PLAIN

_TEXT = (*LINKING, ".txt", ".csv", ".tsv", ".toml", ".yaml", ".yml", ".ini", ".cfg")
_LINKED = (*MEDIA, *PLAIN, ".csv", *aseprite.SUFFIXES)
_QUOTED_NAME = re.compile(r"""["']([^"<>\n]{1,300}?\.\w{2,8})["']""")
_SEPARATOR = re.compile(r"""["',;:=<>\[\]\t\n]""")


def text_in(file: Path) -> str:
    """Empty unless it is of a kind that may refer to files."""
    with suppress(LevelError):
        return read_text(file) if file.suffix.lower() in _TEXT else ""
    return ""


def linked_files(file: Path, text: str) -> Iterator[tuple[Path, int]]:
    """The files that a level, an atlas or a font names from its own folder, each with its line."""
    if file.suffix.lower() == ".fnt":
        with suppress(AssetError):  # `Media` refuses a font that is broken
            yield from ((Path(os.path.normpath(page)), 1) for page in page_files(file).values())
    if file.suffix.lower() not in LINKING:
        return
    if file.suffix.lower() in (".plist", ".atlas"):  # which do not quote their names
        with suppress(*BROKEN):
            yield from ((Path(os.path.normpath(path)), 1) for path in described(file).sources[1:])
        return
    is_plain, seen = file.suffix.lower() in PLAIN, set()
    for found in _QUOTED_NAME.finditer(text):
        name = _unescaped(found[1]).replace("\\", "/")
        if name not in seen and name.lower().endswith(_LINKED):
            seen.add(name)
            # An atlas whose image is not where it says looks beside itself.
            beside = [name.lstrip("/"), name.rpartition("/")[2]] * is_plain
            if path := locate([file.parent], [*beside[:1], name, *beside[1:]]):
                yield Path(os.path.normpath(path)), text.count("\n", 0, found.start()) + 1
    if is_plain and (twin := locate([file.parent], [f"{file.stem}.png"])):
        yield twin, 1
    if file.suffix.lower() == ".world":
        yield from ((path, 1) for path in _maps_of_world(file, text))


def _unescaped(name: str) -> str:
    """As XML or JSON wrote it."""
    with suppress(ValueError):
        name = json.loads(f'"{name}"') if re.search(r"\\[\\/u]", name) else name
    return html.unescape(name)


def _maps_of_world(file: Path, text: str) -> Iterator[Path]:
    """Tiled lets a world choose its maps by regular expressions."""
    with suppress(ValueError, TypeError, KeyError, re.error):
        for pattern in json.loads(text)["patterns"]:
            for path in sorted(file.parent.iterdir()):
                is_map = path.suffix.lower() in LINKING and path.is_file()
                if is_map and re.search(pattern["regexp"], path.name):
                    yield path


def values_in(file: Path, text: str) -> set[str]:
    """Its strings and cells, which the game may give to stunecs as the names of media.

    Of plain text only words with a suffix count, since a list of words would match any picture.
    """
    if file.suffix.lower() == ".txt":
        return {word for word in re.findall(r"[\w/.-]+", text) if word.lower().endswith(MEDIA)}
    cells = {cell.strip().removeprefix("- ") for cell in _SEPARATOR.split(text)}
    return {_unescaped(cell) for cell in cells if 0 < len(cell) <= 300 and not cell.isdigit()}
