"""The state machine's settings and slots, and a record of what their files must hold.

Each thing earned is a number that occurs once. None of this changes what the machine compares,
since settings do not go back with a world. Run as a script, it is a second copy of the game.
"""

import itertools
import os
import sys
from contextlib import suppress

from stunecs import Resource, SaveError, Settings, World
from stunecs.history import container

WAYS = ("kept list", "kept dictionary", "lent list", "assigned list", "slot")


class Trophies(Resource):
    def __init__(self, world):
        self.listed, self.by_number = [], {}


class Ledger:
    def __init__(self, first=1):
        self.players, self.numbers = [], itertools.count(first)
        self.begun, self.earned = set(), set()
        """What a player's world began to earn, and what it got to the end of."""

    def open(self, world):
        """Make it one of the player's own."""
        self.players.append(world)
        settings = Settings(world, "machine", found=[], best=0)
        settings.keep(Trophies.of(world), "listed", "by_number")
        return world

    def earn(self, world, way):
        number, settings = next(self.numbers), Settings.of(world)
        counts = any(world is player for player in self.players)
        self.begun |= {number} if counts else set()
        settings["best"] = max(settings["best"], number)
        if way == "kept list":
            Trophies.of(world).listed.append(number)
        elif way == "kept dictionary":
            Trophies.of(world).by_number[number] = True
        elif way == "lent list":
            settings["found"].append(number)
        elif way == "assigned list":
            settings["found"] = [*settings["found"], number]
        else:
            with suppress(SaveError):  # it holds something that cannot be saved just now
                settings.slots.save(str(number))
            if str(number) not in settings.slots:
                return None
        self.earned |= {number} if counts else set()
        return number

    def check(self):
        """Nothing that was earned is lost, nothing else is stored, and every slot is whole."""
        with self.open(World()) as world:
            settings, trophies = Settings.of(world), Trophies.of(world)
            stored = [*trophies.listed, *trophies.by_number, *settings["found"]]
            stored += map(int, settings.slots)
            assert len(stored) == len({*stored})
            assert self.earned <= {*stored} <= self.begun
            assert max(self.earned, default=0) <= settings["best"] <= max(self.begun, default=0)
            assert [*settings.path.parent.rglob("*.part")] == []
            for name in settings.slots:
                container.read("save", settings.slots.folder / f"{name}.save")


def rival(first, writes, moment):
    """Earn and print numbers, and die without cleaning up in the midst of a write."""
    usual, calls = getattr(os, moment), itertools.count(1)
    setattr(os, moment, lambda *given: os._exit(9) if next(calls) == writes else usual(*given))
    ledger = Ledger(first)
    world = ledger.open(World())
    print("ready", flush=True)
    for way in itertools.cycle(WAYS):
        number = ledger.earn(world, way)
        world.step()
        print(number, flush=True)


if __name__ == "__main__":
    rival(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
