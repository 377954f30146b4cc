"""Headless Chromium and a server on 127.0.0.1, for the browser's benchmarks and tests."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stunecs.tools.export.web import server_for

RUNTIME = Path(__file__).parents[1] / "build" / "pyodide"
"""Where `.ci/browser` puts Pyodide and NumPy."""

_FLAGS = [
    *("--use-angle=swiftshader", "--enable-unsafe-swiftshader"),
    # Nothing may reach the network.
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
]


@contextmanager
def chromium() -> Iterator[Any]:
    """Playwright's `Browser`. Raises `ModuleNotFoundError` if something is not installed."""
    from playwright.sync_api import sync_playwright

    if not ((program := shutil.which("chromium")) and RUNTIME.is_dir()):
        raise ModuleNotFoundError("Chromium or Pyodide is missing: run .ci/browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    with server_for(folder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
