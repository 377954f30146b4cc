"""Takes the fields of any component smoothly to new values."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from copy import copy
from numbers import Real
from typing import TYPE_CHECKING, Annotated, Any

from ..ecs.checks import Range, finite, vector
from ..ecs.component import Component
from ..ecs.errors import InvalidTypeError, NotFoundError, suggestion
from ..ecs.processor import Stage
from ..ecs.vector import Vec2
from .calls import Callback, as_call_or_none
from .easing import CURVES, known_curve
from .fields import Size
from .pausing import UnpausedProcessor, in_play
from .timers import ROUNDING, WindClocks

if TYPE_CHECKING:
    from ..world import World
    from .front import PlayWorld


class Tween(Component):
    """What `world.tween` spawns. Each track is a field's name, its start and its goal."""

    target: int
    kind: type
    tracks: tuple[tuple[str, Any, Any], ...]
    seconds: Size
    ease: Annotated[str, known_curve]
    loop: bool
    then: Annotated[Callback | None, as_call_or_none]
    elapsed: float = 0.0

    @classmethod
    def _prepare(cls, world: PlayWorld) -> None:
        world.add_processor(WindClocks(Tween))
        world.add_processor(AdvanceTweens())


def tracks_for(component: Any, goals: Mapping[str, Any]) -> tuple[tuple[str, Any, Any], ...]:
    owner = type(component).__name__
    if not goals:
        raise InvalidTypeError(f"a tween needs a field of {owner} and its goal, such as x=3")
    trial, tracks = copy(component), []
    for name, goal in goals.items():
        label, start = f"{owner}.{name}", getattr(component, name, None)
        if not hasattr(component, name):
            fields = [field for field in dir(component) if not field.startswith("_")]
            raise NotFoundError(f"{owner} has no field {name!r}{suggestion(name, fields)}")
        try:
            setattr(trial, name, goal)  # which checks it, and turns a colour's name into numbers
        except AttributeError:
            raise InvalidTypeError(f"{label} cannot be written to") from None
        goal = getattr(trial, name)
        if isinstance(start, Vec2):
            goal = vector(label, goal)
        elif isinstance(start, (tuple, list)) and len(start) == len(_parts(goal)):
            start, goal = tuple(start), tuple(goal)
        elif isinstance(start, bool) or not isinstance(start, Real) or not isinstance(goal, Real):
            raise InvalidTypeError(
                f"a tween takes numbers, vectors and colours, not {label} "
                f"from {start!r} to {goal!r}"
            )
        for part in (*_parts(start), *_parts(goal)):
            finite(label, part)
        tracks.append((name, start, goal))
    return tuple(tracks)


def _parts(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) else (value,)


def start(world: PlayWorld, tween: Tween) -> int:
    """Spawn it, taking its fields over from older tweens."""
    names = {name for name, _, _ in tween.tracks}
    table = world._table
    if Tween in table.stores:
        rows = table.select(Tween)
        for row in rows[table[Tween._fields[0].column][0][rows] == tween.target].tolist():
            older = table.store(Tween).objects[row]
            if older.kind is tween.kind:
                older.tracks = tuple(track for track in older.tracks if track[0] not in names)
                if not older.tracks:
                    world.despawn(int(table.entities[row]))
    return world.spawn(tween)


class AdvanceTweens(UnpausedProcessor):
    """Writes each tween's fields, and ends those that are done or have lost their target."""

    priority = Stage.LATE

    def _tick(self, world: World, dt: float) -> None:
        for entity in world._table.entities[in_play(world, Tween)].tolist():
            if world.has(entity, Tween) and (tween := world.get(entity, Tween)).elapsed:
                _advance(world, entity, tween, dt)


def _advance(world: World, entity: int, tween: Tween, dt: float) -> None:
    if not world.has(tween.target, tween.kind):
        world.despawn(entity)
        return
    done = not tween.loop and tween.elapsed >= tween.seconds - ROUNDING * dt
    progress = 1.0 if done or not tween.seconds else tween.elapsed / tween.seconds
    share = CURVES[tween.ease](abs(math.remainder(progress, 2)))  # there and back, if it loops
    component: Any = world.get(tween.target, tween.kind)
    for name, origin, goal in tween.tracks:
        setattr(component, name, goal if done else _between(component, name, origin, goal, share))
    if done:
        world.despawn(entity)
        if then := as_call_or_none("then", tween.then):
            then(world)


def _between(component: Any, name: str, origin: Any, goal: Any, share: float) -> Any:
    """The value at `share` of the way. A curve that overshoots stays within what is allowed."""
    field = next((f for f in getattr(type(component), "_fields", ()) if f.name == name), None)
    if isinstance(origin, Vec2):
        return origin + (goal - origin) * share
    if isinstance(origin, tuple):
        share = min(share, 1.0) if len(origin) > 2 else share  # colours have limits
        return tuple(a + (b - a) * share for a, b in zip(origin, goal, strict=True))
    value = origin + (goal - origin) * share
    if field is None:
        return value
    if isinstance(field.check, Range):
        return min(max(value, field.check.low), field.check.high)
    return round(origin + (goal - origin) * min(share, 1.0)) if type(origin) is int else value
