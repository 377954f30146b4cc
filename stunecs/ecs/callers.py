"""Tells the game's code from the framework's."""

import os
import sys
from pathlib import Path
from types import FrameType
from typing import Any


def is_framework(module: str) -> bool:
    return module.startswith("stunecs.") and not module.startswith("stunecs.games.")


def callers_globals() -> dict[str, Any]:
    """Those of the nearest caller outside the framework.

    A relative name, as in `Sprite("hero.png")`, is found beside the file that wrote it, and a game
    is known by its package. The arguments say neither, so only the call stack can tell.
    """
    frame: FrameType | None = sys._getframe()
    while frame and is_framework(frame.f_globals.get("__name__", "")):
        frame = frame.f_back
    return frame.f_globals if frame else {}


def calling_files() -> tuple[str, ...]:
    """That caller's file, and the main program's."""
    main = getattr(sys.modules.get("__main__"), "__file__", None)
    # A prompt or notebook has no file, so it stands in the working folder.
    return (callers_globals().get("__file__") or os.path.abspath("_"), *([main] if main else []))


def module_name(name: str) -> str:
    """A script goes by the name that it would have if it were imported."""
    if name not in ("__main__", "__mp_main__"):
        return name
    main = vars(sys.modules.get(name, sys))
    spec, file = main.get("__spec__"), main.get("__file__")
    return str(spec.name if spec else Path(file).stem if file else "__main__")
