"""Components whose fields live in NumPy columns. An instance is a view of its row."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform, get_origin

from .cells import DETACHED as DETACHED
from .cells import View, add_accessors
from .checks import coordinates, vector
from .declarations import saved_as
from .errors import InvalidTypeError, InvalidValueError, suggestion
from .fields import REQUIRED, Array, Field, declare
from .vector import VectorLike, VectorMath

if TYPE_CHECKING:
    from .store import Store

MAX_FIELDS = 256

_RESERVED = ("_row", "_store", "_fields", "_values", "_assign", "_field_records", "_index_of")
_NOT_GIVEN = float("0")  # a zero that can be told from the caller's by identity


def require_storable(kind: type) -> None:
    """Refuse a class that would do nothing on an entity. Its `_belongs` says where it goes."""
    if isinstance(place := getattr(kind, "_belongs", None), str):
        raise InvalidTypeError(f"{kind.__name__} is not a component: it goes {place}")


def _evaluated(annotation: Any, module: str) -> Any:
    """The annotation itself, also where `from __future__ import annotations` made it text."""
    if not isinstance(annotation, str):
        return annotation
    try:
        return eval(annotation, getattr(sys.modules.get(module), "__dict__", {}))
    except NameError:  # a class defined later or locally, so not a number
        return object


@dataclass_transform()
class ComponentType(type):
    """Turns a class's annotations into fields, and gives it slots."""

    _fields: tuple[Field, ...]
    _positional: int
    """How many of them come before `_: KW_ONLY`."""
    _fewest_values: int
    """How many come before the first from which all have defaults."""
    _default_values: tuple[Any, ...]
    _index_of: dict[str, int]

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> ComponentType:
        for base in bases:
            if getattr(base, "_fields", ()) or getattr(base, "__final__", False):
                raise InvalidTypeError(
                    f"{name} cannot extend {base.__name__}: give the entity both components"
                )
        kind = super().__new__(cls, name, bases, {"__slots__": (), **body})
        fields: list[Field] = []
        positional = MAX_FIELDS
        for key, annotation in inspect.get_annotations(kind).items():
            hint = _evaluated(annotation, kind.__module__)
            if hint is KW_ONLY:
                positional = len(fields)
            elif ClassVar not in (hint, get_origin(hint)):
                if key in _RESERVED:
                    raise InvalidValueError(f"{name} cannot have a field {key}: Component uses it")
                fields.append(declare(name, key, hint, body.get(key, REQUIRED)))
        kind._fields, kind._positional = tuple(fields), min(positional, len(fields))
        kind._default_values = tuple(field.default for field in fields)
        kind._index_of = {field.name: index for index, field in enumerate(fields)}
        kind._fewest_values = max(
            (n + 1 for n, f in enumerate(fields) if f.default is REQUIRED), default=0
        )
        if len(kind._fields) > MAX_FIELDS:
            raise InvalidValueError(f"{name} has more than {MAX_FIELDS} fields")
        add_accessors(kind, kind._fields)
        return kind

    @property
    def __signature__(cls) -> inspect.Signature | None:
        """For `help` and editors. None leaves it to a class's own `__init__`."""
        if cls.__init__ is not Component.__init__:  # type: ignore[misc]
            return None
        parameter = inspect.Parameter
        return inspect.Signature(
            [
                parameter(
                    field.name,
                    parameter.POSITIONAL_OR_KEYWORD
                    if n < cls._positional
                    else parameter.KEYWORD_ONLY,
                    default=parameter.empty if field.default is REQUIRED else field.default,
                )
                for n, field in enumerate(cls._fields)
                if not field.name.startswith("_")
            ],
            __validate_parameters__=False,  # a required field may follow one with a default
        )

    def __setattr__(cls, name: str, value: Any) -> None:
        if name == "__dataclass_params__":
            raise InvalidTypeError(f"{cls.__name__} is a Component, which needs no @dataclass")
        super().__setattr__(name, value)


@dataclass(frozen=True)
class Many:
    """One component type with an array per field, for `World.spawn_many`."""

    kind: type[Component]
    arrays: tuple[Array, ...]


