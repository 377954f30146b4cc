"""Reads the public names, with their signatures and docstrings.

Types and the docstrings of attributes come from the source text, which reads the same under
every version of Python and NumPy.
"""

import ast
import inspect
import math
import re
import sys
from enum import Enum
from functools import cache, cached_property
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import stunecs
from stunecs.ecs.fields import REQUIRED

PACKAGES = ("ecs", "dynamics", "forces", "rigid", "play", "history", "view", "portable", "testing")
# Users are handed these, so their constructors are not public.
HANDED_OUT = {
    *("Audio", "Bodies", "Camera", "Contact", "Crossing", "Energy", "Hit", "Hits", "Input"),
    *("Joint", "Level", "LevelObject", "Pairs", "Pen", "Recording", "Scenes", "Shape", "Snapshot"),
    *("Stage", "Widget"),
}
# What a class declares to the framework, and not to its users.
DECLARATIONS = {"Audio.transient", "Playback.transient"}
PROTOCOLS = ("__enter__", "__getitem__", "__iter__", "__len__")
_ALIASES = {
    "Color": "ColorLike",
    "OptionalColor": "ColorLike | None",
    "Chosen": "float | None",
    "Label": "str",
    "Font": "FontFamily | str",
    "Blend": "str",
    "Binding": "tuple[Any, str] | None",
    "OnChange": "Callback | None",
    "_Handler": "Callback | None",
    "Without": "type | Sequence[type]",
    "Rectangle": "tuple[float, float, float, float]",
    "_Point": "VectorLike | None",
}
_DEFAULTS = {
    math.inf: "inf",
    -math.inf: "-inf",
    math.tau: "tau",
    math.pi / 2: "pi / 2",
    math.pi / 4: "pi / 4",
    1 / 60: "1 / 60",
}


class Name(NamedTuple):
    name: str
    kind: str
    """class, function, method, classmethod, attribute or read-only."""
    doc: str
    signature: str = ""
    """Its parameters and their defaults."""
    typed: str = ""
    """The same with types, or an attribute's type."""
    bases: tuple[str, ...] = ()
    members: tuple["Name", ...] = ()


def public_names():
    """The names of each package, with `World` first."""
    packages = {"world": [_describe("World", stunecs.World)]}
    for package in PACKAGES:
        module = import_module(f"stunecs.{package}")
        packages[package] = [_describe(name, getattr(module, name)) for name in module.__all__]
    return packages


def _describe(name, thing):
    if not isinstance(thing, type):
        return _function(name, "function", thing)
    lineage = [base for base in thing.__mro__[1:] if _is_public(base)]
    nearest = [b for b in lineage if not any(b in other.__mro__[1:] for other in lineage)]
    bases = tuple(f"esper.{b.__name__}" if b.__module__ == "esper" else b.__name__ for b in nearest)
    made_by_users = name not in HANDED_OUT and not issubclass(thing, Exception)
    signatures = _constructor(thing) if made_by_users else ("", "")
    members = tuple(_members(thing, lineage))
    return Name(name, "class", _docstring(_node(thing)), *signatures, bases, members)


def _is_ours(kind):
    return kind.__module__.startswith("stunecs")


def _is_public(kind):
    if _is_ours(kind):
        return kind.__name__ in stunecs.__all__
    return kind.__module__ in ("builtins", "enum", "esper") and kind not in (object, int)


def _members(kind, lineage):
    """Its own and those of its private bases, but none that a public base has too."""
    found = {}
    for owner in reversed(kind.__mro__):
        if _is_ours(owner) and not any(owner in base.__mro__ for base in lineage):
            for member in _declared(owner, kind):
                if not (member.name in found and found[member.name].doc):
                    found[member.name] = member
    fields = {field.name for field in _fields(kind)}
    for name, member in found.items():
        if f"{kind.__name__}.{name}" in DECLARATIONS:
            continue
        inherited = any(hasattr(base, name) for base in lineage if base.__module__ != "builtins")
        if name in PROTOCOLS or (name[0] != "_" and (name in fields or not inherited)):
            yield member


def _declared(owner, kind):
    body = _node(owner).body
    yield from _attributes(body, kind, lambda target: getattr(target, "id", None))
    for node in body:
        if not isinstance(node, ast.FunctionDef):
            continue
        value = vars(owner).get(node.name)
        if node.name == "__init__":
            yield from _attributes(node.body, kind, _name_on_self)
        elif isinstance(value, (property, cached_property)):
            writable = getattr(value, "fset", isinstance(value, cached_property))
            how = "attribute" if writable and not _is_frozen(kind) else "read-only"
            yield Name(node.name, how, _docstring(node), typed=_type(node.returns))
        elif isinstance(value, classmethod):
            yield _function(node.name, "classmethod", value.__func__)
        elif inspect.isfunction(value):
            yield _function(node.name, "method", value)


