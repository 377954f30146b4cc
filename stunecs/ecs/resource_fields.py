"""Gives a new `Resource` the fields that its class declares, and runs its constructor."""

from __future__ import annotations

import dataclasses
import inspect
import re
from copy import deepcopy
from functools import cache
from typing import TYPE_CHECKING, Any

from .callers import is_framework
from .component import Component
from .copying import copy_containers, hashes_its_contents
from .declarations import belongs_to_world
from .errors import InvalidTypeError
from .resources import InternalResource, find_resource, registry_of

if TYPE_CHECKING:
    from ..world import World

_DECLARATIONS = ("scope", "transient", "renamed_fields")


def start_resource(resource: Any, world: World) -> None:
    """Set its starting values. A default that cannot change stays on the class."""
    kind: type = type(resource)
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
    if is_framework(kind.__module__):
        resource.__init__(world)
    else:
        _construct(resource, world)


class AddedByResources(InternalResource):
    """By the class of each of the game's resources, the processors that its constructor added."""

    def __init__(self, world: World) -> None:
        self.processors: dict[type, list[Any]] = {}

    def processor_lists(self) -> list[Any]:
        return [*self.processors.values()]


def added_by_resources(world: World) -> set[int]:
    """The ids of those processors."""
    record = find_resource(world, AddedByResources)
    return {id(one) for added in record.processors.values() for one in added} if record else set()


def _construct(resource: Any, world: World) -> None:
    """The processors that the constructor added last time give way to those that it adds now."""
    kind: type = type(resource)
    context, record = registry_of(world).context, find_resource(world, AddedByResources)
    earlier = {*map(id, record.processors.pop(kind, ()) if record else ())}
    for processor in (one for one in context.processors if id(one) in earlier):
        context.remove_processor(processor)
    before = context.processors
    resource.__init__(*[world] * _takes_world(kind))
    others = {*map(id, before), *added_by_resources(world)}
    added = [
        one for one in context.processors if id(one) not in others and not belongs_to_world(one)
    ]
    if added:
        AddedByResources.of(world).processors[kind] = added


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
    is_value = kind is object or hashes_its_contents(kind)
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
