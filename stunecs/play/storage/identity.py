"""Which game this is.

A game's name is in its code, and two authors may choose the same one. So a game that is published
also has a random id, in a file beside its script. That file moves with the game's folder.
"""

from __future__ import annotations

import json
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

from ...ecs.callers import calling_files
from ...ecs.errors import InvalidValueError

ID_SUFFIX = ".gameid"
_MAX_BYTES = 10_000


class Identity(NamedTuple):
    """What an id file holds."""

    id: str
    former_store: str | None = None
    """The name under which a page exported by release 0.2.0 kept this game's files."""

    @classmethod
    def new(cls, former_store: str | None = None) -> Identity:
        return cls(os.urandom(8).hex(), former_store)

    @classmethod
    def read(cls, path: Path) -> Identity:
        try:
            with path.open("rb") as file:
                fields = json.loads(file.read(_MAX_BYTES))
            identity = cls(fields["id"], fields.get("former_store"))
            is_sound = re.fullmatch(r"[a-z0-9-]{1,64}", identity.id)
        except (ValueError, TypeError, KeyError, RecursionError):
            is_sound = None
        if not (is_sound and isinstance(identity.former_store, str | None)):
            raise InvalidValueError(
                f"{path} is damaged. Put it back as it was, since players' saves are found by it"
            )
        return identity

    @property
    def text(self) -> str:
        about = "Players' saves are found by this id. Keep it with the game, and out of any other."
        return json.dumps({"about": about, **self._asdict()}, indent=1) + "\n"


def id_file(script: Path) -> Path:
    """A package has one id, whichever of its two files starts it."""
    is_package = script.stem in ("__init__", "__main__")
    return script.with_name(("package" if is_package else script.stem) + ID_SUFFIX)


def running_id() -> str | None:
    """The id of the main script, or else of the caller's file or a module in a folder above it."""
    if sys.platform == "emscripten":  # a page's whole store goes by the id already
        return None
    caller, *main = map(os.path.abspath, calling_files())
    above = [file for file in loaded_files() if caller.startswith(os.path.dirname(file) + os.sep)]
    for script in (*main, caller, *above):
        if os.path.isfile(path := id_file(Path(script))):
            return Identity.read(path).id
    return None


def loaded_files() -> list[str]:
    """The file of each module that has been imported."""
    files = (getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()])
    return [file for file in files if isinstance(file, str)]
