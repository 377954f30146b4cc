"""Callbacks as plain data, so that they can be rewound and saved."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType
from typing import Any, TypeAlias

from ..ecs.errors import InvalidTypeError
from ..ecs.processor import name_of

Callback: TypeAlias = Callable[..., object] | tuple[Any, ...]
"""`fn`, called as `fn(world)`, or `(fn, a, b)`, called as `fn(world, a, b)`."""


@dataclass(frozen=True)
class Call:
    """A function, and the arguments that it gets after the world."""

    function: Callable[..., object]
    arguments: tuple[Any, ...] = ()

    def __call__(self, world: Any) -> None:
        self.function(world, *self.arguments)


def as_call(label: str, callback: Any) -> Call:
    """Checks now, while the traceback still leads to the mistake, that the call can be made."""
    if isinstance(callback, Call):
        return callback
    function, *arguments = callback if isinstance(callback, tuple) and callback else (callback,)
    require_arguments(label, function, ["world", *arguments])
    return Call(function, tuple(arguments))


def as_call_or_none(label: str, callback: Any) -> Call | None:
    return None if callback is None else as_call(label, callback)


def require_arguments(label: str, function: Any, arguments: list[Any]) -> None:
    if not callable(function):
        raise InvalidTypeError(f"{label} must be a function of the world, not {function!r}")
    if type(function) is FunctionType:
        code = function.__code__
        if code.co_argcount == len(arguments) and not code.co_kwonlyargcount:
            return  # the usual case, at a fiftieth of the cost
    try:
        inspect.signature(function).bind(*arguments)
    except ValueError:  # a builtin that does not tell
        return
    except TypeError as error:
        shown = ", ".join(["world", *map(repr, arguments[1:])])
        raise InvalidTypeError(
            f"{label}: cannot call {name_of(function)}({shown}): {error}"
        ) from None
