"""`stunecs new`: writes a small game and its tests into a new folder."""

import keyword
import re
import shlex
import sys
import unicodedata
from importlib.util import find_spec
from pathlib import Path
from string import Template

from ...ecs.errors import InvalidValueError, StunecsError
from ...play.storage.identity import Identity, id_file

_TEMPLATES = Path(__file__).parent


class AlreadyThereError(StunecsError, FileExistsError):
    """Writing would replace something."""


def write_starter(folder: Path) -> list[Path]:
    """Write the game, its tests and its id, or none of them. Returns the first two paths."""
    module = _module_name(folder.resolve())
    game, tests = folder / f"{module}.py", folder / f"test_{module}.py"
    files = {
        game: _filled("game.py.txt", module),
        tests: _filled("test.py.txt", module),
        id_file(game): Identity.new().text,
    }
    if folder.exists() and not folder.is_dir():
        raise AlreadyThereError(f"{folder} exists and is not a folder; choose another name")
    for path in files:
        if path.exists() or path.is_symlink():
            raise AlreadyThereError(f"{path} exists, and is left as it is; choose another name")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    try:
        for path, text in files.items():
            with path.open("x", encoding="utf-8") as file:
                written.append(path)
                file.write(text)
    except BaseException:
        for path in written:
            path.unlink()
        if is_new:
            folder.rmdir()
        raise
    return [game, tests]


def _filled(template: str, module: str) -> str:
    source = Template((_TEMPLATES / template).read_text(encoding="utf-8"))
    return source.substitute(module=module, name=re.sub(r"\W", "_", module)[:64])


def _module_name(folder: Path) -> str:
    """One that the tests can import, that hides no other module and that is not itself a test."""
    name = folder.name
    letters = unicodedata.normalize("NFKC", name.removesuffix(".py").lower())
    module = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in letters)
    if not (module := re.sub("_+", "_", module).strip("_")):
        raise InvalidValueError(f"a game's name needs a letter or digit, which {name!r} has not")
    if not module.isidentifier() or module.startswith("test_"):
        module = f"game_{module}"
    taken = keyword.iskeyword(module) or module == "conftest" or module.endswith("_test")
    found = None if taken else find_spec(module)
    is_installed = found and found.origin and Path(found.origin).parent != folder
    return f"{module}_game" if taken or is_installed else module


def quoted(path: Path) -> str:
    """As one argument in this system's shell. cmd.exe knows no single quotes."""
    if sys.platform != "win32":
        return shlex.quote(str(path))
    return f'"{path}"' if re.search(r"[^\w.\\:-]", str(path)) else str(path)
