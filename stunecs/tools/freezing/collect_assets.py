"""Which of a game's files go into its frozen program. The rules are those of an export."""

import ast
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ...ecs.callers import is_framework
from ...native import sources
from ...native.loader import find
from ...native.platforms import host
from ...play.storage.identity import id_file
from ..catalogue import PACKAGE
from ..export.files import Packing
from ..export.game import Game, Module
from ..export.mentions import name_of


class Needs(NamedTuple):
    """What a game needs, and PyInstaller does not see."""

    files: list[tuple[str, str]]
    """Each with its folder in the frozen program."""
    modules: list[str]
    warnings: list[str]


def needs_of(graph: Any) -> Needs:
    """`graph` is PyInstaller's graph of the program's modules."""
    nodes = [node for node in graph.iter_graph() if str(node.filename).endswith((".py", ".pyw"))]
    parts = _parts(graph, nodes)
    packing, seen = Packing(parts), {Path(node.filename) for node in nodes}
    modules = [module for part in parts.values() for module in part]
    unseen = [module.name for module in modules if module.path not in seen]
    if _draws_figures(modules) and find_spec("matplotlib"):
        unseen += ["matplotlib.figure", "matplotlib.backends.backend_agg"]
    files = [(str(path), str(game.place(path).parent)) for path, game in packing.files.items()]
    ids = {id_file(game.entry.path): game for game in parts}
    files += [(str(path), str(ids[path].place(path).parent)) for path in ids if path.is_file()]
    # A problem does not stop PyInstaller, since its user may add the file with `--add-data`.
    return Needs(sorted(files), unseen, [*dict.fromkeys([*packing.problems, *packing.notes])])


def library_files() -> list[tuple[str, str]]:
    """The compiled kernels, in each variant since the player's processor is unknown."""
    files = [find(target.package, target.variant) for target in sources.targets([host()])]
    return [(str(file), file.parent.relative_to(sources.ROOT).as_posix()) for file in files]


def _parts(graph: Any, nodes: list[Any]) -> dict[Game, list[Module]]:
    """The modules of each script's folder, and of each package that uses stunecs."""
    users = {
        _package(importer.identifier)
        for node in nodes
        if _package(node.identifier) == "stunecs"
        for importer in graph.incoming(node)
        if importer is not None
    }
    games: dict[str, Game] = {}
    modules: dict[Path, tuple[Game, Module]] = {}
    for node in nodes:
        file = Path(node.filename)
        if type(node).__name__ == "Script" and "rthooks" not in file.parts:  # PyInstaller's own
            game = Game(Module(file.stem, file), file.parent)
            modules |= {module.path: (game, module) for module in game.modules}
    for node in sorted(nodes, key=lambda node: node.identifier):
        file, name = Path(node.filename), node.identifier
        is_users = _package(name) in users and name != "stunecs" and not is_framework(name)
        if is_users and type(node).__name__ != "Script" and file not in modules:
            module, prefix = Module(name, file), PACKAGE * name.startswith(PACKAGE)
            depth = name.removeprefix(f"{prefix}.").count(".") + (file.stem == "__init__")
            game = games.setdefault(_package(name), Game(module, file.parents[depth], prefix))
            modules[file] = game, module
    parts: dict[Game, list[Module]] = {}
    for game, module in modules.values():
        parts.setdefault(game, []).append(module)
    return parts


def _package(module: str) -> str:
    return module.partition(".")[0]


def _draws_figures(modules: Iterable[Module]) -> bool:
    """Whether the game may call `Recording.figure`."""
    nodes = (node for module in modules for node in ast.walk(module.tree))
    return any(isinstance(node, ast.Call) and name_of(node.func) == "figure" for node in nodes)
