"""Takes the fields of any component smoothly to new values."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from numbers import Real
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from ...ecs.checks import Range, finite, vector
from ...ecs.component import Component, values_of
from ...ecs.declarations import listed_as, present_name, saved_as, world_processor
from ...ecs.errors import InvalidTypeError, InvalidValueError, NotFoundError, suggestion
from ...ecs.processor import TickingProcessor
from ...ecs.resources import InternalResource, Resource, table_of
from ...ecs.scope import rows_in_play
from ...ecs.vector import Vec2
from ...history.container import require
from ...portable import cos, exp
from ..fields import Size, field_of
from ..graphics.camera import Camera
from ..graphics.colors import from_bytes
from .timers import ROUNDING, AdvanceClocks, Callback, as_call_or_none

if TYPE_CHECKING:
    from ...world import World


def _back(t: float) -> float:
    """Overshoots by a tenth."""
    return 1 + (t - 1) * (t - 1) * (2.7 * t - 1)


def _elastic(t: float) -> float:
    return 1 - (1 - t) * exp(-5 * t) * cos(7 * math.pi * t)


def _bounce(t: float) -> float:
    """A ball that keeps half its speed: a fall of 1, then flights of 1, 1/2 and 1/4 as long."""
    t *= 2.75
    for apex, half in ((0.0, 1.0), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)):
        if t <= apex + half:
            return 1 - half * half + (t - apex) * (t - apex)
    return 1.0


Ease: TypeAlias = Literal["linear", "in", "out", "in_out", "back", "elastic", "bounce"]

CURVES: dict[Ease, Callable[[float], float]] = {
    "linear": lambda t: t,
    "in": lambda t: t * t,
    "out": lambda t: t * (2 - t),
    "in_out": lambda t: t * t * (3 - 2 * t),
    "back": _back,
    "elastic": _elastic,
    "bounce": _bounce,
}


def known_curve(label: str, name: Any) -> Ease:
    if not isinstance(name, str) or name not in CURVES:
        # Other libraries say "ease_in" or "easeInOut".
        hint = suggestion(str(name).lower().removeprefix("ease").lstrip("_-"), CURVES)
        raise InvalidValueError(f"{label}: unknown curve {name!r}{hint}")
    return name


@saved_as("Tween")
class Tween(Component):
    """What `world.tween` spawns. Each track is a field's name, its start and its goal."""

    target: int
    """An entity, or 0 for a resource."""
    kind: type
    tracks: tuple[tuple[str, Any, Any], ...]
    seconds: Size
    ease: Annotated[Ease, known_curve]
    loop: bool
    then: Annotated[Callback | None, as_call_or_none]
    elapsed: float = 0.0
    delay: Size = 0.0

    @classmethod
    def _prepare(cls, world: World) -> None:
        world.add_processor(AdvanceClocks(Tween))

    def _check_loaded(self, world: World) -> None:
        require(not any(name.startswith("__") for name, *_ in self.tracks), "a tween")
        self.tracks = tuple((present_name(self.kind, n), a, b) for n, a, b in self.tracks)


def subject_of(world: World, entity: int | None, kind: Any) -> Any:
    if entity is not None:
        return world.get(entity, kind)
    if not (isinstance(kind, type) and issubclass(kind, Resource)):
        raise InvalidTypeError(f"a tween with no entity takes a Resource class, not {kind!r}")
    return kind.of(world)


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


class TweensByTarget(InternalResource):
    """The rows of the tweens on each entity."""

    def __init__(self, world: World) -> None:
        self._table, self._changed = table_of(world), table_of(world).watch(Tween)
        self._target_of: dict[int, int] = {}
        self._rows: dict[int, set[int]] = {}

    def __getitem__(self, target: int) -> list[int]:
        tweens = self._table.store(Tween).objects
        for row in self._changed.take().tolist():
            if (old := self._target_of.pop(row, None)) is not None:
                self._rows[old].remove(row)
                if not self._rows[old]:
                    del self._rows[old]
            if tween := tweens[row]:
                self._target_of[row] = tween.target
                self._rows.setdefault(tween.target, set()).add(row)
        return sorted(self._rows.get(target, ()))


def start(world: World, tween: Tween) -> int:
    if not tween.delay:
        _take_over(world, tween)
    return world.spawn(tween)


