"""Checks a callback when it is given, while the traceback still leads to the mistake."""

import inspect
from types import FunctionType
from typing import Any

from .errors import InvalidTypeError
from .processor import name_of


def require_arguments(label: str, function: Any, names: str, given: tuple[Any, ...] = ()) -> None:
    """Refuse what cannot take the arguments in `names`, such as "world, dt", and then `given`."""
    if not callable(function):
        raise InvalidTypeError(f"{label} must be a function fn({names}), not {function!r}")
    count = names.count(",") + 1 + len(given)
    if type(function) is FunctionType:
        code = function.__code__
        if code.co_argcount == count and not code.co_kwonlyargcount:
            return  # the usual case, at a fiftieth of the cost
    try:
        # A decorator may supply arguments itself, so what it wraps does not count.
        inspect.signature(function, follow_wrapped=False).bind(*range(count))
    except ValueError:  # a builtin that does not tell
        return
    except TypeError as error:
        shown = ", ".join([names, *map(repr, given)])
        raise InvalidTypeError(
            f"{label}: cannot call {name_of(function)}({shown}): {error}"
        ) from None
