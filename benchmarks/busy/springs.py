"""A hinge with a spring back to the angle at which it was made, the same in every engine."""

import math
from functools import cache
from typing import Any, NamedTuple

import stunecs

from ..engines import Body, Box2D3, Drive, Engine, Pymunk, filled


class Spring(NamedTuple):
    """In Box2D's terms, which are relative to the inertia of the two bodies."""

    hertz: float
    damping_ratio: float

    def coefficients(self, a: Body, b: Body) -> tuple[float, float]:
        """Its stiffness in N m/rad and its damping in N m s/rad."""
        inertia = 1 / sum(1 / _inertia(body._replace(x=0, y=0)) for body in (a, b))
        rate = math.tau * self.hertz
        return inertia * rate**2, 2 * inertia * self.damping_ratio * rate


@cache
def _inertia(body: Body) -> float:
    with filled(Box2D3, []) as engine:
        return engine.add(body).rotational_inertia()


def add_sprung_hinge(
    engine: Engine, ends: list[tuple[Any, Body]], at: complex, drive: Drive, spring: Spring
) -> None:
    """`ends` are the handle and the description of each body. `drive` must have limits."""
    (a, body_a), (b, body_b) = ends
    stiffness, damping = spring.coefficients(body_a, body_b)
    point, (lower, upper) = (at.real, at.imag), drive.limits
    if isinstance(engine, Box2D3):
        engine.world.create_revolute_joint(
            body_a=a,
            body_b=b,
            local_anchor_a=a.local_point(point),
            local_anchor_b=b.local_point(point),
            enable_limit=True,
            lower_angle=lower,
            upper_angle=upper,
            enable_motor=True,
            motor_speed=drive.speed,
            max_motor_torque=drive.torque,
            enable_spring=True,
            **spring._asdict(),
        )
    elif isinstance(engine, Pymunk):
        import pymunk

        engine.hinge(a, b, at, drive)
        engine.world.add(pymunk.DampedRotarySpring(a, b, 0.0, stiffness, damping))
    else:
        motor = {"motor_speed": drive.speed, "max_torque": drive.torque}
        sprung = {"stiffness": stiffness, "damping": damping}
        engine.world.spawn(
            stunecs.HingeJoint(a, b, point, lower=lower, upper=upper, **motor, **sprung)
        )
