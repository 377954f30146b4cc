"""The pytest plugin. pytest loads it for every project, so it imports nothing until used."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .world import World

_VARIABLE = "STUNECS_DATA"
_FOLDER = pytest.StashKey[str]()


@pytest.fixture
def world() -> Iterator[World]:
    """A fresh default `World`, current for plain esper calls and closed after the test."""
    from .world import World

    with World() as fresh:
        yield fresh


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Keeps a game that is built as a test's module is imported off the player's files."""
    folder = os.path.join(tempfile.gettempdir(), f"stunecs-{os.urandom(8).hex()}")  # made on use
    early_config.stash[_FOLDER] = folder
    (patch := pytest.MonkeyPatch()).setenv(_VARIABLE, folder)
    early_config.add_cleanup(patch.undo)
    early_config.add_cleanup(partial(shutil.rmtree, folder, ignore_errors=True))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> None:
    """Gives each test a folder of its own, unless the project has set the variable itself.

    It is in the environment, so a program that the test starts has the same one.
    """
    session = item.config.stash.get(_FOLDER, None)
    if session and os.environ.get(_VARIABLE, "").startswith(session):
        os.environ[_VARIABLE] = os.path.join(session, os.urandom(8).hex())
