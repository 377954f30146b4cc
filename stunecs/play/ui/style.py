"""How the interface looks. A part takes each setting from the nearest style that has it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeAlias, cast

from ...dynamics.components import Position
from ...ecs.checks import each, instance, non_negative, optional, positive, whole
from ...ecs.component import Component, fields_of
from ...ecs.declarations import immutable, saved_as
from ...ecs.errors import InvalidTypeError, InvalidValueError, NotFoundError, suggestion
from ...ecs.resources import registry_of, table_of
from ..graphics.colors import Color, OptionalColor
from ..graphics.sprites import Sheet, as_sheet
from ..graphics.text import Font, Text, as_text
from ..hierarchy import Parent
from ..input.controls import CONTROLS
from ..input.minimums import touch_minimums

if TYPE_CHECKING:
    from ...world import World

NEXT = "Next"
PRESS_A_KEY = "Press a key"
CONFLICT = "{key}: also {action}"
PAUSED = "Paused    P resumes    N takes one step    F1 inspects"


def control_word(name: str) -> str:
    """What a key or a button is called on the screen."""
    return name.rpartition(":")[2].removeprefix("key_").replace("_", " ").title()


@immutable
@saved_as("NineSlice")
@dataclass(frozen=True)
class NineSlice:
    """A picture for a box of any size: the corners keep their size, and the rest stretches.

    `image` and `frame` are as for a `Sprite`. `border` is the corners' size in its pixels, as one
    number or as left, top, right and bottom. `scale` is the screen units of one pixel. Raises
    `InvalidValueError` if the borders leave no middle.

    >>> import numpy as np
    >>> NineSlice(np.zeros((12, 12, 4)), 4).border
    (4, 4, 4, 4)
    """

    image: Any
    border: int | tuple[int, int, int, int]
    _: KW_ONLY
    frame: int = 0
    scale: float = 1.0

    def __post_init__(self) -> None:
        settle, sheet = partial(object.__setattr__, self), as_sheet("NineSlice.image", self.image)
        sides = self.border if isinstance(self.border, (tuple, list)) else (self.border,) * 4
        if len(sides) != 4:
            raise InvalidTypeError(f"NineSlice.border must be one number or four, not {sides!r}")
        left, top, right, bottom = (whole("NineSlice.border", side, 0) for side in sides)
        settle("image", sheet)
        settle("border", (left, top, right, bottom))
        settle("frame", whole("NineSlice.frame", self.frame, 0, len(sheet) - 1))
        settle("scale", positive("NineSlice.scale", self.scale))
        width, height = frame_size(sheet, self.frame)
        if left + right >= width or top + bottom >= height:
            raise InvalidValueError(
                f"NineSlice.border of {self.border} leaves no middle in {width} x {height} pixels"
            )


def sides_of(picture: NineSlice) -> tuple[int, int, int, int]:
    return cast("tuple[int, int, int, int]", picture.border)


def pictures_of(style: Style) -> dict[str, NineSlice]:
    """By the field's name."""
    return {name: one for name, one in style._given().items() if isinstance(one, NineSlice)}


def frame_size(sheet: Sheet, frame: int) -> tuple[int, int]:
    """In pixels."""
    *_, width, height = sheet._box(frame)
    return width, height


def _names(label: str, names: Any) -> tuple[str, ...]:
    return tuple(each(instance(str))(label, names))


def _words(label: str, given: Any) -> tuple[tuple[str, str], ...]:
    try:
        words = dict(given)
    except (TypeError, ValueError):
        raise InvalidTypeError(f'{label} must be like {{"Next": "Weiter"}}: {given!r}') from None
    for word in words:
        if word not in Style.WORDS:
            hint = suggestion(word, Style.WORDS)
            raise NotFoundError(f"{label}: {word!r} is not a built-in word{hint}")
    return tuple((word, as_text(label, other)) for word, other in words.items())


Pinned: TypeAlias = Annotated[tuple[str, ...], _names]
_Picture: TypeAlias = Annotated[NineSlice | None, optional(instance(NineSlice))]
_Length: TypeAlias = Annotated[float | None, optional(non_negative)]


