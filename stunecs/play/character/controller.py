"""How characters move. The controller acts just before the physics, and just after it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...dynamics.components import Force, Mass, Position, Static, Velocity
from ...dynamics.integrators import VELOCITY_LAG
from ...dynamics.motion import Motion
from ...ecs.declarations import listed_as, world_processor
from ...ecs.errors import SimulationError
from ...ecs.processor import TickingProcessor
from ...ecs.resources import registry_of, table_of
from ...ecs.scope import rows_in_play
from ...rigid.collider import Collider
from ...rigid.engine import Engine
from .component import Character
from .probes import SHEER, UP, Probes, Touch, along_slope, dot, length

if TYPE_CHECKING:
    from ...world import World

# Speeds away from the ground, in what gravity adds in one step.
_LIFT_OFF = 0.02
_REBOUND = 2.0
# Keeps a sum of steps that is a hair over a time limit from missing it.
_ROUNDING = 1e-9


def _clamp(value: float, a: float, b: float) -> float:
    low, high = (a, b) if a < b else (b, a)
    return low if value <= low else value if value < high else high


class Controller:
    """Vectors are in the frame of its `Probes`: real is to the right, and imaginary is up."""

    def __init__(self, probes: Probes, dt: float) -> None:
        self.world, self.probes, self.dt = probes.world, probes, dt
        self.character, self.gravity = probes.character, probes.gravity
        self.velocity = probes.local(probes.own[Velocity])
        self._last = probes.local(self.character._last_velocity)
        self._was_on_ground = self.character.on_ground

    def steer(self) -> None:
        character = self.character
        character.jumped = False
        ground = self._find_ground(deflected=False)
        if self.gravity:
            self._walk(ground)
            if self._jump(ground):
                ground = None
            elif ground:
                self._follow(ground)
        else:
            self._glide()
        character._jump_was_down = character.jump
        self._store(ground)

    def settle(self) -> None:
        character, probes = self.character, self.probes
        borne = [c for c in probes.contacts if c.pushed and c.normal.imag > SHEER]
        ground = self._find_ground(deflected=bool(borne))
        # Without friction, landing on a slope turns the fall into a slide.
        slid = ground and ground.normal.real and not (self._was_on_ground or probes.walls)
        if ground and (slid or probes.is_snagged(ground)):
            change = self.velocity.real - self._last.real
            self.velocity -= change * _along(ground.normal)
        character.air_time = 0.0 if ground or not self.gravity else character.air_time + self.dt
        self._store(ground)

    def _store(self, ground: Touch | None) -> None:
        character, probes = self.character, self.probes
        entity, normal = (
            (ground.entity, probes.in_world(ground.normal)) if ground else (0, (0.0, 0.0))
        )
        if character.ground != entity or character.ground_normal != normal:  # reading is quicker
            character.ground, character.ground_normal = entity, normal
        character._last_velocity = velocity = probes.in_world(self.velocity)
        probes.own[Velocity].set(velocity)

    def _find_ground(self, deflected: bool) -> Touch | None:
        """`deflected` says that any upward speed it has gained came from running over things."""
        character, probes, skin = self.character, self.probes, self.probes.skin
        if not self.gravity:
            return None
        last, reach = self._last, skin
        if self._was_on_ground:
            slope = along_slope(character.max_slope)
            run = abs(last.real - character._carried_speed) * slope.imag / slope.real
            reach += character.step_height + (run + max(last.imag, 0.0)) * self.dt
        ground = probes.ground(reach)
        if ground is None:
            return None
        leaving = dot(self.velocity - probes.velocity_of(ground), ground.normal)
        tick = self.gravity * self.dt
        if not self._was_on_ground:
            has_arrived = ground.distance < 0.1 * skin or probes.touches(ground.entity)
            stays = leaving <= (_REBOUND if deflected else _LIFT_OFF) * tick
            return ground if has_arrived and stays else None
        if not deflected and min(leaving, (self.velocity - last).imag) > _LIFT_OFF * tick:
            return None  # thrown, by a force or by the game
        if ground.distance > skin * (0.1 + bool(probes.walls)):
            self._shift(-ground.distance * UP)
        return ground

    def _shift(self, offset: complex) -> None:
        """Move at once, but let the picture glide there as it does for any other motion."""
        self.probes.position += offset
        self.probes.own[Position].set(self.probes.in_world(self.probes.position))
        Motion.of(self.world).placed.discard(registry_of(self.world).row(self.probes.entity))

    def _glide(self) -> None:
        character = self.character
        move = self.probes.local(character.move)
        change = move / max(length(move), 1.0) * character.speed - self.velocity
        if change:
            self.velocity += change * min(character.acceleration * self.dt / length(change), 1.0)
        character._carried_speed = character._coyote_left = character._buffer_left = 0.0
        character._rising = False

    def _walk(self, ground: Touch | None) -> None:
        character, speed = self.character, self.velocity.real
        wanted = _clamp(character.move.x, -1.0, 1.0) * character.speed
        if ground:
            # Feet do not slip, so a change in the ground's speed is taken over at once.
            before, now = character._carried_speed, self.probes.velocity_of(ground).real
            speed = _clamp(wanted + now, speed, speed + now - before)
            character._carried_speed = now
        most = (character.acceleration if ground else character.air_acceleration) * self.dt
        change = _clamp(wanted + character._carried_speed - speed, -most, most)
        if not ground and any(
            wall.normal.imag > SHEER and wall.normal.real * change < 0 for wall in self.probes.walls
        ):
            change = 0.0  # pressing on a steep slope would wedge it upwards
        self.velocity = complex(speed + change, self.velocity.imag)

    def _jump(self, ground: Touch | None) -> bool:
        """Take off if it may, cut a jump short, and run down the two periods of grace."""
        character, rise = self.character, self.velocity.imag
        if ground:
            character._coyote_left = character.coyote_time + _ROUNDING
        elif rise - self._last.imag > self.gravity * self.dt:
            character._coyote_left, character._rising = 0.0, False  # something else has thrown it
        if character.jump and not character._jump_was_down:
            character._buffer_left = character.jump_buffer + _ROUNDING
        if character._buffer_left > 0 and character._coyote_left > 0 and character.jump_height:
            rise = math.sqrt(2 * self.gravity * character.jump_height)
            rise += VELOCITY_LAG[self.world.integrator] * self.gravity * self.dt
            rise += max(self.probes.velocity_of(ground).imag, 0.0) if ground else 0.0
            character._buffer_left = character._coyote_left = 0.0
            character.jumped = character._rising = True
        elif character._rising and (ground or rise <= 0 or not character.jump):
            rise = min(rise, rise * character.jump_cut)
            character._rising = False
        character._coyote_left = max(character._coyote_left - self.dt, 0.0)
        character._buffer_left = max(character._buffer_left - self.dt, 0.0)
        self.velocity = complex(self.velocity.real, rise)
        return character.jumped

    def _follow(self, ground: Touch) -> None:
        """Aim along the ground, and up whatever lies ahead that it can climb."""
        probes = self.probes
        carried = probes.velocity_of(ground)
        face = ground.face if probes.is_gentle(ground.face) else ground.normal
        travel = (self.velocity - carried).real * self.dt * _along(face)
        # The ground bears the weight across it, and the legs bear the rest.
        borne = ground.normal * ground.normal.imag
        ahead = travel and probes.sweep(probes.lift, travel + probes.skin * travel / length(travel))
        if not ahead or self._runs_onto(ground, ahead, travel.real):
            if ahead:
                clear = travel * min(ahead.distance / length(travel), 1.0)
                travel = clear + (travel - clear).real * _along(ahead.normal)
            if travel and probes.is_snagged(ground):
                self._shift(probes.lift)
                borne = 0j
        elif (top := self._step_up(ground, ahead, travel.real)) is not None:
            travel, borne = complex(travel.real), 0j
            self._shift(top.imag * UP if ground.is_corner else top - travel)
        elif ahead.normal.imag > SHEER and not self._gives_way(ahead.entity):
            travel = self._stop_at(ahead, travel)
        self.velocity = carried + travel / self.dt
        weight = probes.own[Mass].value * self.gravity
        if held := (UP - borne) * weight:
            force = probes.own[Force]
            force.set(force + probes.in_world(held))

    def _runs_onto(self, ground: Touch, ahead: Touch, run: float) -> bool:
        """Whether it is a gentle slope or a low crest, behind which a step up finds no floor."""
        if not self.probes.is_gentle(ahead.normal):
            return False
        falls_away = max(ahead.face.real * run, ahead.normal.real * run) > SHEER * abs(run)
        is_low = (ahead.point - ground.point).imag <= self.character.step_height
        return not ahead.is_corner or (falls_away and is_low)

    def _stop_at(self, slope: Touch, travel: complex) -> complex:
        """The travel that just reaches a slope, up which its speed would otherwise carry it."""
        probes, way = self.probes, travel / length(travel)
        room = slope.distance + dot(probes.lift, slope.normal) / dot(way, slope.normal)
        if probes.is_gentle(slope.normal):  # a corner that it would stand on, once it leans on it
            room -= probes.skin
        else:  # enough to count as touching, and too little to beat gravity
            room += 0.05 * self.gravity * (self.dt * self.dt)
        return way * _clamp(room, 0.0, length(travel))

    def _step_up(self, ground: Touch, ahead: Touch, run: float) -> complex | None:
        """Feel up, forward and down for a place on top of what is ahead, and give the way there."""
        probes, skin = self.probes, self.probes.skin
        height = self.character.step_height + 0.1 * skin
        if ceiling := probes.sweep(-math.copysign(skin, run), height * UP):
            height = ceiling.distance - 0.1 * skin
        run = math.copysign(max(abs(run), ahead.distance + skin), run)  # well onto it
        if height <= 0 or probes.sweep(height * UP, run):
            return None
        top = probes.sweep(height * UP + run, -(height + skin) * UP)
        if top is None or not probes.is_footing(top):
            return None
        is_low = (top.point - ground.point).imag <= self.character.step_height
        if top.is_corner and not (is_low or probes.is_step(top)):
            return None  # a round shape would roll over it, but it is too high
        return complex(run, height - top.distance + 0.05 * skin)

    def _gives_way(self, entity: int) -> bool:
        return self.world.has(entity, Mass) and self.world.get(entity, Mass).inverse > 0


def _along(normal: complex) -> complex:
    """The way along a surface that goes one metre to the right."""
    return complex(1.0, -normal.real / normal.imag)


@listed_as("SteerCharacters")
@world_processor(joins_with=Character, acts_on=Character)
class SteerCharacters(TickingProcessor):
    """Turns each `Character`'s `move` and `jump` into a velocity."""

    def tick(self, world: World, dt: float) -> None:
        for controller in _controllers(world, dt):
            controller.steer()


@listed_as("SettleCharacters")
@world_processor(joins_with=Character, acts_on=Character)
class SettleCharacters(TickingProcessor):
    """Finds each `Character`'s ground, and keeps it there over crests and down steps."""

    def tick(self, world: World, dt: float) -> None:
        for controller in _controllers(world, dt):
            controller.settle()


def _controllers(world: World, dt: float) -> Iterator[Controller]:
    Motion.of(world).refresh()
    rows, entities = (
        rows_in_play(world, Character, Position, Mass, Velocity),
        table_of(world).entities,
    )
    components = registry_of(world).context.entities
    for row, entity in zip(rows.tolist(), entities[rows].tolist(), strict=True):
        if Collider not in components[entity]:
            raise SimulationError(
                f"entity {entity} is a Character with no shape; "
                "give it one, such as Collider(Capsule(0.6, 1.8))"
            )
        if Static not in components[entity]:
            if components[entity][Collider].friction:  # before the probes, which would be stale
                components[entity][Collider].friction = 0.0
            yield Controller(Probes(Engine.of(world), entity, row), dt)
