"""The rectangles of a panel and all that lies on it, in screen units.

Letters have a nominal width, so that a click lands alike whatever fonts a machine has.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import add
from typing import Any, TypeAlias
from unicodedata import east_asian_width

from ...ecs.vector import Vec2
from ...rigid.shapes import pieces_of
from ..graphics.colors import WHITE
from ..graphics.looks import Look
from ..graphics.segmentation import wrapped
from ..graphics.sprites import Sprite, size_of
from ..graphics.text import Text
from .style import Theme
from .widgets import Bar, Button, KeyBinding, Panel, Slider, TextField, Toggle

Rectangle: TypeAlias = tuple[float, float, float, float]
"""Left, bottom, right and top."""

MARGIN = 16.0
"""Between the screen's edge and a panel that is anchored there."""

# As multiples of the letters' size:
_LETTER, LINE, ROW, GAP, PADDING, ICON, _GUTTER = 0.58, 1.3, 1.9, 0.4, 0.8, 1.4, 0.7
_BOLD_LETTER = 0.68
CONTROL_WIDTH: dict[type, float] = {Slider: 12.0, Toggle: 2.2, TextField: 12.0, KeyBinding: 12.0}

_ZERO, _NO_THEME = Vec2(), Theme()
_PLAIN_TEXT = {"font": "sans", "color": WHITE, "size": 18.0}


@dataclass(eq=False, slots=True)
class Box:
    """One part's rectangle. Its places count from the origin of its tree."""

    key: int
    """Names it from step to step. It is its entity, unless it is part of a menu."""
    entity: int
    """0 for a part that is on no entity."""
    part: Any
    theme: Theme
    size: Vec2
    children: list[Box] = field(default_factory=list)
    parent: Box | None = None
    has_backdrop: bool = False
    padding: float = 0.0
    overflow: Vec2 = _ZERO
    """How far it can scroll."""
    scrolled: Vec2 = _ZERO
    home: Vec2 = _ZERO
    """Its middle if nothing has scrolled."""
    middle: Vec2 = _ZERO
    clip: Rectangle | None = None
    """What the scrolling panels around it leave in sight."""
    natural: Vec2 = _ZERO
    """Its size before its panel stretched it."""
    row_bottoms: list[float] = field(default_factory=list)
    """How far below its top edge each row of its children ends."""

    def __post_init__(self) -> None:
        self.natural = self.size

    def all(self) -> Iterator[Box]:
        yield self
        for child in self.children:
            yield from child.all()

    def scrollers(self) -> Iterator[Box]:
        """Itself if it scrolls, and each panel around it that does, from the inside out."""
        box: Box | None = self
        while box:
            if any(box.overflow):
                yield box
            box = box.parent

    @property
    def gap(self) -> float:
        gap: float = GAP * self.theme.size if self.theme.gap is None else self.theme.gap
        return gap

    @property
    def rounding(self) -> float:
        theme = self.theme
        usual: float = (0.7 if isinstance(self.part, Panel) else 0.35) * theme.size
        return min(usual if theme.rounding is None else theme.rounding, min(self.size) / 2)

    @property
    def gutter(self) -> Vec2:
        """The room that its scroll bars take at the right and at the bottom."""
        room = _GUTTER * self.theme.size
        return Vec2(room * bool(self.overflow.y), room * bool(self.overflow.x))

    @property
    def window(self) -> Rectangle:
        """Where a panel's children show, from its middle."""
        (x, y), gutter = self.size / 2 - (self.padding, self.padding), self.gutter
        return -x, gutter.y - y, x - gutter.x, y

    def thumb(self, axis: int) -> tuple[float, float]:
        """The length of a scroll bar's track, and of the thumb that slides along it."""
        window = self.window
        track = max(window[axis + 2] - window[axis], 1.0)
        share = track / (track + self.overflow[axis])
        return track, max(track * share, min(self.theme.size, track / 2))

    def control(self) -> tuple[float, float]:
        """Where its control begins and ends, from its middle. The label has the rest."""
        width = CONTROL_WIDTH[type(self.part)] * self.theme.size
        right = self.size.x / 2
        return right - min(width, self.size.x * (0.7 if self.part.label else 1)), right

    def track(self) -> tuple[float, float]:
        """The same for a slider's travel, which leaves room for the number."""
        (left, right), size = self.control(), self.theme.size
        return left + 0.5 * size, max(right - 4.2 * size, left + size)

    def children_between(self, bottom: float, top: float) -> list[Box]:
        """The children in the rows that lie between two heights of its tree."""
        if not self.children:
            return []
        edge, count = self.middle.y + self.size.y / 2 + self.scrolled.y, _columns(self)
        first, last = (bisect_left(self.row_bottoms, edge - y) for y in (top, bottom))
        return self.children[first * count : (last + 1) * count]

    def is_solid_at(self, point: Vec2) -> bool:
        """Whether it stops a click at a point that it holds. A rounded corner does not."""
        if not isinstance(self.part, Panel):
            is_drawn = hasattr(self.part, "enabled")
            is_rounded = isinstance(self.part, Button) and not self.theme.button
        else:
            is_drawn = any(self.overflow) or self.is_backed
            is_rounded = self.is_backed and not self.theme.panel
        radius = self.rounding * is_rounded
        x, y = (max(abs(point[n] - self.middle[n]) - self.size[n] / 2 + radius, 0) for n in (0, 1))
        return is_drawn and x * x + y * y <= radius * radius

    @property
    def is_backed(self) -> bool:
        """Whether a panel shows a backdrop."""
        return self.has_backdrop and bool(self.theme.panel or self.theme.backdrop)

    def holds(self, point: Vec2) -> bool:
        """Whether a point of its tree lies on it, and in sight."""
        x = abs(point.x - self.middle.x) - self.size.x / 2
        y = abs(point.y - self.middle.y) - self.size.y / 2
        return x <= 0 and y <= 0 and is_inside(point, self.clip)


