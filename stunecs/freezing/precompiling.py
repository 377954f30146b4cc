"""Compiles the kernels while a game is frozen, so that its players need not wait for that."""

import subprocess
import sys
from pathlib import Path
from typing import Any

_PROGRAM = """
import stunecs.freezing.rthooks.portable_kernels
from stunecs.freezing.precompiling import compile_all
compile_all()
"""


def kernel_files() -> list[tuple[str, str]]:
    """Each kernel's files, for any CPU of this kind, with their folder in the frozen program."""
    print("stunecs: getting the kernels ready; the first time takes a while", file=sys.stderr)
    # Numba reads its settings once, and PyInstaller may have imported it.
    lines = subprocess.check_output([sys.executable, "-PXutf8", "-c", _PROGRAM]).decode()
    return [
        (str(file), f"stunecs/{package}/kernels/shipped/{Path(folder).name}")
        for package, folder in (line.split(" ", 1) for line in lines.splitlines())
        for file in sorted(Path(folder).glob("*.nb[ic]"))
    ]


def compile_all() -> None:
    """The second process's part: it prints each package's name and cache folder."""
    import numpy as np

    from ..forces.kernels import tree, tree_field
    from ..rigid.compiling import compile_jobs
    from ..rigid.kernels import queries

    for _, job in compile_jobs():
        job()
    tree_field(np.zeros((1, 2)), np.ones((1, 1)), 0.0)
    samples: dict[str, Any] = {"rigid": queries.cast, "forces": tree.build_tree}
    for package, kernel in samples.items():
        if folder := kernel.stats.cache_path:
            print(package, folder)
