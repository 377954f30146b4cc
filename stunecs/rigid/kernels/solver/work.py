"""The work and the heat of the solver's impulses, for a world that keeps an energy account.

By Kelvin's formula, an impulse's work is its size times the mean of its row's speed before and
after. The part of that speed which comes from kinematic bodies is work done from outside.
"""

from ....kernels import helper, inline
from ...records import FRICTION, MOTOR, MOUSE, SPRING, Batch, Lanes, Row, Space
from ..math2d import dot, in_last, times
from ..simd import larger, spread, where
from .joint_types import kind_of
from .rows import Velocities, jacobian_of, read, speed_of


@inline
def _speeds(batch: Batch, row: Row, v: Velocities) -> tuple[Lanes, Lanes]:
    """The row's speed, and the part of it that no impulse can change."""
    belt = row.value if row.kind == FRICTION else spread(0.0)
    driven = belt + where(batch.inverse_mass_b > 0.0, 0.0, dot(v.velocity_b, row.along))
    driven -= where(batch.inverse_mass_a > 0.0, 0.0, dot(v.velocity_a, row.along_a))
    driven += where(batch.inverse_inertia_b > 0.0, 0.0, v.spin_b * row.lever_b)
    driven -= where(batch.inverse_inertia_a > 0.0, 0.0, v.spin_a * row.lever_a)
    return speed_of(jacobian_of(row), v) + belt, driven


@helper
def mark_rows(s: Space, untallied: bool) -> None:
    """Note how the rows stand before a solve. `untallied` counts the impulses that they hold."""
    for batch in s.batches[: s.island[0].batches]:
        v = read(s.states, batch)
        for index in range(batch.first, batch.end):
            row, mark = s.rows[index], s.marks[index]
            speed, driven_speed = _speeds(batch, row, v)
            mark.speed, mark.driven_speed = speed, driven_speed
            mark.value = row.value
            mark.total = row.total + row.impulse * (1.0 if untallied else 0.0)


@helper
def book_work(s: Space, duration: float, untallied: bool) -> None:
    """Book the impulses since `mark_rows`: a substep's, or with no `duration` an impact's."""
    header, island, zero = s.header[0], s.island[0], complex(spread(0.0), 0.0)
    for number, batch in enumerate(s.batches[: island.batches]):
        v, is_joint = read(s.states, batch), number < island.joint_batches
        # Each sums impulse times speed: as its real part the speed before, and then that after.
        rubbed = struck = driven = motor = zero
        for index in range(batch.first, batch.end):
            row, mark = s.rows[index], s.marks[index]
            impulse = row.total + row.impulse * (1.0 if untallied else 0.0) - mark.total
            speed, driven_speed = _speeds(batch, row, v)
            speeds = complex(mark.speed, speed)
            driven -= times(complex(mark.driven_speed, driven_speed), impulse)
            if row.kind == MOTOR or (is_joint and kind_of(batch) == MOUSE):
                motor += times(speeds, impulse)
            elif row.kind == SPRING:
                rubbed -= times(speeds, _damper_share(row, mark.value, impulse, duration))
            elif row.kind >= FRICTION:
                rubbed -= times(speeds, impulse)
            else:
                struck -= times(speeds, impulse)
        for lane in range(batch.count):
            header.impact_heat += _joules(struck, lane)
            header.kinematic_work += _joules(driven, lane)
            if is_joint:
                joint = s.joints[batch.item[lane]]
                joint.work += _joules(motor, lane)
                joint.heat += _joules(rubbed, lane)
                if duration:
                    _take_back_joint(s, batch.item[lane])
                    joint.work_rate = _rate(motor, lane, duration)
                    joint.heat_rate = _rate(rubbed, lane, duration)
                    joint.impact_rate = _rate(struck, lane, duration)
                    joint.kinematic_rate = _rate(driven, lane, duration)
            else:
                header.friction_heat += _joules(rubbed, lane)
                if duration:
                    meeting = s.meetings[batch.item[lane]]
                    meeting.friction_rate = _rate(rubbed, lane, duration)
                    meeting.impact_rate = _rate(struck, lane, duration)
                    meeting.kinematic_rate = _rate(driven, lane, duration)


@inline
def _joules(sums: Lanes, lane: int) -> float:
    return float((sums.real[lane] + sums.imag[lane]) / 2)


@inline
def _rate(sums: Lanes, lane: int, duration: float) -> complex:
    """For `in_last`. The speeds change evenly through a substep, and so does the power."""
    before, after = sums.real[lane] / duration, sums.imag[lane] / duration
    return complex(after, (before - after) / (2 * duration))


@inline
def _damper_share(row: Row, start: Lanes, impulse: Lanes, duration: float) -> Lanes:
    """What is left of a spring's impulse without Hooke's law. A slack rope has neither."""
    stretch = (start + row.value) * 0.5
    stretch = where(row.most > 0.0, stretch, larger(stretch, 0.0))
    is_damped = (row.damping > 0.0) & (abs(impulse) > 0.0)
    return where(is_damped, impulse + row.stiffness * stretch * duration, 0.0)


@inline
def _take_back_joint(s: Space, index: int) -> None:
    """The rest of its last substep has not happened, if this one has cut that short."""
    header, joint = s.header[0], s.joints[index]
    if joint.step == header.step and joint.until > header.now:
        lost = joint.until - header.now
        joint.work -= in_last(joint.work_rate, lost)
        joint.heat -= in_last(joint.heat_rate, lost)
        header.impact_heat -= in_last(joint.impact_rate, lost)
        header.kinematic_work -= in_last(joint.kinematic_rate, lost)
