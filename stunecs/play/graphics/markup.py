"""Text with spans of colour and weight, and with icons in it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from string import Formatter
from typing import Any, NamedTuple

from ...ecs.checks import boolean, whole
from ...ecs.declarations import immutable, saved_as
from ...ecs.errors import InvalidTypeError, InvalidValueError, suggestion
from ...ecs.fields import Array
from ...history.container import require
from ...history.encoding import RECORD_CODECS, RecordCodec
from .color_names import HEX_OF_NAME
from .colors import Rgba, rgba, rgba_or_none
from .sprites import Sheet, Sprite, picture_of

ICON = "\ufffc"
"""What stands for an icon among the characters: Unicode's object replacement character."""

_TAG = re.compile(r"(\[\[|\]\]|\[[^\[\]]*\]?)")
_FORMATTER = Formatter()


class Icon(NamedTuple):
    sheet: Sheet
    frame: int
    tint: Rgba
    smooth: bool

    def pixels(self) -> Array:
        x, y, width, height = self.sheet._box(self.frame)
        pixels: Array = picture_of(self.sheet).pixels[y : y + height, x : x + width]
        if (key := self.sheet.transparent) is not None:
            pixels = (pixels[..., :3] != key[:3]).any(axis=2, keepdims=True) * pixels
        return pixels


class TextStyle(NamedTuple):
    """How a span is drawn. Without a colour of its own, it has the text's."""

    color: Rgba | None = None
    bold: bool = False
    icon: Icon | None = None


PLAIN = TextStyle()
Span = tuple[str, TextStyle]


