"""A force by itself, with no world to set up."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np

from ..dynamics import Bodies, ForceProcessor, Mass, Position, Rotation
from ..dynamics.force_evaluation import (
    blaming,
    bodies_of,
    checked,
    damping_of,
    evaluate,
    gives,
    potential_of,
)
from ..dynamics.force_processor import ForceFunction
from ..dynamics.motion import Motion
from ..ecs import InvalidValueError, Vec2
from ..ecs.checks import finite, positive
from ..ecs.fields import Array
from ..forces import perpendicular
from ..world import World


def evaluate_force(
    force: ForceProcessor | ForceFunction,
    *components: object,
    others: Iterable[Iterable[object]] = (),
    time: float = 0.0,
) -> Vec2:
    """The newtons that `force` puts on a body with `components`, damping and turning included.

    The body has 1 kg unless you give it a `Mass`. `others` lists the components of further
    entities, and `time` is `bodies.time`. Raises `InvalidValueError` if the body lacks what the
    force requires. The force is also tried on three or more bodies, since one body hides most
    mistakes in array shapes.

    >>> from stunecs import Drag, Velocity
    >>> evaluate_force(Drag(quadratic=0.5), Velocity(0, -4))
    Vec2(x=0.0, y=8.0)
    """
    return Vec2(*_on_one_body(force, components, others, time)[:2])


def evaluate_torque(
    force: ForceProcessor | ForceFunction,
    *components: object,
    others: Iterable[Iterable[object]] = (),
    time: float = 0.0,
) -> float:
    """The newton-metres that `force` puts on a body, about its centre of mass.

    `components`, `others` and `time` are as for `evaluate_force`.

    >>> from stunecs import ForceAt
    >>> evaluate_torque(lambda bodies: ForceAt((0, 3), bodies.position + (2, 0)))
    6.0
    """
    return _on_one_body(force, components, others, time)[2]


def _on_one_body(force: Any, components: tuple[Any, ...], others: Any, time: float) -> list[float]:
    time = finite("time", time)
    with _scene(force, [components], others) as (world, processor):
        result: list[float] = _total(processor, _bodies(world, processor, time))[0].tolist()
        for apart in (1e-3, 2e-3):  # on one spot, a force between bodies could divide by zero
            position = world.get(_spawn_body(world, components), Position)
            position += Vec2(0.6, 0.8) * apart * max(position.length, 1.0)
        _total(processor, _bodies(world, processor, time))
        return result


def assert_force(
    force: ForceProcessor | ForceFunction,
    *bodies: Iterable[object],
    others: Iterable[Iterable[object]] = (),
    mutual: bool = False,
    rel: float = 1e-5,
) -> None:
    """Check that `force` and its torque are minus the gradient of its potential, if it has one.

    Each of `bodies` lists one body's components, and each of `others` those of a further entity.
    With `mutual`, also check that the forces between them are equal and opposite, and have no net
    torque. `rel` is a share of the largest force. Raises `InvalidValueError` if there is nothing to
    check. A force that is zero on all of them fails.
    """
    rel = positive("rel", rel)
    with _scene(force, bodies, others) as (world, processor):
        if not (bodies and (mutual or gives(processor, "potential"))):
            raise InvalidValueError("assert_force needs bodies, and a potential or mutual=True")
        found = _bodies(world, processor, 0.0)
        loads, entities = _undamped(processor, found), found.entities.tolist()
        centres = found.center_of_mass - found.center_of_mass.mean(axis=0)
        size = _size_of(world, found)
        largest = np.abs(loads / (1, 1, size)).max()
        if not largest:
            raise AssertionError(
                f"{processor.name} is zero on all these bodies, which shows nothing"
            )
        allowed = rel * largest * np.array([1, 1, size])
        for entity, load in (
            zip(entities, loads, strict=True) if gives(processor, "potential") else ()
        ):
            slopes = np.array(
                [_slope(world, processor, entity, k, size, load[k]) for k in range(3)]
            )
            if (np.abs(slopes - load) > allowed).any():
                raise AssertionError(
                    f"{processor.name} gives body {entities.index(entity)} {_shown(load)}, "
                    f"but its potential asks for {_shown(slopes)}"
                )
        net = loads.sum(axis=0) + (0, 0, (perpendicular(centres) * loads[:, :2]).sum())
        if mutual and (np.abs(net) > allowed).any():
            raise AssertionError(
                f"{processor.name} is not equal and opposite: it sums to {_shown(net)}"
            )


def _shown(load: Array) -> str:
    return "the force ({:.6g}, {:.6g}) and the torque {:.6g}".format(*load + 0.0)


def _size_of(world: World, bodies: Bodies) -> float:
    """A length that is typical of the scene, whatever its scale."""
    places = world.arrays(Position).position
    spread = np.ptp(places, axis=0).max() or np.abs(places).max()
    return float(spread or np.sqrt(bodies.inertia / bodies.mass).max() or 1.0)


def _slope(
    world: World, processor: ForceProcessor, entity: int, axis: int, size: float, claimed: float
) -> float:
    """Minus the potential's derivative along x, y or the angle. No one width suits every force."""
    if not world.has(entity, Rotation):
        world.add(entity, Rotation())
    motion = Motion.of(world)
    position, rotation = world.get(entity, Position), world.get(entity, Rotation)
    start, angle = Vec2(*position), rotation.angle
    arm = motion.centre_of_mass(motion.table.row_of[entity]) - start

    def energy(shift: float) -> float:
        turn = shift / size * (axis == 2)
        rotation.angle = angle + turn
        position.set(start + arm - arm.rotated(turn) + (shift * (axis == 0), shift * (axis == 1)))
        return potential_of(processor, motion)

    widths = size * np.array([1e-4, 1e-5, 1e-6, 1e-7, 1e-8])
    slopes = [(energy(-h) - energy(h)) / (2 * h) * (size if axis == 2 else 1) for h in widths]
    rotation.angle = angle
    position.set(start)
    return float(min(slopes, key=lambda slope: abs(slope - claimed)))


