"""The world of cellar_1.save: a crouching character, and a ghost that plays cellar_1.replay.

`write` made the two, in this folder. They are never written again.
"""

from stunecs import Box, Capsule, Character, Collider, Mass, Playback, Position, Velocity, World

TALL = Capsule(0.6, 1.8, offset=(0, 0.9))


def fall():
    world = World(gravity=(0, -10))
    world.spawn(Mass(1))
    return world


def play(world):
    """It dashes along under a beam, and wants to stand up."""
    world.spawn(Position(0, -0.5), Collider(Box(40, 1)))
    world.spawn(Position(0, 1.5), Collider(Box(4, 1)))
    legs = Character(crouch=True, crouch_shape=Box(0.6, 0.8, offset=(0, 0.4)))
    world.spawn(legs, velocity := Velocity(), Collider(TALL))
    world.ghost = Playback(fall, "cellar_1.replay", check=False)
    world.ghost.seek(30)
    world.run(seconds=0.1)
    legs.crouch, legs.coast, velocity.x = False, 0.5, 10
    world.step()


def write():
    with fall() as world, world.record_input("cellar_1.replay"):
        world.run(seconds=1)
    with World() as world:
        play(world)
        world.save("cellar_1.save")