@immutable
@saved_as("Markup")
@dataclass(frozen=True, init=False, eq=False, repr=False)
class Markup(str):
    """Styled text, for a `Text` or for any label. Only the `template` is read as markup.

    `[gold]` or `[#ffc857]` begins a colour, `[b]` bold, and `[b gold]` both. `[/]` ends the latest
    of them, and `[[` is a bracket. `{}` and `{name}` take `values` and `named` ones, as in
    `str.format`. A value is shown as it is, so a player's name stays text. A `Sprite` becomes an
    icon, and another `Markup` keeps its styles. A bad tag or field raises `InvalidValueError`.

    As a string it is the plain text. `+` keeps the styles, and other string methods drop them.

    >>> print(Markup("[b gold]{}[/] has {coins} coins", "[red]Ada", coins=3))
    [red]Ada has 3 coins
    """

    _spans: tuple[Span, ...] = field(init=False)

    def __new__(cls, template: str = "", /, *values: Any, **named: Any) -> Markup:
        if not isinstance(template, str) or isinstance(template, Markup):
            raise InvalidTypeError(f"Markup takes a plain string as its template, not {template!r}")
        spans: list[Span] = []
        for piece, style in _parsed(template):
            if isinstance(piece, str):
                spans.append((piece, style))
            else:
                spans += _spans_of_field(piece, style, values, named)
        return _joined(spans)

    def __str__(self) -> str:
        return self  # so that whatever takes `str(label)` keeps the styles

    def __add__(self, other: str) -> Markup:
        if not isinstance(other, str):
            return NotImplemented
        return _joined((*self._spans, *spans_of(other)))

    def __radd__(self, other: str) -> Markup:
        if not isinstance(other, str):
            return NotImplemented
        return _joined((*spans_of(other), *self._spans))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and self._spans == spans_of(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return _joined, (self._spans,)

    def __repr__(self) -> str:
        return f"Markup({''.join(_source(*span) for span in self._spans)!r})"


def spans_of(text: str) -> tuple[Span, ...]:
    if isinstance(text, Markup):
        return text._spans
    return ((text, PLAIN),) if text else ()


def _joined(spans: Iterable[Span]) -> Markup:
    """Neighbours of one style become one span, so that equal looks compare equal."""
    merged: list[Span] = []
    for text, style in spans:
        if merged and merged[-1][1] == style:
            merged[-1] = merged[-1][0] + text, style
        elif text:
            merged.append((text, style))
    markup = str.__new__(Markup, "".join([text for text, _ in merged]))
    object.__setattr__(markup, "_spans", tuple(merged))
    return markup


def _source(text: str, style: TextStyle) -> str:
    text = "{icon}" * len(text) if style.icon else re.sub(r"[\[\]{}]", r"\g<0>\g<0>", text)
    words = ["b"] * style.bold + [f"#{bytes(color).hex()}" for color in [style.color] if color]
    return f"[{' '.join(words)}]{text}[/]" if words else text


class _Field(NamedTuple):
    name: str
    spec: str
    conversion: str | None


@lru_cache(maxsize=1024)
def _parsed(template: str) -> list[tuple[str | _Field, TextStyle]]:
    """The template's stretches of text and its fields, each with the style that it has there."""
    try:
        parts = [*_FORMATTER.parse(template)]
    except ValueError as error:
        raise InvalidValueError(f"Markup {template!r:.60}: {error}; {{{{ is a brace") from None
    pieces: list[tuple[str | _Field, TextStyle]] = []
    opened, unnumbered = [("", PLAIN)], 0
    for literal, name, spec, conversion in parts:
        for piece in _TAG.split(literal):
            if piece in ("[[", "]]"):
                pieces.append((piece[0], opened[-1][1]))
            elif piece.startswith("["):
                _follow_tag(piece, opened, f"Markup {template!r:.60}")
            else:
                pieces.append((piece, opened[-1][1]))
        if name is not None:
            if name[:1] in ("", ".", "["):
                name, unnumbered = f"{unnumbered}{name}", unnumbered + 1
            pieces.append((_Field(name, spec or "", conversion), opened[-1][1]))
    return pieces


def _follow_tag(tag: str, opened: list[tuple[str, TextStyle]], place: str) -> None:
    """Add to, or take from, the tags that are open. Each has the style that it brought about."""
    words, (latest, style) = tag[1:-1].strip(), opened[-1]
    if not tag.endswith("]") or not words:
        raise InvalidValueError(f"{place}: {tag!r:.30} is no tag; [[ is a bracket")
    if words.startswith("/"):
        if not latest or words[1:] not in ("", latest):
            still_open = f"[{latest}] is open" if latest else "no tag is open"
            raise InvalidValueError(f"{place}: {tag} ends nothing, as {still_open}")
        opened.pop()
        return
    for word in words.split():
        try:
            style = style._replace(bold=True) if word == "b" else _colored(style, word)
        except InvalidValueError:
            hint = suggestion(word.lower(), HEX_OF_NAME)
            raise InvalidValueError(
                f"{place}: a tag is [b] or a colour, and [[ is a bracket. {tag!r:.30} is none{hint}"
            ) from None
    opened.append((words, style))


def _colored(style: TextStyle, color: str) -> TextStyle:
    return TextStyle(rgba("Markup", color), style.bold)


def _spans_of_field(
    slot: _Field, style: TextStyle, values: tuple[Any, ...], named: dict[str, Any]
) -> Iterator[Span]:
    try:
        value = _FORMATTER.get_field(slot.name, values, named)[0]
        if not isinstance(value, (Markup, Sprite, Sheet)):
            spec = slot.spec and _FORMATTER.vformat(slot.spec, values, named)
            value = format(_FORMATTER.convert_field(value, slot.conversion), spec)
    except LookupError:
        hint = suggestion(slot.name, named)
        raise InvalidValueError(f"Markup was given no value for {{{slot.name}}}{hint}") from None
    except (AttributeError, TypeError, ValueError) as error:
        raise InvalidValueError(f"Markup cannot fill in {{{slot.name}}}: {error}") from None
    if isinstance(value, Sheet):
        raise InvalidTypeError("an icon in a Markup is a Sprite: give Sprite(sheet, frame=0)")
    if isinstance(value, Sprite):
        yield ICON, TextStyle(icon=_icon(value.image, value.frame, value.tint, value.smooth))
        return
    for text, own in spans_of(value):
        inherited = TextStyle(own.color or style.color, own.bold or style.bold)
        yield text, own if own.icon else inherited


def _icon(sheet: Sheet, frame: Any, tint: Any, smooth: Any) -> Icon:
    frame = whole("an icon's frame", frame, 0, len(sheet) - 1)
    return Icon(sheet, frame, rgba("an icon's tint", tint), boolean("smooth", smooth))


def _saved_fields(markup: Markup) -> dict[str, Any]:
    """Each span is its text, colour and weight, and then its icon's fields if it has one."""
    spans = ((text, color, bold, *(icon or ())) for text, (color, bold, icon) in markup._spans)
    return {"spans": tuple(spans)}


def _loaded(spans: Any) -> Markup:
    checked = []
    for text, color, bold, *icon in spans:
        require(type(text) is str and (not icon or isinstance(icon[0], Sheet)), "a Markup")
        color, bold = rgba_or_none("Markup", color), boolean("Markup", bold)
        checked.append((text, TextStyle(color, bold, _icon(*icon) if icon else None)))
    return _joined(checked)


RECORD_CODECS[Markup] = RecordCodec(_saved_fields, _loaded)
