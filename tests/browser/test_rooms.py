import pytest

pytestmark = pytest.mark.browser

ROOMS = """
from stunecs import *

def build():
    world = World(gravity=(0, 0))
    world.camera.ambient = "#444"
    world.spawn(Collider(Chain([(0, 1), (0, 4), (-6, 4), (-6, -4), (0, -4), (0, 0)])))
    world.spawn(Position(3, 0.3), Rotation(0.4), Collider(Box(0.1, 3)))
    world.spawn(grid := NavGrid((-7, -5, 9, 5), 0.5, radius=0.2))
    for n in range(9):
        world.spawn(Position(-1 - n % 3, n // 3 - 1), Mass(1), Collider(Circle(0.3)))
    world.add_processor(FlowField(world.spawn(Position(3.2, 0.3), Light(8)), speed=3))
    world.spawn(Position(7, 0), Character(crouch=True, move=(-1, 0)), Collider(Capsule(0.6, 1.8)))
    door = world.spawn(Position(0, 0.5), Collider(Box(0.2, 1)))
    world.after(0.5, World.despawn, door)
    world.run(seconds=3)
    world.notes = [
        world.arrays(Position).position.tolist(),
        [[*corner] for corner in grid.path((-0.01, 3), (0.01, 3))],
        [*grid.nearest_reachable((5, 0), (50, 50))],
    ]
    return world
"""


def test_ways_and_a_crowd_have_the_same_bits_in_a_page(visit):
    exec(ROOMS, names := {})
    with names["build"]() as world:
        notes = world.notes
    visitor = visit(ROOMS)
    visitor.frames()
    assert visitor.ask("world.notes") == notes