def is_inside(point: Vec2, clip: Rectangle | None) -> bool:
    return clip is None or (clip[0] <= point.x <= clip[2] and clip[1] <= point.y <= clip[3])


def text_setting(text: Text, theme: Theme, name: str) -> Any:
    """The `font`, `color` or `size` of a text on a panel: the style's, unless it has its own."""
    own = getattr(text, name)
    value = theme.given.get(name, own) if own == _PLAIN_TEXT[name] else own
    return max(value, theme.least_text) if name == "size" and value else value


def letters(text: str, font: str) -> float:
    """The nominal width of the longest line, in letter sizes."""
    return max(total(_widths(line, font)) for line in text.splitlines() or [""])


def _widths(line: str, font: str) -> list[float]:
    usual = _BOLD_LETTER if font == "bold" else _LETTER
    return [1 if c == "\ufffc" or east_asian_width(c) in "WF" else usual for c in line]


def text_size(text: Text, theme: Theme = _NO_THEME) -> Vec2:
    """Nominally, in the units of its `height` if it has one."""
    lines, width, font = text.text.splitlines(), text.width, text_setting(text, theme, "font")
    size = text.height or text_setting(text, theme, "size")
    if not (width and size):
        return Vec2(width or size * letters(text.text, font), size * LINE * len(lines))
    count = sum(len([*wrapped(line, _widths(line, font), width / size)]) for line in lines)
    return Vec2(width, size * LINE * count)


def natural_size(part: Any, theme: Theme) -> Vec2:
    """Of anything but a panel, before its panel stretches it."""
    size, least = _own_size(part, theme), theme.least_target
    if least and isinstance(part, (Button, Slider, Toggle, TextField, KeyBinding)):
        label = theme.least_text * (letters(part.label, theme.font) + 0.5)
        return Vec2(max(size.x, least, label), max(size.y, least))
    return size


def _own_size(part: Any, theme: Theme) -> Vec2:
    size = theme.size
    match part:
        case Bar():
            return Vec2(part.width, part.height)
        case Button() if part.icon is not None and not part.label:
            side = part.height or part.width or size * 2.6
            return Vec2(part.width or side, side)
        case Button():
            lines = max(len(part.label.splitlines()), 1)
            height = part.height or size * (ROW + LINE * (lines - 1))
            icon = (ICON + GAP) * (part.icon is not None and not is_icon_above(part, size))
            return Vec2(
                part.width or size * max(letters(part.label, theme.font) + 2 + icon, 5), height
            )
        case Slider() | Toggle() | TextField() | KeyBinding():
            width = letters(part.label, theme.font) + bool(part.label) + CONTROL_WIDTH[type(part)]
            return Vec2(part.width or size * width, size * ROW)
        case Text():
            return text_size(part, theme)
        case Sprite():
            return size_of(part) * part.scale
        case Look() if part.shape:
            shape: Any = part.shape
            reach = [
                (abs(x) + p.radius, abs(y) + p.radius)
                for p in pieces_of(shape)
                for x, y in p.points
            ]
            return Vec2(*map(max, zip(*reach, strict=True))) * 2 * part.scale
    return Vec2(size, size)


