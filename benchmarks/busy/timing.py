"""Runs each scene in every engine by turns, and prints the times beside the errors."""

import gc
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from statistics import fmean, geometric_mean
from time import perf_counter

from ..engines import Body, Box2D3, Engine, Pymunk, Stunecs, filled
from ..tables import figure, print_heading, print_row
from .scenes import SCENES, Scene
from .stage import Stage

ENGINES: dict[str, type[Engine]] = {"stunecs": Stunecs, "Box2D 3": Box2D3, "pymunk": Pymunk}
TURN = 5  # steps
MOST_IN_A_SCENE, MOST_ON_AVERAGE = 1.3, 0.8  # our time over Box2D 3's


@dataclass
class Run:
    stage: Stage
    steps: list[float] = field(default_factory=list)
    """Milliseconds."""
    widest_joint: float = 0.0

    def take_turn(self) -> None:
        for _ in range(TURN):
            self.stage.before_step()
            start = perf_counter()
            self.stage.engine.step()
            self.steps.append((perf_counter() - start) * 1000)
        self.widest_joint = max(self.widest_joint, self.stage.widest_joint())


def play(scene: Scene, kinds: Mapping[str, type[Engine]], stack: ExitStack) -> dict[str, Run]:
    """Time it from its first step. The engines stay open until the stack closes."""
    runs = {}
    for name, kind in kinds.items():
        with filled(kind, [Body(0, 0, 1)]) as other:  # loading a library is no part of a step
            other.step()
        runs[name] = Run(Stage(stack.enter_context(closing(kind(scene.gravity)))))
        scene.build(runs[name].stage)
    gc.collect()
    gc.freeze()
    stack.callback(gc.unfreeze)
    for _ in range(scene.steps // TURN):
        for run in runs.values():
            run.take_turn()
    return runs


def report(names: Iterable[str] = SCENES) -> list[str]:
    """Measure and print the scenes. Returns what is not shown to reach its "must"."""
    try:
        import pyb2d3, pymunk  # noqa: E401, F401, I001
    except ModuleNotFoundError as error:
        print(f"the busy scenes are left out: {error}; install the bench extra", file=sys.stderr)
        return [*names]
    times = ["mean, ms", "worst, ms", "ours / engine"]
    print_heading(["scene", "work", "engine"], [*times, "joints, mm", "overlap, mm", "escaped"])
    ratios = {name: _report(name) for name in names}
    missed = [name for name, ratio in ratios.items() if ratio > MOST_IN_A_SCENE]
    mean = geometric_mean(ratios.values())
    print(f"\nOur time over Box2D 3's has a geometric mean of {figure(mean)}.", end=" ")
    print(f"The must is {MOST_ON_AVERAGE}, with no scene over {figure(MOST_IN_A_SCENE)}.")
    return missed + ["the mean"] * (mean > MOST_ON_AVERAGE and len(ratios) == len(SCENES))


def _report(name: str) -> float:
    with ExitStack() as stack:
        runs = play(SCENES[name], ENGINES, stack)
        means = {engine: fmean(run.steps) for engine, run in runs.items()}
        work = (SCENES[name].build.__doc__ or "").partition("\n")[0]
        for engine, run in runs.items():
            ours = engine == "stunecs"
            print_row(
                [
                    *((f"`{name}`", work) if ours else ("", "")),
                    engine,
                    figure(means[engine]),
                    figure(max(run.steps)),
                    "" if ours else figure(means["stunecs"] / means[engine]),
                    figure(1000 * run.widest_joint) if run.widest_joint else "",
                    figure(1000 * run.stage.overlap()),
                    str(run.stage.escaped()),
                ]
            )
    return means["stunecs"] / means["Box2D 3"]
