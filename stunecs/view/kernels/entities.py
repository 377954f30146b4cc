"""The instances of a frame for the sprites, or for the shapes."""

from typing import Any

from ...kernels import inline, kernel
from ...play.poses import Poses
from ...rigid.records.layout import Pool
from ..records import HUD, WORLD, Listed, Output, QuadStyle, Scene, Shapes, ShapeStyle, Sprites
from .listing import end_run, is_alike, sighting, signed, unsigned
from .shapes import add_shape
from .sprites import add_sprite

_FEW_RUNS = 16

Filled = tuple[int, int, int]
"""The count of instances, that of runs, and a row with a fault or else -1."""


@inline
def _starts_run(s: Scene, d: Listed, row: int, first: int, runs: int) -> bool:
    """A few runs of one z each are quicker to order among other batches than a mixed one."""
    is_layer = d.depth[row] != d.depth[first] and d.depth[row] == d.z[row] and runs < _FEW_RUNS
    return bool(is_layer or not is_alike(s, d, row, first))


def _filler(add: Any) -> Any:
    """The loop that both share. `add` appends a row's instances, and returns the new count."""

    @inline
    def fill(p: Poses, s: Scene, d: Listed, own: Any, out: Output, styles: Any) -> Filled:
        view, z, count, runs = s.camera[0], out.depths, 0, 0
        for plane in range(WORLD, HUD + 1):
            hud, first_run, any_hud, crisp_from = plane == HUD, runs, False, 0.0
            first, last = -1, -1
            start = before = count  # `z` is written up to `start`
            for index in range(d.header[0].rows):
                row = unsigned(d.order[unsigned(index)])
                if s.plane[row] != plane or s.borrowed[row]:
                    any_hud |= s.plane[row] == HUD
                    continue
                if d.entries[row].kind < 0:
                    return 0, 0, signed(row)
                crisp_from = max(crisp_from, d.entries[row].crisp_from)
                seen, pose = sighting(p, s, d, row, hud)
                if not seen:
                    continue
                if first < 0 or _starts_run(s, d, row, unsigned(first), runs):
                    if first >= 0:
                        end_run(s, d, runs, count, first, last, plane)
                        runs += 1
                    start, first = count, signed(row)
                count, last = add(s, d, own, row, pose, count, out, styles), signed(row)
                if d.depth[row] != d.depth[unsigned(first)]:  # else the run's one z will do
                    for instance in range(start, min(count, len(z))):
                        z[instance] = d.depth[first] if instance < before else d.depth[row]
                    start = count
                before = count
            if first >= 0:
                end_run(s, d, runs, count, first, last, plane)
                runs += 1
            for run in range(first_run, runs):
                d.runs[run, 6] = (view.unit if hud else view.scale) < crisp_from
            if not any_hud or view.owner:  # only the main camera draws the HUD
                break
        return count, runs, -1

    return fill


_fill_sprites, _fill_shapes = _filler(add_sprite), _filler(add_shape)


@kernel
def fill_sprites(
    p: Poses, s: Scene, d: Listed, own: Sprites, out: Output, quads: Pool[QuadStyle]
) -> Filled:
    """If the count is more than the arrays hold, call it again with longer ones."""
    filled: Filled = _fill_sprites(p, s, d, own, out, quads)
    return filled


@kernel
def fill_shapes(
    p: Poses, s: Scene, d: Listed, own: Shapes, out: Output, styles: Pool[ShapeStyle]
) -> Filled:
    filled: Filled = _fill_shapes(p, s, d, own, out, styles)
    return filled
