"""What follows from the components of a body: its inverse mass, its weight, and how it may move."""

from ...ecs.fields import Array
from ...kernels import inline, kernel
from ..derived import Makeup


@kernel
def derive(m: Makeup, rows: Array, gravity: complex, before: Array) -> tuple[bool, bool]:
    """Bring the derived columns of `rows` up to date, and put their two old masses in `before`.

    Returns whether any of them is pinned, and whether any has its centre of mass off its origin.
    """
    any_pinned = any_off_centre = False
    for place in range(len(rows)):
        row = rows[place]
        before[0, place], before[1, place] = m.inverse[0, row], m.gravitational_mass[0, row]
        _derive_row(m, row, gravity)
        any_pinned |= m.pinned[0, row]
        any_off_centre |= m.centre[0, row] != 0 or m.centre[1, row] != 0
    return any_pinned, any_off_centre


@inline
def _derive_row(m: Makeup, row: int, gravity: complex) -> None:
    slides, spins = m.has_velocity[0, row], m.has_angular_velocity[0, row]
    moves = slides and m.has_position[0, row] and not m.is_static[0, row]
    turns = spins and m.has_rotation[0, row] and not m.is_static[0, row]
    m.free[0, row] = m.free[1, row] = moves
    m.free[2, row], m.moving[0, row] = turns, moves or turns
    m.pinned[0, row] = (not moves and (slides or m.has_acceleration[0, row])) or spins != turns

    is_dynamic = moves and m.has_force[0, row] and not m.is_on_screen[0, row]
    mass = m.mass[0, row] if is_dynamic else 0.0
    inertia = m.inertia[0, row] if m.inertia[0, row] else mass * m.gyration[0, row]
    is_turned = turns and mass > 0 and inertia > 0 and not m.has_fixed_rotation[0, row]
    m.inverse[0, row] = m.inverse[1, row] = 1 / mass if mass > 0 else 0.0
    m.inverse[2, row] = 1 / inertia if is_turned else 0.0

    scale = m.gravity_scale[0, row] if m.has_gravity_scale[0, row] else 1.0
    heavy = m.gravitational_mass[0, row] = (0.0 if m.ignores_gravity[0, row] else mass) * scale
    m.weight[0, row], m.weight[1, row] = heavy * gravity.real, heavy * gravity.imag
