"""Painters put a world on a canvas. They only read it, and use no OpenGL.

To draw something new, write a function `paint(world, canvas)` that uses the canvas's pens,
and list it in `PAINTERS`. What a painter keeps between frames is all derived from components.
"""

from collections.abc import Callable

from ...ecs.resources import Resource, registry_of, table_of
from ...ecs.scope import stands_still
from ...ecs.vector import Vec2
from ...play.graphics import viewports
from ...play.graphics.camera import shake_of
from ...play.graphics.looks import Hidden
from ...world import World
from ..canvas import Canvas
from ..projection import Viewport
from .diagrams import paint_arrows, paint_axes, paint_fields
from .effects import paint_particles, paint_trails
from .graphs import paint_graphs
from .joints import paint_joints, paint_springs
from .lights import paint_lights
from .shapes import paint_shapes
from .sprites import paint_sprites
from .text import paint_text
from .tiles import paint_tiles
from .widgets import paint_fade, paint_menu, paint_widgets


def paint_resources(world: World, canvas: Canvas) -> None:
    for resource in [*registry_of(world).resources.values()]:
        if type(resource).draw is not Resource.draw:
            resource.draw(canvas.world())


PAINTERS: list[Callable[[World, Canvas], None]] = [
    paint_fields,
    paint_axes,
    paint_tiles,
    paint_trails,
    paint_springs,
    paint_shapes,
    paint_sprites,
    paint_joints,
    paint_particles,
    paint_resources,
    paint_lights,
    paint_arrows,
    paint_graphs,
    paint_text,
    paint_widgets,
    paint_menu,
    paint_fade,
]
"""At equal z, later ones draw in front."""
_HUD_ALONE = (paint_graphs, paint_menu, paint_fade)


def paint(world: World, size: tuple[int, int], alpha: float = 1.0) -> Canvas:
    """The world as it was `alpha` of the way through its last step, for `size` pixels."""
    alpha = 1.0 if stands_still(world) else alpha
    canvas = Canvas(Viewport.of(world.camera, size, alpha), world.camera.background)
    for painter in PAINTERS:
        painter(world, canvas)
    if viewports.Viewport in table_of(world).stores:
        for entity, (viewport,) in world.query(viewports.Viewport, without=Hidden):
            canvas.insets.append(inset := _inset(world, entity, viewport, canvas.view))
            for painter in (one for one in PAINTERS if one not in _HUD_ALONE):
                painter(world, inset)
    return canvas


def _inset(world: World, entity: int, viewport: viewports.Viewport, view: Viewport) -> Canvas:
    middle, half = viewports.area_of(viewport, view.half)
    middle += Vec2(*view.size) / 2
    (left, bottom), (right, top) = (map(round, middle + half * way) for way in (-1, 1))
    size = max(right - left, 1), max(top - bottom, 1)
    centre = viewports.centre_of(
        viewport, half / view.unit, viewports.drawn_position(viewport, view.alpha)
    )
    centre += shake_of(world.camera, view.alpha)
    scale = viewport.zoom * view.unit
    own = Viewport(size, Vec2(*size) / 2, view.unit, scale, centre, view.alpha, entity)
    inset = Canvas(own, viewport.background or world.camera.background)
    inset.corner, inset.lit = (left, bottom), viewport.lit
    return inset
