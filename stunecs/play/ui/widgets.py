"""Buttons, sliders and their kin. Sizes are in screen units."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY
from functools import partial, reduce
from inspect import isroutine
from numbers import Real
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeAlias

from ...dynamics.screen import OnScreen
from ...ecs.checks import optional, positive, whole
from ...ecs.component import Component, location_of
from ...ecs.declarations import present_name, saved_as
from ...ecs.errors import InvalidTypeError, InvalidValueError, NotFoundError, StateError, suggestion
from ...ecs.processor import require_arguments
from ...ecs.required_components import bring
from ...ecs.variables import AttributePath
from ...ecs.vector import Vec2
from ...history.container import SaveError
from ..fields import Size
from ..graphics.colors import OptionalColor
from ..graphics.sprites import as_sheet
from ..graphics.text import MAX_TEXT, as_text
from ..input.rebinding import bound_controls, rival_binding
from ..timing.timers import Call, Callback, as_call_or_none

if TYPE_CHECKING:
    from ...world import World


def _binding(label: str, given: Any) -> tuple[Any, str] | None:
    if given is None:
        return None
    if not (isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], str)):
        raise InvalidTypeError(f'{label} must be like (drag, "linear"), not {given!r}')
    if any(name.startswith("_") for name in given[1].split(".")):
        raise InvalidValueError(f"{label} cannot be the private {given[1]!r}")
    return AttributePath(given)


def with_one_more(names: str) -> Callable[[str, Any], Call | None]:
    """The check for a callback that is given something after the world."""

    def check(label: str, callback: Any) -> Call | None:
        if callback is None or isinstance(callback, Call):
            return callback
        function, *arguments = callback if isinstance(callback, tuple) and callback else (callback,)
        require_arguments(label, function, names, tuple(arguments))
        return Call(function, tuple(arguments))

    return check


def notify(callback: Any, world: World, subject: object) -> None:
    if callback:
        callback.function(world, subject, *callback.arguments)


Label: TypeAlias = Annotated[str, as_text]
Binding: TypeAlias = Annotated[tuple[Any, str] | None, _binding]
OnChange: TypeAlias = Annotated[Callback | None, with_one_more("world, value")]


@saved_as("Widget")
class Widget(Component):
    """The base of all widgets. One without a `Position` or a panel joins a column at the right."""

    _takes: ClassVar[type] = object
    _takes_style = True

    @property
    def focused(self) -> bool:
        """Whether the keys and the pad work it. Set it to true to move the focus there.

        Setting it raises `StateError` if it is not spawned, or cannot be used.
        """
        from .focus import Focus  # which imports this module

        place = _place_of(self)
        return place is not None and Focus.of(place[0]).focused == place[1]

    @focused.setter
    def focused(self, wanted: bool) -> None:
        from .navigation import set_focus

        if (place := _place_of(self)) is None:
            raise StateError(f"spawn a {type(self).__name__} before you give it the focus")
        set_focus(*place, wanted)

    @classmethod
    def _prepare(cls, world: World) -> None:
        from .interaction import start  # which imports this module

        start(world)

    def _admit(self, world: World) -> None:
        widget: Any = self
        if getattr(self, "of", None) is None:
            return
        owner, path = widget.of
        for name in path.split("."):
            if not hasattr(owner, name):
                hint = suggestion(name, [one for one in dir(owner) if one[0] != "_"])
                raise NotFoundError(f"{type(owner).__name__} has no {name!r}{hint}")
            owner = getattr(owner, name)
        if not isinstance(owner, self._takes):
            raise InvalidTypeError(f"a {type(self).__name__} cannot show {path} = {owner!r}")


def _place_of(widget: Widget) -> tuple[World, int] | None:
    """Its world and its entity."""
    if (place := location_of(widget)) is None:
        return None
    store, row = place
    return store.table.owner.world, store.entity_at(row)


def follow_renames(widget: Any) -> None:
    """After a load: tie it to its attribute's present name. Raises `SaveError` if there is none."""
    if getattr(widget, "of", None) is None:
        return
    owner, names = widget.of[0], []
    for name in widget.of[1].split("."):
        names.append(name := present_name(owner, name))
        if name[0] == "_" or not hasattr(owner, name) or isroutine(getattr(owner, name)):
            raise SaveError(
                f"the {type(widget).__name__} {widget.label!r} is tied to "
                f"{type(owner).__name__}.{name}, which is gone; list that in renamed_fields"
            )
        owner = getattr(owner, name)
    if (path := ".".join(names)) != widget.of[1]:
        widget.of = widget.of[0], path


def shown_value(widget: Any) -> Any:
    """That of what it is bound to, or else its own."""
    return widget.value if widget.of is None else _read(*widget.of)


def change(world: World, widget: Any, value: Any) -> None:
    if value != shown_value(widget):
        if widget.of is not None:
            _write(widget.of[0], widget.of[1], value)
        widget.value = value
        notify(widget.on_change, world, value)


def _read(owner: Any, path: str) -> Any:
    return reduce(getattr, path.split("."), owner)


def _write(owner: Any, path: str, value: Any) -> None:
    rest, _, name = path.rpartition(".")
    holder = _read(owner, rest) if rest else owner
    if isinstance(holder, Vec2):
        _write(owner, rest, holder._replace(**{name: value}))
    else:
        setattr(holder, name, value)


