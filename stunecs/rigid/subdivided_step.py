"""The solver's part in a step that is taken in substeps because a force is stiff."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..ecs.fields import Array
from .contact_events import Report

if TYPE_CHECKING:
    from .engine import Engine

_MEANS = (("bodies", "push"), ("joints", "force"), ("joints", "force_a"), ("joints", "torque"))
_SUMS = ("impulse", "friction_impulse", "bounces")


class SubdividedStep:
    """Solves each substep as a step of its own, and leaves what one whole step would report."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._elapsed, self._share = engine, 0.0, 1.0
        self._reports: list[Report] = []
        self._means: list[Array | float] = [0.0] * len(_MEANS)
        self._pairs: list[tuple[Array, Array]] = []
        """Each substep's keys of the pairs that pushed, and their `_SUMS`."""

    def begin(self) -> None:
        """The bodies must be at the start of the step."""
        self._engine.flush()

    def solve(self, h: float, share: float) -> None:
        """Correct the substep that the integrator has just taken, a `share` of the step."""
        engine = self._engine
        engine.send_edits(mid_step=True)
        reports, trouble = engine.solve(h)
        self._reports += [(time + self._elapsed, *rest) for time, *rest in reports]
        self._elapsed += h
        space = engine.pools.space
        for place, (pool, field) in enumerate(_MEANS):
            self._means[place] = self._means[place] + getattr(space, pool)[field] * share
        pairs = np.asarray(space.pairs)[: engine.pools.header["pairs_used"] + 1]
        if len(found := np.flatnonzero(self._is_fresh(pairs) & (pairs["impulse"] != 0))):
            self._pairs.append((_keys(pairs)[found], np.array([pairs[f][found] for f in _SUMS])))
            if len(self._pairs) > 16:
                self._pairs = [self._summed()]
        self._share = share
        if trouble:
            reports, self._reports = self._reports, []
            engine.see_to_trouble(reports)

    def _is_fresh(self, pairs: Array) -> Array:
        fresh: Array = pairs["step"] == self._engine.pools.header["step"]
        return fresh

    def _summed(self) -> tuple[Array, Array]:
        keys, places = np.unique(np.hstack([keys for keys, _ in self._pairs]), return_inverse=True)
        amounts = np.hstack([amounts for _, amounts in self._pairs])
        return keys, np.array([np.bincount(places, lane) for lane in amounts])

    def end(self, *, is_whole: bool) -> None:
        """Hand on the events, and unless the step has failed, the loads and the impulses."""
        engine, space = self._engine, self._engine.pools.space
        if self._reports:
            engine.events.take_in(self._reports)
        if not is_whole:
            return
        engine.count_next_step_as_solved()
        for mean, (pool, field) in zip(self._means, _MEANS, strict=True):
            getattr(space, pool)[field] = mean
        if self._pairs:
            pairs, (keys, sums) = np.asarray(space.pairs), self._summed()
            found = np.flatnonzero(np.isin(_keys(pairs), keys) & (pairs["body_a"] != 0))
            sums = sums.take(np.searchsorted(keys, _keys(pairs)[found]), axis=1)
            # A pair that has fallen asleep goes on bearing what it bore in one substep.
            is_asleep = ~self._is_fresh(pairs)[found] & pairs["touching"][found]
            for field, total in zip(_SUMS, sums, strict=True):
                pairs[field][found] = np.where(is_asleep, pairs[field][found] / self._share, total)


def _keys(pairs: Array) -> Array:
    """By their pieces, since pairs change places in their pool."""
    keys: Array = pairs["a"].astype(np.int64) << 32 | pairs["b"]
    return keys
