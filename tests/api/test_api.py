"""The public names are kept for good, and each is listed, used and tested."""

import re
from functools import cache
from pathlib import Path

import pin
from surface import DECLARATIONS, HANDED_OUT, public_names

import stunecs

ROOT = Path(__file__).parents[2]
NAMES = [name for names in public_names().values() for name in names]


def test_no_name_or_signature_has_changed():
    pinned = pin.PIN.read_text(encoding="utf-8").splitlines()
    assert pin.pinned_lines() == pinned, "if it is meant, run: python tests/api/pin.py"


def test_the_pin_covers_all_that_can_be_imported():
    modules = stunecs, stunecs.portable, stunecs.testing
    assert sorted(n.name for n in NAMES) == sorted(n for one in modules for n in one.__all__)


def test_the_pin_covers_every_member_of_a_class():
    for name in (name for name in NAMES if name.kind == "class"):
        kind = getattr(stunecs, name.name)
        bases = [base for base in kind.__mro__[1:] if not base.__module__.startswith("stunecs")]
        bases += [base for base in kind.__mro__[1:] if base.__name__ in stunecs.__all__]
        own = {key for key in dir(kind) if not any(hasattr(base, key) for base in bases)}
        own = {key for key in own if f"{name.name}.{key}" not in DECLARATIONS}
        assert {key for key in own if key[0] != "_"} <= {member.name for member in name.members}


def test_the_reference_has_every_name_once():
    pages = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/reference/*.rst"))
    listed = re.findall(r"(?m)^\.\. auto\w+:: (\w+)$", pages)
    assert sorted(listed) == sorted(name.name for name in NAMES), "edit docs/reference/"


@cache
def words_in(*patterns):
    paths = {path for pattern in patterns for path in ROOT.glob(pattern)}
    paths -= {*Path(__file__).parent.iterdir()}
    return {word for path in paths for word in re.findall(r"\w+", path.read_text(encoding="utf-8"))}


def absent_from(words):
    absent = [name.name for name in NAMES if name.name not in words | HANDED_OUT]
    for name in NAMES:
        absent += [f"{name.name}.{m.name}" for m in name.members if m.name not in words]
    return [name for name in absent if not name.endswith("__")]


def test_every_name_is_in_the_manual_or_a_game():
    assert absent_from(words_in("docs/*.md", "games/**/*.py")) == []


def test_every_name_is_in_a_test():
    assert absent_from(words_in("tests/**/*.py")) == []
