"""The world of springs_1.save: springs at offsets, one of them stiff enough for substeps."""

from stunecs import AngularVelocity, Inertia, Mass, Position, Spring, SpringTo, World


def build():
    return World((0, 0))


def play(world):
    spins = Inertia(1), AngularVelocity()
    bar = world.spawn(Position(0.01, 0), Mass(1), *spins, SpringTo((1, 0), 1e5, offset=(1, 0)))
    hook = world.spawn(Position(-3, 0))
    world.spawn(Spring(hook, bar, 2, length=1, offset_a=(1, 0), offset_b=(-1, 0)))
    world.run(seconds=0.1)
