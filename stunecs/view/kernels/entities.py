"""The instances of a frame for the sprites, or for the shapes."""

from typing import Any

from ...ecs.fields import Array
from ...kernels import inline, kernel
from ...play.poses import Poses
from ...rigid.records.layout import Pool
from ..records import HUD, WORLD, Listed, QuadStyle, Scene, Shapes, ShapeStyle, Sprites
from .listing import end_run, find_seen, is_alike
from .shapes import add_shape
from .sprites import add_sprite

Filled = tuple[int, int, int]
"""The count of instances, that of runs, and a row with a fault or else -1."""


def _filler(add: Any) -> Any:
    """The loop that both share, around `add(s, d, own, row, count, poses, styles) -> count`."""

    @inline
    def fill(
        p: Poses, s: Scene, d: Listed, own: Any, poses: Array, styles: Any, z: Array
    ) -> Filled:
        view, count, runs = s.camera[0], 0, 0
        for plane in range(WORLD, HUD + 1):
            seen, crisp_from, faulty, any_hud = find_seen(p, s, d, plane)
            if faulty >= 0:
                return 0, 0, faulty
            filtered = (view.unit if plane == HUD else view.scale) < crisp_from
            first = d.seen[0]
            for index in range(seen):
                row, start = d.seen[index], count
                count = add(s, d, own, row, count, poses, styles)
                for instance in range(start, min(count, len(z))):
                    z[instance] = d.depth[row]
                following = d.seen[min(index + 1, seen - 1)]
                if following == row or not is_alike(s, d, row, following):
                    end_run(d, runs, count, first, row, plane, filtered)
                    runs, first = runs + 1, following
            if not any_hud or view.owner:  # only the main camera draws the HUD
                break
        return count, runs, -1

    return fill


_fill_sprites, _fill_shapes = _filler(add_sprite), _filler(add_shape)


@kernel
def fill_sprites(
    p: Poses, s: Scene, d: Listed, own: Sprites, poses: Array, quads: Pool[QuadStyle], depths: Array
) -> Filled:
    """If the count is more than the arrays hold, call it again with longer ones."""
    filled: Filled = _fill_sprites(p, s, d, own, poses, quads, depths)
    return filled


@kernel
def fill_shapes(
    p: Poses,
    s: Scene,
    d: Listed,
    own: Shapes,
    poses: Array,
    styles: Pool[ShapeStyle],
    depths: Array,
) -> Filled:
    filled: Filled = _fill_shapes(p, s, d, own, poses, styles, depths)
    return filled
