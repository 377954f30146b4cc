"""Builds one description of a scene in stunecs and in its peers. Each yields its step."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import stunecs

DT = 1 / 60


class Body(NamedTuple):
    """A box or, without a height, a ball. With no mass it is immovable."""

    x: float
    y: float
    width: float
    height: float | None = None
    mass: float = 1.0
    friction: float = 0.5


@contextmanager
def _stunecs(bodies: list[Body]) -> Iterator[Callable[[], object]]:
    with stunecs.World(sleep=False) as world:
        for x, y, width, height, mass, friction in bodies:
            shape = stunecs.Box(width, height) if height else stunecs.Circle(width / 2)
            entity = world.spawn(stunecs.Position(x, y), stunecs.Collider(shape, friction))
            if mass:
                world.add(entity, stunecs.Mass(mass))
        yield world.step


@contextmanager
def _pymunk(bodies: list[Body]) -> Iterator[Callable[[], object]]:
    import pymunk

    space = pymunk.Space()
    space.gravity, space.collision_slop = (0, -9.8), 0.005
    for x, y, width, height, mass, friction in bodies:
        body = pymunk.Body(body_type=pymunk.Body.DYNAMIC if mass else pymunk.Body.STATIC)
        body.position = x, y
        shape = (
            pymunk.Poly.create_box(body, (width, height))
            if height
            else pymunk.Circle(body, width / 2)
        )
        shape.mass, shape.friction = mass, friction**0.5  # pymunk multiplies the two
        space.add(body, shape)
    yield partial(space.step, DT)


@contextmanager
def _box2d(bodies: list[Body]) -> Iterator[Callable[[], object]]:
    import pyb2d3 as b2

    world = b2.World(gravity=(0, -9.8))
    for x, y, width, height, mass, friction in bodies:
        body = (world.create_dynamic_body if mass else world.create_static_body)(
            position=(x, y), enable_sleep=False
        )
        shape = b2.box(width / 2, height / 2) if height else b2.circle(radius=width / 2)
        area = width * height if height else 3.141592653589793 * width**2 / 4
        material = b2.surface_material(friction=friction)
        body.create_shape(b2.shape_def(density=mass / area, material=material), shape)
    yield partial(world.step, DT, 4)


ENGINES = {"stunecs": _stunecs, "pymunk": _pymunk, "Box2D 3": _box2d}
