"""Constraints as stiff, heavily damped springs, integrated implicitly.

For frequency w, damping ratio z and substep h, let p = 2z + hw and q = hwp. Then
impulse += -mass * (speed + error * w / p) * q / (1 + q) - impulse / (1 + q).
"""

import math
from typing import NamedTuple

from ...kernels import inline

# Each spring's hw: radians per substep. So more substeps make it stiffer.
CONTACT_PHASE = 2 * math.pi / 8
FIRM_PHASE = 2 * CONTACT_PHASE  # against the immovable
JOINT_PHASE = 2 * math.pi / 6  # above the square root of 2, a long chain would gain energy


class Softness(NamedTuple):
    rate: float
    mass_scale: float
    """q / (1 + q), which is also the share of the impulse that is kept."""


@inline
def softness(phase: float, damping_ratio: float, h: float) -> Softness:
    """`phase` is hw."""
    p = 2 * damping_ratio + phase
    q = phase * p
    return Softness(phase / (h * p), q / (1 + q))
