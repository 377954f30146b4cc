"""For each light and each direction, how far it shines."""

import math

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from ...kernels.elementary import atan2, unit
from ...kernels.vectors import cross, dot, length
from ...rigid.records.layout import Pool
from ..records import Caster, Lamp


@inline
def _is_near(lamp: Lamp, caster: Caster) -> bool:
    offset = caster.position + caster.turn * caster.middle - lamp.position
    reach = lamp.radius + caster.reach
    return bool(lamp.mask & caster.layer) and dot(offset, offset) < reach * reach


@kernel
def disturb_lamps(lamps: Pool[Lamp], casters: Pool[Caster], slots: Array) -> None:
    """Mark as stale the lamps that reach these casters."""
    for slot in slots:
        _disturb(lamps, casters[slot])


@helper
def _disturb(lamps: Pool[Lamp], caster: Caster) -> None:
    for lamp in lamps:
        lamp.stale = lamp.stale or _is_near(lamp, caster)


@kernel
def move_casters(lamps: Pool[Lamp], casters: Pool[Caster], slots: Array, poses: Array) -> bool:
    """Give them these (3, n) poses, and return whether any has moved.

    One that has disturbs the lamps where it was and where it is.
    """
    has_moved = False
    for number, slot in enumerate(slots):
        caster = casters[slot]
        position, turn = complex(poses[0, number], poses[1, number]), unit(poses[2, number])
        if position != caster.position or turn != caster.turn:
            if caster.turn:  # or else it is new
                _disturb(lamps, caster)
            caster.position, caster.turn, has_moved = position, turn, True
            _disturb(lamps, caster)
    return has_moved


@kernel
def cast_shadows(
    lamps: Pool[Lamp], wanted: Pool[Lamp], poses: Array, centre: complex, scale: float,
    casters: Pool[Caster], owners: Array, bodies: Array, rays: Array, reach: Array,
) -> int:  # fmt: skip
    """Make the `lamps` those `wanted`, at `poses`, which are in pixels from `centre`.

    Each that differs or is stale gets a new row of `reach`: for each of the `rays`, from -pi on,
    a share of its radius. `bodies` gives the body of each owner. Returns how many rows are new.
    """
    count = 0
    for number, new in enumerate(wanted):
        lamp = lamps[number]
        position = centre + complex(poses[number, 0] / scale, poses[number, 1] / scale)
        # Poses have 32 bits, so a still light seems to quiver as the camera moves.
        has_moved = length(position - lamp.position) * scale > 1e-3
        differs = lamp.radius != new.radius or lamp.mask != new.mask or lamp.body != new.body
        if has_moved or differs or lamp.stale:
            lamp.position, lamp.radius, lamp.stale = position, new.radius, False
            lamp.mask, lamp.body, count = new.mask, new.body, count + 1
            for ray in range(len(rays)):
                reach[number, ray] = 1.0
            for slot, owner in enumerate(owners):
                if owner >= 0 and _is_near(lamp, casters[slot]) and bodies[owner] != lamp.body:
                    _cast(lamp, casters[slot], rays, reach, number)
    return count


@helper
def _cast(lamp: Lamp, caster: Caster, rays: Array, reach: Array, row: int) -> None:
    """An edge casts only if it faces the light, so a light inside a solid shines out of it."""
    count, origin = len(rays), caster.position - lamp.position
    for edge in range(caster.count):
        a = origin + caster.turn * caster.points[2 * edge]
        b = origin + caster.turn * caster.points[2 * edge + 1]
        area = cross(a, b)
        if area >= 0:
            continue
        first = math.ceil((atan2(b.imag, b.real) / math.tau + 0.5) * count - 0.5)
        last = math.floor((atan2(a.imag, a.real) / math.tau + 0.5) * count - 0.5)
        for turn in range(first, last + 1 + count * (b.imag >= 0 > a.imag)):
            ray = turn - count * (turn >= count)
            across = cross(rays[ray], b - a)
            if across < 0:
                reach[row, ray] = min(reach[row, ray], area / (across * lamp.radius))
