"""Finds a game's id for an export, and gives it one at its first."""

from __future__ import annotations

from ...history.atomic_write import replacing
from ...play.storage.identity import ID_SUFFIX, Identity, id_file
from .errors import ExportError
from .game import Game, shown


def identity_of(game: Game) -> Identity:
    """That of its id file, or else a new one, which `keep_identity` writes."""
    if game.prefix:
        return Identity(f"stunecs-{game.name}", game.name)
    if (path := id_file(game.entry.path)).exists():
        return Identity.read(path)
    # An id file without a script most likely belongs to this one, which has been renamed.
    owned = {*map(id_file, path.parent.glob("*.py*"))}
    for orphan in sorted({*path.parent.glob(f"[!.]*{ID_SUFFIX}")} - owned):
        raise ExportError(
            f"{shown(orphan)} has no script. If it is this game's, rename it to {path.name}, so "
            "that players keep their saves. Otherwise delete it"
        )
    return Identity.new(former_store=game.name)


def keep_identity(game: Game, identity: Identity) -> None:
    path = id_file(game.entry.path)
    if game.prefix or path.exists():
        return
    try:
        with replacing(path, "utf-8") as file:
            file.write(identity.text)
    except OSError as error:
        raise ExportError(
            f"the game's id cannot be written to {shown(path)}: {error.strerror}"
        ) from None
    print(f"Wrote {shown(path)}. Keep it beside the game: players' saves are found by it.")
