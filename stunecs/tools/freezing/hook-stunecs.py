"""PyInstaller runs this for any program that imports stunecs."""

from typing import Any

from stunecs.tools.freezing.collect_assets import game_files, library_files

hiddenimports = ["stunecs._api"]

# Only `Recording.plot` uses it. A game that imports it itself still gets it.
excludedimports = ["matplotlib"]


def hook(api: Any) -> None:
    api.add_datas(game_files(api.module_graph))
    api.add_binaries(library_files())
