"""The project as others get it. Building fetches its requirements from the package index.

With STUNECS_COMPILE=1 it is also installed in the ways that compile the kernels, a minute each.
"""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from stunecs.native import sources
from stunecs.native.platforms import BROWSER, FOLDER, host

ROOT = Path(__file__).parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
LIBRARIES = FOLDER.relative_to(ROOT)

slow = pytest.mark.skipif(not os.environ.get("STUNECS_COMPILE"), reason="set STUNECS_COMPILE=1")


def call(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in paths if "__pycache__" not in path.parts}


@pytest.fixture
def sdist(repository, tmp_path):
    call(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, repository)
    [archive] = tmp_path.glob("*.tar.gz")
    with tarfile.open(archive) as contents:
        assert not [name for name in contents.getnames() if LIBRARIES.as_posix() in name]
    return archive


@pytest.fixture
def wheel(repository, tmp_path):
    """It takes the libraries that the clone has already, so it compiles nothing."""
    call(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
    [archive] = tmp_path.glob(f"*-py3-none-{host().wheel_tag}.whl")
    return archive


@pytest.fixture
def git(repository):
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Sources", "--no-gpg-sign"]):
        call(*git, *command)
    return f"git+{repository.as_uri()}"


@pytest.fixture
def repository(tmp_path):
    """A copy of the working tree's sources and libraries."""
    folder = tmp_path / "repository"
    for name in ("stunecs", "games"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.mark.parametrize("way", ["wheel", *(pytest.param(w, marks=slow) for w in ("sdist", "git"))])
@pytest.mark.slow
def test_installed_it_adds_one_name_and_plays_from_another_folder(request, tmp_path, way):
    site = tmp_path / "site"
    call(
        *PIP, "install", "--no-deps", "--no-compile", "--target", site, request.getfixturevalue(way)
    )

    assert {path.name for path in site.iterdir() if "." not in path.name} == {"stunecs", "bin"}
    games = {"games" / path for path in files_in(ROOT / "games")}
    package = {path for path in files_in(ROOT / "stunecs") if "libraries" not in path.parts}
    libraries = {
        one.path.relative_to(ROOT / "stunecs") for one in sources.targets([host(), BROWSER])
    }
    assert files_in(site / "stunecs") == package | games | libraries

    (home := tmp_path / "home").mkdir()
    settings = {"PYTHONPATH": str(site), "HOME": str(home), "XDG_CACHE_HOME": str(home)}
    elsewhere = {"cwd": home, "env": {**os.environ, **settings}}
    where = "import stunecs.games as games; print(games.__file__)"
    assert call(sys.executable, "-c", where, **elsewhere).startswith(str(site))
    assert "Outcome: lost" in call(
        site / "bin/stunecs", "play", "lander", "--headless", **elsewhere
    )
    assert not [*home.iterdir()]
