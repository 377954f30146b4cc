"""Generated scenes. `STUNECS_SCENES=20000 pytest -n auto tests/laws` takes that many.

Half as many textbook problems come with them.
"""

import os

import pytest

from . import crowds, curves, equations, laws, machines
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
# These have closed forms, at sizes from a desk's to a hall's. They have seeds of their own.
TEXTBOOK_LAWS = (
    *[curves.bowl] * 2,
    curves.ring,
    *[crowds.bounce_on_a_stack] * 2,
    crowds.falling_row,
    crowds.shock_along_a_row,
    crowds.standing_wall,
    *[machines.closed_linkage] * 2,
    *[machines.slow_motion] * 2,
)
SCENES = int(os.environ.get("STUNECS_SCENES", "120"))

pytestmark = pytest.mark.kernels


def law_of(seed, choices=LAWS):
    return choices[seed % len(choices)]


@pytest.mark.parametrize("seed", range(SCENES), ids=lambda seed: f"{law_of(seed).__name__}-{seed}")
def test_a_generated_scene_keeps_its_law(seed):
    law_of(seed)(Dice(seed, extras=seed // len(LAWS) % 2))


@pytest.mark.parametrize(
    "seed", range(SCENES // 2), ids=lambda seed: f"{law_of(seed, TEXTBOOK_LAWS).__name__}-{seed}"
)
def test_a_generated_problem_has_the_textbooks_answer(seed):
    law_of(seed, TEXTBOOK_LAWS)(Dice(f"textbook {seed}"))


@pytest.mark.parametrize("seed", [3512, 3513, 7075, 7138, 11094, 12393, 12947])
def test_a_rare_scene_keeps_its_law(seed):
    """Round pieces at seams, impacts near a corner, and a jam that uses up the search."""
    law_of(seed)(Dice(seed))


SEAMS = 1734, 10915, 12513, 15813, 17373
LOOPS = 3749, 5430, 6052, 12760, 12851, 15520, 16908, 16992, 17522
NEAR_MISSES = (2001,)


@pytest.mark.parametrize("seed", [*SEAMS, *LOOPS, *NEAR_MISSES])
def test_a_hard_scene_keeps_its_law(seed):
    """Hits beside the seam of two pieces, loops of joints, and bodies that pass each other fast."""
    test_a_generated_scene_keeps_its_law(seed)


@pytest.mark.parametrize("seed", [218, 330, 618, 626, 2102])
def test_a_hard_problem_has_the_textbooks_answer(seed):
    """Fast rings under an attractor, and dull shocks along rows that are too long to stay exact."""
    test_a_generated_problem_has_the_textbooks_answer(seed)
