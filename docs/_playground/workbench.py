"""The playground's Python. The page takes it for a game, and it plays one program after another."""

import linecache
import os
import shutil
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import module_from_spec, spec_from_file_location
from io import TextIOBase
from pathlib import Path
from types import FrameType
from typing import Any

from js import sandbox

import stunecs
from stunecs.ecs.bridge import Context
from stunecs.view.web.page import GamePage, Playing

PROGRAM = Path("/tmp/program/program.py")
DATA = "/tmp/data"
"""For settings and save slots, of which each run starts with none."""
PATIENCE = 10
"""The seconds that the start of a program, one frame or one test may take."""


class EndlessLoop(BaseException):
    """Not an `Exception`, so that a program's own handlers let it pass."""


class Output(TextIOBase):
    encoding = "utf-8"

    def write(self, text: str) -> int:
        sandbox.print(tidied(text))
        return len(text)


class Watchdog:
    """Ends code that keeps the page waiting. The sandbox sends SIGINT once its alarm is due."""

    def __init__(self) -> None:
        self._has_barked = False
        signal.signal(signal.SIGINT, self._bark)

    def wind(self) -> None:
        self._has_barked = False
        sandbox.setAlarm(PATIENCE)

    def _bark(self, _: int, frame: FrameType | None) -> None:
        __tracebackhide__ = True  # from pytest's report
        error = EndlessLoop(f"stopped after {PATIENCE} seconds. Does a loop here never end?")
        if self._has_barked:  # the program has caught the first one
            report(error, traceback.extract_stack(frame))
            abandon()
        self._has_barked = True
        sandbox.setAlarm(1)
        raise error


class TestReporter:
    """A pytest plugin that gives each test its own time, and notes what has failed."""

    def __init__(self, watchdog: Watchdog) -> None:
        self._watchdog = watchdog
        self.errors: list[BaseException] = []

    def pytest_collectstart(self) -> None:
        self._watchdog.wind()

    def pytest_runtest_makereport(self) -> None:
        self._watchdog.wind()

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        error = call.excinfo.value
        if isinstance(error, getattr(node, "CollectError", ())):
            error = error.__cause__ or error
        self.errors.append(error)


class Workbench:
    """`frame`, `close` and `world` are for the page. `run`, `test` and `stop` are the buttons."""

    def __init__(self) -> None:
        self._game: GamePage | None = None
        self._has_ended = False
        self._watchdog = Watchdog()
        os.environ["STUNECS_DATA"] = DATA
        sys.stdout = sys.stderr = Output()
        sys.dont_write_bytecode = True  # an edit may keep the file's size and its second
        time.sleep = sleep  # type: ignore[assignment]
        switch_on_window_keys()
        sandbox.connect(self)

    @property
    def world(self) -> stunecs.World | None:
        return self._game.world if self._game else None

    def frame(self, message: str) -> bool:
        if self._game:
            with self._guarded():
                if not self._game.frame(message):
                    self._end("ended")
        return True

    def close(self) -> None:
        """The page never gets here, since `frame` always asks for another."""

    def run(self, source: str) -> None:
        """As `stunecs play` does, this imports the program and then looks for `build`."""
        with self._guarded():
            self._write(source)
            spec: Any = spec_from_file_location(PROGRAM.stem, PROGRAM)
            sys.modules[spec.name] = module = module_from_spec(spec)
            try:
                spec.loader.exec_module(module)
                if callable(build := vars(module).get("build")):
                    stunecs.run(build)
            except Playing as playing:
                self._game = playing.start()
        if self._game:
            sandbox.setState("playing")
        elif not self._has_ended:
            if any(name.startswith(("test", "Test")) for name in vars(module)):
                self._clear()
                sandbox.forgetOutput()
                self.test(source)
            else:
                self._end("finished")

    def test(self, source: str) -> None:
        import pytest

        options = ["-q", "--tb=short", "--capture=no", "-rN", "--rootdir", str(PROGRAM.parent)]
        options += ["-pstunecs.pytest_plugin", "-pno:cacheprovider", "-pno:faulthandler"]
        with self._guarded(), pytest.MonkeyPatch.context() as patch:
            self._write(source)
            patch.setattr(stunecs, "run", lambda *_, **__: None)
            patch.setenv("COLUMNS", "44")
            compile(source, PROGRAM, "exec")  # pytest would bury a SyntaxError in its own frames
            sandbox.rest()  # pytest's own start is not the program's time
            reporter = TestReporter(self._watchdog)
            code = pytest.main([str(PROGRAM), *options], plugins=[reporter])
            for error in reporter.errors:
                mark(error, traceback.extract_tb(error.__traceback__))
            states = {pytest.ExitCode.OK: "passed", pytest.ExitCode.NO_TESTS_COLLECTED: "untested"}
            self._end(states.get(pytest.ExitCode(code), "failed"))

    def stop(self) -> None:
        with self._guarded():
            self._end("stopped")

    def _write(self, source: str) -> None:
        self._has_ended = False
        PROGRAM.write_text(source, encoding="utf-8")
        linecache.clearcache()
        shutil.rmtree(DATA, ignore_errors=True)

    def _end(self, state: str) -> None:
        self._has_ended = True
        self._clear()
        sandbox.setState(state)

    def _clear(self) -> None:
        """Leaves nothing of a program for the next one."""
        game, self._game = self._game, None
        try:
            if game:
                game.close()
            for context in list(Context.open.values()):
                context.owner.close()
        except Exception:
            traceback.print_exc()
            abandon()
        sys.modules.pop(PROGRAM.stem, None)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        self._watchdog.wind()
        try:
            yield
        except BaseException as error:
            self._watchdog.wind()
            is_clean = isinstance(error, SystemExit) and not error.code
            if not is_clean:
                report(error, traceback.extract_tb(error.__traceback__))
            self._end("ended" if is_clean else "error")
        finally:
            sandbox.rest()


def report(error: BaseException, stack: traceback.StackSummary) -> None:
    own = [frame for frame in stack if frame.filename == str(PROGRAM)][-5:]
    lines = [*traceback.format_list(own), *traceback.format_exception_only(error)]
    sandbox.print(tidied("".join(lines)), "error")
    mark(error, stack)


def mark(error: BaseException, stack: traceback.StackSummary) -> None:
    """Tells the editor of the program's innermost line."""
    places = [(frame.filename, frame.lineno) for frame in stack]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    lines = [line for file, line in places if file == str(PROGRAM) and line]
    if lines:
        words = error.msg if isinstance(error, SyntaxError) else error
        sandbox.mark(lines[-1], f"{type(error).__name__}: {words}"[:1000])


def tidied(text: str) -> str:
    return text.replace(f"{PROGRAM.parent}/", "").replace(f"{__name__}.EndlessLoop", "EndlessLoop")


def abandon() -> None:
    """Ends this Python, which cannot go on. The editor starts another."""
    sandbox.setState("lost")
    os._exit(1)


def switch_on_window_keys() -> None:
    """They are off at first in a published game, but whoever plays here is the author."""
    usual = stunecs.Input.__init__

    def begin(controls: stunecs.Input, world: stunecs.World) -> None:
        usual(controls, world)
        controls.window_keys = True

    stunecs.Input.__init__ = begin  # type: ignore[method-assign]


def sleep(seconds: float) -> None:
    """Python's own would keep the watchdog from looking."""
    __tracebackhide__ = True
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


raise Playing(Workbench)
