"""The project as others get it. Building fetches setuptools from the package index."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def call(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in paths if "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A fresh git repository of the working tree's sources."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("stunecs", "games"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Sources", "--no-gpg-sign"]):
        call(*git, *command)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_installed_it_adds_one_name_and_plays_from_another_folder(repository, tmp_path, way):
    source, site = f"git+{repository.as_uri()}", tmp_path / "site"
    if way == "wheel":
        call(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
    call(*PIP, "install", "--no-deps", "--no-compile", "--target", site, source)

    assert {path.name for path in site.iterdir() if "." not in path.name} == {"stunecs", "bin"}
    games = {"games" / path for path in files_in(ROOT / "games")}
    assert files_in(site / "stunecs") == files_in(ROOT / "stunecs") | games

    elsewhere = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    where = "import stunecs.games as games; print(games.__file__)"
    assert call(sys.executable, "-c", where, **elsewhere).startswith(str(site))
    assert "Outcome: lost" in call(
        site / "bin/stunecs", "play", "lander", "--headless", **elsewhere
    )
