"""Hands the player a file: a download in a page, and else a file in their Downloads folder."""

from __future__ import annotations

import re
from importlib import import_module
from itertools import count

from ...history.atomic_write import replacing
from .. import exported

_LONGEST_NAME = 40
_PATIENCE = 60_000  # milliseconds for which a browser may go on reading a download


def download(title: str, suffix: str, data: bytes) -> str:
    """Returns where the player finds it. It replaces no file, and may raise `OSError`."""
    stem = "-".join(re.findall(r"\w+", title.replace("'", "").lower()))[:_LONGEST_NAME]
    stem = f"{stem}-data".lstrip("-")
    if exported.IN_BROWSER:
        _download_in_page(stem + suffix, data)
        return stem + suffix
    from platformdirs import user_downloads_path

    (folder := user_downloads_path()).mkdir(parents=True, exist_ok=True)
    paths = (folder / f"{stem}{f'-{n}' * (n > 1)}{suffix}" for n in count(1))
    with replacing(path := next(path for path in paths if not path.exists())) as file:
        file.write(data)
    return f"{folder.name}/{path.name}"


def _download_in_page(name: str, data: bytes) -> None:
    js, to_js = import_module("js"), import_module("pyodide.ffi").to_js
    link = js.document.createElement("a")
    link.href, link.download = js.URL.createObjectURL(js.Blob.new(to_js([data]))), name
    link.click()
    js.setTimeout(js.URL.revokeObjectURL, _PATIENCE, link.href)