def _name_on_self(target):
    return target.attr if getattr(getattr(target, "value", None), "id", "") == "self" else None


def _attributes(body, kind, name_of):
    how = "read-only" if _is_frozen(kind) else "attribute"
    for node, following in pairwise([*body, None]):
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            text = getattr(getattr(following, "value", None), "value", None)
            is_doc = isinstance(following, ast.Expr) and isinstance(text, str)
            target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
            for name in filter(None, map(name_of, getattr(target, "elts", [target]))):
                typed = _field_type(kind, name) or _type(getattr(node, "annotation", None))
                yield Name(name, how, inspect.cleandoc(text) if is_doc else "", typed=typed)


def _is_frozen(kind):
    options = getattr(kind, "__dataclass_params__", None)
    return issubclass(kind, (tuple, Enum)) or bool(options and options.frozen)


def _fields(kind):
    return kind._fields if issubclass(kind, stunecs.Component) else ()


def _field_type(kind, name):
    """Of a number in a column, whatever alias it was declared by."""
    for field in _fields(kind):
        if field.name == name and field.column.dtype is not object:
            return "Vec2" if field.width == 2 else field.column.dtype.__name__
    return ""


def _constructor(kind):
    if kind.__init__ is object.__init__ and not issubclass(kind, (tuple, str)):
        return "()", "()"
    parameters = [p for p in inspect.signature(kind).parameters.values() if p.name[0] != "_"]
    types = {}
    for owner in filter(_is_ours, reversed(kind.__mro__)):
        for node in _node(owner).body:
            if isinstance(node, ast.AnnAssign):
                types[node.target.id] = _field_type(kind, node.target.id) or _type(node.annotation)
            elif getattr(node, "name", "") in ("__init__", "__new__"):
                types |= _parameter_types(node)
    return _signature(parameters, {}), _signature(parameters, types)


def _function(name, kind, function):
    node = _node(inspect.unwrap(function))
    parameters = list(inspect.signature(function).parameters.values())[kind != "function" :]
    returns = "" if _type(node.returns) == "None" else f" -> {_type(node.returns)}"
    typed = _signature(parameters, _parameter_types(node)) + returns
    return Name(name, kind, _docstring(node), _signature(parameters, {}), typed)


def _parameter_types(function):
    nodes = [node for node in ast.walk(function.args) if isinstance(node, ast.arg)]
    return {node.arg: _type(node.annotation) for node in nodes}


class _Verbatim(str):
    __repr__ = str.__str__


def _signature(parameters, types):
    def shown(parameter):
        given, empty = parameter.default, parameter.empty
        default = empty if given is empty or given is REQUIRED else _Verbatim(_default(given))
        typed = _Verbatim(types[parameter.name]) if types.get(parameter.name) else empty
        return parameter.replace(default=default, annotation=typed)

    return str(inspect.Signature([*map(shown, parameters)], __validate_parameters__=False))


def _default(value):
    if isinstance(value, (type, Enum)):
        return getattr(value, "__name__", None) or f"{type(value).__name__}.{value.name}"
    if isinstance(value, tuple):
        return repr(tuple(value))
    if not isinstance(value, float):
        return repr(value).replace("'", '"')
    return _DEFAULTS.get(value, repr(value))


class _Plain(ast.NodeTransformer):
    """Takes the checks and `ClassVar` out of a type."""

    def visit_Subscript(self, node):
        if getattr(node.value, "id", "") in ("Annotated", "ClassVar"):
            return self.visit(getattr(node.slice, "elts", [node.slice])[0])
        return self.generic_visit(node)


def _type(annotation):
    if annotation is None:
        return ""
    text = ast.unparse(_Plain().visit(ast.parse(ast.unparse(annotation), mode="eval")))
    text = text.replace("'", '"' * text.startswith("Literal"))
    text = re.sub(r"str \| os.PathLike\[str\]|files.PathLike", "PathLike", text)
    return re.sub(r"\w+", lambda word: _ALIASES.get(word[0], word[0]), text)


def _docstring(node):
    return ast.get_docstring(node) or ""


@cache
def _tree(module):
    return ast.parse(Path(sys.modules[module].__file__).read_text(encoding="utf-8"))


def _node(thing):
    """Its definition. Of a function with overloads, that is the last."""
    node = _tree(thing.__module__)
    for part in thing.__qualname__.split("."):
        body = [one for top in node.body for one in getattr(top, "orelse", None) or [top]]
        node = [below for below in body if getattr(below, "name", "") == part][-1]
    return node