@contextmanager
def _scene(force: Any, bodies: Any, others: Any) -> Iterator[tuple[World, ForceProcessor]]:
    with World() as world:
        entities = [_spawn_body(world, tuple(components)) for components in bodies]
        for other in others:
            world.spawn(*map(copy, other))
        processor = force if isinstance(force, ForceProcessor) else world.add_force(force)
        if not np.isin(entities, _bodies(world, processor, 0.0).entities).all():
            needs = " and ".join(kind.__name__ for kind in processor.requires) or "Mass"
            raise InvalidValueError(f"{processor.name} acts only on dynamic bodies with {needs}")
        yield world, processor


def _spawn_body(world: World, components: tuple[Any, ...]) -> int:
    has_mass = any(isinstance(component, Mass) for component in components)
    return world.spawn(*map(copy, components), *[Mass()] * (not has_mass))


def _bodies(world: World, processor: ForceProcessor, time: float) -> Bodies:
    Motion.of(world).refresh()
    return bodies_of(processor, Motion.of(world), time, world.dt)


def _undamped(processor: ForceProcessor, bodies: Bodies) -> Array:
    """(n, 3): the forces and the torques."""
    loads = np.zeros((3, len(bodies)))
    with blaming(processor, bodies):
        force, torque = evaluate(processor, bodies)
        checked("potential", processor.potential(bodies), 1, bodies)
    loads[:2], loads[2:] = (0.0 if part is None else part for part in (force, torque))
    return loads.T


def _total(processor: ForceProcessor, bodies: Bodies) -> Array:
    loads = _undamped(processor, bodies)
    with blaming(processor, bodies):
        rate, toward, spin_rate = damping_of(processor, bodies)
        turning = checked("turning rate", processor.turning(bodies), 1, bodies).T
    damping = rate.T * (toward.T - bodies.velocity)
    loads[:, :2] += bodies.mass * (damping + turning * perpendicular(bodies.velocity))
    if spin_rate is not None:
        loads[:, 2:] -= bodies.inertia * spin_rate.T * bodies.angular_velocity
    return loads
