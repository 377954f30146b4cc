"""The worst frame of the games that aim with a fork, beside the last release's."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from time import thread_time

from .elsewhere import RELEASE, run_in
from .harness import Row, Target

FRAMES = 180


def _aiming(game: str) -> Iterator[Callable[[], float]]:
    """The player sweeps the aim round with a key, so the game tries shot after shot."""
    with import_module(f"stunecs.games.{game}").build() as world:
        world.run(seconds=1)
        world.input.press("left")

        def step() -> float:
            start = thread_time()
            world.step()
            return (thread_time() - start) * 1000

        yield lambda: max(step() for _ in range(FRAMES))


ROWS = [
    Row(
        f"aim_{game}",
        f"the worst step in three seconds of aiming in {game}",
        {
            "stunecs": run_in(None, partial(_aiming, game)),
            "0.2.0": run_in(RELEASE, partial(_aiming, game)),
        },
        [Target("0.2.0", must=1 / 0.3, goal=1 / 0.15)],
        rounds=5,
        burst=1,
        unit="ms",
    )
    for game in ("orbit_golf", "billiards")
]
