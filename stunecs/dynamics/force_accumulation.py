"""Calls force processors, checks what they return, and sums it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs.arrays import rows_of
from ..ecs.errors import InvalidTypeError, SimulationError
from ..ecs.fields import Array
from ..ecs.resources import registry_of
from ..ecs.table import Rows, accumulate
from .bodies import Bodies
from .components import BODY, FORCE, POSE
from .motion import CENTRE, INVERSE, START_POSE, Motion

if TYPE_CHECKING:
    from .force_processor import ForceProcessor


def bodies_of(processor: ForceProcessor, motion: Motion, time: float, dt: float) -> Bodies:
    requires = processor.requires
    if not isinstance(requires, (tuple, list)):
        raise InvalidTypeError(
            f"{processor.name}.requires must be a tuple, such as (Charge,), not {requires!r}"
        )
    rows = motion.dynamic_rows(tuple(requires))
    return Bodies(motion.table, rows, (*BODY, *requires), time, dt)


class blaming:  # noqa: N801 (reads as a verb after `with`)
    """Puts the processor's name on whatever goes wrong in the block."""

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
    return 0 not in np.isfinite(array).tobytes("A")  # a third of the fixed cost of .all()


def checked(what: str, result: Any, width: int, bodies: Bodies) -> Array:
    """A processor's result as finite lanes of shape (width, n)."""
    count = len(bodies)
    try:
        array = np.asarray(result)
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
        array = array.copy(order="K")  # it may be a view of the columns, and the ledger keeps it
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


def add_lanes(lanes: Array, rows: Rows, amounts: Array) -> None:
    for index in range(len(lanes)):
        accumulate(lanes[index], rows, amounts[index])


def add_forces(
    processor: ForceProcessor, motion: Motion, time: float, dt: float, weight: float = 1.0
) -> None:
    """Add the processor's force and torque to the columns. `weight` is for the ledger."""
    bodies = bodies_of(processor, motion, time, dt)
    if not len(bodies):
        return
    with blaming(processor, bodies):
        if processor._gives("force"):
            force = checked("force", processor.force(bodies), 2, bodies)
            add_lanes(motion.table[FORCE][:2], rows_of(bodies), force)
            motion.ledger.note(processor.name, rows_of(bodies), force.T.__getitem__, weight)
        if processor._gives("torque"):
            torque = checked("torque", processor.torque(bodies), 1, bodies)
            if motion.lanes == 3:
                add_lanes(motion.table[FORCE][2:], rows_of(bodies), torque)


def add_all_forces(motion: Motion, time: float, dt: float, weight: float) -> None:
    """Add this step's forces at a trial state, in which origins have moved as centres of mass."""
    pose, rows = motion.table[POSE][:2], None
    if motion.any_off_centre and motion.lanes == 3:
        rows = np.flatnonzero(motion.table[CENTRE].any(axis=0) & (motion.table[INVERSE][0] > 0))
        kept = pose[:, rows]
        pose[:, rows] += motion.arms(rows, START_POSE) - motion.arms(rows)
    try:
        for processor in motion.ledger.forces:
            add_forces(processor, motion, time, dt, weight)
    finally:
        if rows is not None:
            pose[:, rows] = kept


def potential_of(processor: ForceProcessor, motion: Motion) -> float:
    """The potential energy of all the bodies that the processor acts on."""
    bodies = bodies_of(processor, motion, motion.time, motion.world.dt)
    if not len(bodies):
        return 0.0
    with blaming(processor, bodies):
        # Its world is the current one, which during a step goes without saying.
        stored = registry_of(motion.world).context.within(processor.potential, bodies)
        return float(checked("potential", stored, 1, bodies).sum())
