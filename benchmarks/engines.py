"""stunecs and its peers behind one small interface, so that a scene is written once.

Those in `KINDS` are at their defaults, with sleeping off. Points and vectors are complex numbers.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import stunecs

DT = 1 / 60
G = 9.8


class Piece(NamedTuple):
    """A ball about one point, a capsule between two, or a convex polygon."""

    points: tuple[complex, ...]
    radius: float = 0.0

    @property
    def area(self) -> float:
        sides = [*zip(self.points, self.points[1:] + self.points[:1], strict=True)]
        inner = sum((a.conjugate() * b).imag for a, b in sides) / 2
        return inner + self.radius * (sum(abs(b - a) for a, b in sides) + math.pi * self.radius)


def box(width: float, height: float, centre: complex = 0j) -> Piece:
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return Piece(tuple(centre + complex(x * width, y * height) / 2 for x, y in corners))


class Body(NamedTuple):
    """Its `pieces`, or else a box or, without a height, a ball.

    With no mass it is immovable, or kinematic if it has a spin.

    Engines mix materials by different rules, so give both bodies of a contact the same.
    """

    x: float
    y: float
    width: float = 0.0
    height: float | None = None
    mass: float = 1.0
    friction: float = 0.5
    restitution: float = 0.0
    velocity: complex = 0j
    angle: float = 0.0
    spin: float = 0.0
    group: int = 0
    """Bodies with the same number, other than 0, ignore each other."""
    pieces: tuple[Piece, ...] = ()

    @property
    def outline(self) -> tuple[Piece, ...]:
        plain = box(self.width, self.height) if self.height else Piece((0j,), self.width / 2)
        return self.pieces or (plain,)

    @property
    def density(self) -> float:
        return self.mass / sum(piece.area for piece in self.outline)


class Drive(NamedTuple):
    """A hinge's limits and motor."""

    limits: tuple[float, float] | None = None
    speed: float = 0.0
    torque: float = 0.0


FREE = Drive()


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

    def add_loop(self, points: list[complex], friction: float) -> None:
        """An immovable chain round what lies inside it, clockwise."""
        raise NotImplementedError

    def hinge(self, a: Any, b: Any, at: complex, drive: Drive = FREE) -> None:
        raise NotImplementedError

    def pull(self, bodies: list[Any], force: float) -> Callable[[], None]:
        """Pull them to the origin. The result is to be called before each step."""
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


@cache
def _shape(pieces: tuple[Piece, ...]) -> Any:
    def one(points: tuple[complex, ...], radius: float) -> Any:
        if len(points) == 1:
            return stunecs.Circle(radius, offset=_pair(points[0]))
        if len(points) == 2:
            return stunecs.Segment(*map(_pair, points), radius=radius)
        return stunecs.Polygon(map(_pair, points))

    return one(*pieces[0]) if len(pieces) == 1 else [one(*piece) for piece in pieces]


