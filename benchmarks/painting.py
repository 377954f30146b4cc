"""Each bundled game in play, beside 0.2.0's: its painting, and its mean and worst frame.

A frame here is the steps and the painting, without OpenGL. A seeded player presses the keys.
"""

import os
import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from statistics import fmean, geometric_mean
from time import perf_counter
from typing import Any, NamedTuple

from stunecs import World
from stunecs.tools import catalogue
from stunecs.view.auto_camera import frame_bodies
from stunecs.view.painters import paint

from .elsewhere import RELEASE, Environment, run_in
from .harness import Row, Side, Target

SIZE = 960, 600
FRAMES = 120
"""In one sample."""
HELD = 20
"""The frames for which a key stays down."""
GAMES = [name for name in catalogue.games() if name != "incline"]
"""Those that 0.2.0 has too."""
KEYS = "left", "right", "right", "up", "space"


class Sample(NamedTuple):
    """In milliseconds."""

    painting: float
    mean: float
    worst: float


def keys() -> Iterator[str]:
    dice = random.Random(1)
    yield "enter"
    while True:
        yield dice.choice(KEYS)


def _frames(world: World) -> Iterator[tuple[float, float]]:
    """The milliseconds of each frame's painting, and of all of it."""
    frame_bodies(world)
    for key in keys():
        world.input.press(key)
        for _ in range(HELD):
            began = perf_counter()
            world.run(seconds=1 / 60)
            stepped = perf_counter()
            canvas = paint(world, SIZE, 0.5)
            for part in (canvas, *canvas.insets):
                list(part.runs())
            ended = perf_counter()
            yield 1000 * (ended - stepped), 1000 * (ended - began)
        world.input.release(key)


def _game(name: str) -> Iterator[Callable[[], Sample]]:
    def sample() -> Sample:
        world.activate()
        paintings, frames = zip(*(next(played) for _ in range(FRAMES)), strict=True)
        return Sample(fmean(paintings), fmean(frames), max(frames))

    with tempfile.TemporaryDirectory() as folder:
        os.environ["STUNECS_DATA"] = folder  # this process is the side's own
        with catalogue.builder(name)() as world:
            played = _frames(world)
            sample()
            yield sample


def _all_games() -> Iterator[Callable[[], float]]:
    def painting(name: str) -> float:
        with contextmanager(_game)(name) as sample:
            return sample().painting

    yield lambda: geometric_mean(map(painting, GAMES))


def _sides(label: str, environment: Environment | None, name: str) -> dict[str, Side]:
    """The first plays a sample's frames, and the other two report on the same frames."""
    latest: list[Any] = []

    def first() -> Iterator[Callable[[], float]]:
        def call() -> float:
            latest[:] = sample()
            return float(latest[0])

        with contextmanager(run_in(environment, partial(_game, name)))() as sample:
            yield call

    def other(index: int) -> Iterator[Callable[[], float]]:
        if environment:
            environment.python()  # which raises if the first was left out
        yield lambda: latest[index]

    return {
        f"{label}, painting": first,
        f"{label}, mean frame": partial(other, 1),
        f"{label}, worst frame": partial(other, 2),
    }


ROWS = [
    Row(
        "painting",
        "painting a frame of each bundled game, as a geometric mean",
        {"stunecs": run_in(None, _all_games), "0.2.0": run_in(RELEASE, _all_games)},
        [Target("0.2.0", must=1 / 0.35, goal=1 / 0.15)],
        rounds=3,
        burst=1,
        unit="ms",
    ),
    *(
        Row(
            f"play-{name}",
            f"{FRAMES} frames of {name} at a time",
            _sides("stunecs", None, name) | _sides("0.2.0", RELEASE, name),
            [
                Target(f"0.2.0, {part}", ours=f"stunecs, {part}")
                for part in ("painting", "mean frame", "worst frame")
            ],
            rounds=5,
            burst=1,
            unit="ms",
        )
        for name in GAMES
    ),
]
