import numpy as np
import pytest

from stunecs import (
    Component,
    InvalidValueError,
    Mass,
    NotFoundError,
    Position,
    Vec2,
    Velocity,
    World,
)


class Cell(Component):
    heat: float = 0.0
    age: int = 0
    alive: bool = True
    flow: Vec2 = Vec2(0, 0)


@pytest.fixture
def cells(world):
    """Three entities whose rows are neither adjacent nor in entity order."""
    fillers = world.spawn_many(Position(), count=6)
    for filler in fillers[::2]:
        world.despawn(filler)
    return [world.spawn(Position(i, 0), Mass(1), Cell(heat=i)) for i in range(3)]


def test_arrays_are_in_entity_order_and_shaped_to_broadcast(world, cells):
    bodies = world.arrays(Cell)
    assert bodies.entities.tolist() == cells
    assert bodies[Cell].heat.tolist() == bodies.x.tolist() == [[0], [1], [2]]
    assert bodies[Cell].flow.shape == bodies.velocity.shape == (len(bodies), 2)
    assert (bodies[Cell].age.dtype, bodies[Cell].alive.dtype) == (np.int64, bool)


def test_outside_a_with_block_they_are_read_only(world, cells):
    with pytest.raises(ValueError, match="read-only"):
        world.arrays(Cell).position[0] = 1
    with pytest.raises(InvalidValueError, match=r"with world\.arrays"):
        world.arrays(Cell)[Cell].heat = 1


def test_a_with_block_stores_every_kind_of_write(world, cells):
    with world.arrays(Cell) as bodies:
        bodies.position += (0, 5)
        bodies.vx[bodies.x > 1] = 7
        bodies.mass = [1, 2, 4]
        bodies[Cell].age += 1
        bodies[Cell].alive = bodies[Cell].heat < 2
        bodies[Cell].flow = bodies.position
    last = cells[-1]
    assert world.get(last, Cell) == Cell(2, 1, False, Vec2(2, 5))
    world.apply_force(last, (4, 0))
    world.step(1)
    assert world.get(last, Velocity) == (8, -9.8)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda bodies: setattr(bodies, "mass", [1, 0, 1]), "Mass.value"),
        (lambda bodies: setattr(bodies, "vy", np.nan), "Velocity.y"),
        (lambda bodies: setattr(bodies[Cell], "age", 0.5), "Cell.age"),
        (lambda bodies: setattr(bodies, "velocity", np.ones((4, 2))), "velocity"),
        (lambda bodies: int("mistake"), "mistake"),
    ],
)
def test_a_failed_block_stores_nothing(world, cells, write, message):
    with pytest.raises(ValueError, match=message), world.arrays(Cell) as bodies:  # noqa: PT012
        bodies.position += 1
        write(bodies)
    assert world.get(cells[0], Position) == (0, 0)


def test_the_world_may_change_inside_a_block(world, cells):
    with world.arrays(Cell) as bodies:
        bodies.x += 10
        world.get(cells[1], Position).y = 3
        world.despawn(cells[0])
        heir = world.spawn(Position(-1, -1), Cell())
        world.spawn_many(Position(), count=500)
    assert world.get(heir, Position) == (-1, -1)
    assert world.get(cells[1], Position) == (11, 3)


def test_an_empty_query_is_no_error(world):
    with world.arrays(Cell, Mass) as bodies:
        bodies.velocity *= bodies[Cell].heat * bodies.speed
    assert bodies.position.shape == (0, 2)


def test_missing_components_and_fields_are_named(world, cells):
    with pytest.raises(NotFoundError, match="Cell"):
        world.arrays(Position)[Cell]
    with pytest.raises(AttributeError, match="did you mean 'heat'"):
        _ = world.arrays(Cell)[Cell].hot
    with pytest.raises(AttributeError, match="velocty"), world.arrays(Cell) as bodies:
        bodies.velocty = (1, 0)


def test_arrays_can_be_read_after_their_world_is_closed():
    with World() as world:
        world.spawn(Position(1, 2), Mass(3))
        bodies = world.arrays(Mass)
    assert (bodies.position.tolist(), bodies[Mass].value.tolist()) == ([[1, 2]], [[3]])
