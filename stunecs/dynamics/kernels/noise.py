"""Normal random numbers that follow from a key and an entity alone, so any stage gets the same."""

import math

from ...ecs.fields import Array
from ...kernels import inline, kernel
from ...kernels.elementary import log, unit

# As signed 64-bit numbers, which wrap round in a kernel.
_STEP = 0x9E3779B97F4A7C15 - 2**64
_FIRST, _SECOND = 0xBF58476D1CE4E5B9 - 2**64, 0x94D049BB133111EB - 2**64


@inline
def _shifted(bits: int, places: int) -> int:
    """To the right, with zeros coming in."""
    return (bits >> places) & ((1 << (64 - places)) - 1)


@inline
def mixed(bits: int) -> int:
    """One round of the SplitMix64 generator."""
    first = bits + _STEP
    second = (first ^ _shifted(first, 30)) * _FIRST
    third = (second ^ _shifted(second, 27)) * _SECOND
    return third ^ _shifted(third, 31)


@inline
def _uniform(bits: int) -> float:
    """Above 0, and at most 1."""
    return float(_shifted(bits, 11) + 1) * 2.0**-53


@kernel
def fill_with_noise(key: int, force: int, call: int, entities: Array, normals: Array) -> None:
    """Box and Muller's transform gives each entity two."""
    stream = mixed(mixed(mixed(key) + force) + call)
    for k in range(len(entities)):
        bits = mixed(stream + entities[k] * _STEP)
        size, turn = math.sqrt(-2 * log(_uniform(bits))), unit(math.tau * _uniform(mixed(bits)))
        normals[0, k], normals[1, k] = size * turn.real, size * turn.imag
