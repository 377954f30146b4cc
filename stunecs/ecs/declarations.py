"""What a class declares about itself, for scenes, snapshots, forks and saves to read."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from .callers import module_name
from .errors import InvalidTypeError, InvalidValueError

if TYPE_CHECKING:
    from .checks import Check

T = TypeVar("T")

OWN_PREFIX = "stunecs:"

NAMES: dict[Any, str] = {}
"""The `package:name` of each declared class and function."""
LOADABLE: dict[str, Any] = {}
"""By that name, what a file may ask for."""
LISTED: dict[str, type] = {}
"""By that name, the processors that a save lists without their attributes."""
SAVED_FIELDS: dict[Any, Mapping[str, Check]] = {}
IMMUTABLE: list[type] = []
AWAITED: dict[type[Any], Callable[[Any], int]] = {}
"""By a component's class, what gives the entity that it waits for. Both outlive a scene alike."""


class WorldProcessor(NamedTuple):
    joins_with: tuple[type, ...]
    acts_on: tuple[type, ...]


WORLD_PROCESSORS: dict[type, WorldProcessor] = {}
_JOINED: set[type] = set()
"""The classes in any `joins_with`."""


def saved_as(name: str, *, fields: Mapping[str, Check] | None = None) -> Callable[[T], T]:
    """Lets saves hold a class or function of an installed package, as `package:name`.

    It may then be moved or renamed within the package, but `name` must stay. For a `Resource`,
    `fields` gives the only attributes to save, each with a check `fn(label, value)` that returns
    the loaded value or raises. Raises `InvalidValueError` if the name is taken.
    """

    def declare(thing: T) -> T:
        LOADABLE[_name(thing, name)] = thing
        if fields is not None:
            SAVED_FIELDS[thing] = fields
        return thing

    if not isinstance(name, str) or not name:
        raise InvalidTypeError(f'saved_as takes a name, as in @saved_as("Wind"), not {name!r}')
    return declare


def listed_as(name: str) -> Callable[[T], T]:
    """For a processor with nothing to save but its place in the order."""

    def declare(kind: Any) -> Any:
        LISTED[_name(kind, name)] = kind
        return kind

    return declare


def _name(thing: Any, name: str) -> str:
    name = f"{module_name(thing.__module__).partition('.')[0]}:{name}"
    taken = LOADABLE.get(name, thing)
    # A module that is run again, as in a notebook, replaces its own classes.
    if (taken.__module__, taken.__qualname__) != (thing.__module__, thing.__qualname__):
        raise InvalidValueError(f"{taken.__qualname__} is saved as {name} already")
    NAMES[thing] = name
    return name


def is_built_in(kind: Any) -> bool:
    """Whether stunecs has declared it. A load makes those only through their constructors."""
    return NAMES.get(kind, "").startswith(OWN_PREFIX)


def world_processor(
    *, joins_with: type | tuple[type, ...] = (), acts_on: type | tuple[type, ...] = ()
) -> Callable[[T], T]:
    """Makes a processor class belong to the world: it outlives scenes, and runs in forks.

    One is made, with no arguments, when a world gets its first component in `joins_with`.
    Under a pushed scene it goes on running, so it should use `in_play`. With `acts_on` it
    does so only if that scene has such a component, and a force only if it has a moving body.
    """

    def declare(kind: Any) -> Any:
        if not (isinstance(kind, type) and hasattr(kind, "process")):
            raise InvalidTypeError(f"world_processor is for a Processor class, not {kind!r}")
        WORLD_PROCESSORS[kind] = WorldProcessor(*map(_classes, (joins_with, acts_on)))
        _JOINED.update(WORLD_PROCESSORS[kind].joins_with)
        return kind

    return declare


def processors_joining(kinds: set[type]) -> list[type]:
    """Those that a world gets with its first component of one of these classes."""
    if _JOINED.isdisjoint(kinds):
        return []
    return [one for one, own in WORLD_PROCESSORS.items() if not kinds.isdisjoint(own.joins_with)]


def _classes(given: Any) -> tuple[type, ...]:
    kinds = tuple(given) if isinstance(given, (tuple, list)) else (given,)
    if not all(isinstance(kind, type) for kind in kinds):
        raise InvalidTypeError(f"expected component classes, not {given!r}")
    return kinds


def renamed_fields_of(owner: Any) -> Mapping[str, str | None]:
    """What a class, a world or a function declares in `renamed_fields`: old names to new ones."""
    renames = getattr(owner, "renamed_fields", {})
    if renames and not (
        isinstance(renames, Mapping)
        and all(
            isinstance(old, str) and isinstance(new, str | None) for old, new in renames.items()
        )
    ):
        raise InvalidTypeError(f"renamed_fields must be like {{'old': 'new'}}, not {renames!r}")
    return renames


def present_name(thing: Any, name: str) -> str:
    """The name that a field of `thing` has now, given one that a save may hold."""
    return name if hasattr(thing, name) else renamed_fields_of(thing).get(name) or name


def belongs_to_world(processor: object) -> bool:
    return type(processor) in WORLD_PROCESSORS


def immutable(kind: T) -> T:
    """Snapshots and forks share the objects of this class, without looking inside."""
    IMMUTABLE.append(kind)  # type: ignore[arg-type]
    return kind
