"""Runs the game's script, and tells the page of whatever it raises."""

from __future__ import annotations

import gc
import json
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

import stunecs_page as page

from ...play.ui.small_screens import is_field_at
from ...world import World
from ..notices import described
from ..projection import screen_point
from ..running import run
from . import files
from .page import GamePage, Playing


class Program:
    """What `site/main.js` calls."""

    def __init__(self) -> None:
        self.game: GamePage | None = None

    def start(self, settings: str) -> None:
        gc.freeze()
        gc.enable()
        with self._reporting():
            try:
                _run_script(**json.loads(settings)["entry"])
            except Playing as playing:
                self.game = playing.start()

    def frame(self, message: str) -> bool:
        """Returns whether there will be another."""
        with self._reporting():
            if self.game and self.game.frame(message):
                return True
        with self._reporting():
            if self.game:
                self.game.close()
        return False

    def is_field_at(self, x: float, y: float, width: int, height: int) -> bool:
        """Whether a text field lies at a point, counted from the canvas's top left corner."""
        if not (world := self._world):
            return False
        return is_field_at(world, screen_point(world.camera, x, height - y, (width, height)))

    def flaw_in(self, data: Any, is_settings: bool, replaces: bool) -> str:
        """What is wrong with a file that the player adds. One that `replaces` must also load."""
        if is_settings:
            return files.flaw_in_settings(self._world, data.to_bytes())
        return files.flaw_in_save(self._world if replaces else None, data.to_bytes())

    def merged_settings(self, base: Any, mine: Any, theirs: Any) -> str:
        three = (data.to_bytes() for data in (base, mine, theirs))
        return files.merged_settings(self._world, *three).decode()

    @property
    def _world(self) -> World | None:
        return self.game.world if self.game else None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except SystemExit as ending:
            if ending.code:
                page.fail("The game has stopped", str(ending.code))
        except BaseException as error:
            traceback.print_exception(error)
            what, where = described(error)
            page.fail("The game has stopped with an error", "\n".join([*what, "", *where]))


def _run_script(module: str, file: str, as_main: bool, title: str) -> None:
    """Ends with `Playing`."""
    sys.argv[:] = [file]
    names = _run_as_main(module, file) if as_main else vars(_imported(module, file))
    if not callable(names.get("build")):
        raise SystemExit(f"{file} has ended without calling run(), and has no function build().")
    run(names["build"], title)


def _imported(module: str, file: str) -> Any:
    if "." in module or file.endswith("/__init__.py"):
        return import_module(module)
    spec = spec_from_file_location(module + "_game" * (module in sys.modules), file)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[spec.name] = loaded = module_from_spec(spec)
    spec.loader.exec_module(loaded)
    return loaded


def _run_as_main(module: str, file: str) -> dict[str, Any]:
    """`runpy` would take `__main__` away again, and a save finds the game's classes there."""
    if "." in module:
        import_module(module.rpartition(".")[0])
    spec: Any = spec_from_file_location(module, file)
    sys.modules["__main__"] = main = module_from_spec(spec)
    main.__name__ = "__main__"
    exec(spec.loader.get_code(module), vars(main))
    return vars(main)
