"""The pytest plugin. pytest loads it for every project, so it imports nothing until used."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .world import World


@pytest.fixture
def world() -> Iterator[World]:
    """A fresh default `World`, current for plain esper calls and closed after the test."""
    from .world import World

    with World() as fresh:
        yield fresh
