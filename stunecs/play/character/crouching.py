"""Swaps a character's shape as it crouches and stands up."""

from __future__ import annotations

from dataclasses import replace

from ...ecs.errors import SimulationError
from ...ecs.vector import Vec2
from ...rigid.collider import Collider
from ...rigid.shapes import Box, Capsule, Compound, Shape, as_shape
from ..solids import solid_parts
from .component import Character


def crouch(character: Character, collider: Collider, entity: int) -> None:
    standing = as_shape("shape", collider.shape)
    collider.shape = character.crouch_shape or _lower_half(standing, entity)
    character._standing_shape = standing


def stand_up(character: Character, collider: Collider) -> None:
    collider.shape = as_shape("shape", character._standing_shape)
    character._standing_shape = None


def room_needed(character: Character, collider: Collider) -> Shape | None:
    """The solid part of its standing shape."""
    parts = tuple(part for part, _ in solid_parts(collider, character._standing_shape))
    return Compound(parts) if parts else None


def _lower_half(shape: Shape, entity: int) -> Shape:
    if not isinstance(shape, (Box, Capsule)) or shape.angle:
        raise SimulationError(
            f"entity {entity} cannot crouch: only an upright Box or Capsule is halved by itself, "
            "so give its Character a crouch_shape"
        )
    offset = Vec2(*shape.offset) - (0.0, shape.height / 4)
    return replace(shape, height=shape.height / 2, offset=offset)
