"""Finds a game's files by name, beside its source file, whatever the working folder."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product
from pathlib import Path
from typing import Any

from ..ecs.callers import calling_files
from ..ecs.errors import InvalidTypeError, StunecsError, suggestion
from ..history.container import SaveError, require, text
from ..history.encoding import VALUE_CODECS, ValueCodec
from ..history.type_registry import TypeRegistry

SUFFIXES = {
    "image": (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp"),
    "font": (".ttf", ".otf", ".ttc", ".fnt"),
    "sound": (".wav", ".ogg", ".mp3", ".flac"),
    "level": (".tmx", ".tmj", ".json", ".txt", ".ldtk", ".world"),
    "atlas": (
        *(".json", ".xml", ".plist", ".atlas", ".tpsheet"),
        *(".gif", ".webp", ".png", ".aseprite", ".ase"),
    ),
}


class AssetError(StunecsError, OSError):
    """A file that a game needs is broken, too large or not there."""


class MissingAssetError(AssetError, FileNotFoundError):
    """No file has that name."""


class Asset(str):
    """A file's name as the game gave it, which is all a save needs, and where it was found."""

    path: Path


def find_asset(name: Any, kind: str, also: Iterable[str] = ()) -> Asset:
    """Look for an `"image"`, `"font"`, `"sound"` or `"level"`. The suffix may be left out.

    It may lie beside the calling file or the main program, or there in `assets/` or in a
    folder named after the kind, such as `images/`. Letter case counts only where it tells two
    files apart. `also` are other names worth suggesting.
    """
    if isinstance(name, Asset):
        return name
    if not isinstance(name, (str, os.PathLike)) or not str(name):
        raise InvalidTypeError(f"expected the name of a file with the {kind}, not {name!r}")
    return _find(os.fspath(name), kind, calling_files(), tuple(also))


FOUND: set[Path] = set()
"""The files that have been asked for, which live reload takes from here to watch."""
MISSING: list[Any] = []
"""The arguments of `locate` for the last file that was not found, which live reload waits for."""


def stamp(path: Path) -> tuple[int, ...]:
    """What changes when a file is written, for caches to go by. Empty if it is not there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino


def kind_of(path: Path) -> str:
    """Any other file that a level names counts as part of it."""
    known = (kind for kind, suffixes in SUFFIXES.items() if path.suffix.lower() in suffixes)
    return "source" if path.suffix in (".py", ".pyw") else next(known, "level")


def forget_names() -> None:
    _find.cache_clear()


def subfolders(kind: str) -> tuple[str, ...]:
    """Where files of a kind may lie, besides right beside the source."""
    kind = "image" if kind == "atlas" else kind
    return "assets", f"{kind}s", f"assets/{kind}s"


def folded(name: str) -> str:
    """The same for names that differ only in letter case, or in how an accent is encoded."""
    return unicodedata.normalize("NFC", name).casefold()


def locate(folders: Iterable[Path], names: Iterable[str]) -> Path | None:
    """The first file that has one of the `names` in one of the `folders`, spelled as on the disk.

    A name may have subfolders in it, with either kind of slash. If none is there as it is written,
    letter case is ignored. This compares the folders' listings, because some file systems ignore
    case and others do not, and a game must find the same file on all of them.
    """
    choices = [*product(folders, (Path(name.replace("\\", "/")) for name in names))]
    for _ in range(2):
        for exactly in (True, False):
            for folder, way in choices:
                if path := next(filter(os.path.isfile, _spellings(folder, way, exactly)), None):
                    return path
        _listing.cache_clear()  # a folder's time is too coarse to show every new file
    return None


def _spellings(folder: Path, way: Path, exactly: bool) -> list[Path]:
    paths = [folder]
    for part in way.parts:
        paths = [path / name for path in paths for name in _entries_like(path, part, exactly)]
    return paths


def _entries_like(folder: Path, name: str, exactly: bool) -> list[str]:
    # No listing has "..", a drive or a short name of Windows, and some folders cannot be listed.
    alike = _listing(folder, stamp(folder)).get(folded(name), [name])
    if exactly:
        wanted = unicodedata.normalize("NFC", name)
        alike = [other for other in alike if unicodedata.normalize("NFC", other) == wanted]
    return sorted(alike, key=name.__ne__)


@lru_cache(maxsize=256)
def _listing(folder: Path, version: object) -> dict[str, list[str]]:
    """The names in a folder, by their folded form."""
    names: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        for name in sorted(os.listdir(folder)):
            names.setdefault(folded(name), []).append(name)
    return names


@lru_cache(maxsize=4096)
def _find(name: str, kind: str, sources: tuple[str, ...], also: tuple[str, ...]) -> Asset:
    homes = list(dict.fromkeys(Path(source).resolve().parent for source in sources))
    relative = name.replace("\\", "/")
    ways = dict.fromkeys(
        os.path.join(subfolder, relative + suffix)
        for subfolder in ("", *subfolders(kind))
        for suffix in ("", *SUFFIXES[kind])
    )
    if path := locate(homes, ways):
        return _found(name, path)
    MISSING[:] = homes, ways
    folders = [home / subfolder for home in homes for subfolder in ("", *subfolders(kind))]
    known = [*also, *_neighbours(folders, Path(relative).parent, kind)]
    place = (
        "" if Path(relative).is_absolute() else f" in {homes[0]} or its assets or {kind}s folder"
    )
    raise MissingAssetError(f"there is no {kind} {name!r}{place}{suggestion(relative, known)}")


def _found(name: str, path: Path) -> Asset:
    asset = Asset(name)
    asset.path = path
    FOUND.add(path)
    return asset


def _neighbours(folders: list[Path], within: Path, kind: str) -> Iterator[str]:
    for folder in folders:
        if os.path.isdir(folder / within):
            for path in islice((folder / within).glob("*"), 5000):
                if path.suffix.lower() in SUFFIXES[kind]:
                    yield (within / path.name).as_posix()


def _write(asset: Asset, names: TypeRegistry) -> list[str]:
    """With a module of the game and the way from its folder, so that the game may be moved."""
    for folder in asset.path.parents:
        if folder in names.folders:
            return [str(asset), names.folders[folder][0], asset.path.relative_to(folder).as_posix()]
    return [str(asset), "", ""]


def _read(names: TypeRegistry, name: str, module: str, way: str) -> Asset:
    # Merely looking at such a path makes Windows call another machine.
    require(not any(text(p).replace("\\", "/").startswith("//") for p in (name, way)), name)
    # That module may be a script that is not running now, so the others are tried too.
    folders = sorted(names.folders, key=lambda folder: module not in names.folders[folder])
    for folder in folders if module else ():
        if path := locate([folder], [way]):
            return _found(name, path)
    for kind in ("image", "sound", "font", "level"):
        with suppress(FileNotFoundError):
            return find_asset(name, kind)
    raise SaveError(f"it needs the file {name!r}, which is not beside the game")


VALUE_CODECS[Asset] = ValueCodec("asset", _write, _read)
