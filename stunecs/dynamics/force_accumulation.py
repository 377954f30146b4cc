"""Calls force processors, checks what they return, and sums their forces and their damping."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..ecs.arrays import rows_of
from ..ecs.errors import InvalidTypeError, SimulationError
from ..ecs.fields import Array, Column
from ..ecs.resources import registry_of
from ..ecs.table import Rows, accumulate, gather, row_at, scatter
from .bodies import Bodies
from .components import BODY, FORCE, POSE, VELOCITY
from .motion import ACCELERATION, CENTRE, CHANGE, INVERSE, START_POSE, Motion

if TYPE_CHECKING:
    from .force_processor import ForceProcessor

DRAG = Column("damping", 5)
"""The step's rate, pull and turning, which the solver reads too, and the angular rate."""
_RATE, _PULL, _TURNING, _SPIN_RATE = slice(0, 1), slice(1, 3), slice(3, 4), slice(4, 5)

DEVIATION = Column("deviation", 9)
"""Twice the step's mean of how far a pose is off its free path, and the same for its velocity.

Then the bounces' part of the first, integrated twice over the step and divided by dt².
"""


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


def add_lanes(lanes: Array, rows: Rows, amounts: Array) -> None:
    for index in range(len(lanes)):
        accumulate(lanes[index], rows, amounts[index])


def add_forces(
    processor: ForceProcessor, motion: Motion, time: float, dt: float, weight: float = 1.0
) -> None:
    """Add the processor's force and torque to the columns. `weight` is for the log."""
    bodies = bodies_of(processor, motion, time, dt)
    if not len(bodies):
        return
    with blaming(processor, bodies):
        force, torque = evaluate(processor, bodies)
    if force is not None:
        add_lanes(motion.table[FORCE][:2], rows_of(bodies), force)
        motion.log.note(processor.name, rows_of(bodies), partial(gather, force), weight)
    if torque is not None and motion.axes == 3:
        add_lanes(motion.table[FORCE][2:], rows_of(bodies), torque)


def gives(processor: ForceProcessor, method: str) -> bool:
    return processor._gives(method)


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
    rate, *angular = [checked("damping rate", given, 1, bodies) for given in result[::2]]
    for lane in (rate, *angular):
        if lane.min() < 0:
            entity = bodies.entities[lane.argmin()]
            raise SimulationError(f"the damping rate on entity {entity} is {lane.min()} < 0")
    return rate, checked("damping velocity", result[1], 2, bodies), angular[0] if angular else None


def add_all_forces(motion: Motion, time: float, dt: float, weight: float) -> None:
    """Add this step's forces at a trial state, in which origins have moved as centres of mass."""
    pose, rows = motion.table[POSE][:2], None
    if motion.any_off_centre and motion.axes == 3:
        rows = np.flatnonzero(motion.table[CENTRE].any(axis=0) & (motion.table[INVERSE][0] > 0))
        kept = pose[:, rows]
        pose[:, rows] += motion.arms(rows, START_POSE) - motion.arms(rows)
    try:
        for processor in motion.log.forces:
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


