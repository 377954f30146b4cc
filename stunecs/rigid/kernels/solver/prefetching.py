"""Reads ahead in a large island, whose bodies and pairs lie scattered in memory."""

from ....kernels import inline
from ....native.bundle import LANES
from ....native.compiler.prefetch import prefetch
from ...records import ROWS_PER_JOINT, Space

_BATCHES_AHEAD, _MEMBERS_AHEAD = 3, 6


@inline
def prefetch_batch(s: Space, index: int) -> None:
    """The pairs or joints of a batch that comes soon after this one."""
    if index + _BATCHES_AHEAD < s.island[0].batches:
        batch = s.batches[index + _BATCHES_AHEAD]
        for lane in range(LANES):
            if index + _BATCHES_AHEAD < s.island[0].joint_batches:
                prefetch(s.joints[batch.item[lane]], "force", "motor_speed")
                prefetch(s.row_memory[batch.item[lane] * ROWS_PER_JOINT], "force", "stretch")
                continue
            prefetch(s.pairs[batch.item[lane]], "axis", "rolling_torque")
            prefetch(s.firsts[batch.item[lane]], "arm_a", "force")
            prefetch(s.seconds[batch.item[lane]], "arm_a", "force")


@inline
def prefetch_body(s: Space, index: int) -> None:
    """That of a member that comes soon after this one."""
    if index + _MEMBERS_AHEAD <= s.island[0].bodies:
        prefetch(s.bodies[s.members[index + _MEMBERS_AHEAD].body], "centre", "low")


@inline
def prefetch_links(s: Space, index: int) -> None:
    """The start of the lists of pairs and joints of a member whose body has been fetched."""
    if index + _MEMBERS_AHEAD // 2 <= s.island[0].bodies:
        body = s.bodies[s.members[index + _MEMBERS_AHEAD // 2].body]
        prefetch(s.arcs[body.first_arc], "pair", "pair")
        prefetch(s.joints[body.first_joint], "body_a", "motor_limit")