class Styling(Component):
    """A component whose style settings count only once they have been given.

    A value other than the default shows that by itself. A subclass lists in `_pinned` those that
    were given their default.
    """

    _style_fields: ClassVar[dict[str, Any]] = {}
    """By name, the fields that are style settings."""

    @classmethod
    def _in_order(cls, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        pinned = (name for name in sorted(kwargs) if cls._is_default(name, kwargs[name]))
        return super()._in_order(args, {"_pinned": tuple(pinned), **kwargs})

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in self._style_fields and self._is_default(name, value):
            self._pinned: tuple[str, ...] = tuple(sorted({*self._pinned, name}))

    @classmethod
    def _is_default(cls, name: str, value: Any) -> bool:
        field = cls._style_fields.get(name)
        return field is not None and bool(field.check(field.label, value) == field.default)

    def _given(self) -> dict[str, Any]:
        values = (
            (name, getattr(self, name), one.default) for name, one in self._style_fields.items()
        )
        return {name: v for name, v, default in values if v != default or name in self._pinned}


@saved_as("Style")
class Style(Styling):
    """How the widget, panel, menu or script on this entity looks, and all that lies on it.

    Alone on an entity, it holds for the whole world. What it leaves out comes from the panels
    around it, and then from the world's. Lengths are screen units.

    `size`, `font` and `color` are the letters'. `fill` is a control's own colour, `accent` that
    of its value and its focus, and `backdrop` the panel's. Higher `z` is in front.

    The pictures, each a `NineSlice`, replace those colours: `panel`, `field` for what holds a
    value, and `button`. A button that is `hovered`, `focused`, `pressed` or `disabled` shows that
    picture if there is one. `words` replaces built-in words, and raises `NotFoundError` for one
    that is not in `Style.WORDS`.
    """

    WORDS: ClassVar[tuple[str, ...]] = (
        *(NEXT, PRESS_A_KEY, CONFLICT, PAUSED),
        *("Play", "Step", "Restart", "Ruler", "Stopwatch", "Stop", "Clear", "Data", "Table"),
        *("Pause", "Graphs", "Paused", "Finished", "Saved as", "Not saved"),  # those of a Lab
        *("Continue", "Turn your phone", "Play anyway", "Play again", "The game has ended."),
        *sorted({*map(control_word, CONTROLS)}),
    )
    """Every word that the interface shows by itself."""

    _: KW_ONLY
    size: Annotated[float, positive] = 18.0
    font: Font = "sans"
    color: Color = "#e8ecf4"
    fill: Color = "#2a3347"
    accent: Color = "#ffc857"
    backdrop: OptionalColor = "#10141fee"
    z: float = 100.0
    focus_color: OptionalColor = None
    """Of the letters on the button that has the focus. By default, one that stands out."""
    gap: _Length = None
    """Between a panel's children. By default it follows `size`, as do the next two."""
    padding: _Length = None
    """Between a panel's edge and its children."""
    rounding: _Length = None
    """The radius of corners."""
    panel: _Picture = None
    field: _Picture = None
    button: _Picture = None
    hovered: _Picture = None
    focused: _Picture = None
    pressed: _Picture = None
    disabled: _Picture = None
    words: Annotated[Mapping[str, str] | Any, _words] = ()
    _pinned: Pinned = ()
    _came_alone: bool = False
    """So that it does not become the world's when its script ends or its menu is removed."""

    @classmethod
    def _attached(cls, world: World, rows: Any) -> None:
        table = table_of(world)
        for row in rows:
            kinds = registry_of(world).context.entities[int(table.entities[row])]
            is_taken = any(kind is Text or getattr(kind, "_takes_style", False) for kind in kinds)
            table.store(Style).objects[row]._came_alone = not (is_taken or Position in kinds)


Style._style_fields = {field.name: field for field in fields_of(Style) if field.name[0] != "_"}

# A style that gives one of these colours means it, so the pictures that it would inherit go.
_COVERED_BY = {
    "backdrop": ("panel",),
    "fill": ("field", "button", "hovered", "focused", "pressed", "disabled"),
}


class Theme:
    """All of a part's settings, as attributes named like a `Style`'s fields.

    `least_text` and `least_target` are the sizes that nothing falls below on a touch screen.
    """

    least_text = least_target = 0.0

    def __init__(self, given: Mapping[str, Any] | None = None, **defaults: Any) -> None:
        self.given = dict(given or {})
        """The settings that some style has given."""
        self._defaults = defaults
        usual = {name: field.default for name, field in Style._style_fields.items()}
        vars(self).update(usual | defaults | self.given)
        self.size: float = max(vars(self)["size"], self.least_text)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Theme) and vars(self) == vars(other))

    def under(self, styling: Styling | None) -> Theme:
        """These settings, overridden by those that a component gives."""
        if not (own := styling._given() if styling else None):
            return self
        cleared = {name: None for color in own for name in _COVERED_BY.get(color, ())}
        words = {"words": (*self.words, *own.get("words", ()))}
        return Theme(self.given | cleared | own | words, **self._defaults)

    def by_default(self, **defaults: Any) -> Theme:
        """With other values for the settings that no style gives."""
        return Theme(self.given, **self._defaults | defaults)

    def word(self, word: str) -> str:
        found: str = dict(self.words).get(word, word)
        return found


def theme_of(world: World, entity: int = 0, before: float = float("inf")) -> Theme:
    """The world's styles on entities `before` a number, then those down to an `entity`'s own."""
    text, target = touch_minimums(world)
    theme = Theme(least_text=text, least_target=target)
    if Style not in table_of(world).stores:
        return theme
    for holder, (style,) in world.query(Style):
        if holder < before and style._came_alone and not world.has(holder, Position):
            theme = theme.under(style)
    return inherited(world, entity, theme) if entity else theme


def inherited(world: World, entity: int, theme: Theme) -> Theme:
    for one in reversed([entity, *ancestors(world, entity)]):
        theme = theme.under(world.get(one, Style) if world.has(one, Style) else None)
    return theme


def ancestors(world: World, entity: int) -> list[int]:
    """From its parent up."""
    found: dict[int, None] = {}
    while world.has(entity, Parent) and (entity := world.get(entity, Parent).entity) not in found:
        found[entity] = None
    return [*found]