class Damping:
    """The summed terms of `a = pull - rate * v + turning * perpendicular(v)` on the moving rows.

    They are kept apart from other forces so that integrators can treat them implicitly.
    `pull`, `turning` and the angular `spin_rate` are None where nothing gives them.
    """

    def __init__(
        self, processors: Iterable[ForceProcessor], motion: Motion, time: float, dt: float
    ) -> None:
        self._motion = motion
        self._terms: list[tuple[str, Rows, Array | None, Array]] = []
        self._sums: dict[int, Array] = {}
        motion.table[DRAG][: 5 if motion.shape_bodies else 1, motion.active_rows] = 0.0
        for processor in processors:
            bodies = bodies_of(processor, motion, time, dt)
            if len(bodies):
                with blaming(processor, bodies):
                    self._add(processor, bodies)
        self._sum(_RATE)
        totals = {start: gather(lanes, motion.active_rows) for start, lanes in self._sums.items()}
        self.rate = totals[_RATE.start]
        self.pull, self.turning = totals.get(_PULL.start), totals.get(_TURNING.start)
        self.spin_rate = totals.get(_SPIN_RATE.start) if motion.axes == 3 else None

    def terms(self) -> Array:
        """The first four lanes of `DRAG`."""
        none = np.zeros_like(self.rate)
        pull = [none, none] if self.pull is None else [self.pull]
        return np.vstack([self.rate, *pull, none if self.turning is None else self.turning])

    def _sum(self, lanes: slice) -> Array:
        """Zeroed on first use, unless that has been done for the solver's sake."""
        if lanes.start not in self._sums:
            self._sums[lanes.start] = self._motion.table[DRAG][lanes]
            if lanes != _RATE and not self._motion.shape_bodies:
                self._sums[lanes.start][:, self._motion.active_rows] = 0.0
        return self._sums[lanes.start]

    def _add(self, processor: ForceProcessor, bodies: Bodies) -> None:
        rows = rows_of(bodies)
        if processor._gives("damping"):
            rate, toward, spin_rate = damping_of(processor, bodies)
            add_lanes(self._sum(_RATE), rows, rate)
            if np.count_nonzero(toward if toward.strides[1] else toward[:, 0]):
                add_lanes(self._sum(_PULL), rows, rate * toward)
            if spin_rate is not None:
                turns = gather(self._motion.table[INVERSE][2:], rows) > 0
                add_lanes(self._sum(_SPIN_RATE), rows, spin_rate * turns)
            self._terms.append((processor.name, rows, toward, rate[0]))
        if processor._gives("turning"):
            rate = checked("turning rate", processor.turning(bodies), 1, bodies)
            add_lanes(self._sum(_TURNING), rows, rate)
            self._terms.append((processor.name, rows, None, rate[0]))

    def note(self, damped: Array, turned: Array, weight: float) -> None:
        """Enter the terms in the log, given the velocities that they acted on."""
        motion, moving = self._motion, self._motion.active_rows

        def place_of(row: Array) -> Array:
            if isinstance(moving, slice):
                return row - int(moving.start)
            return np.searchsorted(moving, row)

        for name, rows, toward, rate in self._terms:

            def share(i: Array, rows: Rows = rows, toward: Any = toward, rate: Array = rate) -> Any:
                row = row_at(rows, i)
                strength = motion.last_masses(row)[0] * rate[i]
                if toward is None:
                    vx, vy = turned[:, place_of(row)]
                    return -strength * vy, strength * vx
                return strength * (toward[:, i] - damped[:, place_of(row)])

            motion.log.note(name, rows, share, weight)


@np.errstate(all="ignore")  # each force's result is checked
def respond(motion: Motion, dt: float, bounced: bool) -> None:
    """Add to each body's state what the forces would have added, and leave that in `CHANGE`.

    To first order it is the force at the mean deviation, less that on the free path, times dt.
    All bodies are at one trial state, so momentum is kept, and a body whose force does not
    depend on the others keeps its bits.
    """
    table, rows, lanes = motion.table, motion.active_rows, motion.axes
    columns = [table[column][:lanes] for column in (POSE, VELOCITY, FORCE)]
    x, v, held = kept = [gather(column, rows).copy() for column in columns]
    deviation = gather(table[DEVIATION], rows).copy()
    table[DEVIATION][:, rows] = 0.0
    dx, dv = deviation[:lanes], deviation[3 : 3 + lanes]

    def kick(pose: Array, velocity: Array, weight: float) -> Array:
        for column, values in zip(columns, (pose, velocity, np.zeros_like(held)), strict=True):
            scatter(column, rows, values)
        add_all_forces(motion, motion.time, dt, weight)
        half: Array = gather(columns[2], rows) * gather(table[INVERSE][:lanes], rows) * (dt / 2)
        return half

    shift = np.zeros_like(x)
    try:
        free = kick(x, v, -0.5)
        if bounced:  # a bounce changes the velocity so much that the second order counts
            dv = dv + 2 * (kick(x, v + dx / dt, 0.0) - free)
            shift = 2 * dt * (kick(x + deviation[6 : 6 + lanes], v, 0.0) - free)
        change = kick(x + dx, v + dv, 0.5) - free
    finally:
        for column, values in zip(columns, kept, strict=True):
            scatter(column, rows, values)
    scatter(table[CHANGE][:lanes], rows, change)
    scatter(table[CHANGE][3 : 3 + lanes], rows, shift)
    scatter(columns[0], rows, np.where(shift, x + shift, x))
    scatter(columns[1], rows, np.where(change, v + change, v))
    table[ACCELERATION][:lanes, rows] += change / dt
