"""A character's settings, what it is told to do, and all that its controller remembers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated

from ...dynamics.components import FixedRotation, Mass
from ...ecs.checks import Range, fraction, optional
from ...ecs.component import Component
from ...ecs.declarations import saved_as
from ...ecs.required_components import bring
from ...ecs.vector import Vec2
from ...rigid.shapes import Shape, as_shape
from ..fields import Size

_slope = Range(0.0, math.radians(85), "in radians, from 0 to math.radians(85)")


@saved_as("Character")
class Character(Component):
    """Makes a body with a `Collider` walk and jump: set `move` and `jump`, and read `on_ground`.

    With no weight, as in a top-down game or with `IgnoreGravity`, it moves along both axes.
    It brings `Mass` and `FixedRotation`, and sets its collider's friction to 0.
    """

    _: KW_ONLY
    speed: Size = 6.0
    """In m/s, level and relative to the ground."""
    jump_height: Size = 2.0
    """In metres, with `jump` held."""
    acceleration: Size = 60.0
    """In m/s². Times the mass, it is also the hardest that the character can push."""
    air_acceleration: Size = 30.0
    """In m/s², while it stands on nothing."""
    max_slope: Annotated[float, _slope] = math.radians(45)
    """The steepest ground that it stands on, in radians."""
    step_height: Size = 0.3
    """The highest edge that it walks up, in metres."""
    coyote_time: Size = 0.1
    """For how long after leaving the ground it can still jump."""
    jump_buffer: Size = 0.1
    """For how long a jump that was asked for too early is kept."""
    jump_cut: Annotated[float, fraction] = 0.5
    """The share of its upward speed that is left when `jump` is let go."""
    crouch_shape: Annotated[Shape | Sequence[Shape] | None, optional(as_shape)] = None
    """Its collider's shape while it crouches. None is the lower half of a `Box` or `Capsule`."""

    move: Vec2 = Vec2()
    """Which way to go, as a share of `speed`. It lasts until it is changed."""
    jump: bool = False
    """Whether the jump button is down. Each press is one jump."""
    crouch: bool = False
    """Whether to crouch. Once this is false, it stands up as soon as there is room."""
    coast: Size = 0.0
    """Seconds, counting down, for which its legs leave its velocity alone, as in a dash."""

    ground: int = 0
    """The entity that it stands on, or 0."""
    ground_normal: Vec2 = Vec2()
    """The unit vector out of the ground."""
    wall: int = 0
    """The entity that it touches at its side and cannot walk up, or 0."""
    wall_normal: Vec2 = Vec2()
    """The unit vector out of the wall."""
    ceiling: int = 0
    """The entity that it touches overhead, or has bumped into there in the last step, or 0."""
    ceiling_normal: Vec2 = Vec2()
    """The unit vector out of the ceiling."""
    jumped: bool = False
    """Whether it took off in the last step."""
    air_time: Size = 0.0
    """Seconds since it last stood on something."""

    # The controller's memory.
    _last_velocity: Vec2 = Vec2()
    _carried_speed: float = 0.0
    _coyote_left: float = 0.0
    _buffer_left: float = 0.0
    _jump_was_down: bool = False
    _rising: bool = False
    _thrown: bool = False
    _hanging: bool = False
    _standing_shape: Annotated[Shape | None, optional(as_shape)] = None

    @property
    def on_ground(self) -> bool:
        """Whether it stands on something that it can walk on."""
        return self.ground != 0

    @property
    def on_wall(self) -> bool:
        """Whether it touches a wall, in the air or on the ground."""
        return self.wall != 0

    @property
    def on_ceiling(self) -> bool:
        """Whether it touches a ceiling."""
        return self.ceiling != 0

    @property
    def crouching(self) -> bool:
        """Whether it is crouched, by order or for lack of room."""
        return self._standing_shape is not None


bring(Mass, FixedRotation, along_with=[Character])
