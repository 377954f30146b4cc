"""Keeps rows in draw order, finds those in view, and cuts them into runs that are drawn alike."""

from typing import Any

import numpy as np

from ...ecs.fields import Array
from ...kernels import helper, inline, kernel
from ...play.kernels.poses import pose_at
from ...play.poses import Poses
from ..records import HUD, Listed, Output, Scene
from .placing import in_view, placed, raised_by_y

Placed = tuple[float, float, float, float]
"""x and y in pixels from the middle, the angle, and pixels per local unit."""


@inline
def unsigned(index: int) -> Any:
    """Indexing by it is quicker, since it cannot count from the end."""
    return np.uint64(index)


@inline
def signed(index: int) -> Any:
    """The reverse, for sums and comparisons, in which the two kinds would make a float."""
    return np.int64(index)


@inline
def enter(d: Listed, row: int, count: int, z: float, entity: int) -> None:
    """Give a row its number of instances, which may be 0, and its z. Then call `reorder`."""
    header, entry = d.header[0], d.entries[row]
    header.instances += count - entry.count
    entry.count = count
    if entry.listed != (count > 0) or (count and (z != d.z[row] or entity != d.entity[row])):
        d.z[row], d.depth[row], d.entity[row], header.disordered = z, z, entity, True
    if count and not entry.listed:
        entry.listed, d.order[header.rows] = True, row
        header.rows += 1


@helper
def reorder(d: Listed) -> None:
    """Drop the rows that are no longer drawn, and sort the rest."""
    header, kept = d.header[0], 0
    if not header.disordered:
        return
    for index in range(header.rows):
        row = unsigned(d.order[index])
        d.entries[row].listed = d.entries[row].count > 0
        d.order[kept] = row
        kept += d.entries[row].listed
    header.rows, header.disordered = kept, False
    merge_sort(d.order, kept, d.depth, d.entity, d.spare)


@kernel
def sort_by_y(p: Poses, s: Scene, d: Listed) -> None:
    """Give the rows in view their depths for this picture, and put them in that order."""
    alpha = s.camera[0].alpha
    for index in range(d.header[0].rows):
        row = unsigned(d.order[index])
        leader = row if s.plain[row] or s.sorts_by_y[row] else unsigned(s.eldest[row])
        if not s.sorts_by_y[leader]:
            d.depth[row] = d.z[row]
        elif sighting(p, s, d, row, s.plane[row] == HUD)[0]:
            height = pose_at(p, leader, alpha)[1] + s.sort_offset[leader]
            d.depth[row] = d.z[row] + raised_by_y(s, height)
    merge_sort(d.order, d.header[0].rows, d.depth, d.entity, d.spare)


@helper
def merge_sort(items: Array, count: int, keys: Array, ties: Array, spare: Array) -> None:
    """By `keys[item]`, and then by `ties[item]`. It takes linear time if few are out of place."""
    width = 1
    while width < count:
        for middle in range(width, count, 2 * width):
            if _before(items[middle], items[middle - 1], keys, ties):
                _merge(items, middle - width, middle, min(middle + width, count), keys, ties, spare)
        width *= 2


@inline
def _merge(
    items: Array, start: int, middle: int, stop: int, keys: Array, ties: Array, spare: Array
) -> None:
    first = middle - 1  # those before it stay where they are
    while first > start and _before(items[middle], items[first - 1], keys, ties):
        first -= 1
    for index in range(first, middle):
        spare[index] = items[index]
    left, right, to = first, middle, first
    while left < middle:
        if right < stop and _before(items[right], spare[left], keys, ties):
            items[to], right = items[right], right + 1
        else:
            items[to], left = spare[left], left + 1
        to += 1


@inline
def _before(a: int, b: int, keys: Array, ties: Array) -> bool:
    i, j = unsigned(a), unsigned(b)
    return bool(keys[i] < keys[j] or (keys[i] == keys[j] and ties[i] < ties[j]))


@inline
def sighting(p: Poses, s: Scene, d: Listed, row: int, hud: bool) -> tuple[bool, Placed]:
    """Whether a row may be seen, and its pose for a batch."""
    view, entry = s.camera[0], d.entries[row]
    x, y, angle = placed(p, s, row, hud)
    scale = entry.scale * (view.unit if hud or entry.is_dot else view.scale)
    seen = in_view(s, x, y, entry.reach * scale) or (entry.repeats != 0 and abs(x + y) < 1e38)
    return seen, (x, y, angle, scale)


@inline
def is_alike(s: Scene, d: Listed, row: int, other: int) -> bool:
    """Whether two rows of one plane can share a batch. A viewport's HUD has a clip of its own."""
    if d.entries[row].kind != d.entries[other].kind or s.shading[row] != s.shading[other]:
        return False
    return bool(s.plane[row] != HUD or s.owner[row] == s.owner[other])


@helper
def end_run(s: Scene, d: Listed, run: int, stop: int, first: int, last: int, plane: int) -> None:
    """Note a run, which goes from the row `first` to the row `last`."""
    d.runs[run, 0], d.runs[run, 1], d.runs[run, 2] = stop, first, d.entries[first].kind
    d.runs[run, 3], d.runs[run, 4], d.runs[run, 5] = plane, d.depth[first], d.depth[last]
    d.runs[run, 7] = s.owner[first]


@inline
def put(out: Output, index: int, pose: Placed, source: int) -> bool:
    """Write an instance's pose, if there is room. Returns whether its style must be written too.

    `source` is its row if that has just the one instance, and otherwise -1.
    """
    at, poses = unsigned(index), out.poses
    if index >= len(poses):
        return False
    poses[at, 0], poses[at, 1], poses[at, 2], poses[at, 3] = pose
    if source >= 0 and out.source[at] == source:
        return False
    out.source[at] = source
    return True


@inline
def faded(color: int, opacity: float) -> int:
    return color & 0xFFFFFF | int((color >> 24) * opacity + 0.5) << 24
