"""Painters put a world on a canvas. They only read it, and use no OpenGL.

To draw something new, write a function `paint(world, canvas)` that uses the canvas's pens,
and list it in `PAINTERS`. What a painter keeps between frames is all derived from components.
"""

from collections.abc import Callable

from ...ecs.resources import Resource, registry_of, table_of
from ...ecs.scope import stands_still
from ...play.graphics import viewports
from ...play.graphics.looks import Hidden
from ...world import World
from ..canvas import Canvas
from ..projection import Viewport
from .diagrams import paint_arrows, paint_axes, paint_fields
from .effects import paint_particles, paint_trails
from .graphs import paint_graphs
from .joints import paint_joints, paint_springs
from .lights import paint_lights
from .shading import paint_effects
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
    paint_effects,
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
            background = viewport.background or world.camera.background
            inset = Canvas(canvas.view.inset(world, entity, viewport), background)
            inset.lit = viewport.lit
            canvas.insets.append(inset)
            for painter in (one for one in PAINTERS if one not in _HUD_ALONE):
                painter(world, inset)
    return canvas
