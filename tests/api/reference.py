"""`python tests/api/reference.py` rewrites docs/reference.md from the docstrings."""

import doctest
import re
from pathlib import Path

from surface import PROTOCOLS, public_names

from stunecs.tools import cli

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"

HEADINGS = {
    "world": "The world",
    "ecs": "Components, processors and errors",
    "dynamics": "Bodies and motion",
    "forces": "Built-in forces",
    "rigid": "Shapes, contacts and joints",
    "play": "Looks, input, scenes and levels",
    "history": "Snapshots, saves and replays",
    "view": "The window",
    "portable": "stunecs.portable",
    "testing": "stunecs.testing",
}
# Fields that mean the same wherever they are, so that no class explains them again.
COMMON = {
    ("x", "y"): "the parts along the axes; y points up",
    ("z",): "the order of drawing; higher is in front",
    ("color",): 'a CSS name, `"#rrggbb"`, `"#rrggbbaa"`, or 3 or 4 numbers from 0 to 255',
    ("opacity",): "from 0, unseen, to 1",
}
INTRODUCTION = """\
<!-- Made from the docstrings by `python tests/api/reference.py`. Edit those, not this. -->
# Reference

These are all the public names. Import them from `stunecs`, and the last group from
`stunecs.testing`. Other modules, and names that start with `_`, are internal. A class shown
without parameters is one that stunecs hands to you, or a base. The `stunecs` command has
[its own section](#the-command).

| In a signature | Means |
|---|---|
| `VectorLike` | any pair of numbers |
| `Array`, `ArrayLike` | a NumPy array; anything that NumPy takes for one |
| `PathLike` | a `str` or a `Path` |
| `Callback` | `fn`, called as `fn(world)`, or `(fn, a, b)`, called as `fn(world, a, b)` |
| `Selector` | a component class, an entity, or `None` for any |
| `ColorLike` | as `color` below |

| A field of any class | Means |
|---|---|"""
_WIDTH = 96


def page():
    packages = public_names()
    lines = [INTRODUCTION]
    lines += [f"| {_listed(names)} | {meaning} |" for names, meaning in COMMON.items()]
    lines += ["", "| Group | Names |", "|---|---|"]
    anchors = _anchors(name.name for names in packages.values() for name in names)
    for package, names in packages.items():
        links = ", ".join(f"[{name.name}](#{anchors[name.name]})" for name in names)
        lines.append(f"| {HEADINGS[package]} | {links} |")
    for package, names in packages.items():
        lines += ["", f"## {HEADINGS[package]}"]
        for name in names:
            lines += ["", *_entry(name)]
    return "\n".join([*lines, "", "## The command", *_commands(), ""])


def _listed(names):
    return ", ".join(f"`{name}`" for name in names)


def _anchors(names):
    """As GitHub makes them: a heading that differs from an earlier one only in case gets a -1."""
    anchors = {}
    for name in names:
        anchors[name] = name.lower() + "-1" * (name.lower() in anchors.values())
    return anchors


def _entry(name):
    yield from (f"### {name.name}", "")
    if name.typed:
        yield from ("```text", _wrapped(name.name + name.typed), "```", "")
    yield _prose(name.doc)
    if name.bases:
        yield from ("", f"Derives from {_listed(name.bases)}.")
    members = [member for member in name.members if member.doc and member.name not in PROTOCOLS]
    if members:
        yield from ("", "| Member | |", "|---|---|")
    for member in members:
        if member.kind.endswith("method"):
            owner = f"{name.name}." * (member.kind == "classmethod")
            cells = [f"`{owner}{member.name}{member.typed}`", member.doc]
        else:
            fixed = " (read-only)" * (member.kind == "read-only" and name.name != "Stage")
            cells = [
                f"`{member.name}{f': {member.typed}' * bool(member.typed)}`{fixed}",
                member.doc,
            ]
        yield f"| {' | '.join(map(_cell, cells))} |"


def _wrapped(signature):
    lines = [""]
    for part in re.split(r"(?<=,) (?=\*|\w+: )", signature):
        if lines[-1] and len(lines[-1]) + len(part) >= _WIDTH:
            lines.append("   ")
        lines[-1] += f" {part}" if lines[-1] else part
    return "\n".join(lines)


def _prose(doc):
    return re.sub(r"(?m)^>>> .*(?:\n.+)*", r"```pycon\n\g<0>\n```", doc)


def _cell(text):
    prose = [part for part in doctest.DocTestParser().parse(text) if isinstance(part, str)]
    return " ".join(" ".join(prose).split()).replace("|", "\\|")


def _commands():
    (commands,) = cli._parser()._subparsers._group_actions
    yield from ("", "| `stunecs` | |", "|---|---|", "| `--version` | print the release |")
    for command in commands._choices_actions:
        yield f"| `{command.dest}` | {command.help} |"
        for action in commands.choices[command.dest]._actions[1:]:
            words = [
                command.dest,
                *(action.option_strings or [action.dest.upper()]),
                action.metavar,
            ]
            yield f"| `{' '.join(filter(None, words))}` | {action.help} |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