class Stunecs(Engine):
    def __init__(self, gravity=G):
        self.world = stunecs.World((0, -gravity), sleep=False)
        self.step, self.remove, self.close = self.world.step, self.world.despawn, self.world.close

    def add(self, body):
        material = {"friction": body.friction, "restitution": body.restitution}
        collider = stunecs.Collider(_shape(body.outline), group=body.group, **material)
        parts = [stunecs.Position(body.x, body.y), collider]
        parts += [stunecs.Rotation(body.angle)] if body.angle else []
        parts += [stunecs.Velocity(*_pair(body.velocity))] if body.mass or body.spin else []
        parts += [stunecs.AngularVelocity(body.spin)] if body.spin else []
        parts += [stunecs.Mass(body.mass)] if body.mass else []
        return self.world.spawn(*parts)

    def add_loop(self, points, friction):
        chain = stunecs.Chain(map(_pair, points), closed=True)
        self.world.spawn(stunecs.Position(), stunecs.Collider(chain, friction=friction))

    def pull(self, bodies, force):
        self.world.add_force(lambda bodies: -force * stunecs.normalized(bodies.position))
        return lambda: None

    def add_polygon(self, corners):
        return self.world.spawn(stunecs.Mass(1), stunecs.Collider(stunecs.Polygon(corners)))

    def hinge(self, a, b, at, drive=FREE):
        lower, upper = drive.limits or (-math.inf, math.inf)
        motor = {"motor_speed": drive.speed, "max_torque": drive.torque}
        self.world.spawn(stunecs.HingeJoint(a, b, _pair(at), lower=lower, upper=upper, **motor))

    def rod(self, a, b):
        self.world.spawn(stunecs.DistanceJoint(a, b))

    def set_mass(self, body, mass):
        self.world.get(body, stunecs.Mass).value = mass

    def position(self, body):
        return complex(*self.world.get(body, stunecs.Position))

    def velocity(self, body):
        return complex(*self.world.get(body, stunecs.Velocity))

    def angle(self, body):
        turns = self.world.has(body, stunecs.Rotation)
        return self.world.get(body, stunecs.Rotation).angle if turns else 0.0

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
        unmoved = pymunk.Body.KINEMATIC if body.spin else pymunk.Body.STATIC
        made = pymunk.Body(body_type=pymunk.Body.DYNAMIC if body.mass else unmoved)
        made.position, made.angle = (body.x, body.y), body.angle
        made.velocity, made.angular_velocity = _pair(body.velocity), body.spin
        shapes = [self._shape(made, piece) for piece in body.outline]
        for shape in shapes:  # pymunk multiplies the two bodies' values
            shape.friction, shape.elasticity = body.friction**0.5, body.restitution**0.5
            shape.density, shape.filter = body.density, pymunk.ShapeFilter(body.group)
        self.world.add(made, *shapes)
        return made

    def _shape(self, body, piece):
        points = [*map(_pair, piece.points)]
        if len(points) == 1:
            return self._pymunk.Circle(body, piece.radius, *points)
        if len(points) == 2:
            return self._pymunk.Segment(body, *points, piece.radius)
        return self._pymunk.Poly(body, points)

    def add_loop(self, points, friction):
        """Thickened outwards, since pymunk lets bodies through a thin wall."""
        centre, thickness = sum(points) / len(points), 2.0
        points = [at + thickness * (at - centre) / abs(at - centre) for at in points]
        links = tuple(Piece(link, thickness) for link in pairwise([*points, points[0]]))
        self.add(Body(0, 0, mass=0, friction=friction, pieces=links))

    def pull(self, bodies, force):
        def apply():
            for body in bodies:
                body.force = -force * body.position.normalized()

        return apply

    def add_polygon(self, corners):
        shape = self._pymunk.Poly(self._pymunk.Body(), corners)
        shape.mass = 1
        self.world.add(shape.body, shape)
        return shape.body

    def hinge(self, a, b, at, drive=FREE):
        joint = self._pymunk.PivotJoint(a, b, _pair(at))
        joint.collide_bodies = False
        self.world.add(joint)
        if drive.limits:
            self.world.add(self._pymunk.RotaryLimitJoint(a, b, *drive.limits))
        if drive.torque:
            motor = self._pymunk.SimpleMotor(a, b, -drive.speed)
            motor.max_force = drive.torque
            self.world.add(motor)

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
        unmoved = self.world.create_kinematic_body if body.spin else self.world.create_static_body
        made = (self.world.create_dynamic_body if body.mass else unmoved)(
            position=(body.x, body.y),
            rotation=body.angle,
            linear_velocity=_pair(body.velocity),
            angular_velocity=body.spin,
            enable_sleep=False,
        )
        settings = b2.shape_def(
            density=body.density,
            material=b2.surface_material(friction=body.friction, restitution=body.restitution),
            filter=b2.make_filter(group_index=-body.group),
        )
        for piece in body.outline:
            made.create_shape(settings, self._shape(piece))
        return made

    def _shape(self, piece):
        points = [*map(_pair, piece.points)]
        if len(points) == 1:
            return self._b2.circle(center=points[0], radius=piece.radius)
        if len(points) == 2:
            return self._b2.capsule(*points, piece.radius)
        return self._b2.polygon(points=points)

    def add_loop(self, points, friction):
        material = self._b2.surface_material(friction=friction)
        chain = self._b2.chain_def([*map(_pair, points)], material=material, is_loop=True)
        self.world.create_static_body().create_chain(chain)

    def pull(self, bodies, force):
        def apply():
            for body in bodies:
                at = self.position(body)
                body.apply_force_to_center(_pair(-force * at / abs(at)), True)

        return apply

    def add_polygon(self, corners):
        made = self.world.create_dynamic_body()
        made.create_shape(self._b2.shape_def(density=1), self._b2.polygon(points=corners))
        return made

    def hinge(self, a, b, at, drive=FREE):
        lower, upper = drive.limits or (0.0, 0.0)
        self.world.create_revolute_joint(
            body_a=a,
            body_b=b,
            local_anchor_a=a.local_point(_pair(at)),
            local_anchor_b=b.local_point(_pair(at)),
            enable_limit=bool(drive.limits),
            lower_angle=lower,
            upper_angle=upper,
            enable_motor=bool(drive.torque),
            motor_speed=drive.speed,
            max_motor_torque=drive.torque,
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
    """Only for the textbook scenes: plain boxes and balls, and free hinges."""

    def __init__(self, gravity=G):
        import Box2D

        self.world = Box2D.b2World(gravity=(0, -gravity), doSleep=False)
        self.step = partial(self.world.Step, DT, 8, 3)  # velocity and position iterations
        self.remove = self.world.DestroyBody

    def add(self, body):
        x, y, width, height, mass, friction, restitution, velocity, angle, *_ = body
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

    def hinge(self, a, b, at, drive=FREE):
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
