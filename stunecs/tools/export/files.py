"""Which files a game needs besides its code: those in the usual places, and those that it names."""

from __future__ import annotations

import ast
import html
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...play.assets import SUFFIXES
from ...play.levels.files import LevelError, find_beside, read_text
from ..freezing.collect_assets import assets_in
from .errors import refuse
from .folder import MARKER
from .game import Game, Module, shown, text_of

MAX_FILES = 20_000
MAX_BYTES = 2**30

LINKING = (
    ".tmx",
    ".tmj",
    ".tsx",
    ".tsj",
    ".tx",
    ".tj",
    ".ldtk",
    ".ldtkl",
    ".world",
    ".json",
    ".xml",
)
"""Levels and atlases, which name other files."""
_KNOWN = tuple(dict.fromkeys(suffix for kind in SUFFIXES.values() for suffix in kind))
_LINKED = (*_KNOWN, *LINKING, ".ase", ".aseprite")
_QUOTED_NAME = re.compile(r"""["']([^"<>\n]{1,300}?\.\w{2,8})["']""")
_CODE = (".py", ".pyw", ".pyc")


def files_of(game: Game) -> list[Path]:
    """Its modules, and then its assets."""
    found: dict[Path, None] = {}
    problems: list[str] = []

    def add(path: Path, place: str) -> None:
        if not path.is_relative_to(game.root):
            problems.append(f"{place}: {path} lies outside {game.root}; move it in")
        elif path not in found and _may_go(path, game.root):
            found[path] = None
            waiting.append(path)

    waiting: list[Path] = []
    for module in game.modules:
        if module is game.entry or module.tree.body[bool(ast.get_docstring(module.tree)) :]:
            for path in assets_in(module.path.parent):
                add(path, "")
        for path, node in _named_in_code(game, module):
            add(path, module.place_of(node))
    for file in waiting:
        for path, line in (
            _named_in_level(file, game.root) if file.suffix.lower() in LINKING else ()
        ):
            add(path, f"{shown(file)}:{line}")
    if len(found) > MAX_FILES or sum(path.stat().st_size for path in found) > MAX_BYTES:
        problems.append(f"it has over {MAX_FILES:,} files or {MAX_BYTES >> 20} MB")
    refuse(f"{game.name} cannot be packed", problems)
    return [*sorted(module.path for module in game.modules), *sorted(found)]


def _may_go(path: Path, root: Path) -> bool:
    """Nothing hidden, no code that is not imported, and no earlier export."""
    way = path.relative_to(root)
    is_exported = any((root / folder / MARKER).exists() for folder in way.parents[:-1])
    return not (is_exported or path.suffix in _CODE or any(p.startswith(".") for p in way.parts))


def _named_in_code(game: Game, module: Module) -> Iterator[tuple[Path, ast.AST]]:
    """A string names a file, or a whole folder if it is plainly the start of a path."""
    homes = dict.fromkeys([module.path.parent, game.entry.path.parent])
    nodes = list(ast.walk(module.tree))
    folders = {id(node) for node in _open_ended(nodes)}
    inner = {id(part) for node in nodes if _joined(node) for part in ast.iter_child_nodes(node)}
    for node in nodes:
        name = _joined(node) or text_of(node)
        if not name or len(name) > 300 or id(node) in inner:
            continue
        name = name.replace("\\", "/")
        if id(node) in folders and isinstance(node, ast.Constant) and "/" in name:
            name = name.rpartition("/")[0]
        for path in (Path(os.path.normpath(home / name)) for home in homes):
            if id(node) in folders and os.path.isdir(path) and _is_below(path, homes):
                files = [file for file in path.rglob("*") if file.is_file()]
            else:
                files = [Path(f"{path}{suffix}") for suffix in ("", *_KNOWN)]
            if os.path.isabs(name):  # of the player's machine, unless it is a picture or the like
                files = [file for file in files if file.suffix.lower() in _KNOWN]
            yield from (
                (file, node) for file in files if os.path.isfile(file) and not _is_save(file)
            )


def _is_below(path: Path, homes: dict[Path, None]) -> bool:
    return any(home in path.parents for home in homes)


def _joined(node: ast.AST) -> str | None:
    """The strings at the end of `folder / "maps" / "cave.tmx"`, as one."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div) and text_of(node.right):
        start = _joined(node.left)
        return f"{start}/{text_of(node.right)}" if start else text_of(node.right)
    return None


def _open_ended(nodes: list[ast.AST]) -> Iterator[ast.AST]:
    """Paths that the code may add to: `f"art/{name}"`, `folder / "art"` and `Path("art")`."""
    for node in nodes:
        if _joined(node):
            yield node
        elif isinstance(node, ast.JoinedStr):
            yield from (part for part in node.values if "/" in (text_of(part) or ""))
        elif isinstance(node, ast.BinOp) and "/" in (text_of(node.left) or ""):
            yield node.left
        elif isinstance(node, ast.Call):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            yield from (
                node.args
                if name in ("Path", "join", "joinpath", "with_name", "listdir", "glob")
                else ()
            )


def _is_save(path: Path) -> bool:
    """The author's own progress stays behind."""
    with path.open("rb") as file:
        return file.read(12) == b"stunecs save"


def _named_in_level(file: Path, root: Path) -> Iterator[tuple[Path, int]]:
    """Each quoted name that a file has, with its line."""
    try:
        text = read_text(file)
    except LevelError:
        return
    seen = set()
    for found in _QUOTED_NAME.finditer(text):
        name = html.unescape(found[1])
        with suppress(ValueError):
            name = json.loads(f'"{name}"') if text.lstrip()[:1] in "{[" else name
        if name not in seen and name.lower().endswith(_LINKED):
            seen.add(name)
            with suppress(LevelError):
                path = find_beside(file.parent, name, "")
                if path.is_relative_to(root.resolve()):
                    path = root / path.relative_to(root.resolve())
                yield path, text.count("\n", 0, found.start()) + 1
    for twin in file.parent.glob("*.png") if file.suffix.lower() in (".json", ".xml") else ():
        if twin.stem == file.stem:  # an atlas falls back on it
            yield twin, 1


def print_files(game: Game, files: list[Path]) -> None:
    print(f"Packed from {game.root}:")
    for path in files:
        print(f"{path.stat().st_size / 1000:10,.1f} kB  {path.relative_to(game.root).as_posix()}")
