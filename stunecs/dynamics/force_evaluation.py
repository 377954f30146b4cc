"""Calls one force processor, and checks what it returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..ecs.errors import InvalidTypeError, SimulationError
from ..ecs.fields import Array
from ..ecs.resources import registry_of
from .bodies import Bodies
from .components import BODY
from .motion import Motion
from .step_state import kernels

if TYPE_CHECKING:
    from .force_processor import ForceProcessor


@dataclass(frozen=True)
class ForceAt:
    """What a force returns to act at world points, and so give a torque too.

    `force` and `point` are each `(n, 2)`, or one pair for all bodies alike.
    """

    force: ArrayLike
    point: ArrayLike


def bodies_of(processor: ForceProcessor, motion: Motion, time: float, dt: float) -> Bodies:
    requires = processor.requires
    if not isinstance(requires, (tuple, list)):
        raise InvalidTypeError(
            f"{processor.name}.requires must be a tuple, such as (Charge,), not {requires!r}"
        )
    rows = motion.dynamic_rows(requires)
    if substep := motion.log.substep:
        dt = substep.whole  # a force in terms of dt must not stiffen as the step is divided
    return Bodies(motion.table, rows, (*BODY, *requires), time, dt)


class blaming:  # noqa: N801 (reads as a verb after `with`)
    """Puts the processor's name on whatever goes wrong in the block."""

    __slots__ = ("_living", "_population", "_processor", "_quiet")

    def __init__(self, processor: ForceProcessor, bodies: Bodies) -> None:
        self._processor, self._living = processor, bodies._table.row_of
        self._population = len(self._living)
        self._quiet = np.errstate(all="ignore")  # results are checked, which names the entity too

    def __enter__(self) -> None:
        self._quiet.__enter__()

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._quiet.__exit__(None, None, None)
        if error is None:
            # Spawning can move the columns from under an integrator, which would lose the force.
            if len(self._living) != self._population:
                self._fail("a force must not spawn or despawn; do that in a processor", None)
        elif isinstance(error, SimulationError):
            error.processor = error.processor or self._processor.name
        elif isinstance(error, ValueError) and "read-only" in str(error):
            self._fail("a force must not write to its inputs; return a new array", error)
        elif isinstance(error, Exception):
            error.add_note(f"raised in the force processor {self._processor.name}")

    def _fail(self, message: str, cause: BaseException | None) -> None:
        failure = SimulationError(message)
        failure.processor = self._processor.name
        raise failure from cause


def all_finite(array: Array) -> bool:
    return bool(kernels().all_finite(np.asarray(array, float).ravel("K")))


def checked(what: str, result: Any, width: int, bodies: Bodies) -> Array:
    """A processor's result as finite lanes of shape (width, n)."""
    count = len(bodies)
    try:
        array = result if type(result) is np.ndarray else np.asarray(result)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        raise SimulationError(f"the {what} must be an array of numbers, not {result!r:.80}")
    alike = (2,) if width == 2 else ()
    if array.shape not in ((count, width), alike):
        raise SimulationError(
            f"the {what} must have shape ({count}, {width}) or {alike}, not {array.shape}"
        )
    if not array.flags.writeable:
        array = array.copy(order="K")  # it may be a view of the columns, and the log keeps it
    lanes = array.T if array.ndim == 2 else _for_all(array, count)
    if not all_finite(array):
        culprit = np.flatnonzero(~np.isfinite(lanes).all(axis=0))[0]
        value = ", ".join(map(str, lanes[:, culprit].tolist()))
        raise SimulationError(
            f"the {what} on entity {bodies.entities[culprit]} is not finite: ({value})"
        )
    return lanes


def _for_all(values: Array, count: int) -> Array:
    """A lane of `count` for each value, in no memory. `np.broadcast_to` takes ten times as long."""
    values = np.array(values, float, ndmin=1)
    return np.ndarray((len(values), count), float, values, 0, (values.itemsize, 0))


def gives(processor: ForceProcessor, method: str) -> bool:
    return processor._gives(method)


def pushes(processor: ForceProcessor) -> bool:
    """Whether it gives a force or a torque, and not only damping or turning."""
    return processor._gives("force") or processor._gives("torque")


def evaluate(processor: ForceProcessor, bodies: Bodies) -> tuple[Array | None, Array | None]:
    """The lanes of its force, and of its torque about the centres of mass, if it gives those."""
    bodies._force, force, torque = processor, None, None
    if processor._gives("force"):
        if isinstance(result := processor.force(bodies), ForceAt):
            force = checked("force", result.force, 2, bodies)
            arm = checked("force's point", result.point, 2, bodies) - bodies.center_of_mass.T
            torque = arm[:1] * force[1:] - arm[1:] * force[:1]
        else:
            force = checked("force", result, 2, bodies)
    if processor._gives("torque"):
        own = checked("torque", processor.torque(bodies), 1, bodies)
        torque = own if torque is None else torque + own
    return force, torque


def damping_of(processor: ForceProcessor, bodies: Bodies) -> tuple[Array, Array, Array | None]:
    """The lanes of its rate, of its velocity, and of its angular rate if it gives one."""
    result: Any = processor.damping(bodies)
    if not isinstance(result, tuple) or len(result) not in (2, 3):
        raise SimulationError("damping must return a pair, (rate, velocity), or three values")
    rate, angular = _rate(result[0], bodies), _rate(result[2], bodies) if result[2:] else None
    return rate, checked("damping velocity", result[1], 2, bodies), angular


def _rate(given: Any, bodies: Bodies) -> Array:
    lane = checked("damping rate", given, 1, bodies)
    if (least := lane.item(place := lane.argmin())) < 0:
        raise SimulationError(f"the damping rate on entity {bodies.entities[place]} is {least} < 0")
    return lane


def potential_of(processor: ForceProcessor, motion: Motion) -> float:
    """The potential energy of all the bodies that the processor acts on."""
    bodies = bodies_of(processor, motion, motion.time, motion.world.dt)
    if not len(bodies):
        return 0.0
    with blaming(processor, bodies):
        # Its world is the current one, which during a step goes without saying.
        stored = registry_of(motion.world).context.within(processor.potential, bodies)
        return float(checked("potential", stored, 1, bodies).sum())
