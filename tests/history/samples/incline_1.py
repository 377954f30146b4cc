"""The world of incline_1.save: static friction, and the solver's state of release 0.3.0."""

from stunecs import Box, Collider, Fixture, Mass, Position, Rotation, Vec2

ANGLE = 0.4  # its tangent lies between the two frictions


def fill(world):
    rough = Fixture(Box(20, 1), friction=0.2, static_friction=0.6)
    world.spawn(Position(0, 0), Rotation(ANGLE), Collider(rough))
    block = Collider(Box(1, 1), friction=0.2, static_friction=0.6)
    world.spawn(Position(*Vec2(0, 1).rotated(ANGLE)), Rotation(ANGLE), Mass(1), block)
