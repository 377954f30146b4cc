import pytest


@pytest.fixture
def space(world):
    """A world without uniform gravity."""
    world.gravity = (0, 0)
    return world


@pytest.fixture(params=["semi_implicit", "euler", "verlet", "rk4"])
def integrator(request, world):
    world.integrator = request.param
    return request.param
