"""The public names are kept for good, and each is explained, used and tested."""

import re
from functools import cache
from pathlib import Path

import pin
import reference
from surface import HANDED_OUT, PROTOCOLS, public_names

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
        assert {key for key in own if key[0] != "_"} <= {member.name for member in name.members}


def test_the_reference_is_current():
    current = reference.page() == reference.PAGE.read_text(encoding="utf-8")
    assert current, "run: python tests/api/reference.py"


def test_every_name_is_explained():
    """A field may be explained by its class, its base or a neighbour, in backticks."""
    docs = {name.name: name.doc for name in NAMES}
    common = {field for fields in reference.COMMON for field in fields}
    lacking = [name.name for name in NAMES if not name.doc]
    for name in NAMES:
        fields = [member for member in name.members if not member.kind.endswith("method")]
        nearby = [name.doc, *(docs.get(base, "") for base in name.bases), *(f.doc for f in fields)]
        mentioned = {*re.findall(r"\w+", " ".join(re.findall("`(.*?)`", " ".join(nearby))))}
        is_one_number = "Component" in name.bases and name.signature.count(",") == 0
        for member in name.members:
            if member in fields and (is_one_number or member.name in mentioned | common):
                continue
            if not member.doc and member.name not in PROTOCOLS:
                lacking.append(f"{name.name}.{member.name}")
    assert lacking == []


@cache
def words_in(*patterns):
    paths = {path for pattern in patterns for path in ROOT.glob(pattern)} - {reference.PAGE}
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
