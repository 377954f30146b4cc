import pytest

from stunecs import Position, Velocity


@pytest.fixture(params=["small", "dense", "sparse"])
def spawn(request, world):
    """`world.spawn`, in a world laid out to take each of the step's ways through the rows."""

    def among_scenery(*components):
        world.spawn_many(Position(3, 4), count=400 if request.param == "sparse" else 2)
        return world.spawn(*components)

    if request.param == "small":
        return world.spawn
    world.spawn_many(Velocity(1, 0), count=600 if request.param == "dense" else 1)
    world.spawn_many(Position(), count=200)
    return among_scenery


@pytest.fixture(params=["semi_implicit", "euler", "verlet", "rk4"])
def integrator(request, world):
    world.integrator = request.param
    return request.param
