"""The world of ledger_1.save: an energy account with its bars, while a block slides to rest."""

from stunecs import Box, Collider, Mass, Position, Velocity


def play(world):
    world.spawn(Position(0, -0.6), Collider(Box(20, 1)))
    block = world.spawn(Position(0, 0), Velocity(4, 0), Mass(1), Collider(Box(1, 0.2)))
    world.energy_bars()
    world.run(seconds=0.4)
    world.forces, world.so_far = world.forces_on(block), world.energy()
