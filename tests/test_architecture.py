"""Packages talk through plain names. `lint-imports` checks which may import which."""

import ast
from collections import defaultdict
from pathlib import Path

import stunecs

ROOT = Path(stunecs.__file__).parent
LAYERS = [
    *("__init__", "__main__", "_api", "tools", "testing", "pytest_plugin", "view", "world"),
    *("schedule", "play", "rigid", "forces", "dynamics", "history", "ecs", "portable"),
    *("kernels", "native"),
]
MOST_PRIVATE_USES = 60
NAMED_TUPLES = {"_asdict", "_field_defaults", "_replace"}


def is_on_self(node):
    receiver = getattr(node.value, "func", node.value)
    return getattr(receiver, "id", "") in ("self", "cls", "super")


def defined_in(tree):
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            yield node.name
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            if isinstance(node, ast.Name):
                yield node.id
            elif isinstance(node, ast.Attribute) and is_on_self(node):
                yield node.attr


def private_uses():
    """It goes by names, not types: a name belongs to the lowest package that defines it."""
    trees = {path.relative_to(ROOT): ast.parse(path.read_bytes()) for path in ROOT.rglob("*.py")}
    owners, in_file = defaultdict(set), {path: {*defined_in(tree)} for path, tree in trees.items()}
    for path, names in in_file.items():
        for name in names:
            owners[name].add(Path(path.parts[0]).stem)
    for path, tree in trees.items():
        package = Path(path.parts[0]).stem
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom):
                inside = 0 < node.level < len(path.parts)
                names = [alias.name for alias in node.names if not inside]
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") != "esper":
                lowest = max(owners[node.attr], key=LAYERS.index, default=package)
                own = lowest == package or node.attr in in_file[path]
                own |= is_on_self(node) and package in owners[node.attr]
                names = [] if own or node.attr in NAMED_TUPLES else [node.attr]
            else:
                continue
            for name in names:
                if name.startswith("_") and not name.endswith("__") and owners[name] - {package}:
                    yield f"{path.as_posix()}:{node.lineno} {name}"


def test_few_private_names_cross_packages():
    uses = sorted(private_uses())
    assert len(uses) <= MOST_PRIVATE_USES, "\n".join(uses)
