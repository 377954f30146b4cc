"""One force on one body, with no world to set up."""

from collections.abc import Callable, Iterable
from copy import copy

from numpy.typing import ArrayLike

from ..dynamics import Bodies, ForceProcessor, Mass, Position
from ..dynamics.force_accumulation import blaming, bodies_of, checked
from ..dynamics.motion import Motion
from ..ecs import InvalidValueError, Vec2
from ..ecs.checks import finite
from ..ecs.fields import Array
from ..forces import perpendicular
from ..world import World


def evaluate_force(
    force: ForceProcessor | Callable[[Bodies], ArrayLike],
    *components: object,
    others: Iterable[Iterable[object]] = (),
    time: float = 0.0,
) -> Vec2:
    """The newtons that `force` puts on a body with `components`, damping and turning included.

    The body has 1 kg unless you give it a `Mass`. `others` lists the components of further
    entities. The force is also tried on three or more bodies, since one body hides most
    mistakes in array shapes.

    >>> from stunecs import Drag, Velocity
    >>> evaluate_force(Drag(quadratic=0.5), Velocity(0, -4))
    Vec2(x=0.0, y=8.0)
    """
    time = finite("time", time)
    if not any(isinstance(component, Mass) for component in components):
        components += (Mass(),)
    with World() as world:
        body = world.spawn(*map(copy, components))
        for other in others:
            world.spawn(*map(copy, other))
        processor = force if isinstance(force, ForceProcessor) else world.add_force(force)
        bodies = _bodies(world, processor, time)
        if body not in bodies.entities:
            needs = " and ".join(kind.__name__ for kind in processor.requires) or "Mass"
            raise InvalidValueError(f"{processor.name} acts only on dynamic bodies with {needs}")
        result = Vec2(*_total(processor, bodies)[0].tolist())

        for apart in (1e-3, 2e-3):  # on one spot, a force between bodies could divide by zero
            position = world.get(world.spawn(*map(copy, components)), Position)
            position += Vec2(0.6, 0.8) * apart * max(position.length, 1.0)
        _total(processor, _bodies(world, processor, time))
        return result


def _bodies(world: World, processor: ForceProcessor, time: float) -> Bodies:
    Motion.of(world).refresh()
    return bodies_of(processor, Motion.of(world), time, world.dt)


def _total(processor: ForceProcessor, bodies: Bodies) -> Array:
    with blaming(processor, bodies):
        force = checked("force", processor.force(bodies), 2, bodies).T
        rate, toward = processor.damping(bodies)
        slip = checked("damping velocity", toward, 2, bodies).T - bodies.velocity
        damping = checked("damping rate", rate, 1, bodies).T * slip
        turning = checked("turning rate", processor.turning(bodies), 1, bodies).T
        checked("torque", processor.torque(bodies), 1, bodies)
        checked("potential", processor.potential(bodies), 1, bodies)
    total: Array = force + bodies.mass * (damping + turning * perpendicular(bodies.velocity))
    return total
