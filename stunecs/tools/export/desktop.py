"""Freezes a game with PyInstaller, for the system that this runs on, and zips it."""

import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from ...native.platforms import host
from ...play.storage.identity import Identity, id_file
from .errors import ExportError
from .files import files_of, print_files
from .folder import replacing_export, written_in, zip_all
from .game import Game
from .game_id import identity_of, keep_identity

_SYSTEMS = {"win32": "windows", "darwin": "macos"}
_LOG_LINES = 20


def export_desktop(name: str, out: Path) -> None:
    game = Game.find(name)
    written_in(out)
    files, script, identity = files_of(game), _script(game), identity_of(game)
    if not find_spec("PyInstaller"):
        raise ExportError("a desktop export needs PyInstaller: run `pip install pyinstaller`")
    print_files(game, files)
    print("Freezing it, which takes a minute", flush=True)
    system = _SYSTEMS.get(sys.platform, sys.platform)
    with replacing_export(out) as draft, tempfile.TemporaryDirectory() as work:
        _freeze(game, identity, files[len(game.modules) :], script, Path(work), draft)
        program = Path(game.name, game.name + ".exe" * (system == "windows"))
        if system == "macos":  # which gets the same files twice
            shutil.rmtree(draft / game.name)
            program = Path(f"{game.name}.app")
        zip_all(draft, zip_name := f"{game.name}-{system}-{host().processor}.zip")
        keep_identity(game, identity)
    print(f"The program:  {out / program}\nTo send:      {out / zip_name}")


def _script(game: Game) -> str | None:
    """What starts it, unless its own file does."""
    name = game.entry.name
    if not game.runs_itself:
        return (
            "from importlib import import_module\nfrom stunecs import run\n"
            f"run(import_module({name!r}).build, {game.title!r})\n"
        )
    if "." in name:
        return f"import runpy\nrunpy.run_module({name!r}, run_name='__main__', alter_sys=True)\n"
    return None


def _freeze(
    game: Game, identity: Identity, assets: list[Path], script: str | None, work: Path, draft: Path
) -> None:
    (work / "data").mkdir()  # in "assets", the hook would pack them a second time
    for path in assets:
        (copy := work / "data" / game.place(path)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    if not game.prefix:  # the program looks for it beside its main script
        start = Path("_start.py") if script else game.entry.path
        (work / "data" / id_file(start).name).write_text(identity.text, "utf-8")
        if script:  # which may hand over to the game's own module
            place = work / "data" / game.place(id_file(game.entry.path))
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_text(identity.text, "utf-8")
    options = ["--windowed", f"--name={game.name}", f"--distpath={draft.absolute()}"]
    options += ["--add-data=data:."] * any((work / "data").iterdir())
    options += [f"--paths={game.root}"] * (not game.prefix)
    if script:
        (work / "_start.py").write_text(script, "utf-8")
    others = game.modules if script else game.modules[1:]
    options += [f"--hidden-import={module.name}" for module in others]
    command = [sys.executable, "-m", "PyInstaller", *options]
    done = subprocess.run(
        [*command, "_start.py" if script else str(game.entry.path)],
        cwd=work,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if done.returncode:
        raise ExportError(
            "\n".join(["PyInstaller failed:", *done.stdout.splitlines()[-_LOG_LINES:]])
        )
