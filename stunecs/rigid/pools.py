"""Loads the solver's kernels, and owns and grows their arrays, since they cannot."""

from functools import cache, lru_cache, partial
from itertools import takewhile
from struct import Struct
from typing import Any

import numpy as np

from ..ecs.errors import SimulationError
from ..ecs.fields import Array
from ..history.array_images import ArrayCopier
from ..history.keepers import KEEPERS, Keeper
from ..history.walk_layout import BLOCK
from ..native.bundle import CACHE_LINE, address_of
from ..native.loader import load
from . import records
from .records import COLUMNS, FORCE_COLUMNS, ROWS_PER_JOINT, Columns, Space

MAX_PAIRS = 1_000_000
MAX_PAIRS_PER_PIECE = 8
"""A world may have this many overlapping pairs, plus this many for each convex piece."""

_CONTACTS_PER_CHARACTER = 64
_FIRST_CAPACITY = {"one": 1, "corners": 64, "batches": 4}

# Array -> record type, the pool that it follows, entries for each of that pool's.
POOL_LAYOUT: dict[str, tuple[Any, str, int]] = {
    "header": (records.Header, "one", 1),
    "bodies": (records.Body, "bodies", 1),
    "forcing": (records.Forcing, "forcing", 1),
    "movers": (np.dtype(np.int64), "bodies", 1),
    "corners": (records.Corner, "corners", 1),
    "pieces": (records.Piece, "pieces", 1),
    "materials": (records.Material, "pieces", 1),
    "nodes": (records.Node, "pieces", 2),
    "requeries": (np.dtype(np.int64), "pieces", 1),
    "stack": (np.dtype(np.uint32), "pieces", 2),
    "pairs": (records.Pair, "pairs", 1),
    "links": (records.Link, "pairs", 2),
    "firsts": (records.ManifoldPoint, "pairs", 1),
    "seconds": (records.ManifoldPoint, "pairs", 1),
    "meetings": (records.Meeting, "pairs", 1),
    # Between two readings a place can see the end of one pair, and a whole other one.
    "events": (records.Event, "pairs", 3),
    "joints": (records.Joint, "joints", 1),
    "row_memory": (records.RowMemory, "joints", ROWS_PER_JOINT),
    "island": (records.Island, "one", 1),
    "members": (records.Member, "bodies", 1),
    "states": (records.State, "bodies", 1),
    "corrections": (records.State, "bodies", 1),
    "unknowns": (records.State, "bodies", 1),
    "wide_states": (records.WideState, "bodies", 1),
    "wide_corrections": (records.WideState, "bodies", 1),
    "arcs": (records.Arc, "pairs", 2),
    "contacts": (records.Constraint, "pairs", 1),
    "couplings": (records.Constraint, "joints", 1),
    "colours": (records.Colour, "one", records.COLOURS),
    "batches": (records.Batch, "batches", 1),
    "frames": (records.JointFrame, "batches", 1),
    "rows": (records.Row, "batches", ROWS_PER_JOINT),
    "ahead": (records.Row, "batches", ROWS_PER_JOINT),
    "marks": (records.Mark, "batches", ROWS_PER_JOINT),
    "blocks": (records.Block, "blocks", 1),
    "impact_queue": (records.Appointment, "pairs", 1),
    "island_queue": (records.Appointment, "bodies", 1),
    "replans": (np.dtype(np.int64), "bodies", 1),
    "probe": (records.Probe, "one", 1),
    "findings": (records.Finding, "one", 1),
    "walker": (records.Walker, "one", 1),
    "footholds": (records.Foothold, "one", _CONTACTS_PER_CHARACTER),
}
_SCRATCH_POOLS = ("batches", "blocks")
"""Those whose contents are made afresh after they have grown."""

LASTING = (*takewhile(lambda name: name != "island", Space.__annotations__),)
"""The arrays that outlast a step."""


def _reader_of_marks() -> Struct:
    """Reads the fields of the header that `in_use` depends on, in one call."""
    fields, end, parts = records.Header.dtype.fields, 0, []
    for name, (kind, offset) in sorted(fields.items(), key=lambda field: field[1][1]):
        if name == "events" or name.endswith("_used"):
            parts.append(f"{offset - end}x{kind.itemsize}s")
            end = offset + kind.itemsize
    return Struct("".join(parts))


_MARKS = _reader_of_marks()

kernels = cache(partial(load, "stunecs.rigid.kernels"))
"""A module with what `kernels/entry_points.py` lists. The first call loads the library."""


