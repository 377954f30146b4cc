"""PyInstaller runs this for any program that imports stunecs."""

import logging
from typing import Any

from stunecs.tools.freezing.collect_assets import library_files, needs_of

hiddenimports = ["stunecs._api"]

# It is large, and only `Recording.figure` uses it. A game that calls that still gets it.
excludedimports = ["matplotlib"]


def hook(api: Any) -> None:
    needs = needs_of(api.module_graph)
    for warning in needs.warnings:
        logging.getLogger("PyInstaller").warning("stunecs: %s", warning)
    for module in needs.modules:
        api.add_imports(module)
    api.add_datas(needs.files)
    api.add_binaries(library_files())
