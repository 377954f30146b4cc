"""Runs a side of a row in another Python, for a peer that cannot be installed beside stunecs.

    Row(..., {"stunecs": timed(side), "0.2.0": run_in(RELEASE, timed(side))}, unit="ms")

The side is pickled, so it is a function at the top of a module, or a `partial` of one. That module
must import in the other environment, and what it returns must unpickle here. Each environment is
made under `build/peers/` on first use, unless its variable names a Python that has the peer
already.
"""

import os
import pickle
import subprocess
import sys
import venv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from .harness import Side

ROOT = Path(__file__).parents[1]

# It imports the benchmarks by their path, since the folder above them holds today's stunecs too.
_START = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("benchmarks", sys.argv[1])
sys.modules["benchmarks"] = package = importlib.util.module_from_spec(spec)
spec.loader.exec_module(package)
importlib.import_module("benchmarks.elsewhere").serve()
"""


class Environment(NamedTuple):
    name: str
    variable: str
    requirement: str
    """What pip installs in it."""

    def python(self) -> Path:
        """Raises `ModuleNotFoundError` if it cannot be made, so that the side is left out."""
        if given := os.environ.get(self.variable):
            return Path(given)
        folder = ROOT / "build" / "peers" / self.name
        python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        if not (done := folder / "installed").exists():
            print(f"installing {self.name} in {folder}", file=sys.stderr)
            venv.create(folder, clear=True, with_pip=True, symlinks=os.name != "nt")
            if subprocess.run([python, "-m", "pip", "install", "-q", self.requirement]).returncode:
                raise ModuleNotFoundError(f"pip could not install {self.requirement}")
            done.touch()
        return python


RELEASE = Environment("stunecs-0.2.0", "STUNECS_RELEASE_PYTHON", f"git+{ROOT.as_uri()}@5ad6a9d")
ARCADE = Environment("arcade-3.3", "STUNECS_ARCADE_PYTHON", "arcade==3.3.*")


def timed(side: Side) -> Side:
    """The same side, but that each call returns how many milliseconds it took."""
    return partial(_timed, side)


def _timed(side: Side) -> Iterator[Callable[[], float]]:
    def measure() -> float:
        start = perf_counter()
        call()
        return (perf_counter() - start) * 1000

    with contextmanager(side)() as call:
        yield measure


def run_in(environment: Environment | None, side: Side, burst: int = 1) -> Side:
    """A side that measures itself, in a process of its own. With None, that is of this Python.

    It makes `burst` calls at a time, which keeps a short job from starting cold each time.
    """
    return partial(_run_in, environment, side, burst)


def _run_in(environment: Environment | None, side: Side, burst: int) -> Iterator[Callable[[], Any]]:
    python = environment.python() if environment else sys.executable
    command = [python, "-P", "-c", _START, ROOT / "benchmarks" / "__init__.py"]
    process: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with process:

        def ask(request: Any) -> Any:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            try:
                return pickle.load(process.stdout)
            except EOFError:
                raise RuntimeError(f"the side failed in {python}; its error is above") from None

        ask(side)
        yield (sample for samples in iter(partial(ask, burst), None) for sample in samples).__next__


def serve() -> None:
    """The other end: it sets the side up, and then answers each count with that many samples."""
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # so that nothing that is printed is taken for an answer
    with contextmanager(pickle.load(requests))() as call:
        pickle.dump(None, answers)
        while requests.peek(1):
            pickle.dump([call() for _ in range(pickle.load(requests))], answers)
