"""Times the busy scenes named on the command line, or all, and prints a Markdown table.

The exit status is 1 if a "must" is missed.
"""

import sys

from ..tables import chosen_rows
from .scenes import SCENES
from .timing import report

if __name__ == "__main__":
    sys.exit(bool(report(chosen_rows({name: name for name in SCENES}, __package__, __doc__))))
