"""Keeps `"adaptive"` from crawling where a force jumps again and again.

Meeting the tolerance across one jump takes about 60 tries, and a body that chatters along an edge
meets jumps without end. So a jump that comes alone is found exactly, but a body that has just met
two may err by a share of their size, until it has gone a while without one.
"""

import numpy as np

from ..ecs.fields import Array
from ..ecs.table import gather
from .columns import HISTORY
from .step import Step

_COUNTDOWN, _SIZE = 4, 5  # lanes of HISTORY; the size has one for x and y, and one for the angle
_WHILE = 64  # steps
_SHARE = 0.02  # of the velocity that the jump gives in a step


class Jumps:
    """Those of one step's bodies. Arrays have a lane for travel, and one for spin if any spins."""

    def __init__(self, step: Step) -> None:
        motion = step.motion
        self._dt, self._history, self._rows = step.dt, motion.table[HISTORY], motion.active_rows
        history = gather(self._history[_COUNTDOWN:], self._rows).astype(float)
        self._countdown = np.maximum(history[0] - 1, 0)
        self._size = history[1 : motion.axes] * (self._countdown > 0)
        self._whole: Array | None = None
        self._turns_round: Array
        self.slack = self._slack()
        """The error in velocity that each may make in a substep, by axis. None if none may."""

    def _slack(self) -> Array | None:
        if not (is_rough := self._countdown > _WHILE).any():
            return None
        slack: Array = self._size * is_rough * (_SHARE * self._dt)
        return np.vstack([slack[:1], slack])

    def look_at(self, accelerations: list[Array], error: Array, h: float, is_kept: bool) -> None:
        """Judge a try of length `h` by its stages, and by the error in their weighted mean."""
        share = h / self._dt
        if is_kept and self.slack is None and share > 1 / 4:
            return
        if not (is_kept or self._whole is None or share < 1e-9):
            return
        # Most substeps are smooth for every body, which takes little to see.
        if is_kept and self.slack is None and not self._may_turn_round(share):
            ends = _by_kind(np.abs(accelerations[-1] - accelerations[0]))
            if not (_by_kind(error) > 1e-3 * ends).any():
                return
        stages = np.array(accelerations)
        spread = _by_kind(np.ptp(stages, axis=0))
        if self._whole is None:
            self._whole, sizes = spread, np.sqrt(np.square(stages[:, :2]).sum(axis=1))
            steady = sizes.min(axis=0) > 0.7 * sizes.max(axis=0)
            self._turns_round = steady & (spread[0] > sizes[0])
            if not is_kept:
                return
        # Across a jump, the stages differ as much in a short try as in the whole step, and no
        # polynomial fits them.
        is_abrupt = _by_kind(error) > 1e-3 * spread
        found = is_abrupt & (spread > self._whole / 20) & (spread < 4 * self._whole)
        found &= (share < 1 / 4) & (spread > 1e-6 * _by_kind(np.abs(stages[0])))
        if is_kept and self._may_turn_round(share):  # as a seeker's pull does at its target
            found[0] |= self._turns_round
            spread[0] = np.where(self._turns_round, self._whole[0], spread[0])
        goes_on = is_abrupt & (spread > self._size / 20) & (self._countdown > _WHILE)
        if (met := (found | (goes_on & (self._size > 0))).any(axis=0)).any():
            self._size = np.where(found, np.maximum(self._size, spread), self._size)
            self._countdown = np.minimum(self._countdown + _WHILE * met, 2 * _WHILE)
            self.slack = self._slack()

    def _may_turn_round(self, share: float) -> bool:
        return share < 1 / 32 and bool(self._turns_round.any())

    def remember(self) -> None:
        self._history[_COUNTDOWN, self._rows] = self._countdown
        self._history[_SIZE : _SIZE + len(self._size), self._rows] = self._size


def _by_kind(lanes: Array) -> Array:
    return np.concatenate([np.maximum(lanes[:1], lanes[1:2]), lanes[2:]])
