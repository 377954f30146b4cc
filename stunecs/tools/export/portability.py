"""Finds what a browser cannot run, by file and line."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from itertools import pairwise

from .game import Game, Module, is_dynamic_import

_THERE = ("stunecs", "numpy", "esper", "js", "pyodide", *sys.stdlib_module_names)
_LACKING = {
    "a browser has no pyglet; draw with a Resource's pen, and read world.input": "pyglet",
    "a browser has no other window": "tkinter turtle curses idlelib",
    "a browser has no threads or other processes": """
        multiprocessing subprocess _thread threading.Thread threading.Timer
        concurrent.futures.ThreadPoolExecutor concurrent.futures.ProcessPoolExecutor
    """,
    "a browser has no sockets": """
        socket socketserver ssl http.client http.server urllib.request ftplib smtplib
    """,
    "a browser is not that system": "winsound winreg msvcrt termios tty pty fcntl grp pwd resource",
    "the browser's Python 3.14 has dropped it": """
        aifc asynchat asyncore audioop cgi chunk distutils imghdr imp pipes sndhdr sunau telnetlib
    """,
    "it is not exported": "stunecs.testing stunecs.tools stunecs.view.desktop",
}
_REASONS = {name: reason for reason, names in _LACKING.items() for name in names.split()}
_PICTURES = ("screenshot", "record_gif", "film")
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError", "Exception")


def problems_of(game: Game) -> list[str]:
    return [
        f"{module.place_of(node)}: {problem}"
        for module in game.modules
        for node, problem in sorted(_problems(game, module), key=lambda one: one[0].lineno)
    ]


def notes_on(game: Game) -> list[str]:
    """What will differ in a browser, though the game runs."""
    notes = []
    for module in game.modules:
        runs = module.calls_of("run")
        for node in ast.walk(module.tree):
            if is_dynamic_import(node) and not (module.imports(node) or game.imported_by(node)):
                notes.append(
                    f"{module.place_of(node)}: a module that only this imports stays behind"
                )
            body = getattr(node, "body", None)
            for one, following in pairwise(body) if type(body) is list else ():
                if getattr(one, "value", None) in runs:
                    notes.append(
                        f"{module.place_of(following)}: in a browser, what follows run() never runs"
                    )
    return notes


def _problems(game: Game, module: Module) -> Iterator[tuple[ast.stmt | ast.expr, str]]:
    nodes = [*_unguarded(module.tree, module is game.entry and game.runs_itself)]
    for node in nodes:
        for name in module.imports(node):
            if problem := _why_not(game, name):
                yield node, problem
        if isinstance(node, ast.Attribute) and (name := ast.unparse(node)) in _REASONS:
            yield node, f"uses {name}: {_REASONS[name]}"
    for function in _PICTURES:
        for call in filter(nodes.__contains__, module.calls_of(function)):
            yield call, f"calls {function}(), which a browser cannot"
    for call in filter(nodes.__contains__, module.calls_of("run")):
        for given in call.keywords:
            if given.arg in ("on_open", "screenshot") and ast.unparse(given.value) != "None":
                yield given.value, f"gives run() `{given.arg}`, but a browser has no pyglet window"


def _why_not(game: Game, name: str) -> str | None:
    if game.owns(name):
        return None
    for lacking, reason in _REASONS.items():
        if f"{name}.".startswith(f"{lacking}."):
            return f"imports {lacking}: {reason}"
    if name.startswith("stunecs.games"):
        return f"imports {name}, which is not exported; copy what you need into the game"
    if (package := name.partition(".")[0]) not in _THERE:
        return (
            f"imports {package}: a browser has only the standard library, NumPy and esper "
            "(if it is pure Python, copy it beside the game)"
        )
    return None


def _unguarded(node: ast.AST, is_main: bool) -> Iterator[ast.stmt | ast.expr]:
    """Leaves out what the game is ready to do without, and what only a type checker reads."""
    if isinstance(node, (ast.stmt, ast.expr)):
        yield node
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Try):
        caught = " ".join(
            ast.unparse(one.type) if one.type else "Exception" for one in node.handlers
        )
        if any(name in caught for name in _IMPORT_ERRORS):
            is_import = (ast.Import, ast.ImportFrom)
            children = [c for c in children if not (c in node.body and isinstance(c, is_import))]
    elif isinstance(node, ast.If):
        test = ast.unparse(node.test)
        if "sys.platform" in test:
            children = []
        elif test.endswith("TYPE_CHECKING") or (test == "__name__ == '__main__'" and not is_main):
            children = [*node.orelse]
    for child in children:
        yield from _unguarded(child, is_main)
