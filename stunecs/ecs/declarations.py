"""The names that stunecs's own classes and functions have in a save, whatever they are called."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

NAMES: dict[Any, str] = {}
LOADABLE: dict[str, Any] = {}
"""What a file may ask for by name."""


def listed_as(name: str) -> Callable[[T], T]:
    """For a processor that a save lists, and that a load matches with the world's own."""

    def declare(thing: T) -> T:
        NAMES[thing] = name
        return thing

    return declare


def saved_as(name: str) -> Callable[[T], T]:
    """For what a load makes from the file. Never change a name that a release has written."""

    def declare(thing: T) -> T:
        LOADABLE[name] = thing
        return listed_as(name)(thing)

    return declare
