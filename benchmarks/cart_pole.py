"""The smallest control task: a push on a cart, one step, and four numbers read back."""

from collections.abc import Callable, Iterator

from stunecs import (
    AngularVelocity,
    Box,
    Collider,
    HingeJoint,
    Mass,
    Position,
    Rotation,
    SliderJoint,
    Velocity,
    World,
)

from .harness import Row, Target

Steps = Iterator[Callable[[], object]]

DT = 1 / 50
TILT = 0.02


def _push(x: float, speed: float, angle: float, spin: float) -> float:
    """Newtons that keep the pole up and the cart near the middle."""
    return 10.0 if 0.1 * x + 0.3 * speed - 5 * angle - spin > 0 else -10.0


def _ours() -> Steps:
    with World(dt=DT, sleep=False) as world:
        rail = world.spawn(Position(0, 0))
        cart = world.spawn(Position(0, 0), Mass(1), Collider(Box(0.5, 0.3)))
        pole = world.spawn(Position(0, 0.5), Rotation(TILT), Mass(0.1), Collider(Box(0.1, 1)))
        world.spawn(SliderJoint(rail, cart))
        world.spawn(HingeJoint(cart, pole, (0, 0)))
        place, velocity = world.get(cart, Position), world.get(cart, Velocity)
        lean, spin = world.get(pole, Rotation), world.get(pole, AngularVelocity)

        def step() -> None:
            world.apply_force(cart, (_push(place.x, velocity.x, lean.angle, spin.rate), 0.0))
            world.step()

        yield step
        assert abs(lean.angle) < 0.2, "the pole fell"


def _box2d() -> Steps:
    import pyb2d3 as b2

    world = b2.World(gravity=(0, -9.8))
    rail = world.create_static_body()
    cart = world.create_dynamic_body(enable_sleep=False)
    cart.create_shape(b2.shape_def(density=1 / 0.15), b2.box(0.25, 0.15))
    pole = world.create_dynamic_body(position=(0, 0.5), rotation=TILT, enable_sleep=False)
    pole.create_shape(b2.shape_def(density=1), b2.box(0.05, 0.5))
    world.create_prismatic_joint(body_a=rail, body_b=cart, local_axis_a=(1, 0))
    world.create_revolute_joint(body_a=cart, body_b=pole, local_anchor_b=pole.local_point((0, 0)))

    def step() -> None:
        state = cart.position[0], cart.linear_velocity[0], pole.angle, pole.angular_velocity
        cart.apply_force_to_center((_push(*state), 0.0), True)
        world.step(DT, 4)

    yield step
    assert abs(pole.angle) < 0.2, "the pole fell"


ROWS = [
    Row(
        "cart-pole",
        "a cart-pole's push, step and four reads",
        {"stunecs": _ours, "Box2D 3": _box2d},
        [Target("Box2D 3", must=1 / 3, goal=1 / 1.5)],
        rounds=20,
        burst=200,
    )
]
