"""Times the rows named on the command line, or all rows and then the busy scenes, as Markdown.

The exit status is 1 if a "must" is missed.
"""

import sys
from importlib import import_module
from pathlib import Path

from .busy import timing
from .harness import Row, report
from .tables import chosen_rows


def find_rows() -> dict[str, Row]:
    names = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
    modules = [import_module(f".{name}", __package__) for name in names]
    return {row.name: row for module in modules for row in getattr(module, "ROWS", ())}


def main() -> int:
    missed = report(chosen_rows(find_rows(), __package__, __doc__))
    if not sys.argv[1:]:
        print()
        missed += timing.report()
    if missed:
        print(f"\nShort of a must, or not measured against it: {', '.join(missed)}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
