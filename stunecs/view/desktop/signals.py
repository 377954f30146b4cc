"""Turns a request to end the process into an exception, so that a recording is still written."""

import _thread
import ctypes
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_ENDING = [getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]
_CONSOLE_CLOSED = 2  # logging off and shutting down have higher numbers
_CONSOLE_GRACE = 4.0  # seconds; Windows ends the process after 5


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """It leaves alone the signals that the game handles or ignores."""
    taken = {}
    if threading.current_thread() is threading.main_thread():
        _watch_console()
        for number in filter(None, _ENDING):
            handler = signal.getsignal(number)
            # On macOS pyglet has SIGINT and SIGTERM end the process on the spot.
            if (
                handler == signal.SIG_DFL
                or getattr(handler, "__module__", "") == "pyglet.app.cocoa"
            ):
                is_ctrl_c = number == signal.SIGINT
                taken[number] = signal.default_int_handler if is_ctrl_c else signal.SIG_DFL
                signal.signal(number, signal.default_int_handler if is_ctrl_c else _leave)
    try:
        yield
    finally:
        for number, usual in taken.items():
            if signal.getsignal(number) is _leave:
                signal.signal(number, usual)


def _leave(number: int, _: Any) -> None:
    raise SystemExit(128 + number)


@cache
def _watch_console() -> Any:
    """Windows ends the process as soon as this handler returns. The cache keeps it alive."""
    if sys.platform != "win32":
        return None

    def handle(event: int) -> bool:
        if event >= _CONSOLE_CLOSED and signal.getsignal(signal.SIGTERM) is _leave:
            _thread.interrupt_main(signal.SIGTERM)
            time.sleep(_CONSOLE_GRACE)
        return False

    handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(handle)
    ctypes.WinDLL("kernel32").SetConsoleCtrlHandler(handler, True)
    return handler
