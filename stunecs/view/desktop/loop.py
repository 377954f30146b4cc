"""pyglet's event loop, made to lose no exception. Imports pyglet."""

import sys
import threading
from typing import Any

import pyglet


class Loop:
    """Windows calls event handlers through ctypes, and macOS the clock's functions too.

    ctypes only reports what they raise, and goes on. This ends the loop and raises it instead.
    """

    def __init__(self) -> None:
        self._error: BaseException | None = None

    @property
    def failed(self) -> bool:
        return self._error is not None

    def run(self) -> None:
        outer, thread = sys.unraisablehook, threading.current_thread()

        def catch(report: Any) -> None:
            if "ctypes callback" in str(report.err_msg) and threading.current_thread() is thread:
                self._error = self._error or report.exc_value  # later ones follow from the first
                pyglet.app.exit()
            else:
                outer(report)

        sys.unraisablehook = catch
        try:
            pyglet.app.run(None)
        except Exception:
            if not self._error:
                raise
        finally:
            sys.unraisablehook = outer
        if self._error:
            raise self._error
