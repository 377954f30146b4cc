"""Spawns and despawns everything for 200,000 steps, and prints the memory in use as Markdown.

The exit status is 1 if it does not stay flat.
"""

import argparse
import gc
import sys
from collections import Counter, deque
from pathlib import Path
from types import FunctionType, ModuleType

import numpy as np

from stunecs import (
    Animation,
    Box,
    Circle,
    Collider,
    DistanceJoint,
    Emitter,
    HingeJoint,
    Lifetime,
    Look,
    Mass,
    Parent,
    Position,
    Sheet,
    Spring,
    Sprite,
    Text,
    Trail,
    World,
)
from stunecs.play.audio import REMEMBERED
from stunecs.view.painters import paint

from .tables import figure, print_heading, print_row

PERIOD = 60
"""After this many steps the game has done everything once, and is back where it was."""
_ASSETS = Path(__file__).parent.parent / "docs" / "assets"
_SOUND, _SHEET = str(_ASSETS / "coin.wav"), str(_ASSETS / "tiles.png")
_STEPS_PER_READING = 500
"""The cache of shapes fills for 20,000 steps and then empties. Readings this close together
miss its peak by 1% at most, which is within the slack."""
_LEAST_FIFTH = 21_000
_SLACK = 0.02


class Scored:
    """Both a tag and an event."""


def _ignore(*_):
    pass


class Churn:
    """A game in which something comes and something goes in every step."""

    def __init__(self, world: World, *, novelty: bool) -> None:
        """With `novelty`, no two balls are of one size and no two labels alike."""
        self.world, self.steps, self._novelty = world, 0, novelty
        self._floor = world.spawn(Position(0, -0.5), Collider(Box(80, 1)))
        self._balls = deque(self._ball(-1 - i) for i in range(2))
        self._deeds = [self._throw, self._join, self._listen, self._wait, self._dress]
        world.on_collision(Scored, begin=lambda world, *_: world.emit(Scored()))
        world.on_break(_ignore)
        for _ in range(REMEMBERED):  # fill its history, which has a fixed length
            world.audio.play(_SOUND)

    def run(self, steps: int) -> None:
        for _ in range(steps):
            self._deeds[self.steps % len(self._deeds)](*list(self._balls)[-2:])
            self.world.step()
            self.steps += 1
            if self.steps % 20 == 0:
                paint(self.world, (960, 600))

    @property
    def _serial(self) -> int:
        return self.steps if self._novelty else self.steps % PERIOD

    def _ball(self, x):
        shape = Circle(0.25 + 1e-8 * self._serial)
        return self.world.spawn(Position(x, 0.26), Mass(1), Collider(shape), Scored())

    def _throw(self, *_):
        self._balls.append(self._ball(self.steps % PERIOD / 5))
        if len(self._balls) > 6:
            self.world.despawn(self._balls.popleft())

    def _join(self, older, newer):
        self.world.spawn(DistanceJoint(older, newer, rope=True))
        self.world.spawn(Spring(older, newer, stiffness=0.01))
        self.world.spawn(HingeJoint(self._floor, newer, break_force=1))

    def _listen(self, older, newer):
        self.world.on_collision(newer, begin=lambda world, *_: world.audio.play(_SOUND))
        self.world.on_collision(self._floor, newer, end=_ignore)
        for handler in (self.world.on(Scored, _ignore), self.world.on_collision(Text, end=_ignore)):
            self.world.add(handler, Lifetime(0.2))

    def _wait(self, older, newer):
        self.world.after(0.3, self._cancel, self.world.every(0.05, _ignore))
        self.world.add(newer, Look(), Trail(seconds=0.2))
        self.world.tween(newer, Look, 9, opacity=0)  # which its target does not outlive

    @staticmethod
    def _cancel(world, timer):
        world.despawn(timer)

    def _dress(self, older, newer):
        self.world.spawn(Parent(newer), Sprite(Sheet(_SHEET, 8, 8)), Animation([0, 1]))
        self.world.spawn(Position(0, 2), Text(f"{self._serial}"), Lifetime(0.3))
        self.world.spawn(Position(0, 1), Emitter(burst=5, life=0.2, variety=0, once=True))


def census(root: object) -> Counter[str]:
    """For each type, how many objects and items can be reached from `root`.

    An array counts once for each 8 bytes. Numbers and texts count only as items, since whether
    two equal ones are one object is chance.
    """
    counts, seen, waiting = Counter(), set(), [root]
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen or isinstance(thing, (type, ModuleType, int, float, str)):
            continue
        seen.add(id(thing))
        counts[type(thing).__name__] += 1
        if isinstance(thing, np.ndarray):
            counts["ndarray"] += thing.nbytes // 8 * thing.flags.owndata
            waiting += [thing.base, *(thing.flat if thing.dtype == object else ())]
        elif isinstance(thing, FunctionType):
            waiting += thing.__closure__ or ()
        else:
            if isinstance(thing, (dict, list, set, deque)):
                counts[type(thing).__name__] += len(thing)
            waiting += gc.get_referents(thing)
    return counts


def _resident_megabytes() -> float:
    """0 where the system is not Linux."""
    status = Path("/proc/self/status")
    return int(status.read_text().split("VmRSS:")[1].split()[0]) / 1000 if status.exists() else 0


def _peaks(game: Churn, steps: int) -> list[float]:
    """The most in use over these steps. Caches fill and empty, so one reading would not do."""
    readings = []
    for done in range(0, steps, _STEPS_PER_READING):
        game.run(min(_STEPS_PER_READING, steps - done))
        gc.collect()
        reading = [len(game.world.query()), census(game.world).total()]
        readings.append([*reading, sys.getallocatedblocks(), _resident_megabytes()])
    return [max(column) for column in zip(*readings, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("steps", nargs="?", type=int, default=200_000)
    if (fifth := parser.parse_args().steps // 5) < _LEAST_FIFTH:
        parser.error(f"it takes {5 * _LEAST_FIFTH:,} steps to tell a leak from a cache that fills")
    print_heading([], ["steps", "entities", "items in the world", "Python's blocks", "resident MB"])
    with World() as world:
        game, peaks = Churn(world, novelty=True), []
        for _ in range(5):
            peaks.append(_peaks(game, fifth))
            print_row([f"{game.steps:,}", *map(figure, peaks[-1])])
    # Caches may take the first three fifths to fill.
    flat = all(max(late) <= (1 + _SLACK) * early for _, _, early, *late in zip(*peaks, strict=True))
    print("\nMemory is flat." if flat else "\nMemory grows.")
    return int(not flat)


if __name__ == "__main__":
    sys.exit(main())
