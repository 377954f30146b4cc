"""Compiles packages of kernels for any number of platforms, on all of the machine's cores."""

import atexit
import gc
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import TypeVar

from ..platforms import Target
from .objects import link, object_code

T = TypeVar("T")


def write_libraries(targets: list[Target], checked: bool) -> None:
    # One to spare, so that on two cores the largest package's three libraries end together.
    workers = min((os.cpu_count() or 1) + 1, len(targets))
    # A process for each job, because one package's types must not be known before another's.
    with ProcessPoolExecutor(workers, initializer=_skip_teardown, max_tasks_per_child=1) as pool:
        packages = [*reversed(dict.fromkeys(target.package for target in targets))]
        translating = {
            pool.submit(_run, package == packages[0], _bitcode, package, checked): package
            for package in packages
        }
        writing = [
            pool.submit(_run, target.package == packages[0], _write, job.result(), target)
            for job in as_completed(translating)
            for target in targets
            if target.package == translating[job]
        ]
        for job in writing:
            job.result()


def _run(is_largest: bool, job: Callable[..., T], *arguments: object) -> T:
    """The largest package decides how long a build takes, so the others give way to it."""
    if not is_largest and sys.platform != "win32":
        os.nice(10)
    return job(*arguments)


def _skip_teardown() -> None:
    """Freeing all that Numba made takes seconds, and under Wine it never ends."""
    atexit.register(os._exit, 0)


def _bitcode(package: str, checked: bool) -> bytes:
    gc.disable()  # compiling makes millions of objects that live until it is done
    # The user's settings must not reach the libraries. Nor may optimisations for this processor,
    # whose pointers are wider than WebAssembly's.
    for name in [name for name in os.environ if name.startswith("NUMBA_")]:
        del os.environ[name]
    os.environ.update(NUMBA_OPT="0", NUMBA_BOUNDSCHECK=str(int(checked)))
    from . import bundle_type  # noqa: F401 (registers the type)
    from .entries import llvm_code

    try:
        return bytes(llvm_code(package).as_bitcode())
    except Exception as error:  # Numba's errors do not all survive pickling
        raise RuntimeError(f"{package} does not compile: {type(error).__name__}: {error}") from None


def _write(bitcode: bytes, target: Target) -> None:
    machine_code, exports = object_code(bitcode, target.platform, target.variant)
    target.path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.path.parent) as folder:
        code, draft = Path(folder, "kernels.o"), Path(folder, target.path.name)
        code.write_bytes(machine_code)
        link(code, exports, target.platform, draft)
        os.replace(draft, target.path)  # so that no game finds half a library