class Component(View, metaclass=ComponentType):
    """A component stored in columns, so that forces and `World.arrays` see it as arrays.

    Declare fields as in a dataclass: `float`, `int`, `bool` or `Vec2`. Fields of other
    types hold immutable values, such as text. Those after `_: KW_ONLY` are given by name.

    >>> class Charge(Component):
    ...     coulombs: float = 0.0
    >>> Charge(2)
    Charge(coulombs=2.0)
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kind = type(self)
        if kwargs or not kind._fewest_values <= len(args) <= kind._positional:
            args = self._in_order(args, kwargs)
        self._store, self._row = DETACHED, [*kind._default_values]
        self._assign(args)

    @classmethod
    def many(cls, *args: Any, **kwargs: Any) -> Many:
        """The constructor's `args` and `kwargs`, with an array for any. For `World.spawn_many`.

        A component of just `x` and `y`, such as `Position`, also takes one `(n, 2)` array.
        """
        values = zip(cls._fields, cls._in_order(args, kwargs), strict=True)
        return Many(cls, tuple(field.check_many(value) for field, value in values))

    @classmethod
    def _in_order(cls, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        fields = cls._fields
        if len(args) > (most := cls._positional):
            advice = "; give the others by name" if most < len(fields) else ""
            raise InvalidTypeError(f"{cls.__name__} takes {most} values, not {len(args)}{advice}")
        values = [*args, *cls._default_values[len(args) :]]
        for name, value in kwargs.items():
            if (index := cls._index_of.get(name)) is None:
                hint = suggestion(name, cls._index_of)
                raise InvalidTypeError(f"{cls.__name__} has no field {name!r}{hint}")
            if index < len(args):
                raise InvalidTypeError(f"{cls.__name__}.{name} was given twice")
            values[index] = value
        for index in range(len(args), cls._fewest_values):
            if values[index] is REQUIRED:
                raise InvalidTypeError(f"{fields[index].label} needs a value")
        return tuple(values)

    @classmethod
    def _prepare(cls, world: Any) -> None:
        """Hook: runs once per world, before it stores its first component of this type."""

    def _admit(self, world: Any) -> None:
        """Hook: runs before the component joins an entity, and may refuse by raising."""

    @classmethod
    def _attached(cls, world: Any, rows: Any) -> None:
        """Hook: runs once the entities on these rows have it, and all that came with it."""

    def _check_loaded(self, world: Any) -> None:
        """Hook: runs after a load, and raises if its fields do not fit the rest of the world."""

    def _needs(self) -> tuple[int, ...]:
        """Hook: the entities that this component's entity does not outlive."""
        return ()

    def __getstate__(self) -> tuple[list[Any]]:
        return (self._values(),)

    def __setstate__(self, state: tuple[list[Any]]) -> None:
        self._store, self._row = DETACHED, state[0]  # so a copy never aliases the original's row

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self._values() == other._values()

    def __repr__(self) -> str:
        values = zip(type(self)._fields, self._values(), strict=True)
        shown = [f"{field.name}={value!r}" for field, value in values if field.name[0] != "_"]
        return f"{type(self).__name__}({', '.join(shown)})"


@saved_as("VectorComponent")
class VectorComponent(VectorMath, Component):
    """The base of components whose only fields are `x` and `y`, any finite numbers.

    The constructor takes the two numbers, or one pair.
    """

    def __init__(self, x: float | VectorLike = 0.0, y: float = _NOT_GIVEN) -> None:
        if y is _NOT_GIVEN and hasattr(x, "__iter__") and not isinstance(x, (str, bytes)):
            x, y = vector(type(self).__name__, x)
        self._store, self._row = DETACHED, [0.0, 0.0]
        self._assign((x, y))

    @classmethod
    def many(cls, *args: Any, **kwargs: Any) -> Many:
        """From one (n, 2) array, or from `x` and `y` arrays. For `World.spawn_many`."""
        if len(args) == 1 and not kwargs:
            pairs = declare(cls.__name__, "xy", tuple[float, float], REQUIRED).check_many(args[0])
            return Many(cls, (pairs[:1], pairs[1:]))
        return super().many(*args, **kwargs)

    def set(self, value: VectorLike) -> None:
        """Overwrite both parts at once with the pair `value`."""
        self._assign(coordinates(type(self).__name__, value))

    def __iter__(self) -> Iterator[float]:
        return iter(self._values())

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: int) -> float:
        return tuple(self)[index]

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self) and not isinstance(other, (tuple, list)):
            return NotImplemented
        return tuple(self) == tuple(other)

    def __iadd__(self, other: VectorLike) -> Self:  # type: ignore[override]
        self.set(self + other)
        return self

    def __isub__(self, other: VectorLike) -> Self:  # type: ignore[override]
        self.set(self - other)
        return self

    def __imul__(self, factor: float) -> Self:  # type: ignore[override]
        self.set(self * factor)
        return self

    def __itruediv__(self, divisor: float) -> Self:  # type: ignore[override]
        self.set(self / divisor)
        return self


class Handler(Component):
    """Holds functions that the game's code sets up, so a load can find even a lambda again."""


def fields_of(kind: Any) -> tuple[Field, ...]:
    return kind._fields if isinstance(kind, ComponentType) else ()


def values_of(component: Component) -> list[Any]:
    return component._values()


def location_of(component: Component) -> tuple[Store, int] | None:
    """Its store and row, or None if it is on no entity."""
    return None if component._store is DETACHED else (component._store, component._row)


def set_detached(component: Component, values: list[Any]) -> Component:
    """Give the values to a component that is on no entity, without checking them."""
    component._store, component._row = DETACHED, values
    return component
