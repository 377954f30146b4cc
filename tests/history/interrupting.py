"""Ctrl-C at a chosen line."""

import os
import sys
from contextlib import contextmanager, suppress

import stunecs

PACKAGE = os.path.dirname(stunecs.__file__)


@contextmanager
def ctrl_c_after(lines):
    """Gives a list that is filled if so many of the framework's lines were run."""
    pressed = []

    def trace(frame, event, _):
        nonlocal lines
        if not frame.f_code.co_filename.startswith(PACKAGE):
            return None
        lines -= event == "line"
        if lines < 0:
            pressed.append(True)
            raise KeyboardInterrupt
        return trace

    outer = sys.gettrace()
    with suppress(KeyboardInterrupt):
        sys.settrace(trace)
        try:
            yield pressed
        finally:
            sys.settrace(outer)