def _take_over(world: World, tween: Tween) -> None:
    """Take its fields from the other tweens, and the camera from what it follows."""
    names, table = {name for name, _, _ in tween.tracks}, table_of(world)
    for row in TweensByTarget.of(world)[tween.target]:
        older = table.store(Tween).objects[row]
        if older.kind is tween.kind and not older.delay:
            older.tracks = tuple(track for track in older.tracks if track[0] not in names)
            if not older.tracks:
                world.despawn(int(table.entities[row]))
    if tween.kind is Camera and "position" in names:
        world.camera.follow(None)


def _end_delay(world: World, tween: Tween, subject: Any) -> None:
    tween.tracks = tracks_for(subject, {name: goal for name, _, goal in tween.tracks})
    _take_over(world, tween)
    tween.elapsed, tween.delay = max(tween.elapsed - tween.delay, 0.0), 0.0


@listed_as("AdvanceTweens")
@world_processor(joins_with=Tween)
class AdvanceTweens(TickingProcessor):
    """Writes each tween's fields, and ends those that are done or have lost their target."""

    def tick(self, world: World, dt: float) -> None:
        table, rows = table_of(world), rows_in_play(world, Tween)
        if not len(rows):
            return
        entities, store = table.entities[rows].tolist(), table.store(Tween)
        # Reading all fields in one call is several times as quick as reading each.
        version, fields = store.version, [values_of(store.objects[row]) for row in rows.tolist()]
        for entity, values in zip(entities, fields, strict=True):
            target, kind, tracks, seconds, ease, loop, _, elapsed, delay = values
            if store.version != version:  # an earlier callback may have ended or trimmed this one
                if not world.has(entity, Tween):
                    continue
                tracks = world.get(entity, Tween).tracks
            if not elapsed or elapsed < delay - ROUNDING * dt:
                continue
            try:
                component = subject_of(world, target or None, kind)
            except NotFoundError:
                world.despawn(entity)
                continue
            if delay:
                _end_delay(world, tween := world.get(entity, Tween), component)
                tracks, elapsed, version = tween.tracks, tween.elapsed, -1
            if not loop and elapsed >= seconds - ROUNDING * dt:
                arrive(world, entity)
                continue
            progress = abs(math.remainder(elapsed / seconds, 2)) if seconds else 1.0  # and back
            share = CURVES[ease](progress)
            for name, origin, goal in tracks:
                setattr(component, name, _between(component, name, origin, goal, share))


def arrive(world: World, entity: int) -> None:
    """End the tween on `entity`, with its fields at their goals."""
    tween = world.get(entity, Tween)
    component = subject_of(world, tween.target or None, tween.kind)
    for name, _, goal in tween.tracks:
        setattr(component, name, goal)
    world.despawn(entity)
    if then := as_call_or_none("then", tween.then):
        then(world)


def _are_colors(origin: tuple[Any, ...], goal: tuple[Any, ...]) -> bool:
    """They read back as four whole numbers, and one that can be seen has a number over 1."""
    parts = *origin, *goal
    return len(origin) == 4 and all(type(n) is int and n >= 0 for n in parts) and max(parts) > 1


def _between(component: Any, name: str, origin: Any, goal: Any, share: float) -> Any:
    """The value at `share` of the way. A curve that overshoots stays within what is allowed."""
    if isinstance(origin, Vec2):
        return origin + (goal - origin) * share
    if isinstance(origin, tuple):
        share = min(share, 1.0) if len(origin) > 2 else share  # colours have limits
        parts = tuple([a + (b - a) * share for a, b in zip(origin, goal, strict=True)])
        if max(parts, default=0) < 2 and _are_colors(origin, goal):
            return from_bytes(parts)  # or the end of a fade would be read as fractions
        return parts
    value, field = origin + (goal - origin) * share, field_of(component.__class__, name)
    if field is None:
        try:
            setattr(component, name, value)
        except InvalidValueError:  # a resource's setting, such as a zoom
            return goal
        return value
    if isinstance(limits := field.check, Range):
        return limits.low if value < limits.low else limits.high if value > limits.high else value
    return round(origin + (goal - origin) * min(share, 1.0)) if type(origin) is int else value
