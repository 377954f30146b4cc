"""What the page's storage asks of Python: to check a file that the player adds, and to merge."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from ...ecs.errors import StunecsError
from ...ecs.resources import registry_of
from ...history import container
from ...play.storage import settings_file, values
from ...play.storage.gateway import gateway_of
from ...play.storage.merging import Codes, merged_codes
from ...world import World


def flaw_in_settings(world: World | None, data: bytes) -> str:
    """Why the game that is playing, if one is, could not use that file. Empty if it could."""
    try:
        codes = settings_file.parse(data)
    except settings_file.DamagedError as error:
        return f"it is not a file of settings ({error})"
    defaults = _defaults(world)
    if codes and defaults and codes.keys().isdisjoint(defaults):
        return "it has none of this game's settings"
    for key in (key for key in codes if key in defaults):
        try:
            values.checked(codes[key], defaults[key])
        except values.ERRORS as error:
            return f"its {key} is damaged ({error})"
    return ""


def flaw_in_save(world: World | None, data: bytes) -> str:
    """Why that is no whole save or replay, or no save that `world` can load. Empty if it is."""
    kind = container.kind_of(data)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "file")).write_bytes(data)
        try:
            container.read(kind, path)
            if kind == "save" and world and registry_of(world).is_usable:
                with world.fork(*world.processors) as trial:
                    trial.load(path)
        except StunecsError as error:
            return str(error).removeprefix(f"cannot load {path}: ")
    return ""


def merged_settings(world: World | None, base: bytes, mine: bytes, theirs: bytes) -> bytes:
    """For when two tabs have written the file, each before it heard of the other."""
    codes = merged_codes(_codes(base), _codes(mine), _codes(theirs), _defaults(world))
    return settings_file.as_bytes(codes)


def _codes(data: bytes) -> Codes:
    try:
        return settings_file.parse(data)
    except settings_file.DamagedError:
        return {}


def _defaults(world: World | None) -> dict[str, Any]:
    profiles = gateway_of(world).profiles.values() if world else ()
    return {key: value for profile in profiles for key, value in profile.defaults.items()}
