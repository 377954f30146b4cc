"""Answers `World.query`."""

from typing import Any

from .table import Kinds, Table


def matches(table: Table, kinds: Kinds) -> list[Any]:
    rows = table.select(*kinds)
    entities, numbers = table.entities[rows].tolist(), rows.tolist()
    columns = []
    for kind in kinds:
        stores = table.family(kind)
        if len(stores) == 1:
            columns.append(list(map(stores[0].objects.__getitem__, numbers)))
        else:
            columns.append([table.owner.world.get(entity, kind) for entity in entities])
    found = zip(*columns, strict=True) if kinds else [()] * len(entities)
    return list(zip(entities, found, strict=True))
