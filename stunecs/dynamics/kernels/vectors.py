"""Vector maths for forces. Vectors come as (2, n) lanes, and numbers as (1, n)."""

import math

import numpy as np

from ...ecs.fields import Array
from ...kernels import inline, kernel


@inline
def _length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inline
def _direction(x: float, y: float) -> tuple[float, float]:
    size = _length(x, y)
    size += size == 0
    return x / size, y / size


@kernel
def measure_lengths(vectors: Array, lengths: Array) -> None:
    for k in range(np.uint64(0), np.uint64(lengths.shape[1])):
        lengths[0, k] = _length(vectors[0, k], vectors[1, k])


@kernel
def normalize(vectors: Array, units: Array) -> None:
    for k in range(np.uint64(0), np.uint64(units.shape[1])):
        units[0, k], units[1, k] = _direction(vectors[0, k], vectors[1, k])


@kernel
def pull_springs(
    reach: Array, rate: Array, stiffness: Array, length: Array, damping: Array, forces: Array
) -> None:
    """The force on one end of each, given the other's relative position and velocity."""
    for k in range(np.uint64(0), np.uint64(forces.shape[1])):
        x, y = _direction(reach[0, k], reach[1, k])
        across, up, rest = rate[0, k], rate[1, k], length[0, k]
        if rest > 0:  # a spring of no length has no axis of its own, so it damps in every direction
            along = across * x + up * y
            across, up = along * x, along * y
        forces[0, k] = stiffness[0, k] * (reach[0, k] - rest * x) + damping[0, k] * across
        forces[1, k] = stiffness[0, k] * (reach[1, k] - rest * y) + damping[0, k] * up
