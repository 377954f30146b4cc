"""Every public name explains itself, its parameters and its errors."""

import ast
import inspect
import re

import pytest
from surface import PROTOCOLS, Name, public_names

import stunecs

NAMES = {name.name: name for names in public_names().values() for name in names}
# docs/reference/index.md gives the last two once for all calls, and the first is a test's failure.
GENERAL_ERRORS = {"AssertionError", "InvalidTypeError", "InvalidValueError"}


def named_in(doc):
    """The words that start a piece of code, have a star inside one, or head an entry of `Args:`."""
    prose = re.sub(r"(?m)^>>> .*(\n.+)*", "", doc)
    code = re.findall(r"`([^`]+)`", prose)
    entries = re.findall(r"(?m)^    ([\w*][\w*, ]*):", prose.partition("Args:\n")[2])
    return {
        *(word for piece in code for word in re.findall(r"(?:^|\*)(\w+)", piece)),
        *re.findall(r"\w+", " ".join(entries)),
    }


def parameters_of(name):
    arguments = ast.parse(f"lambda {name.signature[1:-1]}: 0" if name.signature else "0")
    return [node.arg for node in ast.walk(arguments) if isinstance(node, ast.arg)]


def unexplained(name):
    """A field may be explained by its class, by its base, or by a neighbour."""
    methods = [member for member in name.members if member.kind.endswith("method")]
    fields = [member for member in name.members if member not in methods]
    bases = [NAMES[base] for base in name.bases if base in NAMES]
    known = named_in("\n\n".join(one.doc for one in (name, *bases, *fields)))
    known |= {field.name for field in fields if field.doc}
    wanted = dict.fromkeys([*parameters_of(name), *(field.name for field in fields)])
    lacking = [name.name] * (not name.doc) + [f"{name.name}.{n}" for n in wanted if n not in known]
    for method in (method for method in methods if method.name not in PROTOCOLS):
        lacking += [f"{name.name}.{part}" for part in unexplained(method)]
    return lacking


def test_every_name_and_parameter_is_explained():
    assert [part for name in NAMES.values() for part in unexplained(name)] == []


@pytest.mark.parametrize(
    ("doc", "lacking"),
    [
        ("", ["f", "f.a", "f.rest", "f.b"]),
        ("Takes a and b, and calls `g(a, *rest)`.", ["f.a", "f.b"]),
        ("Takes `a`.\n\n>>> f(1, b='`b`')", ["f.rest", "f.b"]),
        ("Adds.\n\nArgs:\n    a, *rest: Terms.\n        b: is no entry.", ["f.b"]),
        ("Adds `a`, `rest` and `b`.", []),
    ],
)
def test_a_parameter_that_is_left_out_is_noticed(doc, lacking):
    assert sorted(unexplained(Name("f", "function", doc, "(a, *rest, b=1)"))) == sorted(lacking)


def functions():
    modules = stunecs, stunecs.portable, stunecs.testing
    things = {name: getattr(module, name) for module in modules for name in module.__all__}
    for name in NAMES.values():
        if name.kind == "function":
            yield name.name, things[name.name], name.doc
        for member in (member for member in name.members if member.kind.endswith("method")):
            method = getattr(things[name.name], member.name)
            yield f"{name.name}.{member.name}", method, member.doc or name.doc


def test_every_error_that_a_function_raises_is_named():
    lacking = []
    for path, function, doc in functions():
        source = inspect.getsource(function)
        raised = {*re.findall(r"raise (\w+Error)\(", source)} - GENERAL_ERRORS
        lacking += [f"{path}: {error}" for error in raised - named_in(doc)]
    assert lacking == []
