"""Where a page gets Pyodide and NumPy: from Pyodide's own distribution, or from a copy."""

import json
import re
import zipfile
import zlib
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from ...native.platforms import BROWSER
from .errors import ExportError, refuse

PYODIDE = "314.0.8"
_URL = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE}/full/"
_NUMPY = f"numpy-2.4.6-cp314-cp314-{BROWSER.wheel_tag}.whl"
"""As that release's pyodide-lock.json names it."""
_BYTES = 16_500_000
"""About what the loading bar has to count there."""

_WASM = "pyodide.asm.wasm"
_AS_THEY_ARE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide-lock.json", "python_stdlib.zip")
_ONLY_FOR_DEVELOPERS = re.compile(r"/(tests|f2py|include|_examples)/|\.(pyi|a|pxd)$|_tests\.cp")


class Runtime(NamedTuple):
    settings: dict[str, Any]
    files: dict[str, bytes]
    """By their paths in the site."""
    size: int


def distributed() -> Runtime:
    return Runtime({"url": _URL, "wasm": _WASM, "numpy": _NUMPY}, {}, _BYTES)


def copied(folder: Path) -> Runtime:
    if not folder.is_dir():
        raise ExportError(f"--runtime needs a folder with Pyodide's files, and {folder} is none")
    wheels = sorted(folder.glob(pattern := f"numpy-*-{BROWSER.wheel_tag}.whl"))
    missing = [name for name in (_WASM, *_AS_THEY_ARE) if not (folder / name).is_file()]
    refuse(f"{folder} lacks files of Pyodide {PYODIDE}", missing + [pattern] * (not wheels))
    files = {name: (folder / name).read_bytes() for name in _AS_THEY_ARE}
    try:
        abi = json.loads(files["pyodide-lock.json"])["info"]["abi_version"]
        files[numpy := f"{wheels[-1].stem}.zip"] = _trimmed(wheels[-1])
    except (ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise ExportError(f"pyodide-lock.json or NumPy in {folder} is damaged: {error}") from None
    if f"_{abi}_" not in BROWSER.wheel_tag:
        raise ExportError(f"{folder} has a Pyodide for the ABI {abi}; use Pyodide {PYODIDE}")
    # Not ".gz", which some hosts unpack on the way.
    files[wasm := f"{_WASM}.deflate"] = zlib.compress((folder / _WASM).read_bytes())
    # Not of the text files, which some hosts minify.
    hashes = {name: sha256(files[name]).hexdigest() for name in (wasm, numpy, "python_stdlib.zip")}
    settings = {"url": "runtime/", "wasm": wasm, "numpy": numpy, "sha256": hashes}
    size = sum(map(len, files.values()))
    return Runtime(settings, {f"runtime/{name}": data for name, data in files.items()}, size)


def _trimmed(wheel: Path) -> bytes:
    with zipfile.ZipFile(wheel) as whole, zipfile.ZipFile(data := BytesIO(), "w") as part:
        for entry in whole.infolist():
            if not _ONLY_FOR_DEVELOPERS.search(entry.filename):
                part.writestr(entry, whole.read(entry))
    return data.getvalue()
