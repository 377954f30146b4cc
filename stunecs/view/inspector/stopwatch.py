"""How long each processor takes."""

from time import perf_counter

import esper

from ...ecs.processor import name_of

_PERIOD = 0.5
"""Readings are means over this many seconds, so that they stand still long enough to read."""


class Stopwatch:
    """A world calls its processors through this, while it has one."""

    def __init__(self) -> None:
        self.readings: dict[str, float] = {}
        """Mean seconds per run by name, in running order. Processors of one name are summed."""
        self._laps: dict[int, tuple[esper.Processor, float, int]] = {}
        self._stepped = False
        self._waited = _PERIOD

    def __call__(self, processor: esper.Processor, dt: float, per_frame: bool) -> None:
        began = perf_counter()
        processor.process(dt)
        _, seconds, runs = self._laps.get(id(processor), (processor, 0.0, 0))
        self._laps[id(processor)] = processor, seconds + perf_counter() - began, runs + 1
        self._stepped |= not per_frame

    def tick(self, elapsed: float) -> None:
        """Bring the readings up to date if they are due. A pause leaves them standing."""
        self._waited += elapsed
        if self._waited < _PERIOD or not self._stepped:
            return
        self.readings = {}
        for processor, seconds, runs in sorted(self._laps.values(), key=_running_order):
            name = name_of(processor)
            self.readings[name] = self.readings.get(name, 0.0) + seconds / runs
        self._laps, self._stepped, self._waited = {}, False, 0.0


def _running_order(lap: tuple[esper.Processor, float, int]) -> float:
    return -lap[0].priority
