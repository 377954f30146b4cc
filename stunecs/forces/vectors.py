"""Vector maths in the shapes that forces use, `(n, 2)` and `(n, 1)`, and the arm of a force."""

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceProcessor
from ..dynamics.bodies import as_lanes
from ..dynamics.columns import INVERSE
from ..dynamics.components import VELOCITY
from ..dynamics.motion import Motion
from ..dynamics.step_state import kernels
from ..ecs.errors import InvalidValueError
from ..ecs.fields import Array
from ..ecs.table import Rows, gather
from ..portable import cos, sin


def vector(x: ArrayLike, y: ArrayLike) -> Array:
    """Vectors from their parts `x` and `y`, each `(n, 1)` or one number.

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
    """The scalar products of `a` and `b`, each `(n, 2)` or one pair, as `(n, 1)`."""
    (ax, ay), (bx, by) = _parts(a), _parts(b)
    product: Array = ax * bx
    product += ay * by
    return product


def length(vectors: ArrayLike) -> Array:
    """The magnitudes of `(n, 2)` `vectors`, as `(n, 1)`."""
    array = _checked(vectors)
    if array.ndim == 1:
        return length(array[None])[0, 0]  # type: ignore[no-any-return]
    kernels().measure_lengths(as_lanes(array), lengths := np.empty((1, len(array))))
    return lengths.T


def normalized(vectors: ArrayLike) -> Array:
    """The directions of `(n, 2)` `vectors`, at length 1. Zero vectors stay zero."""
    array = _checked(vectors)
    if array.ndim == 1:
        return normalized(array[None]).ravel()
    kernels().normalize(as_lanes(array), units := np.empty((2, len(array))))
    return units.T


def perpendicular(vectors: ArrayLike) -> Array:
    """The `(n, 2)` `vectors` turned a quarter turn counter-clockwise."""
    x, y = _parts(vectors)
    return vector(-y, x)


def rotated(vectors: ArrayLike, angle: ArrayLike) -> Array:
    """The `(n, 2)` `vectors` turned counter-clockwise by `angle`, in radians, `(n, 1)` or one.

    By `bodies.angle`, that takes them from the bodies' frames to the world's.
    """
    (x, y), turn = _parts(vectors), np.asarray(angle, float)
    turn = turn.reshape(-1, 1) if turn.ndim == 1 else turn
    return vector(x * cos(turn) - y * sin(turn), x * sin(turn) + y * cos(turn))


def _checked(vectors: ArrayLike) -> Array:
    array = np.asarray(vectors, float)
    if array.ndim > 2 or array.shape[-1:] != (2,):
        raise InvalidValueError(f"vectors must have shape (n, 2) or (2,), not {array.shape}")
    return array


def _parts(vectors: ArrayLike) -> tuple[Array, Array]:
    array = _checked(vectors)
    return (array[:, :1], array[:, 1:]) if array.ndim == 2 else (array[0], array[1])


class ForceAtPosition(ForceProcessor):
    """Gives the torque of its force's arm. Subclasses rely on `force` being a plain array."""

    def force(self, bodies: Bodies) -> ArrayLike:
        raise NotImplementedError

    def torque(self, bodies: Bodies) -> ArrayLike:
        force = np.asarray(self.force(bodies))
        torque = dot(perpendicular(bodies.position - bodies.center_of_mass), force)
        return torque + self._own_torque(bodies, force) if self._has_own_torque() else torque

    def _has_own_torque(self) -> bool:
        """Whether the force may act elsewhere than at a body's `Position`."""
        return False

    def _own_torque(self, bodies: Bodies, force: Array) -> Array:
        """The torque of `force` about each `Position`."""
        raise NotImplementedError

    def _gives(self, method: str) -> bool:
        is_ours = type(self).torque is ForceAtPosition.torque and "torque" not in vars(self)
        if method == "torque" and is_ours:  # most worlds are spared a second call of `force`
            motion = Motion.of(self.world)
            return motion.any_off_centre or (motion.axes == 3 and self._has_own_torque())
        return super()._gives(method)


def velocity_at_position(motion: Motion, rows: Rows) -> Array:
    """(n, 2). A dynamic body's `Velocity` is that of its centre of mass."""
    velocity = gather(motion.table[VELOCITY], rows)
    if not motion.any_off_centre:
        return velocity[:2].T
    spin = velocity[2] * (gather(motion.table[INVERSE], rows)[0] > 0)
    moving: Array = velocity[:2].T - spin[:, None] * perpendicular(motion.arms(rows).T)
    return moving
