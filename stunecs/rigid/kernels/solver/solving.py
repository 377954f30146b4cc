"""Solves the rows of a gathered island for one substep, exactly or softly."""

import math

from ....kernels import helper, inline
from ...records import Space
from .. import tuning
from ..ccd.restitution import rebound
from .contact_rows import store_contacts
from .exact_substep import hold_positions, hold_velocities
from .forces import add_lag, remove_lag
from .joint_rows import store_joints
from .loading import load_rows, prepare_direct_solve
from .prefetching import prefetch_batch
from .quiver import measure_quiver
from .separation import separate
from .soft_substep import forget_shocks, take_soft_substep
from .substeps import (
    Needs,
    afforded,
    capped,
    collision_work,
    exact_work,
    is_exact_better,
    measure_needs,
    short_step_work,
    soft_work,
)
from .walls import keep_out_of_walls
from .work import book_work, mark_rows

DECLINED, NO_ROOM = 0.0, -1.0
"""What is returned in place of the time at which the substep ends, if none was taken."""


@helper
def solve_rows(s: Space, is_first: bool) -> float:
    """Returns when the substep ends. It declines a shared island that needs several."""
    if not load_rows(s):
        return NO_ROOM
    island, needs = s.island[0], measure_needs(s)
    island.exact = island.shared or is_exact_better(s, needs)
    if island.exact and not prepare_direct_solve(s):
        return NO_ROOM
    _begin(s, is_first)
    until = _solve_exactly(s, needs) if island.exact else 0.0
    if not until and island.shared:
        return DECLINED
    return _complete(s, until or _solve_softly(s, needs))


@helper
def solve_soft_rows(s: Space, is_first: bool) -> float:
    """The same, but it declines an island that is better solved exactly."""
    if not load_rows(s):
        return NO_ROOM
    needs = measure_needs(s)
    if is_exact_better(s, needs):
        return DECLINED
    _begin(s, is_first)
    return _complete(s, _solve_softly(s, needs))


@inline
def _begin(s: Space, is_first: bool) -> None:
    if s.header[0].forced:
        add_lag(s, is_first)
    if s.header[0].accounting:
        mark_rows(s, False)


@inline
def _complete(s: Space, until: float) -> float:
    """Bounce, undo overlap, and store the contacts and the joints. Returns `until`."""
    header, island = s.header[0], s.island[0]
    if header.accounting:
        book_work(s, until - header.now, False)
    if header.forced:
        remove_lag(s, until == header.dt)
    if header.accounting:
        mark_rows(s, False)
    if island.rebounds:
        rebound(s)
    separate(s, until - header.now)
    if not island.exact:
        keep_out_of_walls(s, until - header.now)
    if header.accounting:
        book_work(s, 0.0, False)
    for index in range(island.batches):
        prefetch_batch(s, index)
        if index < island.joint_batches:
            store_joints(s, index, until)
        else:
            store_contacts(s, s.batches[index], until)
    return until


@inline
def _end_of_substep(s: Space, count: float) -> float:
    """Cut the rest of the step evenly, into substeps of which a whole step would have `count`."""
    header = s.header[0]
    rest = header.dt - header.now
    parts = math.ceil(count * rest / header.dt - tuning.LEVEL)
    return header.now + rest / parts if parts > 1 else header.dt


@inline
def _note_accuracy(s: Space, wanted: float, given: float) -> None:
    if wanted > given:
        s.header[0].accuracy = min(s.header[0].accuracy, given / wanted)


@helper
def _solve_exactly(s: Space, needs: Needs) -> float:
    """Returns when the substep ends, or 0 if its constraints turn too fast for the budget."""
    header, island = s.header[0], s.island[0]
    island.work = work = exact_work(s, needs) / (island.bodies if island.shared else 1)
    wanted = max(needs.slip, needs.swing, needs.pace * needs.was_exact)
    most = capped(math.inf, work)
    count = max(afforded(wanted, work), capped(needs.quiver, work), 1.0)
    while True:
        until = _end_of_substep(s, count)
        if island.shared and until < header.dt:
            return 0.0
        h = until - header.now
        # The turn that this count is meant for, with some room so that a second try is rare.
        widest = 1.5 * tuning.TURN * count / afforded(count, work)
        turn = hold_positions(s, h, widest if count < most else 2 * tuning.DEEP)
        island.pace = turn / h * header.dt / tuning.TURN
        if count >= most:
            if turn <= 2 * tuning.DEEP:
                break
            return 0.0
        needed = afforded(island.pace, work)
        if turn <= widest:  # a rope that snaps taut has a tension that no earlier force foretold
            needed = measure_quiver(s, h / 2, True) if island.joints else 0.0
            if needed * h <= 1.5 * header.dt:
                break
        count = capped(max(needed, 1.25 * header.dt / h), work)
    _note_accuracy(s, max(needs.slip, needs.swing, needs.quiver, island.pace), 1.5 * header.dt / h)
    # Each change in the length of the substeps costs a little energy, so it needs a good reason.
    present = max(island.pace, needs.slip, needs.swing)
    island.pace = wanted if present <= wanted <= 2.5 * present else present
    hold_velocities(s, h)
    return until


@helper
def _solve_softly(s: Space, needs: Needs) -> float:
    """Returns when the substep ends."""
    header, island = s.header[0], s.island[0]
    wanted = max(needs.sag, needs.swing / 2, needs.quiver / 2)
    count = max(afforded(wanted, short_step_work(s)), tuning.FEWEST_SUBSTEPS)
    # A change of stiffness shakes a stack, so keep the last count while it is near enough.
    island.pace = needs.pace if count <= needs.pace <= 1.5 * count else float(math.ceil(count))
    until = _end_of_substep(s, afforded(needs.usual_slip, collision_work(s)))
    duration = until - header.now
    steps = max(math.ceil(island.pace * duration / header.dt - tuning.LEVEL), 2)
    island.exact, island.steps, island.work = False, steps, soft_work(s, steps)
    _note_accuracy(s, wanted, island.pace)
    _note_accuracy(s, needs.usual_slip, header.dt / duration)
    if needs.was_exact:
        forget_shocks(s)
    take_soft_substep(s, duration, steps)
    return until
