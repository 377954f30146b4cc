"""Turns a gathered island into states, batches and rows."""

from ....kernels import helper, inline
from ...records import Space
from ..simd import spread
from .constraint_graph import fill_batches
from .contact_rows import load_contacts
from .direct import lay_out_matrix
from .joint_rows import load_joints
from .prefetching import prefetch_batch
from .rows import load_masses, scale_rows, weigh


@helper
def load_rows(s: Space) -> bool:
    """The states must be loaded. False if there is no room for the batches."""
    island, first = s.island[0], 0
    if not fill_batches(s):
        return False
    island.rows = 0
    for index, batch in enumerate(s.batches[: s.island[0].batches]):
        prefetch_batch(s, index)
        if index < island.joint_batches:
            load_joints(s, index, first)
        else:
            load_contacts(s, batch, first)
        load_masses(s, batch)
        weigh(s, batch)
        for row in s.rows[first : batch.end]:
            row.total = spread(0.0)
        island.rows, first = island.rows + batch.count * (batch.end - first), batch.end
    return True


@inline
def prepare_direct_solve(s: Space) -> bool:
    """False if there is no room for the matrix."""
    lay_out_matrix(s)
    scale_rows(s)
    s.header[0].blocks_wanted = s.island[0].blocks
    return s.island[0].blocks <= len(s.blocks)
