"""Decides when to measure how stiff the forces are, since that takes extra calls of them.

An unstable step makes a body's acceleration change by more each time. So each body is allowed a few
times the change that it had when the forces were last found to be soft, and a larger one asks for a
measurement. In a crowd some body always asks, so those measurements are rationed. A change that is
larger than any body was allowed is measured regardless, and an instability soon makes one.

A world starts with several rations. If bodies ask in vain in the very step after their allowances
were set, it is such a crowd, and each of them costs a ration.
"""

from __future__ import annotations

from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..ecs.checks import non_negative
from ..ecs.fields import Array
from ..ecs.table import Table, gather
from ..history.container import natural, require
from .columns import HISTORY, INVERSE

if TYPE_CHECKING:
    from ..history.saves import Reader, Writer
    from .motion import Motion

CALM, UNUSUAL, RECORD = 0, 1, 2
"""No body's change was over its allowance; one was; one was also over every body's allowance."""
ALLOWED = 2
"""The lane of `HISTORY` with the allowances. Before it are the latest two accelerations."""
INVOLVED = 3
"""The lane that is 1 once a body's acceleration has varied between the world's substeps."""
DIRECTION = (0.8414709848, 0.5403023059, 0.1411200081)
"""Accelerations are compared along it. It is arbitrary, so that no symmetry hides a change."""

MAX_SUBSTEPS = 4096

_HEADROOM = 4.0
_RATION = 512  # steps for each rationed measurement, which costs about as much as 20 cheap ones
_MOST_CREDIT = 6 * _RATION
_ROUTINE = 1024  # steps between measurements that nothing asks for, which also lower the allowances
_CROWD = 16
_LARGEST = float(np.finfo(np.float32).max)


@dataclass
class Monitor:
    """What a world remembers about the stiffness of its forces."""

    substeps: int = 1
    """How many the last step ended with."""
    credit: int = _MOST_CREDIT
    force_count: int = 0
    streak: int = 0
    """How many records have been set in quick succession."""
    record_step: int = 0
    stiff_step: int = 0
    """The last in which a force was found stiff, counted from 1."""
    record: float = 0.0
    """The largest allowance."""
    impure: list[str] = field(default_factory=list)
    """The forces that have given two answers for one state, each as its place and its name."""
    soft_step: int = 0
    """The last in which the forces were found soft, counted from 1."""

    def meet_newcomers(self, motion: Motion) -> None:
        """New bodies have no allowance, and none has one under a new force."""
        table, known = motion.table, motion.last_log.newest_entity
        if self.force_count != len(motion.log.forces):
            self.force_count = len(motion.log.forces)
            table[HISTORY][ALLOWED] = 0.0
        for entity, row in reversed(table.row_of.items()):
            if entity <= known:
                break
            for lane in table.cells(HISTORY):
                lane[row] = 0.0

    def is_due(self, verdict: int, steps: int) -> bool:
        """Whether to measure, given the kernel's verdict on a step or a substep."""
        if self.credit < _MOST_CREDIT:
            self.credit += 1
        if verdict == RECORD or (verdict == UNUSUAL and self.credit >= _RATION):
            return True
        return steps % _ROUTINE == _ROUTINE - 1 and self.substeps == 1

    @np.errstate(all="ignore")
    def found_soft(self, motion: Motion) -> None:
        """Allow changes like the latest from now on."""
        table, rows = motion.table, motion.active_rows
        history, dynamic = gather(table[HISTORY][:3], rows), gather(table[INVERSE], rows)[0] > 0
        change = np.fmin(np.abs(history[0] - history[1]), _LARGEST / 100) * dynamic
        largest, steps = float(change.max(initial=0.0)), motion.steps
        if largest > self.record:
            self.streak = self.streak + 1 if steps - self.record_step <= 4 else 1
            self.record_step = steps
        else:
            asked = _count_over_allowance(history, change) if self.soft_step == steps else 1
            self.credit = max(self.credit - _RATION * max(asked, 1), 0)
        self.soft_step = steps + 1
        kept = 1 / 8 if steps % _ROUTINE == _ROUTINE - 1 else 1.0
        self.record = max(kept * self.record, _HEADROOM * largest)
        # A new body's first acceleration says nothing about how it changes.
        change *= history[ALLOWED] > 0
        typical = 0.0
        if len(sample := change[dynamic][:: len(change) // 256 + 1]) >= _CROWD:
            typical = np.sort(sample)[len(sample) // 4]  # any member may soon change like the rest
        allowed = np.maximum(kept * history[ALLOWED], _HEADROOM * np.maximum(change, 4 * typical))
        table[HISTORY][ALLOWED, rows] = np.maximum(allowed, _rounding(history[0])) * dynamic

    def take_back(self, motion: Motion, was_entered: bool) -> None:
        """Drop the acceleration of a try that is not kept."""
        if was_entered:
            history = motion.table[HISTORY]
            history[0] = history[1]

    def forget_allowances(self, table: Table) -> None:
        """They hold for one length of substep."""
        table[HISTORY][ALLOWED], self.record = 0.0, 0.0

    def last_changes(self, motion: Motion) -> Array:
        """By moving row, the size of the latest change where it was over the allowance."""
        history = gather(motion.table[HISTORY], motion.active_rows)
        change = np.abs(history[0] - history[1])
        beyond: Array = change * (change >= history[ALLOWED])
        return beyond

    def is_last_change(self, motion: Motion, place: int, change: Array) -> bool:
        """Whether the acceleration of that moving row has just changed by about `change`."""
        history = gather(motion.table[HISTORY], motion.active_rows)[:, place]
        seen = history[0] - history[1]
        return bool(abs((change * DIRECTION[: len(change)]).sum() - seen) < abs(seen) / 2)

    def save(self, file: Writer, table: Table) -> None:
        if self.force_count:
            history = file.encode.arrays.add(table[HISTORY][:, : table.size].astype(float))
            file.document["physics"]["stiffness"] = [history, *astuple(self)]

    @classmethod
    def load(cls, file: Reader, table: Table) -> Monitor:
        if (saved := file.document["physics"].get("stiffness")) is None:
            if HISTORY in table.arrays:
                table[HISTORY][...] = 0.0
            return cls()
        number, substeps, credit, forces, streak, record_step, stiff_step, record, *rest = saved
        impure, *soft_step = rest
        history = file.decode.arrays.get(number).astype(float, casting="equiv")
        require(history.shape == (HISTORY.lanes, table.size), "the accelerations")
        require(natural(substeps).bit_count() == 1 and substeps <= MAX_SUBSTEPS, "the substeps")
        require(all(isinstance(name, str) for name in impure), "the forces' names")
        table[HISTORY][:, : table.size] = np.where(abs(history) <= _LARGEST, history, 0.0)
        return cls(
            substeps, natural(credit), natural(forces), natural(streak), natural(record_step),
            natural(stiff_step), non_negative("an acceleration", record), [*impure],
            *map(natural, soft_step),
        )  # fmt: skip


def _rounding(acceleration: Array) -> Array:
    """The least allowance, which is that of a body whose acceleration has not yet changed."""
    least: Array = 1e-6 * np.fmin(np.abs(acceleration), _LARGEST) + 1e-30
    return least


def _count_over_allowance(history: Array, change: Array) -> int:
    """Of the bodies whose allowance comes from an earlier change."""
    allowed = history[ALLOWED]
    return int(np.count_nonzero((change >= allowed) & (allowed > 2 * _rounding(history[1]))))
