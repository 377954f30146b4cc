"""The variables of functions, modules and classes, and a fork's own values for them."""

from __future__ import annotations

import dis
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

_DECLARATIONS = ("transient", "renamed_fields", "__class__")
UNSET: Any = object()
FORKED_FROM = "__forked_from__"
"""The attribute in which a fork's copy of a function lists the functions that it stands for."""


def variables_of(function: FunctionType) -> dict[str, Any]:
    """Its closure's variables, default arguments and attributes, but for those in `transient`.

    An attribute's name gets a dot in front, so that it cannot clash with a variable's.
    """
    found = dict(_defaults(function)) if function.__defaults__ else {}
    found.update(function.__kwdefaults__ or ())
    if function.__closure__:
        for name, cell in zip(function.__code__.co_freevars, function.__closure__, strict=True):
            try:  # noqa: SIM105 (suppress would double the cost)
                found[name] = cell.cell_contents
            except ValueError:  # it has no value yet
                pass
        found.pop("__class__", None)
    if attributes := function.__dict__:
        found |= {f".{name}": value for name, value in attributes.items() if _is_state(name)}
        for name in transient_variables(function):
            found.pop(name, None)
    return found


def transient_variables(function: FunctionType) -> list[str]:
    given = vars(function).get("transient", ())
    return [
        dot + name for name in ([given] if isinstance(given, str) else given) for dot in ("", ".")
    ]


def _is_state(name: str) -> bool:
    return name not in _DECLARATIONS and not name.startswith("__")


def _defaults(function: FunctionType) -> Iterator[tuple[str, Any]]:
    code = function.__code__
    names, values = code.co_varnames[: code.co_argcount], function.__defaults__ or ()
    return zip(reversed(names), reversed(values), strict=False)


def is_assigned_by(function: FunctionType, name: str) -> bool:
    """Whether the variable is one of its attributes, or one that it sets with `nonlocal`."""
    return name[0] == "." or name in _nonlocals(function.__code__)


def assigns_variables(function: FunctionType) -> bool:
    """Whether it has any such variable."""
    return bool(function.__dict__ or (function.__closure__ and _nonlocals(function.__code__)))


@lru_cache(maxsize=4096)
def _nonlocals(code: CodeType) -> frozenset[str]:
    writes = ("STORE_DEREF", "DELETE_DEREF")
    names = {one.argval for one in dis.get_instructions(code) if one.opname in writes}
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names |= _nonlocals(inner)
    return frozenset(names.intersection(code.co_freevars))


def cell_of(function: FunctionType, name: str) -> Any:
    """The cell that holds a closure's variable, or None for any other variable."""
    names = function.__code__.co_freevars
    return function.__closure__[names.index(name)] if name in names else None  # type: ignore[index]


def read_variable(owner: Any, name: str) -> Any:
    """The `owner` is a function, a module's globals, or a class."""
    if isinstance(owner, FunctionType):
        return variables_of(owner).get(name, UNSET)
    return owner.get(name, UNSET) if isinstance(owner, dict) else getattr(owner, name, UNSET)


def set_variable(owner: Any, name: str, value: Any) -> None:
    if isinstance(owner, dict):
        owner[name] = value
    elif not isinstance(owner, FunctionType):
        setattr(owner, name, value)
    elif name[0] == ".":
        vars(owner)[name[1:]] = value
    elif (cell := cell_of(owner, name)) is not None:
        cell.cell_contents = value
    elif name in (keywords := owner.__kwdefaults__ or {}):
        owner.__kwdefaults__ = keywords | {name: value}
    else:
        owner.__defaults__ = tuple((dict(_defaults(owner)) | {name: value}).values())[::-1]


class OwnVariables:
    """A fork's values for variables that it cannot copy, such as a global that names the world.

    Inside `with`, those variables hold the fork's values. Outside, they hold the original's.
    """

    def __init__(self) -> None:
        self.entries: list[list[Any]] = []
        """Each is an owner, a name, and the value that the variable does not hold just now."""
        self._depth = 0

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth == 1 and self.entries:
            self._exchange()

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth and self.entries:
            self._exchange()

    def _exchange(self) -> None:
        for entry in self.entries:
            owner, name, value = entry
            if (present := read_variable(owner, name)) is not UNSET:
                entry[2] = present
                set_variable(owner, name, value)


class AttributePath(tuple[Any, str]):
    """An object and the dotted path of one of its attributes, as a widget's `of` holds them.

    That attribute is part of the world's state, even if the object is a global or a class.
    """

    __slots__ = ()

    @property
    def first_name(self) -> str:
        return self[1].partition(".")[0]
