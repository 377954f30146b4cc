"""Keeps rows in draw order, finds those in view, and cuts them into runs that are drawn alike."""

from ...ecs.fields import Array
from ...kernels import helper, inline
from ...play.kernels.poses import pose_at
from ...play.poses import Poses
from ..records import HUD, Listed, Scene
from .placing import in_view, placed, raised_by_y


@inline
def enter(d: Listed, row: int, count: int, z: float) -> None:
    """Give a row its number of instances, which may be 0, and its z. Then call `reorder`."""
    header, entry = d.header[0], d.entries[row]
    header.instances += count - entry.count
    entry.count, d.z[row] = count, z
    if count and not entry.listed:
        entry.listed, d.order[header.rows] = True, row
        header.rows += 1


@helper
def reorder(s: Scene, d: Listed) -> None:
    """Drop the rows that are no longer drawn, and sort the rest."""
    kept = 0
    for index in range(d.header[0].rows):
        row = d.order[index]
        d.entries[row].listed = d.entries[row].count > 0
        d.order[kept] = row
        kept += d.entries[row].listed
    d.header[0].rows = kept
    merge_sort(d.order, kept, d.z, s.entity, d.spare)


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
    for index in range(start, middle):
        spare[index] = items[index]
    left, right, to = start, middle, start
    while left < middle:
        if right < stop and _before(items[right], spare[left], keys, ties):
            items[to], right = items[right], right + 1
        else:
            items[to], left = spare[left], left + 1
        to += 1


@inline
def _before(a: int, b: int, keys: Array, ties: Array) -> bool:
    return bool(keys[a] < keys[b] or (keys[a] == keys[b] and ties[a] < ties[b]))


@helper
def find_seen(p: Poses, s: Scene, d: Listed, plane: int) -> tuple[int, float, int, bool]:
    """Fill `seen` with the plane's rows in view, back to front, and give each its pose and depth.

    Returns their number, the largest `crisp_from`, a row with a fault or else -1, and whether any
    row is on the HUD.
    """
    view, hud = s.camera[0], plane == HUD
    zoom = view.unit if hud else view.scale
    count, crisp_from, faulty, any_hud, any_sorted = 0, 0.0, -1, False, False
    for index in range(d.header[0].rows):
        row = d.order[index]
        if s.plane[row] != plane or s.borrowed[row]:
            any_hud |= s.plane[row] == HUD
            continue
        entry = d.entries[row]
        crisp_from = max(crisp_from, entry.crisp_from)
        faulty = row if entry.kind < 0 else faulty
        x, y, angle = placed(p, s, row, hud)
        scale = entry.scale * (view.unit if entry.is_dot else zoom)
        if not (in_view(s, x, y, entry.reach * scale) or (entry.repeats and abs(x + y) < 1e38)):
            continue
        d.poses[row, 0], d.poses[row, 1], d.poses[row, 2], d.poses[row, 3] = x, y, angle, scale
        d.seen[count], d.depth[row] = row, d.z[row]
        count += 1
        leader = row if s.plain[row] or s.sorts_by_y[row] else s.eldest[row]
        if s.sorts_by_y[leader]:
            height = pose_at(p, leader, view.alpha)[1] + s.sort_offset[leader]
            d.depth[row] += raised_by_y(s, height)
            any_sorted = True
    if any_sorted:
        merge_sort(d.seen, count, d.depth, s.entity, d.spare)
    return count, crisp_from, faulty, any_hud


@inline
def is_alike(s: Scene, d: Listed, row: int, other: int) -> bool:
    """Whether two rows of one plane can share a batch. A viewport's HUD has a clip of its own."""
    if d.entries[row].kind != d.entries[other].kind or s.shading[row] != s.shading[other]:
        return False
    return bool(s.plane[row] != HUD or s.owner[row] == s.owner[other])


@helper
def end_run(d: Listed, run: int, stop: int, first: int, last: int, plane: int, fine: bool) -> None:
    """Note a run, which goes from the row `first` to the row `last`."""
    d.runs[run, 0], d.runs[run, 1], d.runs[run, 2] = stop, first, d.entries[first].kind
    d.runs[run, 3], d.runs[run, 4] = plane, fine
    d.runs[run, 5], d.runs[run, 6] = d.depth[first], d.depth[last]


@inline
def copy_pose(d: Listed, row: int, poses: Array, index: int) -> None:
    for lane in range(4):
        poses[index, lane] = d.poses[row, lane]


@inline
def faded(color: int, opacity: float) -> int:
    return color & 0xFFFFFF | int((color >> 24) * opacity + 0.5) << 24
