"""Painters put a world on a canvas. They only read it, and use no OpenGL.

To draw something new, write a function `paint(world, canvas)` that uses the canvas's pens,
and list it in `PAINTERS`. What a painter keeps between frames is all derived from components.
"""

from collections.abc import Callable
from functools import lru_cache

from ...ecs.resources import Resource, registry_of, table_of
from ...ecs.scope import stands_still
from ...ecs.store import Store
from ...ecs.table import Table
from ...forces import Spring, SpringTo
from ...play.graphics import viewports
from ...play.graphics.diagrams import Arrows, Axes, FieldMap
from ...play.graphics.looks import Hidden
from ...play.graphics.shading import Shader
from ...play.graphics.sprites import Sprite
from ...play.graphics.text import Text
from ...play.graphics.tiles import TileLayer
from ...rigid.joints import Joint
from ...world import World
from ..canvas import Canvas
from ..projection import Viewport
from .diagrams import paint_arrows, paint_axes, paint_fields
from .effects import paint_particles, paint_trails
from .graphs import paint_graphs
from .joints import borrow_looks, paint_joints, paint_springs
from .lights import paint_lights
from .shading import paint_effects
from .shapes import paint_shapes
from .sprites import paint_sprites
from .text import paint_text
from .tiles import paint_tiles
from .widgets import paint_fade, paint_widgets

Painter = Callable[[World, Canvas], None]


def paint_resources(world: World, canvas: Canvas) -> None:
    resources = registry_of(world).resources
    for kind in _those_that_draw(*resources):
        resources[kind].draw(canvas.world())


@lru_cache(maxsize=16)
def _those_that_draw(*kinds: type[Resource]) -> list[type[Resource]]:
    return [kind for kind in kinds if kind.draw is not Resource.draw]


PAINTERS: list[Painter] = [
    borrow_looks,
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
    paint_fade,
    paint_effects,
]
"""At equal z, later ones draw in front."""
_HUD_ALONE = (paint_graphs, paint_fade)
_NEEDS: dict[Painter, tuple[type, ...]] = {
    borrow_looks: (Joint, Spring),
    paint_fields: (FieldMap,),
    paint_axes: (Axes,),
    paint_tiles: (TileLayer,),
    paint_springs: (Spring, SpringTo),
    paint_sprites: (Sprite,),
    paint_joints: (Joint,),
    paint_arrows: (Arrows,),
    paint_text: (Text,),
    paint_effects: (Shader,),
}
"""These painters wait for the first entity that has one of these components."""


class _Needed(Resource):
    """The painters that have had something to draw. They stay on, to let go of what they keep."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._painters: list[Painter] = [one for one in PAINTERS if one not in _NEEDS]
        self._waiting: list[tuple[Store, Painter]] = []
        self._stores = -1

    def painters(self, table: Table) -> list[Painter]:
        if len(table.stores) != self._stores:
            self._stores = len(table.stores)
            self._waiting = [
                (store, painter)
                for painter, kinds in _NEEDS.items()
                if painter not in self._painters
                for kind in kinds
                for store in table.family(kind)
            ]
        for store, painter in self._waiting:
            if store.count:
                self._painters = [
                    one for one in PAINTERS if one is painter or one in self._painters
                ]
                self._stores = -1
        return self._painters


def paint(world: World, size: tuple[int, int], alpha: float = 1.0) -> Canvas:
    """The world as it was `alpha` of the way through its last step, for `size` pixels.

    The canvas shares buffers with the next one of this world, so draw it before painting again.
    """
    alpha = 1.0 if stands_still(world) else alpha
    canvas = Canvas(Viewport.of(world.camera, size, alpha), world.camera.background)
    painters = _Needed.of(world).painters(table := table_of(world))
    for painter in painters:
        painter(world, canvas)
    if (store := table.stores.get(viewports.Viewport)) and store.count:
        painters = [one for one in painters if one not in _HUD_ALONE]
        for entity, (viewport,) in world.query(viewports.Viewport, without=Hidden):
            background = viewport.background or world.camera.background
            inset = Canvas(canvas.view.inset(world, entity, viewport), background)
            inset.lit, inset.typesetter = viewport.lit, canvas.typesetter
            canvas.insets.append(inset)
            for painter in painters:
                painter(world, inset)
    return canvas
