"""What the commands share: choosing rows, and printing tables as Markdown."""

import argparse
import os
import platform
from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


def chosen_rows(rows: Mapping[str, T], module: str, description: str) -> list[T]:
    """The rows named on the command line, or all."""
    parser = argparse.ArgumentParser(prog=f"python -m {module}", description=description)
    parser.add_argument("rows", nargs="*", metavar="row", help=", ".join(rows))
    names = parser.parse_args().rows or list(rows)
    if unknown := [name for name in names if name not in rows]:
        parser.error(f"no row {unknown[0]!r}; choose from {', '.join(rows)}")
    print(f"Python {platform.python_version()}, {platform.platform()}, {os.cpu_count()} cores\n")
    return [rows[name] for name in names]


def print_heading(words: Sequence[str], numbers: Sequence[str] = ()) -> None:
    """The columns of words, and then those of numbers, which are set to the right."""
    print_row([*words, *numbers])
    print(f"|{'---|' * len(words)}{'--:|' * len(numbers)}")


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def figure(value: float) -> str:
    """Three significant digits or more, and never an exponent."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}" if value >= 1e-4 else "0"
