"""Runs the rows named on the command line, or all. The exit status is 1 if a "must" is missed."""

import argparse
import os
import platform
import sys
from importlib import import_module
from pathlib import Path

from .harness import Row, report


def find_rows() -> dict[str, Row]:
    names = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
    modules = [import_module(f".{name}", __package__) for name in names]
    return {row.name: row for module in modules for row in getattr(module, "ROWS", ())}


def main() -> int:
    rows = find_rows()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="row", help=", ".join(rows))
    names = parser.parse_args().rows or list(rows)
    if unknown := [name for name in names if name not in rows]:
        parser.error(f"no row {unknown[0]!r}; choose from {', '.join(rows)}")
    print(f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores\n")
    missed = [name for name in names if not report(rows[name])]
    if missed:
        print(f"Short of a must, or not measured against it: {', '.join(missed)}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
