"""Prints how each job's time and memory grow with ten times the size, as Markdown.

The exit status is 1 if any grows faster than its job.
"""

import gc
import sys
import tracemalloc
from contextlib import ExitStack
from time import process_time

from stunecs import World

from ..tables import chosen_rows, figure, print_heading, print_row
from . import fixed, scaled
from .job import Job, Work

_MOST_MEMORY = 20.0
"""Arrays grow by doubling, so one size may have spare room where the other has none."""
_SECONDS, _LEAST_ROUNDS = 0.5, 3


def _prepared(job: Job, size: int, stack: ExitStack) -> tuple[Work, float]:
    """The job's work, done once already, and the most megabytes that were in use."""
    tracemalloc.start()
    work = job.prepare(stack.enter_context(World(sleep=False)), size)
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return work, peak / 1e6


def measure(job: Job) -> tuple[list[float], list[float]]:
    """At both sizes, which take turns: the least milliseconds, and the megabytes."""
    with World(sleep=False) as world:  # so that imports and kernels are not counted
        job.prepare(world, max(job.size // 10, 20))()
    with ExitStack() as stack:
        works, memory = zip(*(_prepared(job, job.size * k, stack) for k in (1, 10)), strict=True)
        gc.collect()
        gc.freeze()  # or the small size would pay for walking the objects of the large one
        stack.callback(gc.unfreeze)
        rounds: list[list[float]] = []
        while len(rounds) < _LEAST_ROUNDS or sum(map(sum, rounds)) < _SECONDS:
            rounds.append([_seconds(work) for work in works])
    return [1000 * min(times) for times in zip(*rounds, strict=True)], list(memory)


def _seconds(work: Work) -> float:
    start = process_time()
    work()
    return process_time() - start


def _report(job: Job) -> bool:
    """Measure and print a job. True if it grows no faster than it may."""
    (small, large), (light, heavy) = measure(job)
    cells, within = [f"`{job.name}`", job.title, f"{job.size:,}"], True
    for usual, tenfold, most in ((small, large, job.most_time), (light, heavy, _MOST_MEMORY)):
        ratio = tenfold / usual
        cells += [figure(usual), f"{ratio:.1f}" if ratio <= most else f"**{ratio:.1f}**"]
        within &= ratio <= most
    print_row(cells)
    return within


def main() -> int:
    chosen, over = chosen_rows(scaled.JOBS | fixed.JOBS, __package__, __doc__), []
    for jobs in (scaled.JOBS, fixed.JOBS):
        if wanted := [job for job in chosen if job.name in jobs]:
            print_heading(["row", jobs.heading], ["n", "ms", "ratio", "MB", "ratio"])
            over += [job.name for job in wanted if not _report(job)]
            print()
    if over:
        print(f"Growing faster than the job: {', '.join(over)}")
    return 1 if over else 0


if __name__ == "__main__":
    sys.exit(main())
