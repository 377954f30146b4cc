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
OUT_OF_REACH = {
    1734: "a solid as a polygon and as bodies: 12 cm apart",
    10915: "a solid as a polygon and as pieces: 1 m apart, after a hit that is in doubt by 27 cm",
    12513: "a solid as bodies and as a chain: 16 cm apart",
    15813: "a solid as bodies and as a chain: 11 cm apart",
    17373: "a solid as a chain and as a polygon: 14 cm apart",
    5430: "a loop of joints, spawned in another order: 3 cm apart",
    6052: "a loop of joints, spawned in another order: 4 cm apart",
    12851: "a loop of joints, spawned in another order: 11 cm apart",
    16992: "a loop of joints, spawned in another order: 24 cm apart",
    16908: "a loop of joints, set moving: 23 cm apart",
    3749: "a loop of joints, moved: 2.5 cm apart",
    2001: "a speculative contact of two that pass by a size a step: 4.9% of the angular momentum",
    12760: "a loop of joints: 5.9% of the angular momentum",
    15520: "a loop of joints: 2.1% of the angular momentum",
    17522: "a loop of joints: 2.7% of the angular momentum",
}


def law_of(seed):
    return LAWS[seed % len(LAWS)]


@pytest.mark.kernels
@pytest.mark.parametrize(
    "seed",
    [n for n in range(SCENES) if n not in OUT_OF_REACH],
    ids=lambda seed: f"{law_of(seed).__name__}-{seed}",
)
def test_a_generated_scene_keeps_its_law(seed):
    law_of(seed)(Dice(seed, extras=seed // len(LAWS) % 2))


@pytest.mark.kernels
@pytest.mark.parametrize("seed", [3512, 3513, 7075, 7138, 11094, 12393, 12947])
def test_a_rare_scene_keeps_its_law(seed):
    """Round pieces at seams, impacts near a corner, and a jam that uses up the search."""
    law_of(seed)(Dice(seed))


@pytest.mark.parametrize(
    "seed",
    [pytest.param(n, marks=pytest.mark.xfail(reason=why)) for n, why in OUT_OF_REACH.items()],
)
@pytest.mark.slow
def test_a_scene_that_is_out_of_reach_still_is(seed):
    test_a_generated_scene_keeps_its_law(seed)
