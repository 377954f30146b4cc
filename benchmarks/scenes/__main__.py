"""Plays scenes with known answers in every engine that is installed, and prints Markdown.

A result that misses the answer is in bold. The exit status is 1 if one of stunecs's does.
"""

import sys

from ..engines import KINDS
from ..tables import chosen_rows, print_heading, print_row
from . import slips, textbook
from .isolation import play_apart


def _installed(name: str) -> bool:
    try:
        KINDS[name]().close()
    except ModuleNotFoundError as error:
        print(f"{name} is left out: {error}\n")
        return False
    return True


def main() -> int:
    scenes = chosen_rows(textbook.SCENES | slips.SCENES, __package__, __doc__)
    engines = [name for name in KINDS if _installed(name)]
    print_heading(["row", "scene", "right answer", *engines])
    missed = False
    for name, title, answer, play in scenes:
        outcomes = {engine: play_apart(play, KINDS[engine]) for engine in engines}
        cells = [text if right else f"**{text}**" for text, right in outcomes.values()]
        print_row([f"`{name}`", title, answer, *cells])
        missed |= not outcomes["stunecs"].right
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
