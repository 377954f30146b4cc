"""Catches a mistaken assignment, which Python would take for a new attribute."""

from difflib import get_close_matches
from functools import lru_cache
from inspect import isroutine
from typing import TYPE_CHECKING, Any, ClassVar

from .errors import UnknownSettingError

# Takes in "gravty" and "enable", and leaves out "sheep" and "ransom".
_ALIKE = 0.85


class HasSettings:
    """Refuses to overwrite a method, and a near miss of a setting's name.

    Other attributes are the user's own.
    """

    _plain_settings: ClassVar[tuple[str, ...]] = ()
    """The settings that are not properties."""

    if not TYPE_CHECKING:  # a checker that saw it would accept every name

        def __setattr__(self, name: str, value: Any) -> None:
            if name[:1] != "_" and (objection := _objection(type(self), name)):
                raise UnknownSettingError(objection)
            object.__setattr__(self, name, value)


class OnlySettings(HasSettings):
    """Refuses every name that is not a setting."""


def is_reserved(kind: type[HasSettings], name: str) -> bool:
    """Whether it is a method that no attribute may hide."""
    member = getattr(kind, name, None)
    return isroutine(member) and callable(member)


@lru_cache(maxsize=1024)
def _objection(kind: type[HasSettings], name: str) -> str | None:
    owner = kind.__name__
    if is_reserved(kind, name):
        return f"{owner}.{name} is a method: call it, as in {name}(...), or choose another name"
    if name in kind._plain_settings or hasattr(kind, name):
        return None
    settings = [*kind._plain_settings]
    for base in kind.__mro__:
        settings += [key for key, member in vars(base).items() if getattr(member, "fset", None)]
    settings = [setting for setting in settings if setting[0] != "_"]
    # A longer name that holds the real one, such as "outcomes" or "asleep", is on purpose.
    others = [setting for setting in settings if setting not in name]
    for meant in get_close_matches(name.lower(), others, n=1, cutoff=_ALIKE):
        return f"{owner} has no {name!r}; did you mean {meant!r}?"
    if issubclass(kind, OnlySettings):
        return f"{owner} has no {name!r}; its settings are: {', '.join(sorted(settings)) or 'none'}"
    return None
