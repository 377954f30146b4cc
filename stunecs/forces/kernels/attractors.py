"""The pull of every `Attractor` on some bodies."""

import math

from ...ecs.fields import Array
from ...kernels import kernel


@kernel
def attract(
    centres: Array,
    masses: Array,
    strengths: Array,
    radii: Array,
    sources: Array,
    rows: Array,
    forces: Array,
) -> None:
    """The first four are columns. Fill the two lanes of `forces`, for the bodies on `rows`."""
    forces[:] = 0.0
    for source in sources:
        x, y = centres[0, source], centres[1, source]
        strength, least = strengths[0, source], radii[0, source] * radii[0, source]
        for place in range(len(rows)):
            dx, dy = x - centres[0, rows[place]], y - centres[1, rows[place]]
            distance = math.sqrt(max(dx * dx + dy * dy, least))
            inverse = 1.0 / distance if distance > 0.0 else 0.0  # on one spot, there is no pull
            weight = strength * inverse * inverse * inverse
            forces[0, place] += dx * weight
            forces[1, place] += dy * weight
    for place in range(len(rows)):
        forces[0, place] *= masses[0, rows[place]]
        forces[1, place] *= masses[0, rows[place]]
