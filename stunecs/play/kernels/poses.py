"""Poses between two steps, and the poses of children on their parents."""

from ...ecs.fields import Array
from ...kernels import inline, kernel
from ...kernels.elementary import unit
from ..poses import Poses

Pose = tuple[float, float, float]


@inline
def pose_at(p: Poses, row: int, alpha: float) -> Pose:
    """At `alpha` of the way through the last step. For a child, run `carry_children` first."""
    if len(p.is_child) and p.is_child[row]:
        return p.carried[0, row], p.carried[1, row], p.carried[2, row]
    return _lane_at(p, 0, row, alpha), _lane_at(p, 1, row, alpha), _lane_at(p, 2, row, alpha)


@inline
def _lane_at(p: Poses, lane: int, row: int, alpha: float) -> float:
    end = p.pose[lane, row]
    return float((end - p.start[lane, row]) * p.free[lane, row] * (alpha - 1.0) + end)


@inline
def _on_parent(p: Poses, child: int, x: float, y: float, angle: float) -> Pose:
    angle *= not p.upright[child]
    turn, along, across = unit(angle), p.offset[0, child], p.offset[1, child]
    return (
        x + turn.real * along - turn.imag * across,
        y + turn.imag * along + turn.real * across,
        angle + p.angle[child],
    )


@kernel
def place_children(p: Poses, children: Array, parents: Array, pose: Array) -> None:
    """In `pose`, which is indexed by row, put each child on its parent."""
    for index in range(len(children)):
        _place(p, children[index], parents[index], pose)


@kernel
def move_children(p: Poses, children: Array, parents: Array, pose: Array, changed: Array) -> int:
    """The same, and in the columns too. Lists those that this moved, and returns their count."""
    count = 0
    for index in range(len(children)):
        child = children[index]
        before = p.pose[0, child], p.pose[1, child], p.pose[2, child]
        x, y, angle = after = _place(p, child, parents[index], pose)
        p.pose[0, child], p.pose[1, child], p.pose[2, child] = x, y, angle
        changed[count] = child
        count += after != before
    return count


@inline
def _place(p: Poses, child: int, parent: int, pose: Array) -> Pose:
    x, y, angle = _on_parent(p, child, pose[0, parent], pose[1, parent], pose[2, parent])
    pose[0, child], pose[1, child], pose[2, child] = x, y, angle
    return x, y, angle


@kernel
def carry_children(p: Poses, children: Array, parents: Array, alpha: float) -> None:
    """Work out one generation's poses within the step."""
    for index in range(len(children)):
        child = children[index]
        x, y, angle = pose_at(p, parents[index], alpha)
        x, y, angle = _on_parent(p, child, x, y, angle)
        p.carried[0, child], p.carried[1, child], p.carried[2, child] = x, y, angle


@kernel
def gather_poses(p: Poses, rows: Array, alpha: float, poses: Array) -> None:
    for index in range(len(rows)):
        poses[0, index], poses[1, index], poses[2, index] = pose_at(p, rows[index], alpha)


@kernel
def cut_paths(p: Poses, rows: Array, dt: float) -> None:
    """A row that is not where the last step took it was teleported, and must not smear."""
    for row in rows:
        if _strays(p, 0, row, dt) or _strays(p, 1, row, dt):
            p.start[0, row], p.start[1, row] = p.pose[0, row], p.pose[1, row]
        if _strays(p, 2, row, dt):
            p.start[2, row] = p.pose[2, row]


@inline
def _strays(p: Poses, lane: int, row: int, dt: float) -> bool:
    end = p.pose[lane, row]
    travel, bend = p.start_velocity[lane, row] * dt, p.acceleration[lane, row] * (dt * dt)
    room = 1.01 * abs(bend) + 0.01 * abs(travel) + 1e-9 * abs(end)
    return bool(abs(end - p.start[lane, row] - travel) > room)