@lru_cache(16)
def _places(*capacities: tuple[str, int]) -> tuple[list[tuple[int, Any, int]], int]:
    """Each array's length, dtype and offset in one block of memory, and the size of that."""
    places, end, capacity_of = [], 0, dict(capacities)
    for kind, pool, each in POOL_LAYOUT.values():
        dtype, count = np.dtype(kind), each * capacity_of.get(pool, 16)
        places.append((count, dtype, end))
        end += -(-count * dtype.itemsize // CACHE_LINE) * CACHE_LINE
    return places, end


def _aligned_zeros(count: int, kind: Any) -> Array:
    memory = np.zeros(count * np.dtype(kind).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(count, kind, memory, -address_of(memory) % CACHE_LINE)


class Pools:
    """`space` is replaced on growth, so do not keep it."""

    _extent: "_Extent | None" = None

    def __init__(self, capacities: dict[str, int] = _FIRST_CAPACITY) -> None:
        """The arrays start in one block of memory, which is quicker to make than one each."""
        places, end = _places(*capacities.items())
        memory = _aligned_zeros(end, np.uint8)
        arrays = [np.ndarray(count, dtype, memory, start) for count, dtype, start in places]
        self._adopt(dict(zip(POOL_LAYOUT, arrays, strict=True)))

    def __deepcopy__(self, memo: Any) -> "Pools":
        copy = Pools(capacities(self) | {"one": 1})
        for name in LASTING:
            used = in_use(self, name).view(np.uint8)
            _bytes_of(copy, name)[: len(used)] = used
        return copy

    def _adopt(self, arrays: dict[str, Array]) -> None:
        """In one statement: after an interrupt, kernels must not find a pool half grown."""
        space = Space(*map(arrays.__getitem__, Space.__annotations__))
        self._arrays, self.space, self.header = arrays, space, space.header[0]

    def reserve(self, pool: str, count: int) -> None:
        """Make room for indices up to `count`."""
        capacity = len(self._arrays[pool])
        if count >= capacity:
            self._resize(pool, max(count + 1, 2 * capacity))

    def grow(self) -> None:
        """Make the room that a step has asked for."""
        for pool in _SCRATCH_POOLS:
            if (wanted := int(self.header[f"{pool}_wanted"])) > len(self._arrays[pool]):
                self._resize(pool, max(wanted, 2 * len(self._arrays[pool])))
                return
        pieces = int(self.header["live_pieces"])
        limit, capacity = MAX_PAIRS + MAX_PAIRS_PER_PIECE * pieces, len(self.space.pairs)
        if capacity >= limit:
            raise SimulationError(
                f"more than {limit:,} pairs of colliders overlap; spread the bodies out, "
                "or put them on layers that do not collide"
            )
        likely = min(pieces + 3 * int(self.header["movers"]), 2**16)  # for a pile, in one go
        self._resize("pairs", min(max(2 * capacity, likely), limit))

    def _resize(self, pool: str, capacity: int) -> None:
        arrays = dict(self._arrays)
        for name, (kind, follows, each) in POOL_LAYOUT.items():
            if follows == pool:
                old: Array = self._arrays[name]
                arrays[name] = new = _aligned_zeros(each * capacity, kind)
                # As bytes, since NumPy copies records field by field. Unused pages stay free.
                kept = (
                    self.header["events"]
                    if name == "events"
                    else len(old) * (pool not in _SCRATCH_POOLS)
                )
                new[:kept].view(np.uint8)[:] = old[:kept].view(np.uint8)
        self._adopt(arrays)


def in_use(pools: Pools, name: str) -> Array:
    """The array up to its high-water mark. What lies past that is zero, or of no account."""
    header, array, (_, pool, each) = pools.header, pools._arrays[name], POOL_LAYOUT[name]
    if name == "events":
        return array[: header["events"]]
    if f"{pool}_used" in records.Header.fields:
        return array[: each * (int(header[f"{pool}_used"]) + 1)]
    return array


def capacities(pools: Pools) -> dict[str, int]:
    return {pool: len(pools._arrays[pool]) for _, pool, _ in POOL_LAYOUT.values() if pool != "one"}


class _Extent:
    """The parts of the lasting arrays that are in use. It serves until a high-water mark moves."""

    def __init__(self, pools: Pools) -> None:
        self.space, self.header = pools.space, _bytes_of(pools, "header").data[: _MARKS.size]
        self.marks = _MARKS.unpack(self.header)
        self.capacities = capacities(pools)
        self.sizes = {name: in_use(pools, name).nbytes for name in LASTING}
        self.copier = _copier_of(pools, self.sizes)


def _bytes_of(pools: Pools, name: str) -> Array:
    return pools._arrays[name].view(np.uint8)


def _copier_of(pools: Pools, sizes: dict[str, int]) -> ArrayCopier:
    return ArrayCopier(_bytes_of(pools, n)[: max(size, BLOCK)] for n, size in sizes.items() if size)


def _extent_of(pools: Pools) -> _Extent:
    extent = pools._extent
    if (
        not extent
        or extent.space is not pools.space
        or extent.marks != _MARKS.unpack(extent.header)
    ):
        extent = pools._extent = _Extent(pools)
    return extent


class PoolSnapshot:
    """A copy of the lasting arrays, for a snapshot."""

    __slots__ = ("_capacities", "_image", "_sizes")

    def __init__(self, pools: Pools) -> None:
        extent = _extent_of(pools)
        self._capacities, self._sizes = extent.capacities, extent.sizes
        self._image = extent.copier.take()

    @property
    def nbytes(self) -> int:
        return sum(map(len, self._image))

    def put_back(self, pools: Pools) -> None:
        extent = _extent_of(pools)
        if extent.sizes == self._sizes:
            return extent.copier.put_back(self._image)
        for name, size in self._sizes.items():
            _bytes_of(pools, name)[size : extent.sizes[name]] = 0
        for pool, capacity in extent.capacities.items():
            if capacity < self._capacities[pool]:
                pools._resize(pool, self._capacities[pool])
        _copier_of(pools, self._sizes).put_back(self._image)


KEEPERS[Pools] = Keeper(PoolSnapshot, lambda pools, image: image.put_back(pools))


BUNDLES = (
    Pools().space,
    Columns(*(np.zeros((column.lanes, 1), column.storage) for column in COLUMNS + FORCE_COLUMNS)),
    records.blank_characters(),
)
"""One of each kind of bundle. The compiler takes their arrays' dtypes and dimensions."""
