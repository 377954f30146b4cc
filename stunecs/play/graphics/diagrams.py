"""What a lesson draws over its bodies."""

from dataclasses import KW_ONLY
from typing import Annotated, Any

from ...dynamics.components import Position
from ...dynamics.force_processor import ForceProcessor
from ...ecs.checks import instance, positive
from ...ecs.component import Component
from ...ecs.declarations import saved_as
from ...ecs.errors import InvalidTypeError
from ...ecs.required_components import bring
from ..fields import Opacity, Size
from .colors import Color


@saved_as("Arrows")
class Arrows(Component):
    """Draws the body's `velocity` and each of the `forces` on it, from its centre of mass.

    Each is a scale: metres of arrow for 1 m/s, and for 1 N. 0 draws none. Each source of force has
    its own colour, and a `legend` names them.
    """

    velocity: Size = 0.0
    forces: Size = 0.0
    _: KW_ONLY
    legend: bool = True


@saved_as("Axes")
class Axes(Component):
    """A grid of this `color` across the view, with numbered axes through the entity's `Position`.

    Its lines are `spacing` metres apart, or with 0 at round numbers that suit the zoom.
    """

    spacing: Size = 0.0
    _: KW_ONLY
    color: Color = "#97a3ba"
    z: float = -10.0
    """Higher is drawn in front."""


def _parts(label: str, given: Any) -> tuple[Any, ...]:
    if not isinstance(given, (tuple, list)) or not all(isinstance(c, Component) for c in given):
        raise InvalidTypeError(f"{label} must list components, such as [Charge(1)], not {given!r}")
    return tuple(given)


@saved_as("FieldMap")
class FieldMap(Component):
    """Maps what `force` would do, across the view, to a body at rest with the parts in `probe`.

    It shows the direction as `arrows`, and the `potential` in colour if the force has one. The
    probe has 1e-30 kg unless you give it a `Mass`, so that it disturbs nothing. The map is made
    again when the view moves, and every so many `seconds` of the world's time.
    """

    force: Annotated[ForceProcessor, instance(ForceProcessor)]
    probe: Annotated[Any, _parts] = ()
    _: KW_ONLY
    arrows: bool = True
    potential: bool = True
    seconds: Annotated[float, positive] = 0.25
    opacity: Opacity = 0.5
    """From 0, unseen, to 1."""
    z: float = -20.0
    """Higher is drawn in front."""


bring(Position, along_with=[Axes])
