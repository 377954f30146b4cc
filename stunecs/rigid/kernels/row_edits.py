"""Reads what a row's body should be from the table's columns, and makes it so."""

from ...kernels import inline, kernel
from ..parts import Parts
from ..records import DYNAMIC, KINEMATIC, STATIC, Columns, Material, Pool, Space
from .edits import edit_body


@kernel
def edit_row(
    s: Space, columns: Columns, parts: Parts, row: int, mid_step: bool,
    is_held: bool, carrier: int, carrier_row: int, pivot_row: int,
    shape: int, first_corner: int, last_corner: int, pieces: int, centroid: complex,
    static_friction: float, materials: Pool[Material], hears_first: int, hears_second: int,
) -> bool:  # fmt: skip
    """False, with nothing done, if the pools lack room for a body of so many `pieces`.

    `materials` has a place for the collider's own, which this fills in, and then its fixtures'.
    A `static_friction` below 0 stands for None.
    """
    header, edit = s.header[0], parts.edits[0]
    if header.live_bodies + 1 >= len(s.bodies) or header.live_pieces + pieces >= len(s.pieces):
        return False
    edit.row, edit.entity = row, parts.entity[0, row]
    edit.carrier, edit.carrier_row, edit.pivot_row = carrier, carrier_row, pivot_row
    if not carrier and columns.inverse[0, row] > 0:
        edit.kind = DYNAMIC
    else:
        edit.kind = KINEMATIC if parts.moving[0, carrier_row if carrier else row] else STATIC

    is_on_screen = parts.is_on_screen[0, carrier_row if carrier else row]
    if shape and parts.has_position[0, row] and not is_on_screen:
        edit.shape, edit.first_corner, edit.last_corner = shape, first_corner, last_corner
        edit.centroid, edit.group = centroid, parts.group[0, row]
        edit.hears_first, edit.hears_second = hears_first, hears_second
        _read_material(parts, row, static_friction, materials[0])
    else:
        edit.shape = edit.first_corner = edit.last_corner = edit.group = 0
        edit.centroid, edit.hears_first, edit.hears_second = 0j, 0, 0
        if not is_held:
            edit.entity = 0
    edit_body(s, columns, edit, materials, mid_step)
    return True


@inline
def _read_material(parts: Parts, row: int, static_friction: float, material: Material) -> None:
    material.friction = parts.friction[0, row]
    material.static_friction = material.friction if static_friction < 0 else static_friction
    material.restitution = parts.restitution[0, row]
    material.rolling_resistance = parts.rolling_resistance[0, row]
    material.surface_speed = parts.surface_speed[0, row]
    material.layer, material.mask = parts.layer[0, row], parts.mask[0, row]
    material.sensor, material.one_way = parts.sensor[0, row], parts.one_way[0, row]
