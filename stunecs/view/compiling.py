"""Compiles a world's kernels before play, on a thread, so that the window stays alive."""

from __future__ import annotations

import math
from collections.abc import Callable
from threading import Thread
from time import perf_counter

import esper

from ..ecs.vector import Vec2
from ..world import World
from .canvas import Canvas
from .viewport import Viewport

_PROMPT_SECONDS = 0.05
"""Jobs with nothing left to do are over within this, and cost no frame."""
_QUIET_SECONDS = 0.7
"""Loading cached kernels takes about this long, and needs no explanation."""
_FRAME_SECONDS = 0.2
"""Drawing competes with the compiler for the interpreter, so it is done seldom."""


class Compilation:
    """Runs the `_compile_jobs()` of each processor that has any, before its first step."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._seen: tuple[esper.Processor, ...] = ()
        self._jobs: list[tuple[str, Callable[[], object]]] = []
        self._finished = 0
        self._error: BaseException | None = None
        self._started = self._painted = perf_counter()

    @property
    def busy(self) -> bool:
        """While this is true, the world belongs to the compiling thread."""
        if self._error:
            raise self._error
        return self._finished < len(self._jobs)

    @property
    def frame_due(self) -> bool:
        now = perf_counter()
        return now > self._started + _QUIET_SECONDS and now > self._painted + _FRAME_SECONDS

    def ready(self) -> bool:
        """Whether the world may be stepped. Starts on processors that are new, as after a title."""
        if not self.busy and (processors := self._world.processors) != self._seen:
            self._world.activate()
            new = [processor for processor in processors if processor not in self._seen]
            self._jobs = [job for one in new for job in getattr(one, "_compile_jobs", list)()]
            self._seen, self._finished, self._started = processors, 0, perf_counter()
            if self._jobs:
                thread = Thread(target=self._work, args=(self._jobs,), daemon=True)
                thread.start()
                thread.join(_PROMPT_SECONDS)
        return not self.busy

    def _work(self, jobs: list[tuple[str, Callable[[], object]]]) -> None:
        try:
            for _, job in jobs:
                job()
                self._finished += 1
        except BaseException as error:
            self._error = error

    def paint(self, size: tuple[int, int]) -> Canvas:
        self._painted = perf_counter()
        unit = max(min(size[0] / 960, size[1] / 600), 0.01)
        view = Viewport(size, Vec2(*size) / 2, unit, unit, Vec2(), 1.0)
        canvas, waited = Canvas(view, (22, 26, 36)), perf_counter() - self._started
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
