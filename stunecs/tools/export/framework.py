"""The part of stunecs that a browser runs, with esper, uniseg and the kernels for WebAssembly."""

from importlib.metadata import distribution
from pathlib import Path

import esper

from ...native import sources
from ...native.loader import find
from ...native.platforms import BROWSER

_PACKAGE = sources.ROOT / "stunecs"
_LEFT_OUT = {
    "kernels",
    "compiler",
    "site",
    "tools",
    "testing",
    "games",
    "pytest_plugin.py",
    "__main__.py",
}


def framework_files() -> dict[str, bytes]:
    """By their paths from a folder on `sys.path`."""
    paths = [p for p in _PACKAGE.rglob("*.py") if not _LEFT_OUT & {*p.relative_to(_PACKAGE).parts}]
    paths += [find(package, "baseline", BROWSER) for package in sources.packages()]
    files = {path.relative_to(sources.ROOT).as_posix(): path.read_bytes() for path in paths}
    files["esper/__init__.py"] = Path(esper.__file__).read_bytes()
    for file in distribution("uniseg").files or ():
        if file.suffix == ".py":
            files[file.as_posix()] = file.read_binary()
    files["uniseg/__init__.py"] = b""  # it only looks up its version, with a slow import
    for name in ("stunecs", "esper", "uniseg"):
        for file in distribution(name).files or ():
            if file.name.startswith("LICENSE"):
                files[f"{name}/{file.name}"] = file.read_binary()
    return files