def is_icon_above(button: Button, size: float) -> bool:
    return button.height >= 3 * size


def panel_box(box: Box, children: list[Box], tallest: float = 0.0) -> Box:
    """Give a panel's box its children and its size. Higher than `tallest`, it scrolls."""
    panel, box.children = box.part, children
    for child in children:
        child.parent = box
    widths, heights = _tracks(box)
    content = (total(sizes) + box.gap * max(len(sizes) - 1, 0) for sizes in (widths, heights))
    width, height = Vec2(*content) + Vec2(2, 2) * box.padding
    most = panel.max_height or (max(tallest - 2 * MARGIN, 1) if 0 < tallest < height else 0)
    widest, gutter = panel.max_width, _GUTTER * box.theme.size
    is_tall = 0 < most < height
    is_wide = 0 < widest < width + gutter * is_tall
    is_tall = 0 < most < height + gutter * is_wide
    width, height = width + gutter * is_tall, height + gutter * is_wide
    box.size = Vec2(
        min(max(width, panel.width), widest or float("inf")), most if is_tall else height
    )
    box.overflow = Vec2(max(width - box.size.x, 0), max(height - box.size.y, 0))
    return box


def _columns(box: Box) -> int:
    count = max(len(box.children), 1)
    return min(box.part.columns or (count if box.part.row else 1), count)


def _tracks(box: Box) -> tuple[list[float], list[float]]:
    """The width of each column, and the height of each row."""
    children, count = box.children, _columns(box)
    rows = (children[start : start + count] for start in range(0, len(children), count))
    return (
        [max((one.size.x for one in children[n::count]), default=0.0) for n in range(count)],
        [max(one.size.y for one in row) for row in rows],
    )


def arrange(box: Box, middle: Vec2) -> None:
    """Give the box its place, and its children theirs. Spare width is shared by the columns."""
    box.home = box.middle = middle
    if not box.children:
        return
    outer, gap, count = box.size - Vec2(2, 2) * box.padding, box.gap, _columns(box)
    inner = outer + box.overflow - box.gutter
    widths, heights = _tracks(box)
    spare = inner.x - total(width + gap for width in widths) + gap
    widths = [inner.x] if count == 1 else [width + spare / count for width in widths]
    heights = [inner.y] if box.part.row and len(heights) == 1 else heights
    y = middle.y + outer.y / 2
    for number, height in enumerate(heights):
        x = middle.x - outer.x / 2
        for child, width in zip(
            box.children[number * count : (number + 1) * count], widths, strict=False
        ):
            if _stretches(child):
                child.size = Vec2(width, child.size.y)
            arrange(child, Vec2(x + width / 2, y - height / 2))
            x = x + width + gap
        box.row_bottoms.append(middle.y + box.size.y / 2 - y + height)
        y = y - height - gap


def _stretches(box: Box) -> bool:
    if isinstance(box.part, Panel):
        return not box.part.max_width
    return isinstance(box.part, Text) or not getattr(box.part, "width", True)


def shift_by_scrolling(box: Box, shift: Vec2 = _ZERO, clip: Rectangle | None = None) -> None:
    """Give each box the middle and the clip that follow from how far the panels have scrolled."""
    box.middle, box.clip = box.home + shift, clip
    if any(box.overflow):
        box.scrolled = within(box.part.scroll, box.overflow)
        shift += (-box.scrolled.x, box.scrolled.y)
        clip = common(moved(box.window, box.middle), clip)
    for child in box.children:
        shift_by_scrolling(child, shift, clip)


def within(point: Vec2, most: Vec2) -> Vec2:
    return Vec2(min(max(point.x, 0.0), most.x), min(max(point.y, 0.0), most.y))


def moved(rectangle: Rectangle, by: Vec2) -> Rectangle:
    left, bottom, right, top = rectangle
    return left + by.x, bottom + by.y, right + by.x, top + by.y


def common(one: Rectangle, other: Rectangle | None) -> Rectangle:
    """What two rectangles share. It may have no area, but is never inside out."""
    if other is None:
        return one
    left, bottom = max(one[0], other[0]), max(one[1], other[1])
    return left, bottom, max(min(one[2], other[2]), left), max(min(one[3], other[3]), bottom)


def total(lengths: Iterable[float]) -> float:
    """Added in order. `sum` rounds otherwise since Python 3.12, and a replay checks places."""
    return reduce(add, lengths, 0.0)
