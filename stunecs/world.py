"""`World`, where each package's methods come together."""

from random import Random

from . import schedule  # noqa: F401 (gives the built-in processors their order)
from .ecs.checks import whole
from .ecs.vector import VectorLike
from .history.front import HistoryWorld
from .history.replays import fresh_seed


class World(HistoryWorld):
    """Entities, their physics and the processors that run them, on one esper context.

    >>> from stunecs import Mass, Position
    >>> with World(gravity=(0, -10), integrator="verlet") as world:
    ...     ball = world.spawn(Position(0, 20), Mass(2))
    ...     world.run(seconds=1)
    ...     round(world.get(ball, Position).y, 9)
    15.0
    """

    _plain_settings = ("enabled", "random", "sleep")

    def __init__(
        self,
        gravity: VectorLike = (0.0, -9.8),
        dt: float = 1 / 60,
        *,
        integrator: str = "semi_implicit",
        seed: int | None = 0,
        sleep: bool = True,
    ) -> None:
        drawn = fresh_seed() if seed is None else None
        random = Random(drawn if seed is None else whole("seed", seed))
        super().__init__(gravity, dt, integrator)
        self.random, self._seed = random, drawn
        self.sleep = sleep
