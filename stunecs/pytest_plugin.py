"""The pytest plugin. pytest loads it by itself."""

from collections.abc import Iterator

import pytest

from ..world import World


@pytest.fixture
def world() -> Iterator[World]:
    """A fresh default `World`, current for plain esper calls and closed after the test."""
    with World() as fresh:
        yield fresh
