import sys
from pathlib import Path

import pytest

from stunecs.ecs.bridge import Context

# Saves name classes by their module, so another process must import the helpers by that name.
sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).with_name("samples"))]


@pytest.fixture(autouse=True)
def _close_worlds():
    already_open = set(Context.open)
    yield
    for name in Context.open.keys() - already_open:
        Context.open[name].owner.close()
