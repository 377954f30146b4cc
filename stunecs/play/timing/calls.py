"""Callbacks as plain data, so that they can be rewound and saved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from ...ecs.callbacks import require_arguments
from ...ecs.declarations import saved_as

Callback: TypeAlias = Callable[..., object] | tuple[Any, ...]
"""`fn`, called as `fn(world)`, or `(fn, a, b)`, called as `fn(world, a, b)`."""


@saved_as("Call")
@dataclass(frozen=True)
class Call:
    """A function, and the arguments that it gets after the world."""

    function: Callable[..., object]
    arguments: tuple[Any, ...] = ()

    def __call__(self, world: Any) -> None:
        self.function(world, *self.arguments)


def as_call(label: str, callback: Any) -> Call:
    """The callback as a `Call`, checked."""
    if isinstance(callback, Call):
        return callback
    function, *arguments = callback if isinstance(callback, tuple) and callback else (callback,)
    require_arguments(label, function, "world", tuple(arguments))
    return Call(function, tuple(arguments))


def as_call_or_none(label: str, callback: Any) -> Call | None:
    return None if callback is None else as_call(label, callback)
