"""Writes the samples of release 0.3.0 that are missing. Add, never replace."""

from pathlib import Path

import attic_1
import incline_1
import ledger_1
import springs_1
import wardrobe_1

from stunecs import World

HERE = Path(__file__).parent

if __name__ == "__main__":
    if not (path := HERE / "attic_1.save").exists():
        with attic_1.build() as world:
            attic_1.play(world)
            world.save(path)
    if not (path := HERE / "wardrobe_1.save").exists():
        with wardrobe_1.build() as world:
            wardrobe_1.play(world)
            world.save(path)
    if not (path := HERE / "incline_1.save").exists():
        with World() as world:
            incline_1.fill(world)
            world.run(seconds=1)
            world.save(path)
    if not (path := HERE / "springs_1.save").exists():
        with springs_1.build() as world:
            springs_1.play(world)
            world.save(path)
    if not (path := HERE / "ledger_1.save").exists():
        with World() as world:
            ledger_1.play(world)
            world.save(path)
