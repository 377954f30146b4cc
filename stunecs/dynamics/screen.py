"""Screen space, which the physics leaves out."""

from typing import Annotated, Any, Literal, TypeAlias, cast

from ..ecs.component import Component
from ..ecs.declarations import saved_as
from ..ecs.errors import InvalidValueError, suggestion
from ..ecs.required_components import bring
from ..ecs.vector import Vec2
from .components import Position

Anchor: TypeAlias = Literal[
    "top-left",
    "top",
    "top-right",
    "left",
    "center",
    "right",
    "bottom-left",
    "bottom",
    "bottom-right",
]

ANCHORS: dict[str, Vec2] = {
    "top-left": Vec2(-1, 1),
    "top": Vec2(0, 1),
    "top-right": Vec2(1, 1),
    "left": Vec2(-1, 0),
    "center": Vec2(0, 0),
    "right": Vec2(1, 0),
    "bottom-left": Vec2(-1, -1),
    "bottom": Vec2(0, -1),
    "bottom-right": Vec2(1, -1),
}


def known_anchor(label: str, name: Any) -> Anchor:
    if not isinstance(name, str) or name not in ANCHORS:
        raise InvalidValueError(f"{label}: unknown anchor {name!r}{suggestion(name, ANCHORS)}")
    return cast(Anchor, name)


@saved_as("OnScreen")
class OnScreen(Component):
    """Puts the entity's looks on the HUD: `Position` and sizes are screen units from `anchor`.

    It collides with nothing, and neither feels nor exerts a force. A `Velocity` still moves it.
    """

    anchor: Annotated[Anchor, known_anchor] = "center"


bring(Position, along_with=[OnScreen])
