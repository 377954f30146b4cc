"""What handlers and queries are told."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from ..ecs.declarations import saved_as
from ..ecs.errors import NotFoundError
from ..ecs.fields import Array
from ..ecs.vector import Vec2
from ..history.encoding import RECORD_CODECS, RecordCodec
from .collider import Collider
from .shapes import Fixture, fixture_of

C = TypeVar("C")


# Not frozen, which would take five times as long to make. Every call is given its own.
@saved_as("Contact")
@dataclass(slots=True, unsafe_hash=True)
class Contact:
    """Two entities that touch."""

    a: int
    """The entity that the handler's first selector matched, or that was asked about."""
    b: int
    """The other one."""
    impulse: float
    """On `b` along the normal, during the step, in N s. 0 for a sensor, and in an `end`."""
    hits: int
    """The bounces that it stands for, since a step can hold many. At least 1; 0 in an `end`."""
    _x: float
    _y: float
    _normal_x: float
    _normal_y: float
    _of_a: dict[type, Any] = field(compare=False)
    _of_b: dict[type, Any] = field(compare=False)
    speed: float = 0.0
    """At which they were closing along the normal, in m/s. 0 unless they met in this step."""
    fixture_a: Fixture | None = None
    """The `Fixture` of `a` that touches, or None for its plain shapes."""
    fixture_b: Fixture | None = None
    """The same for `b`."""
    friction_impulse: float = 0.0
    """Friction's on `b` during the step, in N s, along the normal turned a quarter to the left."""

    @property
    def point(self) -> Vec2:
        """Where they touch."""
        return Vec2(self._x, self._y)

    @property
    def normal(self) -> Vec2:
        """A unit vector from `a` towards `b`."""
        return Vec2(self._normal_x, self._normal_y)

    def __repr__(self) -> str:
        shown = ("a", "b", "point", "normal", "impulse", "friction_impulse", "hits", "speed")
        return f"Contact({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"

    def get(self, entity: int, kind: type[C]) -> C:
        """The `kind` of component on `entity`, which is `a` or `b`, even after that has gone.

        Raises `NotFoundError` if it had none.
        """
        for component in {self.a: self._of_a, self.b: self._of_b}.get(entity, {}).values():
            if isinstance(component, kind):
                return component
        raise NotFoundError(f"entity {entity} of this contact has no {kind.__name__}")


@saved_as("Hit")
@dataclass(frozen=True, slots=True)
class Hit:
    """The `entity` whose collider a ray or a moving shape meets first, and at which `point`."""

    entity: int
    point: Vec2
    normal: Vec2
    """The unit vector out of the surface that was hit."""
    distance: float
    """How far it travelled."""
    fraction: float
    """The same, as a share of the whole way."""
    fixture: Fixture | None = field(default=None, repr=False)
    """The `Fixture` that it met, or None for a plain shape."""


@saved_as("Hits")
@dataclass(frozen=True, eq=False)
class Hits:
    """What `World.raycast_many` gives: the fields of a `Hit` as arrays, with a row for each ray.

    `entities` is `(n,)`, `point` and `normal` are `(n, 2)`, and `distance` and `fraction` `(n, 1)`.
    A ray that meets nothing has the entity 0, its end as its point, and a zero normal.
    """

    entities: Array
    point: Array
    normal: Array
    distance: Array
    fraction: Array


def fixture_in(components: dict[type, Any], number: int) -> Fixture | None:
    """An entity's fixture by its number."""
    collider = number and components.get(Collider)
    return fixture_of(collider.shape, number) if collider else None


def as_vector(value: complex) -> Vec2:
    return Vec2(value.real, value.imag)


def _saved_fields(contact: Contact) -> dict[str, Any]:
    """As users see it, since its layout is a matter of speed."""
    seen = {name: getattr(contact, name) for name in ("a", "b", "point", "normal", "impulse")}
    seen |= {"hits": contact.hits} if contact.hits != 1 else {}
    optional = ("speed", "fixture_a", "fixture_b", "friction_impulse")
    seen |= {name: value for name in optional if (value := getattr(contact, name))}
    return seen | {"components": (tuple(contact._of_a.values()), tuple(contact._of_b.values()))}


def _loaded(
    a: int,
    b: int,
    point: Vec2,
    normal: Vec2,
    impulse: float,
    components: Any,
    hits: int = 1,
    **newer: Any,
) -> Contact:
    of_a, of_b = ({type(one): one for one in own} for own in components)
    return Contact(a, b, impulse, hits, point.x, point.y, normal.x, normal.y, of_a, of_b, **newer)


RECORD_CODECS[Contact] = RecordCodec(_saved_fields, _loaded)
