"""Generated scenes. `STUNECS_SCENES=20000 pytest -n auto tests/laws` takes that many."""

import os

import pytest

from . import equations, laws
from .scenes import Dice

# Each as often as it is to be checked. Seeds take them in turn.
LAWS = (
    *[laws.conservation] * 3,
    *[laws.elasticity] * 2,
    *[laws.no_gain] * 2,
    *[laws.symmetry] * 6,
    *[laws.same_solid] * 3,
    *[laws.containment] * 3,
    equations.equation_of_motion,
)
SCENES = int(os.environ.get("STUNECS_SCENES", "120"))


def law_of(seed):
    return LAWS[seed % len(LAWS)]


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(SCENES), ids=lambda seed: f"{law_of(seed).__name__}-{seed}")
def test_a_generated_scene_keeps_its_law(seed):
    law_of(seed)(Dice(seed, extras=seed // len(LAWS) % 2))


@pytest.mark.kernels
@pytest.mark.parametrize("seed", [3512, 3513, 7075, 7138, 11094, 12393, 12947])
def test_a_rare_scene_keeps_its_law(seed):
    """Round pieces at seams, impacts near a corner, and a jam that uses up the search."""
    law_of(seed)(Dice(seed))
