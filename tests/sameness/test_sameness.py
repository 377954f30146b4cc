"""The same bits as on the machine that recorded them. `.ci/platforms` runs this on others.

After a change to the solver's results or to a game: python tests/sameness/recordings.py
"""

import json
import os
import subprocess
import sys

import pytest
import recordings

from stunecs.native.platforms import host
from stunecs.testing import assert_replay
from stunecs.tools import catalogue

HASHES = json.loads(recordings.HASHES.read_text())


@pytest.mark.parametrize("game", recordings.GAMES)
def test_a_stored_replay_passes_its_checks(game):
    assert_replay(catalogue.builder(game), recordings.FOLDER / f"{game}.replay")


@pytest.mark.parametrize("name", recordings.COMPUTATIONS)
def test_a_stored_hash_is_reproduced(name):
    assert recordings.hash_of(name) == HASHES[name], "if meant: python tests/sameness/recordings.py"


@pytest.mark.skipif("avx2" not in host().variants, reason="needs x86-64")
def test_a_processor_without_avx2_gets_the_same_bits():
    printed = subprocess.check_output(
        [sys.executable, "-c", "from recordings import *; print(*map(hash_of, COMPUTATIONS))"],
        cwd=recordings.FOLDER.parent,
        env={**os.environ, "STUNECS_KERNELS": "baseline"},
        text=True,
    )
    assert printed.split() == list(HASHES.values())
