"""Vector maths that keeps the shapes forces use: `(n, 2)` vectors and `(n, 1)` scalars.

Each function also takes single vectors and plain numbers.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array


def vector(x: ArrayLike, y: ArrayLike) -> Array:
    """Vectors from their parts.

    >>> vector([[1], [2]], 0).tolist()
    [[1.0, 0.0], [2.0, 0.0]]
    """
    parts = [np.asarray(part, float) for part in (x, y)]
    for part in parts:
        if part.shape[1:] not in ((), (1,)):
            raise InvalidValueError(f"a vector's part must have shape (n, 1), not {part.shape}")
    flat = [part.reshape(-1) if part.ndim else part for part in parts]
    return np.array(np.broadcast_arrays(*flat)).T  # each axis in one run, as in the columns


def dot(a: ArrayLike, b: ArrayLike) -> Array:
    """The scalar products."""
    (ax, ay), (bx, by) = _parts(a), _parts(b)
    product: Array = ax * bx + ay * by
    return product


def length(vectors: ArrayLike) -> Array:
    """The magnitudes."""
    magnitude: Array = np.sqrt(dot(vectors, vectors))
    return magnitude


def normalized(vectors: ArrayLike) -> Array:
    """The same directions at length 1. Zero vectors stay zero."""
    size = length(vectors)
    unit: Array = np.asarray(vectors, float) / np.where(size > 0, size, 1.0)
    return unit


def perpendicular(vectors: ArrayLike) -> Array:
    """The vectors turned a quarter turn counter-clockwise."""
    x, y = _parts(vectors)
    return vector(-y, x)


def _parts(vectors: ArrayLike) -> tuple[Array, Array]:
    array = np.asarray(vectors, float)
    if array.ndim > 2 or array.shape[-1:] != (2,):
        raise InvalidValueError(f"vectors must have shape (n, 2) or (2,), not {array.shape}")
    return (array[:, :1], array[:, 1:]) if array.ndim == 2 else (array[0], array[1])
