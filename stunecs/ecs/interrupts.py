"""What Ctrl-C does to a world.

Python raises it between any two lines. If those are the framework's and it was changing a world,
the change may be half made. That world then refuses all but a restore, a load and `close`.

The interrupt's traceback is read to tell whose lines those were, since nothing else records it. A
flag around each call of the game's code would be wrong for an interrupt that fell between the flag
and the call, and a signal handler of our own would miss debuggers and other threads' signals.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import sys
import threading
from collections.abc import Callable, Iterator
from functools import wraps
from signal import SIGINT, default_int_handler
from traceback import walk_tb
from types import FrameType
from typing import Any, TypeVar, cast

from .callers import is_framework
from .resources import Owner

F = TypeVar("F", bound=Callable[..., Any])

INTERRUPTED = (
    "this world was interrupted in the midst of a change, as by Ctrl-C; "
    "restore a snapshot or load a save, or make a new world"
)
_INTERRUPTS = (KeyboardInterrupt, SystemExit)  # a window turns other signals into the second
_CALLED_BY_US = frozenset((*sys.stdlib_module_names, "esper", "numpy"))


def guarded(method: F, cleanup: Callable[[Any], object] = id) -> F:
    """For a method that changes a world: one of the world, or of an object with a `world`."""

    @wraps(method)
    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return method(self, *args, **kwargs)
        except BaseException as error:
            blame_interrupt(self if isinstance(self, Owner) else self.world, error, cleanup)
            raise

    return cast(F, call)


def blame_interrupt(
    world: Any, error: BaseException, cleanup: Callable[[Any], object] = id
) -> None:
    """What `guarded` does on an error. Hot paths call it themselves, which saves them a call."""
    if interrupt := _interrupt_behind(error):
        if _arose_in_framework(interrupt):
            world._registry.context.interrupted = True
            cleanup(world)
        if interrupt is not error:
            raise interrupt from None


def _is_ours(frame: FrameType) -> bool:
    return is_framework(frame.f_globals.get("__name__", ""))


def _interrupt_behind(error: BaseException) -> BaseException | None:
    """The error itself, or the interrupt that our code was cleaning up after when it failed."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, _INTERRUPTS):
        cause = cause.__context__
    return (
        cause if cause and cause.__traceback__ and _is_ours(cause.__traceback__.tb_frame) else None
    )


def _arose_in_framework(interrupt: BaseException) -> bool:
    """In the game's own code it is like any other exception, which leaves a world whole."""
    frames = [frame for frame, _ in walk_tb(interrupt.__traceback__)]
    for place in range(1, len(frames)):
        # A signal handler or a debugger's trace function is handed the frame that it broke into.
        if any(value is frames[place - 1] for value in _arguments(frames[place])):
            del frames[place:]
            break
    for frame in reversed(frames):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _CALLED_BY_US:
            return _is_ours(frame)
    return True


def _arguments(frame: FrameType) -> Iterator[Any]:
    for value in frame.f_locals.values():
        yield from value[:3] if type(value) is tuple else (value,)


class ctrl_c_deferred:  # noqa: N801 (reads as a phrase after `with`)
    """Ctrl-C only fills the list, and is raised when the block ends. A second is raised at once.

    A window enters it for each step, so it uses `_signal`: the wrappers in `signal` take ten times
    as long, to look each handler up in an enum.
    """

    def __enter__(self) -> list[int]:
        self._pressed: list[int] = []
        self._is_main = threading.current_thread() is threading.main_thread()
        if self._is_main and _signal.getsignal(SIGINT) is default_int_handler:
            _signal.signal(SIGINT, self)
        return self._pressed

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if self._pressed:
            _signal.signal(SIGINT, default_int_handler)  # in case this cuts `__exit__` short
            raise KeyboardInterrupt
        self._pressed.append(number)

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._is_main and _signal.getsignal(SIGINT) is self:
            _signal.signal(SIGINT, default_int_handler)
        if self._pressed and not error:
            raise KeyboardInterrupt
