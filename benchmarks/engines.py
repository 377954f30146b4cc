"""stunecs and its peers behind one small interface, so that a scene is written once.

Those in `KINDS` are at their defaults, with sleeping off. Points and vectors are complex numbers.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, NamedTuple

import stunecs

DT = 1 / 60
G = 9.8


class Body(NamedTuple):
    """A box or, without a height, a ball. With no mass it is immovable.

    Engines mix materials by different rules, so give both bodies of a contact the same.
    """

    x: float
    y: float
    width: float
    height: float | None = None
    mass: float = 1.0
    friction: float = 0.5
    restitution: float = 0.0
    velocity: complex = 0j
    angle: float = 0.0

    @property
    def density(self) -> float:
        return self.mass / (self.width * (self.height or math.pi * self.width / 4))


def _pair(vector: complex) -> tuple[float, float]:
    return vector.real, vector.imag


class Engine:
    """One world. `add` returns whatever handle the other methods take."""

    world: Any
    step: Callable[[], object]

    def __init__(self, gravity: float = G) -> None:
        raise NotImplementedError

    def add(self, body: Body) -> Any:
        raise NotImplementedError

    def add_polygon(self, corners: list[tuple[float, float]]) -> Any:
        """A dynamic body at the origin."""
        raise NotImplementedError

    def hinge(self, a: Any, b: Any, at: complex) -> None:
        raise NotImplementedError

    def rod(self, a: Any, b: Any) -> None:
        """Between their centres, as long as they are apart."""
        raise NotImplementedError

    def remove(self, body: Any) -> None:
        raise NotImplementedError

    def set_mass(self, body: Any, mass: float) -> None:
        body.mass = mass

    def position(self, body: Any) -> complex:
        return complex(body.position.x, body.position.y)

    def velocity(self, body: Any) -> complex:
        raise NotImplementedError

    def angle(self, body: Any) -> float:
        return body.angle

    def bookmark(self, bodies: list[Any]) -> Callable[[], list[Any]] | None:
        """A function that goes back to now and gives the bodies' handles, if the engine can."""
        return None

    def close(self) -> None:
        pass


class Stunecs(Engine):
    def __init__(self, gravity=G):
        self.world = stunecs.World((0, -gravity), sleep=False)
        self.step, self.remove, self.close = self.world.step, self.world.despawn, self.world.close

    def add(self, body):
        x, y, width, height, mass, friction, restitution, velocity, angle = body
        shape = stunecs.Box(width, height) if height else stunecs.Circle(width / 2)
        collider = stunecs.Collider(shape, friction=friction, restitution=restitution)
        parts = [stunecs.Position(x, y), collider]
        parts += [stunecs.Rotation(angle)] if angle else []
        parts += [stunecs.Mass(mass), stunecs.Velocity(*_pair(velocity))] if mass else []
        return self.world.spawn(*parts)

    def add_polygon(self, corners):
        return self.world.spawn(stunecs.Mass(1), stunecs.Collider(stunecs.Polygon(corners)))

    def hinge(self, a, b, at):
        self.world.spawn(stunecs.HingeJoint(a, b, at=_pair(at)))

    def rod(self, a, b):
        self.world.spawn(stunecs.DistanceJoint(a, b))

    def set_mass(self, body, mass):
        self.world.get(body, stunecs.Mass).value = mass

    def position(self, body):
        return complex(*self.world.get(body, stunecs.Position))

    def velocity(self, body):
        return complex(*self.world.get(body, stunecs.Velocity))

    def angle(self, body):
        return self.world.get(body, stunecs.Rotation).angle

    def bookmark(self, bodies):
        snapshot = self.world.snapshot()
        return lambda: (self.world.restore(snapshot), bodies)[1]


class Pymunk(Engine):
    def __init__(self, gravity=G):
        import pymunk

        self._pymunk = pymunk
        self._use(pymunk.Space())
        # Its default slop of 0.1 is meant for pixels. Box2D's is 5 mm.
        self.world.gravity, self.world.collision_slop = (0, -gravity), 0.005

    def _use(self, space):
        self.world, self.step = space, partial(space.step, DT)

    def add(self, body):
        pymunk = self._pymunk
        x, y, width, height, mass, friction, restitution, velocity, angle = body
        made = pymunk.Body(body_type=pymunk.Body.DYNAMIC if mass else pymunk.Body.STATIC)
        made.position, made.velocity, made.angle = (x, y), _pair(velocity), angle
        shape = (
            pymunk.Poly.create_box(made, (width, height))
            if height
            else pymunk.Circle(made, width / 2)
        )
        # pymunk multiplies the two bodies' values.
        shape.mass, shape.friction, shape.elasticity = mass, friction**0.5, restitution**0.5
        self.world.add(made, shape)
        return made

    def add_polygon(self, corners):
        shape = self._pymunk.Poly(self._pymunk.Body(), corners)
        shape.mass = 1
        self.world.add(shape.body, shape)
        return shape.body

    def hinge(self, a, b, at):
        joint = self._pymunk.PivotJoint(a, b, _pair(at))
        joint.collide_bodies = False
        self.world.add(joint)

    def rod(self, a, b):
        self.world.add(self._pymunk.PinJoint(a, b))

    def remove(self, body):
        self.world.remove(body, *body.shapes)

    def velocity(self, body):
        return complex(*body.velocity)

    def bookmark(self, bodies):
        places = [list(self.world.bodies).index(body) for body in bodies]
        copy = self.world.copy()

        def go_back():
            self._use(copy)
            copies = list(copy.bodies)
            return [copies[place] for place in places]

        return go_back


