"""Tells apart the games of one name that run from source and have no id.

They are known by where their code lies. `stunecs-games/NAME/claims`, in the user's data folder,
lists those places as JSON, each with the data folder that it was given.
"""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import NamedTuple

from ...ecs.callers import calling_files
from ...history.atomic_write import replacing
from .identity import ID_SUFFIX, Identity, loaded_files


class Claim(NamedTuple):
    folder: str
    """The name of the data folder."""
    file: str
    """The module that made the `Settings`. It is empty once another claim has replaced this one."""
    inode: int
    """That of the module's folder, which stays the same when the folder is renamed."""

    @property
    def has_left(self) -> bool:
        return not os.path.isfile(self.file)

    def has_id(self, game_id: str) -> bool:
        """Whether that game has been given this id since."""
        for folder in Path(self.file).parents if self.file else ():
            with suppress(OSError, ValueError):
                if any(Identity.read(path).id == game_id for path in folder.glob(f"*{ID_SUFFIX}")):
                    return True
        return False


class Namesakes:
    """The claims as they are now, seen from the running game. `plain` is the folder `NAME`."""

    def __init__(self, plain: Path) -> None:
        self.plain, self.folder = plain, plain.parent / "stunecs-games" / plain.name
        self.unclaimed = self.folder / "unclaimed"
        """What `plain` held before the first claim. Any game of that name may have stored it."""
        self._files = [os.path.realpath(file) for file in calling_files()]
        self.claims: list[Claim] = []
        with suppress(OSError, ValueError, TypeError, RecursionError):
            rows = json.loads((self.folder / "claims").read_bytes())
            self.claims = [Claim(str(name), str(file), int(inode)) for name, file, inode in rows]

    def own(self) -> Claim | None:
        """The running game's: one made from its folder or a module of it, or before it moved."""
        folders = {*map(os.path.dirname, self._files)}
        for claim in self.claims:
            if os.path.dirname(claim.file) in folders:
                return claim
        names = {os.path.basename(claim.file) for claim in self.claims}
        loaded = {os.path.realpath(one) for one in loaded_files() if os.path.basename(one) in names}
        inodes = {*map(_inode, folders)} - {0}
        found = [claim for claim in self.claims if claim.file in loaded]
        found += [claim for claim in self.claims if claim.inode in inodes and claim.has_left]
        return found[0] if found else None

    def is_up_to_date(self) -> bool:
        """Whether the running game has a claim that says where it is now."""
        own = self.own()
        return bool(own and not own.has_left and own.inode == _inode(os.path.dirname(own.file)))

    def former_folder(self, game_id: str | None = None) -> Path:
        """What a new folder of the running game starts as a copy of."""
        claim = self.own() or next((c for c in self.claims if game_id and c.has_id(game_id)), None)
        if claim := claim or self._predecessor():
            return self.plain.with_name(claim.folder)
        return self.unclaimed if self.claims else self.plain

    def new_folder(self) -> Path:
        """It depends only on the place, so it is found again if the list of claims is lost."""
        digest = hashlib.sha256(os.fsencode(os.path.dirname(self._files[0]))).hexdigest()
        taken = {claim.folder for claim in self.claims}
        name = f"{self.plain.name}-at-{digest[:12]}"
        while name in taken:  # by a game that used to lie here
            name += "+"
        return self.plain.with_name(name)

    def claim(self, folder: Path) -> None:
        """Give that data folder to the running game. Hold the lock of `self.folder` meanwhile."""
        replaced = None if self.own() else self._predecessor()
        others = [one._replace(file="") if one is replaced else one for one in self.claims]
        own = Claim(folder.name, self._files[0], _inode(os.path.dirname(self._files[0])))
        with replacing(self.folder / "claims", "utf-8") as file:
            json.dump([own, *(one for one in others if one.folder != own.folder)], file, indent=1)

    def _predecessor(self) -> Claim | None:
        """A game that has gone, and may be this one on another disk or in a newer version."""

        def likeness(claim: Claim) -> int:
            """How many names at the end of the two paths are the same."""
            ends = (reversed(Path(file).parts) for file in (claim.file, self._files[0]))
            return sum(takewhile(bool, map(eq, *ends)))

        gone = [claim for claim in self.claims if claim.has_left and likeness(claim)]
        return max(gone, key=likeness, default=None)


def _inode(folder: str) -> int:
    """Zero if it is unknown."""
    try:
        return os.stat(folder).st_ino
    except OSError:
        return 0
