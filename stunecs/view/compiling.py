"""Compiles a world's kernels before play, on a thread, so that the window stays alive."""

from __future__ import annotations

import math
from collections.abc import Callable
from threading import Thread
from time import perf_counter

from ..world import World
from .canvas import Canvas
from .viewport import Viewport

_QUIET_SECONDS = 0.7
"""Loading cached kernels takes about this long, and needs no explanation."""


def compile_jobs(world: World) -> list[tuple[str, Callable[[], object]]]:
    """What the world's processors would have compiled before play, each with a label."""
    world.activate()
    return [job for one in world.processors for job in getattr(one, "_compile_jobs", list)()]


class Compilation:
    """The jobs of one world, under way. The world must not be stepped until they are `done`."""

    def __init__(self, world: World) -> None:
        self._jobs = compile_jobs(world)
        self._background = world.camera.background
        self._finished = 0
        self._error: BaseException | None = None
        self._started = perf_counter()
        if self._jobs:
            Thread(target=self._work, daemon=True).start()

    @property
    def done(self) -> bool:
        if self._error:
            raise self._error
        return self._finished == len(self._jobs)

    def _work(self) -> None:
        try:
            for _, job in self._jobs:
                job()
                self._finished += 1
        except BaseException as error:
            self._error = error

    def paint(self, view: Viewport) -> Canvas:
        canvas, waited = Canvas(view, self._background), perf_counter() - self._started
        if waited < _QUIET_SECONDS:
            return canvas
        finished, pen, dim = self._finished, canvas.screen(), (150, 160, 180)
        label = self._jobs[min(finished, len(self._jobs) - 1)][0]
        pen.boxes((-250, -80), (250, 80), (12, 14, 20), rounding=12)
        pen.label("Preparing the physics", (0, 42), size=24)
        pen.boxes((-200, -5), (200, 5), (50, 58, 76), rounding=5)
        pulse = 215 + 40 * math.sin(5 * waited)
        reached = -190 + 390 * finished / len(self._jobs)
        pen.boxes((-200, -5), (reached, 5), (90, 200, 250, pulse), rounding=5)
        pen.label(f"{label}  ({waited:.0f} s)", (0, -28), dim)
        pen.label("Only the first run takes this long.", (0, -52), dim)
        return canvas
