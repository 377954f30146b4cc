"""Painters put a world on a canvas. They only read it, and use no OpenGL.

To draw something new, write a function `paint(world, canvas)` that uses the canvas's pens,
and list it in `PAINTERS`. What a painter keeps between frames is all derived from components.
"""

from collections.abc import Callable

from ...ecs.resources import Resource, registry_of
from ...ecs.scope import stands_still
from ...world import World
from ..canvas import Canvas, Viewport
from .effects import paint_particles, paint_trails
from .graphs import paint_graphs
from .joints import paint_joints, paint_springs
from .shapes import paint_shapes
from .sprites import paint_sprites, paint_tiles
from .text import paint_text
from .widgets import paint_fade, paint_menu, paint_widgets


def paint_resources(world: World, canvas: Canvas) -> None:
    for resource in [*registry_of(world).resources.values()]:
        if type(resource).draw is not Resource.draw:
            resource.draw(canvas.world())


PAINTERS: list[Callable[[World, Canvas], None]] = [
    paint_tiles,
    paint_trails,
    paint_springs,
    paint_shapes,
    paint_sprites,
    paint_joints,
    paint_particles,
    paint_resources,
    paint_graphs,
    paint_text,
    paint_widgets,
    paint_menu,
    paint_fade,
]
"""At equal z, later ones draw in front."""


def paint(world: World, size: tuple[int, int], alpha: float = 1.0) -> Canvas:
    """The world as it was `alpha` of the way through its last step, for `size` pixels."""
    alpha = 1.0 if stands_still(world) else alpha
    canvas = Canvas(Viewport.of(world.camera, size, alpha), world.camera.background)
    for painter in PAINTERS:
        painter(world, canvas)
    return canvas
