"""Whole programs for the playground, from a page's blocks of code and from the experiments."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from stunecs.tools import catalogue

_DESKTOP_ONLY = re.compile(
    r"\b(pyglet|PIL|pandas|matplotlib|multiprocessing|screenshot|record_gif|figure|assert_picture"
    r"|on_open)\b"
)
_SHOW_THE_WORLD = "from stunecs import run\n\nrun(world)"


class Program(NamedTuple):
    text: str
    line: int = 1
    """Where the part that the reader chose begins."""


@cache
def editable() -> dict[str, Program]:
    """The experiments and the other games that are one file."""
    return {
        name: Program(path.read_text("utf-8"))
        for name, path in catalogue.sources().items()
        if path.stem != "__init__"
    }


def programs(blocks: Sequence[str]) -> Iterator[Program | None]:
    """For each block of a page, itself after those before it, which it may build on.

    None stands for one that a browser cannot run.
    """
    earlier: list[str] = []
    missing: set[str] = set()
    for block in blocks:
        tree = ast.parse(block)
        missing -= (defined := _defined(tree))
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        if _DESKTOP_ONLY.search(block) or used & missing:
            missing |= defined - _defined(ast.parse("\n".join(earlier)))
            yield None
            continue
        earlier = _without_replaced(earlier, tree)
        parts = [*earlier, block.strip()]
        if _leaves_a_world(ast.parse("\n".join(parts))):
            parts.append(_SHOW_THE_WORLD)
        line = 1 + sum(part.count("\n") + 3 for part in earlier)
        yield Program("\n\n\n".join(parts) + "\n", line)
        earlier.append(_without(block, [node for node in tree.body if _plays(node)]))


def _defined(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def _plays(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and ast.unparse(node).startswith("run(")


def _leaves_a_world(tree: ast.Module) -> bool:
    """Whether the last thing to look at is a `world` that nothing plays."""
    for node in reversed(tree.body):
        if _plays(node) or (isinstance(node, ast.FunctionDef) and node.name == "build"):
            return False
        if isinstance(node, ast.Assign) and "world" in _defined(ast.Module([node], [])):
            return True
    return False


def _without_replaced(earlier: list[str], tree: ast.Module) -> list[str]:
    """Leaves out each function that `tree` defines anew, unless the earlier blocks use it."""
    code = ast.parse("\n".join(earlier))
    again = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
    again -= {node.id for node in ast.walk(code) if isinstance(node, ast.Name)}
    kept = []
    for block in earlier:
        functions = (node for node in ast.parse(block).body if isinstance(node, ast.FunctionDef))
        kept.append(_without(block, [node for node in functions if node.name in again]))
    return [block for block in kept if block]


def _without(block: str, statements: list[ast.stmt]) -> str:
    lines = block.splitlines()
    for node in reversed(statements):
        first = min(one.lineno for one in [node, *getattr(node, "decorator_list", ())])
        del lines[first - 1 : node.end_lineno]
    return "\n".join(lines).strip()
