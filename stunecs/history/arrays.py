"""Copies of the solver's arrays. They go by the pools' layout alone, whatever the records hold."""

import numpy as np

from ..ecs.fields import Array
from ..rigid.pools import _LAYOUT, Pools

_SCRATCH = (
    "stack",
    "islands",
    "seats",
    "shares",
    "seated",
    "points",
    "replans",
    "heap",
    "cluster",
    "hits",
    "contacts",
    "ties",
    "palette",
    "batches",
)
LASTING = tuple(name for name in _LAYOUT if name not in _SCRATCH)
"""The arrays that outlast a step."""


def in_use(pools: Pools, name: str) -> Array:
    """The array up to its high-water mark. What lies past that is zero, or of no account."""
    header, array, (_, pool, each) = pools.header, pools._arrays[name], _LAYOUT[name]
    if name == "events":
        return array[: header["events"]]
    if f"{pool}_used" in header.dtype.fields:
        return array[: each * (int(header[f"{pool}_used"]) + 1)]
    return array


def capacities(pools: Pools) -> dict[str, int]:
    return {pool: len(pools._arrays[pool]) for _, pool, _ in _LAYOUT.values() if pool != "one"}


class PoolImage:
    """As bytes, since NumPy copies records field by field."""

    def __init__(self, pools: Pools) -> None:
        self._capacities = capacities(pools)
        self._bytes = {name: in_use(pools, name).view(np.uint8).copy() for name in LASTING}
        self.nbytes = sum(map(len, self._bytes.values()))

    def put_back(self, pools: Pools) -> None:
        for name, used in [(name, in_use(pools, name).view(np.uint8)) for name in LASTING]:
            used[len(self._bytes[name]) :] = 0
        for pool, capacity in capacities(pools).items():
            if capacity < self._capacities[pool]:
                pools._resize(pool, self._capacities[pool])
        for name, data in self._bytes.items():
            pools._arrays[name].view(np.uint8)[: len(data)] = data
