"""Tells PyInstaller what a game needs. It finds this through the `pyinstaller40` entry point."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any


def hook_folders() -> list[str]:
    """Where hook-stunecs.py is."""
    return [str(Path(__file__).parent)]


def point_to_package(api: Any) -> None:
    """PyInstaller searches `sys.path` alone, and so would miss an editable install."""
    spec = find_spec(api.module_name)
    if spec and spec.origin:
        api.search_dirs = [str(Path(spec.origin).parents[1])]
