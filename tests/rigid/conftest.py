from contextlib import ExitStack
from pathlib import Path

import pytest

from stunecs import Box, Circle, Collider, Mass, Position, Rotation, Velocity, World


class Scene(World):
    """A world with short ways to say the usual things. `scale` multiplies lengths and gravity."""

    def __init__(self, gravity=(0, -9.8), scale=1.0, **options):
        super().__init__((gravity[0] * scale, gravity[1] * scale), **options)
        self.scale = scale

    def body(self, shape, x, y, *more, mass=1.0, v=(0, 0), angle=0.0, **material):
        """With no mass it is immovable, or kinematic if it has a velocity."""
        k = self.scale
        parts = [Position(x * k, y * k), Rotation(angle), Collider(shape, **material), *more]
        parts += [Mass(mass)] if mass else []
        parts += [Velocity(v[0] * k, v[1] * k)] if mass or any(v) else []
        return self.spawn(*parts)

    def ball(self, x, y, r, *more, **options):
        return self.body(Circle(r * self.scale), x, y, *more, **options)

    def box(self, x, y, width=1.0, height=1.0, *more, **options):
        return self.body(Box(width * self.scale, height * self.scale), x, y, *more, **options)

    def wall(self, x, y, width, height, *more, **options):
        return self.box(x, y, width, height, *more, mass=None, **options)

    def floor(self, **options):
        return self.wall(0, -0.5, 400, 1, **options)

    def room(self, half, thickness=0.5, **options):
        out, long = half + thickness / 2, 2 * (half + thickness)
        for side in (-out, out):
            self.wall(side, 0, thickness, long, **options)
            self.wall(0, side, long, thickness, **options)

    def at(self, entity):
        return self.get(entity, Position) / self.scale

    def v(self, entity):
        return self.get(entity, Velocity) / self.scale

    def watch(self, seconds, measure):
        """`measure()` after each step."""
        return [self.step() or measure() for _ in range(round(seconds / self.dt))]


def _maker(**defaults):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Scene(**defaults | options))


@pytest.fixture
def make():
    """Makes worlds at the default settings."""
    yield from _maker()


@pytest.fixture(
    params=[(1, False), (1, True), (0.05, True), (100, False)],
    ids=["awake", "sleepy", "tiny", "huge"],
)
def scene(request):
    """Makes worlds at each scale, with and without sleep."""
    yield from _maker(scale=request.param[0], sleep=request.param[1])


@pytest.fixture(params=["semi_implicit", "euler", "verlet", "rk4"])
def integrator(request):
    return request.param


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.kernels)
