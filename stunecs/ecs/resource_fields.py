"""Gives a new `Resource` the fields that its class declares, and runs its constructor."""

from __future__ import annotations

import dataclasses
import inspect
import re
from copy import deepcopy
from functools import cache
from typing import Any

from .callers import is_framework
from .component import Component
from .copying import copy_containers
from .errors import InvalidTypeError

_DECLARATIONS = ("scope", "transient", "renamed_fields")


def start_resource(resource: Any, world: Any) -> None:
    """Set its starting values. A default that cannot change stays on the class."""
    kind = type(resource)
    for name in declared_fields(kind):
        default = getattr(kind, name, None)
        if isinstance(default, dataclasses.Field):  # as in a class without @dataclass
            if default.default_factory is not dataclasses.MISSING:
                vars(resource)[name] = default.default_factory()
            elif default.default is not dataclasses.MISSING:
                vars(resource)[name] = copy_containers(default.default, _copy_object)
            else:
                raise _no_default(kind, name)
        elif (own := copy_containers(default, _copy_object)) is not default:
            vars(resource)[name] = own
    resource.__init__(*[world] * _takes_world(kind))


@cache
def declared_fields(kind: type) -> tuple[str, ...]:
    """The annotated names and the class attributes that hold data, constants aside."""
    is_field: dict[str, bool] = {}
    for base in reversed(kind.__mro__):
        if base.__module__ in ("builtins", "abc", "typing") or is_framework(base.__module__):
            continue
        for name, value in vars(base).items():
            is_data = not (callable(value) or hasattr(type(value), "__get__"))
            is_field[name] = is_data and not (name.isupper() or name.startswith(("__", "_abc_")))
        for name, hint in inspect.get_annotations(base).items():
            is_field[name] = not re.match(r"(\w+\.)?ClassVar\b", str(hint))
    return tuple(name for name in is_field if is_field[name] and name not in _DECLARATIONS)


def _copy_object(value: Any) -> Any:
    kind = type(value)
    is_asset = is_framework(kind.__module__) and not isinstance(value, Component)
    is_value = kind is object or kind.__hash__ not in (None, object.__hash__)
    if is_asset or is_value or callable(value):
        return value
    try:
        return deepcopy(value)
    except TypeError:  # a file, a lock or a module, of which there is only one
        return value


@cache
def _takes_world(kind: Any) -> bool:
    """A generated constructor, such as a dataclass's, takes the fields instead."""
    _, *parameters = inspect.signature(kind.__init__).parameters.values()
    generated = {*declared_fields(kind), *_DECLARATIONS} >= {one.name for one in parameters}
    takes_world = bool(parameters) and (parameters[0].name == "world" or not generated)
    for parameter in parameters[takes_world:] if generated else ():
        if parameter.default is parameter.empty:
            raise _no_default(kind, parameter.name)
    return takes_world


def _no_default(kind: type, name: str) -> InvalidTypeError:
    return InvalidTypeError(f"{kind.__name__}.{name} needs a default: a world makes its resources")
