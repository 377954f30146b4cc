"""The small bounces among soft constraints, which wait for the end of their substep."""

from ....kernels import helper, inline
from ...records import NORMAL, RIGID, Batch, Lanes, Space
from .. import tuning
from ..collision.narrow_phase import point_of, restitution_of, slowest_bounce
from ..simd import LANES, how_many, spread, with_lane
from ..solver.direct import iterate
from ..solver.rows import aim, aim_rigidly, tally


@helper
def rebound(s: Space) -> None:
    """Newton's law: a contact that has been stopped parts at its restitution times its approach."""
    island, found, zero = s.island[0], 0, spread(0.0)
    for index, batch in enumerate(s.batches[: s.island[0].batches]):
        for k, row in enumerate(s.rows[batch.first : batch.end]):
            row.impulse = zero
            if row.kind > RIGID:
                aim(row, zero if index < island.joint_batches else row.value, zero, zero, zero)
                continue
            speed = _rebound_speeds(s, batch, k) if row.kind == NORMAL else zero
            found += how_many(speed > 0.0)
            aim_rigidly(row, -speed, zero, row.gap < tuning.SLOP * batch.size)
    if found:
        iterate(s, s.states, True, 2)
        tally(s, False)


@inline
def _rebound_speeds(s: Space, batch: Batch, k: int) -> Lanes:
    speeds = spread(0.0)
    for lane in range(LANES):
        index = batch.item[lane]
        pair, point = s.pairs[index], point_of(s, index, k)
        is_stopped = k < pair.count and s.rows[batch.first + k].total[lane] > 0.0
        if is_stopped and point.approach > slowest_bounce(s, index, point.normal):
            speeds = with_lane(speeds, lane, restitution_of(s, pair) * point.approach)
    return speeds
