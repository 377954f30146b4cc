"""The columns that say what a row's body is made of, as a kernel is given them."""

import numpy as np

from ..dynamics.columns import MOVING
from ..dynamics.components import Position
from ..dynamics.screen import OnScreen
from ..ecs.component import fields_of
from ..ecs.fields import Array, Column
from ..ecs.table import ENTITY, Table
from ..native.bundle import Bundle
from .collider import Collider
from .records import Edit, Material, Pool


class Parts(Bundle):
    """The columns from which `edit_row` makes a body, and the records that it fills in."""

    has_position: Array
    is_on_screen: Array
    entity: Array
    moving: Array

    friction: Array
    restitution: Array
    sensor: Array
    one_way: Array
    rolling_resistance: Array
    surface_speed: Array
    layer: Array
    mask: Array
    group: Array

    edits: Pool[Edit]
    materials: Pool[Material]


_SETTINGS = {field.name: field.column for field in fields_of(Collider)}
STATIC_FRICTION = _SETTINGS["static_friction"]
_COLUMNS = (ENTITY, MOVING, *(_SETTINGS[n] for n in Parts.__annotations__ if n in _SETTINGS))


def _parts(*columns: Array) -> Parts:
    return Parts(*columns, np.zeros(1, Edit.dtype), np.zeros(1, Material.dtype))


BLANK_PARTS = _parts(
    *(np.zeros((1, 1), c.storage) for c in (*[Column("", 1, bool)] * 2, *_COLUMNS))
)


def parts_of(table: Table) -> Parts:
    presence = [table.stores[kind].presence for kind in (Position, OnScreen)]
    return _parts(*map(table.__getitem__, (*presence, *_COLUMNS)))
