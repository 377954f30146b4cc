"""What release 0.2.0 added to format 1, with no field at its default. Files name this code."""

import stunecs as s

BLADE = s.Fixture(
    s.Box(1, 0.2, offset=(0, 0.5)),
    friction=0.1,
    restitution=0.2,
    sensor=False,
    one_way=False,
    rolling_resistance=0.3,
    surface_speed=0.4,
    layer=3,
    mask=7,
    relative_density=2,
)


class Findings:
    def __init__(self, *things):
        self.things = things


def workshop(world):
    world.tolerance, world.integrator = 1e-6, "adaptive"
    a, b, c, d = (
        world.spawn(s.Position(x, 0), s.Density(2), s.Collider([s.Circle(0.4), BLADE], group=5))
        for x in (0, 2, 4, 6)
    )
    world.add(a, s.GravityScale(0.5), s.Charge(1))
    tied = {"offset_a": (0.1, 0), "offset_b": (0, 0.1), "break_force": 1e6}
    world.spawn(s.PulleyJoint(a, b, (0, 5), (2, 5), ratio=2, length=16, collide=False, **tied))
    world.spawn(s.GearJoint(b, c, 3, break_torque=1e5, collide=True, **tied))
    world.spawn(s.RackJoint(c, d, 2, axis=(0, 1), break_force=1e6, collide=True))
    world.spawn(s.WrapAround((-50, -40, 50, 40)))
    world.spawn(Findings(world.raycast((0, 3), (0, 0)), world.raycast_many((0, 3), [(0, 0)])))
    world.add_processor(s.Drag(angular=0.5))
    world.add_processor(s.Coulomb(2, softening=0.1))
    world.add_processor(s.Liquid(-1, density=3, drag=2, flow=(1, 0), requires=(s.Charge,)))
