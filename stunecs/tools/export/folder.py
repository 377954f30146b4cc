"""The folder that an export goes to. Only files that an export wrote are ever replaced."""

import json
import os
import stat
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from .errors import ExportError

MARKER = ".stunecs-export"
"""Lists the files that were written."""


def written_in(folder: Path) -> list[str]:
    """The files of an earlier export. Raises unless the folder is new, empty or an export."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise ExportError(f"{folder} exists and is not a folder")
    if not (folder.exists() and any(folder.iterdir())):
        return []
    with suppress(OSError, ValueError, TypeError, KeyError):
        names = [
            PurePosixPath(name) for name in json.loads((folder / MARKER).read_bytes())["files"]
        ]
        if all((folder / name).parent.resolve().is_relative_to(folder.resolve()) for name in names):
            return [str(name) for name in names]
    raise ExportError(f"{folder} is not empty, and is not an export; choose another folder")


@contextmanager
def replacing_export(folder: Path) -> Iterator[Path]:
    """A draft folder, whose files take the place of the last export's once all are written."""
    old, is_new = written_in(folder), not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".stunecs-", dir=folder) as draft:
            yield Path(draft)
            _move_in(Path(draft), folder, old)
    except BaseException:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise


def _move_in(draft: Path, folder: Path, old: list[str]) -> None:
    new = files_under(draft)
    for name in set(new) - set(old):
        if os.path.lexists(folder / name):
            raise ExportError(f"{folder / name} is in the way, and no export wrote it")
    # Both lists, so that a move that is interrupted can be done again.
    (folder / MARKER).write_text(json.dumps({"files": sorted({*old, *new})}))
    for name in old:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(draft / name, folder / name)
    (folder / MARKER).write_text(json.dumps({"files": new}))


def files_under(folder: Path) -> list[str]:
    """Links count as files, since a frozen program has some."""
    paths = (path for path in folder.rglob("*") if path.is_symlink() or path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def zip_all(folder: Path, name: str) -> None:
    """Adds a zip of all that the folder holds."""
    files = files_under(folder)
    with zipfile.ZipFile(
        folder / name, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
    ) as archive:
        for file in files:
            if (folder / file).is_symlink():
                link = zipfile.ZipInfo(file)
                link.external_attr = (stat.S_IFLNK | 0o777) << 16
                archive.writestr(link, os.readlink(folder / file))
            else:
                archive.write(folder / file, file)
