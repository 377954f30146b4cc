"""Lets the forces answer to where the bodies really went, under an integrator of a higher order.

Python calls them again at each body's mean distance from its free path. The difference is added to
the velocity, and after a bounce to the position too, as far as the constraints let it through.
"""

from ....kernels import helper, inline
from ...records import Columns, Space
from ..math2d import times
from ..paths import centre_at, has_forcing
from .forces import project, vector_at
from .island import gather_island, release_members
from .loading import load_rows, prepare_direct_solve
from .states import load_states


@helper
def write_deviations(s: Space, columns: Columns) -> bool:
    """Twice each body's mean distance from its free path, and twice the mean of its rate.

    Returns whether any body has left its path.
    """
    header, strayed = s.header[0], False
    dt, deviation = header.dt, columns.deviation
    for index in s.movers[: header.movers]:
        body, f = s.bodies[index], s.forcing[index]
        if not (body.changed and has_forcing(s, body)):
            continue
        row, strayed = body.row, True
        shift, turned = centre_at(body, dt) - f.free_centre, body.angle + body.path_spin * dt
        turned = turned - columns.pose[2, row] if body.inverse_inertia else 0.0
        mean = shift - times(f.moment, body.inverse_mass / dt)
        deviation[0, row], deviation[1, row] = mean.real, mean.imag
        deviation[2, row] = turned - f.spin_moment * body.inverse_inertia / dt
        deviation[3, row], deviation[4, row] = 2 * shift.real / dt, 2 * shift.imag / dt
        deviation[5, row], deviation[8, row] = 2 * turned / dt, f.spin_third_moment
        deviation[6, row], deviation[7, row] = f.third_moment.real, f.third_moment.imag
    return strayed


@helper
def add_responses(s: Space, columns: Columns) -> bool:
    """False if there is no room: grow the pools, and it goes on with the bodies that are left."""
    header, island = s.header[0], s.island[0]
    header.now = header.dt
    for index in s.movers[: header.movers]:
        body = s.bodies[index]
        if body.asleep or not has_forcing(s, body) or s.forcing[index].answered_step == header.step:
            continue
        is_held = body.solved and body.supported
        if is_held:
            gather_island(s, index, False)
            load_states(s)
            island.exact = not body.soft
            has_room = load_rows(s) and (body.soft or prepare_direct_solve(s))
            release_members(s)
            if not has_room:
                return False
        else:
            island.bodies, s.members[1].body = 1, index
        for lane in range(0, 6 if header.bounced else 3, 3):
            _add(s, columns, lane, is_held)
    return True


@inline
def _add(s: Space, columns: Columns, lane: int, is_held: bool) -> None:
    """The change of velocity is in `columns.change` from lane 0, and that of pose from lane 3."""
    header, count = s.header[0], s.island[0].bodies
    for index in range(1, count + 1):
        body, share = s.bodies[s.members[index].body], s.corrections[index]
        share.velocity, share.spin = 0j, 0.0
        if _is_open(s, s.members[index].body, lane):
            share.velocity = vector_at(columns.change, lane, body.row)
            share.spin = columns.change[lane + 2, body.row] if header.spinning else 0.0
            if not lane:
                s.forcing[s.members[index].body].correction = share.velocity
    if is_held:
        project(s, 0.0)
    for index in range(1, count + 1):
        body, share = s.bodies[s.members[index].body], s.corrections[index]
        if not _is_open(s, s.members[index].body, lane):
            continue
        if lane:
            body.centre, body.angle = body.centre + share.velocity, body.angle + share.spin
        elif body.changed:  # the others' are in the columns already
            body.velocity, body.spin = body.velocity + share.velocity, body.spin + share.spin
        if lane or not header.bounced:
            s.forcing[s.members[index].body].answered_step = header.step


@inline
def _is_open(s: Space, index: int, lane: int) -> bool:
    body = s.bodies[index]
    is_new = s.forcing[index].answered_step != s.header[0].step
    return is_new and has_forcing(s, body) and not body.asleep
