"""Plays a scene in a process of its own, since a C engine may abort, crash or hang."""

import multiprocessing
import os
import signal
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from ..engines import Engine
from .scene import Outcome, Play

_PATIENCE_SECONDS = 120
_DEATHS = {-signal.SIGABRT: "aborts", -signal.SIGSEGV: "segfaults"}


def play_apart(play: Play, kind: type[Engine]) -> Outcome:
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_play, args=(play, kind, sender))
    process.start()
    sender.close()
    try:
        result = receiver.recv() if receiver.poll(_PATIENCE_SECONDS) else Outcome("hangs", False)
    except EOFError:
        process.join()
        result = Outcome(_DEATHS.get(process.exitcode, "crashes"), False)
    finally:
        process.kill()
        process.join()
        receiver.close()
    if isinstance(result, str):  # a fault of ours, which must not count against an engine
        raise RuntimeError(f"the scene failed in {kind.__name__}:\n{result}")
    return result


def _play(play: Play, kind: type[Engine], sender: Connection) -> None:
    with suppress(ImportError):  # Windows has neither the module nor core files
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for stream in (1, 2):  # last words would break up the table
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    try:
        sender.send(play(kind))
    except Exception:
        sender.send(traceback.format_exc())