class HashedPymunk(Pymunk):
    """With the broad phase that pymunk offers for many shapes of one size, here half a metre."""

    def __init__(self, gravity=G):
        super().__init__(gravity)
        self.world.use_spatial_hash(1.0, 20_000)


class Box2D3(Engine):
    threads = 1

    def __init__(self, gravity=G):
        import pyb2d3

        pool = pyb2d3.ThreadPool(self.threads) if self.threads > 1 else None
        self._b2, self.world = pyb2d3, pyb2d3.World(gravity=(0, -gravity), thread_pool=pool)
        self.step = partial(self.world.step, DT, 4)  # substeps

    def add(self, body):
        b2 = self._b2
        x, y, width, height, mass, friction, restitution, velocity, angle = body
        made = (self.world.create_dynamic_body if mass else self.world.create_static_body)(
            position=(x, y), rotation=angle, linear_velocity=_pair(velocity), enable_sleep=False
        )
        shape = b2.box(width / 2, height / 2) if height else b2.circle(radius=width / 2)
        material = b2.surface_material(friction=friction, restitution=restitution)
        made.create_shape(b2.shape_def(density=body.density, material=material), shape)
        return made

    def add_polygon(self, corners):
        made = self.world.create_dynamic_body()
        made.create_shape(self._b2.shape_def(density=1), self._b2.polygon(points=corners))
        return made

    def hinge(self, a, b, at):
        self.world.create_revolute_joint(
            body_a=a,
            body_b=b,
            local_anchor_a=a.local_point(_pair(at)),
            local_anchor_b=b.local_point(_pair(at)),
        )

    def rod(self, a, b):
        length = abs(self.position(a) - self.position(b))
        self.world.create_distance_joint(body_a=a, body_b=b, length=length)

    def remove(self, body):
        body.destroy()

    def set_mass(self, body, mass):
        data = body.mass_data
        data.mass = mass
        body.mass_data = data

    def velocity(self, body):
        return complex(body.linear_velocity.x, body.linear_velocity.y)


class ThreadedBox2D3(Box2D3):
    threads = 2


class Pybox2d(Engine):
    def __init__(self, gravity=G):
        import Box2D

        self.world = Box2D.b2World(gravity=(0, -gravity), doSleep=False)
        self.step = partial(self.world.Step, DT, 8, 3)  # velocity and position iterations
        self.remove = self.world.DestroyBody

    def add(self, body):
        x, y, width, height, mass, friction, restitution, velocity, angle = body
        made = (self.world.CreateDynamicBody if mass else self.world.CreateStaticBody)(
            position=(x, y), angle=angle, linearVelocity=_pair(velocity)
        )
        material = {"density": body.density, "friction": friction, "restitution": restitution}
        if height:
            made.CreatePolygonFixture(box=(width / 2, height / 2), **material)
        else:
            made.CreateCircleFixture(radius=width / 2, **material)
        return made

    def add_polygon(self, corners):
        made = self.world.CreateDynamicBody()
        made.CreatePolygonFixture(vertices=corners, density=1)
        return made

    def hinge(self, a, b, at):
        self.world.CreateRevoluteJoint(bodyA=a, bodyB=b, anchor=_pair(at))

    def rod(self, a, b):
        self.world.CreateDistanceJoint(bodyA=a, bodyB=b, anchorA=a.position, anchorB=b.position)

    def velocity(self, body):
        return complex(*body.linearVelocity)


KINDS: dict[str, type[Engine]] = {
    "stunecs": Stunecs,
    "pymunk": Pymunk,
    "pybox2d": Pybox2d,
    "Box2D 3": Box2D3,
}


@contextmanager
def filled(kind: type[Engine], bodies: Iterable[Body]) -> Iterator[Engine]:
    with closing(kind()) as engine:
        for body in bodies:
            engine.add(body)
        yield engine
