"""What a game's spawn functions get."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...dynamics.components import Position, Rotation
from ...ecs.vector import Vec2
from ...rigid.shapes import Shape
from .figures import Figure, shape_of
from .files import blaming

if TYPE_CHECKING:
    from ...world import World


@dataclass(frozen=True)
class LevelObject:
    """A Tiled object, or one character of a text level. Lengths are metres, y up."""

    kind: str
    """Its class in Tiled, or the character."""
    position: Vec2
    """Its middle."""
    size: Vec2
    """Its width and height, before it is turned."""
    points: tuple[Vec2, ...]
    """Its corners in the world, or the points of its line or polygon."""
    angle: float = 0.0
    """In radians."""
    name: str = ""
    """As given in Tiled."""
    id: int = 0
    """Its number in Tiled."""
    layer: str = ""
    """The name of its layer."""
    z: float = 0.0
    """Its layer's place in the order of drawing."""
    properties: Mapping[str, Any] = field(default_factory=dict)
    """Its own, over those of its template and its tile."""
    text: str = ""
    """What a text object says."""
    _figures: tuple[Figure, ...] = field(default=(), repr=False)
    _looks: Callable[[], list[object]] = field(default=list, repr=False, compare=False)
    _place: str = field(default="", repr=False, compare=False)

    @cached_property
    def shape(self) -> Shape | None:
        """About `position`, for a `Collider`: a tile's hitboxes, or else its outline.

        A point has none.
        """
        with blaming(self._place):
            return shape_of(self._figures)

    def spawn(self, world: World, *components: object) -> int:
        """Spawn an entity in `world` with this one's place, angle and picture, and `components`.

        One of yours takes the place of one of the same type.
        """
        given = {type(component) for component in components}
        return world.spawn(*(c for c in self._components() if type(c) not in given), *components)

    def _components(self) -> list[object]:
        with blaming(self._place):
            looks = self._looks() or [Position(*self.position)]
        return [*looks, Rotation(self.angle)] if self.angle else looks
