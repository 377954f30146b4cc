"""Calls force processors, checks what they return, and sums it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..ecs.errors import InvalidTypeError, SimulationError
from ..ecs.fields import Array, Column
from ..ecs.table import Rows, accumulate, gather, row_at
from .bodies import Bodies
from .components import BODY, FORCE
from .motion import Motion

if TYPE_CHECKING:
    from .force_processor import ForceProcessor

_DRAG = Column("drag", 4)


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
    lanes = array.T if array.ndim == 2 else np.broadcast_to(array.reshape(-1, 1), (width, count))
    if not all_finite(array):
        culprit = np.flatnonzero(~np.isfinite(lanes).all(axis=0))[0]
        value = ", ".join(map(str, lanes[:, culprit].tolist()))
        raise SimulationError(
            f"the {what} on entity {bodies.entities[culprit]} is not finite: ({value})"
        )
    return lanes


def _accumulate(lanes: Array, rows: Rows, amounts: Array) -> None:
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
            _accumulate(motion.table[FORCE][:2], bodies._rows, force)
            motion.ledger.note(processor.name, bodies._rows, force.T.__getitem__, weight)
        if processor._gives("torque"):
            torque = checked("torque", processor.torque(bodies), 1, bodies)
            if motion.lanes == 3:
                _accumulate(motion.table[FORCE][2:], bodies._rows, torque)


def potential_of(processor: ForceProcessor, motion: Motion) -> float:
    """The potential energy of all the bodies that the processor acts on."""
    bodies = bodies_of(processor, motion, motion.time, motion.world.dt)
    if not len(bodies):
        return 0.0
    with blaming(processor, bodies):
        # Its world is the current one, which during a step goes without saying.
        stored = motion.world._registry.context.within(processor.potential, bodies)
        return float(checked("potential", stored, 1, bodies).sum())


class Drag:
    """The summed terms of `a = pull - rate * v + turning * perpendicular(v)` on the moving rows.

    They are kept apart from other forces so that integrators can treat them implicitly.
    """

    def __init__(
        self, processors: Iterable[ForceProcessor], motion: Motion, time: float, dt: float
    ) -> None:
        self._motion = motion
        self._terms: list[tuple[str, Rows, Array | None, Array]] = []
        sums = motion.table[_DRAG]
        sums[:, motion.sweep] = 0.0
        for processor in processors:
            bodies = bodies_of(processor, motion, time, dt)
            if len(bodies):
                with blaming(processor, bodies):
                    self._add(processor, bodies, sums)
        totals = gather(sums, motion.sweep)
        self.rate, self.pull, self.turning = totals[0], totals[1:3], totals[3]
        self.turns = any(toward is None for _, _, toward, _ in self._terms)

    def _add(self, processor: ForceProcessor, bodies: Bodies, sums: Array) -> None:
        rows = bodies._rows
        if processor._gives("damping"):
            result = processor.damping(bodies)
            if not isinstance(result, tuple) or len(result) != 2:
                raise SimulationError("damping must return a pair: (rate, velocity)")
            rate = checked("damping rate", result[0], 1, bodies)
            toward = checked("damping velocity", result[1], 2, bodies)
            if rate.min() < 0:
                entity = bodies.entities[rate.argmin()]
                raise SimulationError(f"the damping rate on entity {entity} is {rate.min()} < 0")
            _accumulate(sums[:1], rows, rate)
            _accumulate(sums[1:3], rows, rate * toward)
            self._terms.append((processor.name, rows, toward, rate[0]))
        if processor._gives("turning"):
            rate = checked("turning rate", processor.turning(bodies), 1, bodies)
            _accumulate(sums[3:], rows, rate)
            self._terms.append((processor.name, rows, None, rate[0]))

    def note(self, damped: Array, turned: Array, weight: float) -> None:
        """Enter the terms in the ledger, given the velocities that they acted on."""
        motion, moving = self._motion, self._motion.sweep

        def place_of(row: int) -> int:
            if isinstance(moving, slice):
                return row - int(moving.start)
            return int(np.searchsorted(moving, row))

        for name, rows, toward, rate in self._terms:

            def share(i: int, rows: Rows = rows, toward: Any = toward, rate: Array = rate) -> Any:
                row = row_at(rows, i)
                strength = motion.last_masses(row)[0] * rate[i]
                if toward is None:
                    vx, vy = turned[:, place_of(row)]
                    return -strength * vy, strength * vx
                return strength * (toward[:, i] - damped[:, place_of(row)])

            motion.ledger.note(name, rows, share, weight)