@saved_as("Button")
class Button(Widget):
    """Shows a `label` and any `icon`, and calls back when a click on it ends, or it is chosen.

    The icon is an image, or one `frame` of a `Sheet`. It stands before the label, or above it in a
    button that is at least three letters high.
    """

    label: Label
    callback: Annotated[Callback | None, as_call_or_none] = None
    """`fn`, called as `fn(world)`, or `(fn, a, b)`, called as `fn(world, a, b)`."""
    _: KW_ONLY
    width: Size = 0.0
    """0 fits the label, or fills its panel. So does a `height` of 0."""
    height: Size = 0.0
    enabled: bool = True
    """If false, it is greyed out."""
    icon: Annotated[Any, optional(as_sheet)] = None
    frame: Annotated[int, partial(whole, low=0)] = 0

    def _admit(self, world: World) -> None:
        if self.icon is not None:
            whole("Button.frame", self.frame, 0, len(self.icon) - 1)


@saved_as("Slider")
class Slider(Widget):
    """A `value` between `low` and `high`, beside its `label`.

    With `of=(drag, "linear")` it shows and sets that attribute of a force, a component, a resource
    or the world. `on_change(world, value)` hears of what the player does. With a `step` other
    than 0, the player can only choose `low` plus a whole number of steps. `width` and `enabled` are
    as for a `Button`. Spawning it raises `NotFoundError` if there is no such attribute.

    >>> from stunecs import Drag, World, testing
    >>> with World() as world:
    ...     _ = world.spawn(Slider("Drag", 0, 4, of=(drag := Drag(), "linear"), step=1))
    ...     testing.click_on(world, "Drag", value=3)
    >>> drag.linear
    3.0
    """

    _takes = Real

    label: Label
    low: float = 0.0
    high: float = 1.0
    value: float = 0.0
    _: KW_ONLY
    of: Binding = None
    on_change: OnChange = None
    step: Size = 0.0
    width: Size = 0.0
    enabled: bool = True

    def _admit(self, world: World) -> None:
        if not 0 < self.high - self.low < float("inf"):
            raise InvalidValueError(f"Slider.low must be below high: {self.low} and {self.high}")
        super()._admit(world)
        self.value = shown_value(self) if self.of else min(max(self.value, self.low), self.high)


@saved_as("Toggle")
class Toggle(Widget):
    """A switch whose `value` is true or false, beside its `label`.

    `of`, `on_change`, `width` and `enabled` are as for a `Slider`.
    """

    _takes = bool

    label: Label
    value: bool = False
    _: KW_ONLY
    of: Binding = None
    on_change: OnChange = None
    width: Size = 0.0
    enabled: bool = True


@saved_as("TextField")
class TextField(Widget):
    """One line of at most `limit` characters. Enter calls `on_submit(world, value)`.

    `label`, `value`, `of`, `on_change`, `width` and `enabled` are as for a `Slider`.
    """

    _takes = str

    label: Label
    value: Label = ""
    _: KW_ONLY
    of: Binding = None
    on_change: OnChange = None
    on_submit: OnChange = None
    limit: Annotated[int, partial(whole, low=1, high=MAX_TEXT)] = 40
    width: Size = 0.0
    enabled: bool = True
    _after_caret: Annotated[int, partial(whole, low=0)] = 0
    _selected: int = 0  # from the caret to the selection's other end


@saved_as("KeyBinding")
class KeyBinding(Widget):
    """Shows what performs an `action`. Once chosen, it binds the next key or button pressed.

    A key replaces the action's first key, and a pad's button its first button. Escape, a click
    beside it or five seconds of waiting cancel, and Delete or the pad's X resets it. `player` is as
    for `Input.bind`, with 0 for all, and `label`, `width` and `enabled` are as for a `Button`.
    Spawning it raises `NotFoundError` if the action is not bound.
    """

    label: Label
    action: Label
    _: KW_ONLY
    player: Annotated[int, partial(whole, low=0, high=8)] = 0
    width: Size = 0.0
    enabled: bool = True

    @property
    def conflict(self) -> str | None:
        """The action or axis that the player has given one of the same controls, or None."""
        place = _place_of(self)
        rival = rival_binding(place[0].input, self.action, self.player) if place else None
        return rival[1] if rival else None

    def _admit(self, world: World) -> None:
        if not bound_controls(world.input, self.action, self.player):
            raise NotFoundError(f"KeyBinding needs an action that is bound, not {self.action!r}")


@saved_as("Bar")
class Bar(Widget):
    """Shows how much of `high` a `value` is, or the attribute that it is `of`, as for a `Slider`.

    On a child of a body, it is a health bar. `label` is written on it, and `color` replaces the
    style's accent. `width` and `height` are in screen units.
    """

    _takes = Real

    value: float = 0.0
    high: Annotated[float, positive] = 1.0
    _: KW_ONLY
    of: Binding = None
    label: Label = ""
    color: OptionalColor = None
    width: Size = 180.0
    height: Size = 18.0


@saved_as("Panel")
class Panel(Component):
    """Lays out its children in a column, a `row`, or a grid of so many `columns`.

    They are widgets, panels, texts, looks and sprites. What does not fit in its `max_width` and
    `max_height`, or in the screen's height, is clipped, and scrolls.

    Brings `OnScreen`. The newest that has something to choose takes the keys and the pad, unless
    `keys` is false. Escape and the pad's B call `back`. `width` is the least that it has.
    """

    _: KW_ONLY
    row: bool = False
    width: Size = 0.0
    back: Annotated[Callback | None, as_call_or_none] = None
    keys: bool = True
    columns: Annotated[int, partial(whole, low=0)] = 0
    max_width: Size = 0.0
    """In screen units, or 0 for no limit. So is `max_height`."""
    max_height: Size = 0.0
    scroll: Vec2 = Vec2()
    """How far it has scrolled right and down, in screen units. Past its end counts as its end."""

    @classmethod
    def _prepare(cls, world: World) -> None:
        Widget._prepare(world)


bring(OnScreen, along_with=[Panel])
