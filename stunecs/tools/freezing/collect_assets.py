"""Which of a game's files go into its frozen program."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from ...ecs.callers import is_framework
from ...native import sources
from ...native.loader import find
from ...native.platforms import host
from ...play.assets import SUFFIXES, subfolders

_TILED_PARTS = {".tsx", ".tsj", ".tx", ".tj"}
# Beside the source, these are more likely notes or settings than levels, and may be private.
_AMBIGUOUS = {".json", ".txt"}
_LOOSE = {suffix for kind in SUFFIXES for suffix in SUFFIXES[kind]} - _AMBIGUOUS | _TILED_PARTS
_FOLDERS = {folder for kind in SUFFIXES for folder in subfolders(kind)}


def game_files(graph: Any) -> list[tuple[str, str]]:
    """Each file that `find_asset` could want, with its folder in the frozen program.

    `graph` is PyInstaller's graph of the program's modules.
    """
    return sorted(
        {
            (str(file), str(place / file.parent.relative_to(home).as_posix()))
            for home, place in set(_homes(graph))
            for file in assets_in(home)
        }
    )


def library_files() -> list[tuple[str, str]]:
    """The compiled kernels, in each variant since the player's processor is unknown."""
    files = [find(target.package, target.variant) for target in sources.targets([host()])]
    return [(str(file), file.parent.relative_to(sources.ROOT).as_posix()) for file in files]


def _homes(graph: Any) -> Iterator[tuple[Path, PurePosixPath]]:
    """The folders of the scripts and of each package that uses stunecs, and where they will be."""
    nodes = [node for node in graph.iter_graph() if str(node.filename).endswith((".py", ".pyw"))]
    users = {
        _package(importer.identifier)
        for node in nodes
        if _package(node.identifier) == "stunecs"
        for importer in graph.incoming(node)
        if importer is not None
    }
    for node in nodes:
        file, name = Path(node.filename), node.identifier
        if type(node).__name__ == "Script":
            if "rthooks" not in file.parts:  # PyInstaller's own start-up scripts
                yield file.parent, PurePosixPath()
        elif _package(name) in users and not is_framework(name):
            parts = name.split(".")
            yield file.parent, PurePosixPath(*(parts if file.stem == "__init__" else parts[:-1]))


def _package(module: str) -> str:
    return module.partition(".")[0]


def assets_in(home: Path) -> Iterator[Path]:
    loose = [file for file in home.iterdir() if file.suffix.lower() in _LOOSE]
    for file in [*loose, *(file for folder in _FOLDERS for file in (home / folder).rglob("*"))]:
        is_hidden = any(part.startswith(".") for part in file.relative_to(home).parts)
        if file.is_file() and not is_hidden and file.suffix not in (".py", ".pyc"):
            yield file
