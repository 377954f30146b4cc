"""`python tests/api/pin.py` rewrites the list of public names.

Do that to add to it. A line that goes or changes breaks somebody's game.
"""

from pathlib import Path

from surface import public_names

from stunecs import Stage
from stunecs.tools import cli

PIN = Path(__file__).with_name("pinned.txt")
LATER_BASES = ("Resource",)
"""Released classes gained these. Each has a line of its own, so that theirs stay as they were."""


def pinned_lines():
    lines = [f"Stage.{stage.name} = {stage.value}" for stage in Stage]
    for package, names in public_names().items():
        for name in names:
            prefix = f"{package}." * (package in ("portable", "testing")) + name.name
            first = [base for base in name.bases if base not in LATER_BASES]
            lines.append(prefix + name.signature + "".join(f" is {base}" for base in first))
            lines += [f"{prefix} is also {base}" for base in name.bases if base in LATER_BASES]
            for member in name.members if name.name != "Stage" else ():
                note = f" [{member.kind}]" if member.kind in ("classmethod", "read-only") else ""
                lines.append(f"{prefix}.{member.name}{member.signature}{note}")
    return sorted([*lines, *_command_lines("stunecs", cli._parser())])


def _command_lines(command, parser):
    yield command
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for name, below in action.choices.items():
                yield from _command_lines(f"{command} {name}", below)
        elif action.dest != "help":
            word = "/".join(action.option_strings) or action.dest.upper()
            value = f" {action.metavar}" if action.metavar else ""
            yield f"{command} {f'[{word}]' if action.nargs == '?' else word}{value}"


if __name__ == "__main__":
    PIN.write_text("\n".join(pinned_lines()) + "\n", encoding="utf-8", newline="\n")
