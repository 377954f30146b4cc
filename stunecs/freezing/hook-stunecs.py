"""PyInstaller runs this for any program that imports stunecs."""

from typing import Any

from stunecs.freezing.cargo import game_files
from stunecs.freezing.precompiling import kernel_files

hiddenimports = ["stunecs._api"]

# The kernel cache goes by a digest of the sources.
module_collection_mode = "pyz+py"

# Only `Recording.plot` uses it. A game that imports it itself still gets it.
excludedimports = ["matplotlib"]


def hook(api: Any) -> None:
    api.add_datas(game_files(api.module_graph) + kernel_files())
