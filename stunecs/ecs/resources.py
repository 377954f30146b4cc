"""Resources: the state that a world has once, such as its camera."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Literal, NoReturn, Self, TypeVar

from .attribute_guard import HasSettings
from .errors import InvalidTypeError, InvalidValueError

if TYPE_CHECKING:
    from ..history.saves import Reader, Writer
    from ..view.canvas import Pen
    from ..world import World
    from .registry import Registry
    from .table import Table

R = TypeVar("R", bound="Resource")

_SCOPES = ("world", "scene", "derived")


class Owner(HasSettings):
    """The base of `World`, by which the packages below it reach its registry."""

    _registry: Registry

    def __reduce__(self) -> NoReturn:
        raise InvalidTypeError(
            "a World cannot be pickled or copied; for a copy use world.fork(), and for another "
            "process use world.save(path), then build the world there and load(path)"
        )


def registry_of(world: Owner) -> Registry:
    return world._registry


def table_of(world: Owner) -> Table:
    """The world's columns, up to date with plain esper calls."""
    registry = world._registry
    registry.sync()
    return registry.table


class Resource:
    """State that a world has once, and makes on first use. It is rewound, forked and saved.

    Declare fields as in a `Component` or a dataclass. Each world gets its own copy of a default
    such as a list. A constructor of your own gets the `world`, and may add processors. It runs
    again when a restore or a load goes to where the resource had not been used.

    >>> from stunecs import World
    >>> class Wind(Resource):
    ...     speed = 3.0
    >>> with World() as world:
    ...     Wind.of(world).speed += 1
    ...     Wind.of(world.fork()).speed
    4.0
    """

    scope: ClassVar[Literal["world", "scene", "derived"]] = "world"
    """`"scene"` starts afresh when a scene that was not pushed ends. `"derived"` is a cache: it is
    never copied or saved, and a new one is made after a restore or a load."""

    def __init__(self, world: World) -> None:
        pass

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.scope not in _SCOPES:
            raise InvalidValueError(f"{cls.__name__}.scope must be one of {', '.join(_SCOPES)}")

    @classmethod
    def of(cls, world: World) -> Self:
        """The one of `world`. Unless it is derived, it is the same object for the world's life."""
        try:
            resource: Self = world._registry.resources[cls]
        except KeyError:
            resource = world._registry.add_resource(cls)
        return resource

    def draw(self, pen: Pen) -> None:
        """Override it to draw with `pen` in each frame. It must change nothing."""


def find_resource(world: Owner, kind: type[R]) -> R | None:
    """The world's one, without making it."""
    resource: R | None = world._registry.resources.get(kind)
    return resource


class InternalResource(Resource):
    """One that no game holds, so a restore or a load may drop it. Override the hooks at need."""

    def save(self, file: Writer) -> None:
        """Write what `saved_as(fields=...)` does not cover."""

    def load(self, file: Reader) -> None:
        """The reverse, once the entities, the processors and all saved fields are in place."""

    def processor_lists(self) -> list[Any]:
        """Its lists and tuples of processors. A fork leaves out those that it does not run."""
        return []

    def after_fork(self, original: Any) -> None:
        """Runs on the copy."""
