"""Vectors as complex numbers. These serve the solver's lanes too, since none of them branches."""

import math

from . import inline


@inline
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@inline
def cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


@inline
def times(v: complex, factor: float) -> complex:
    """Half the work of `v * factor`, which would promote the factor to a complex number."""
    return complex(v.real * factor, v.imag * factor)


@inline
def length(v: complex) -> float:
    return math.sqrt(dot(v, v))
