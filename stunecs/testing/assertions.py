"""Assertions that hold at every step of a run, and say where they first fail."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..dynamics import Mass, Position
from ..ecs import Component, InvalidTypeError, InvalidValueError, StateError
from ..ecs.checks import non_negative, positive
from ..ecs.component import values_of
from ..ecs.fields import Array
from ..ecs.processor import name_of
from ..world import World


class _Default(float):
    """Tells a tolerance that was left out from the same number given."""


_TIGHT = _Default(1e-9)
_ROUNDING = 1e-12
_LOOSEST = 1e-6  # the most that a default tolerance may be, as a share of what it bounds


def assert_trajectory(
    world: World,
    entity: int,
    expected: Callable[[float], ArrayLike],
    *,
    seconds: float,
    within: float = _TIGHT,
    of: type[Component] = Position,
) -> None:
    """Run `world` for `seconds`, checking that `entity` stays `within` of `expected(world.time)`.

    `of` is the component to compare: `Velocity`, `Rotation` or any other made of numbers. The
    default `within` shrinks for a path so small that it would allow anything. Raises `StateError`
    if the world is not enabled.

    >>> from stunecs import Velocity
    >>> with World() as world:
    ...     ball = world.spawn(Position(0, 0), Velocity(2, 0))
    ...     assert_trajectory(world, ball, lambda t: (2 * t, 0), seconds=1)
    """
    __tracebackhide__ = True
    is_default, within = within is _TIGHT, non_negative("within", within)
    worst, extent = (0.0, ""), 0.0
    for moment in _moments(world, seconds):
        if not world.has(entity, of):
            raise AssertionError(f"{moment}: entity {entity} is gone or has no {of.__name__}")
        found, wanted = _numbers(world.get(entity, of)), _numbers(expected(world.time))
        if not (error := _distance(found, wanted)) <= within:
            raise AssertionError(
                f"{moment}: entity {entity} has {of.__name__} {_text(found)}, not "
                f"{_text(wanted)}: off by {error:.3g}, where {within:.3g} is allowed"
                f"{_forces(world, entity)}"
            )
        worst, extent = max(worst, (error, moment)), max(extent, float(np.linalg.norm(wanted)))
    if is_default and worst[0] > _LOOSEST * extent > 0:
        raise AssertionError(
            f"{worst[1]}: entity {entity} has its {of.__name__} off by {worst[0]:.3g}, where "
            f"the expected values reach only {extent:.3g}; give `within` if that is meant"
        )


def assert_conserved(
    world: World,
    quantity: Callable[[World], ArrayLike],
    *,
    seconds: float,
    rel: float = _TIGHT,
    within: float = _TIGHT,
) -> None:
    """Run `world` for `seconds`, checking that `quantity(world)` keeps its first value.

    It may be off by the share `rel` of that value or by `within`, whichever is more. If you give
    `rel` alone, `within` counts only for a quantity that starts at zero. Raises `StateError` if the
    world is not enabled.

    >>> from stunecs import Mass, Velocity
    >>> with World(integrator="verlet") as world:
    ...     ball = world.spawn(Mass(1), Velocity(3, 4))
    ...     assert_conserved(world, lambda world: world.energy().total, seconds=1)
    """
    __tracebackhide__ = True
    first = _numbers(quantity(world))
    size = float(np.linalg.norm(first))
    if within is _TIGHT and size > _rounding_error(world):
        within = min(within, _LOOSEST * size) if rel is _TIGHT else 0.0
    allowed = max(non_negative("rel", rel) * size, non_negative("within", within))
    name = name_of(quantity)
    for moment in _moments(world, seconds):
        found = _numbers(quantity(world))
        if not (error := _distance(found, first)) <= allowed:
            raise AssertionError(
                f"{moment}: {name} is {_text(found)}, but began as {_text(first)}: "
                f"off by {error:.3g}, where {allowed:.3g} is allowed{_suspect(world)}"
            )


def _rounding_error(world: World) -> float:
    """Under this, a sum over the bodies, such as of opposite momenta, is zero but for rounding."""
    bodies = world.arrays(Mass)
    momenta = bodies.mass * bodies.speed
    return _ROUNDING * float(min(momenta.sum(), (momenta * bodies.speed).sum()))


def _moments(world: World, seconds: float) -> Iterator[str]:
    """Steps the world, and names the start and the end of each step."""
    steps = round(positive("seconds", seconds) / world.dt)
    if not steps:
        raise InvalidValueError(f"seconds = {seconds} is less than one step, so nothing is checked")
    if not world.enabled:
        raise StateError("the world is not enabled, so nothing would be checked")
    for step in range(steps + 1):
        if step:
            world.step()
        yield f"step {step}, t = {world.time:.6g} s"


def _numbers(value: Any) -> Array:
    parts = values_of(value) if isinstance(value, Component) else [value]
    try:
        return np.hstack([np.ravel(part) for part in parts]).astype(float)
    except (TypeError, ValueError):
        raise InvalidTypeError(f"expected a number or several, not {value!r}") from None


def _distance(found: Array, wanted: Array) -> float:
    if found.shape != wanted.shape:
        raise InvalidValueError(f"cannot compare {_text(found)} with {_text(wanted)}")
    return float(np.linalg.norm(found - wanted))


def _text(numbers: ArrayLike) -> str:
    parts = [f"{number:.9g}" for number in np.ravel(numbers)]
    listed = ", ".join(parts if len(parts) <= 8 else [*parts[:6], "..."])
    return listed if len(parts) == 1 else f"({listed})"


def _forces(world: World, entity: int) -> str:
    forces = [f"{name} {_text(force)}" for name, force in world.forces_on(entity).items()]
    return f"\nforces on entity {entity} in that step: {', '.join(forces)}" if forces else ""


def _suspect(world: World) -> str:
    """Names the body that took the largest net force: the likeliest place to start looking."""
    pushes = {e: mass.value * world.acceleration(e).length for e, (mass,) in world.query(Mass)}
    if not any(pushes.values()):
        return ""
    entity = max(pushes, key=pushes.__getitem__)
    place = _text(tuple(world.get(entity, Position)))
    return f"\nentity {entity}, at {place}, was pushed hardest{_forces(world, entity)}"
