"""Where each widget and panel lies. Letters have a nominal width, so that no font is needed."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import add
from typing import TYPE_CHECKING, Any
from unicodedata import east_asian_width

from ...dynamics.components import Position
from ...dynamics.screen import ANCHORS, OnScreen
from ...ecs.errors import InvalidValueError
from ...ecs.resources import Resource, table_of
from ...ecs.vector import Vec2
from ...rigid.shapes import pieces_of
from ..graphics.looks import Hidden, Look
from ..graphics.sprites import Sprite, size_of
from ..graphics.text import Text
from ..graphics.viewports import screen_anchor
from ..hierarchy import Parent, children_of
from .widgets import Bar, Button, KeyBinding, Panel, Slider, Style, TextField, Toggle, Widget

if TYPE_CHECKING:
    from ...world import World

MARGIN = 16.0
MAX_DEPTH = 50
LAYER = 1e-3
"""The z between one panel and the next, and twice that between a panel and what is on it."""

# As multiples of the letters' size:
_LETTER, _LINE, _ROW, _GAP, PADDING = 0.58, 1.3, 1.9, 0.4, 0.8
CONTROL_WIDTH: dict[type, float] = {Slider: 12.0, Toggle: 2.2, TextField: 12.0, KeyBinding: 12.0}

_WIDGETS = (Button, Slider, Toggle, TextField, KeyBinding, Bar)
DEFAULT_STYLE = Style()
_LOOSE_STYLE = Style(size=14)


@dataclass
class Box:
    """An entity's rectangle. `middle` counts from its root's `Position`."""

    entity: int
    part: Any
    style: Style
    size: Vec2
    children: list[Box] = field(default_factory=list)
    middle: Vec2 = field(default_factory=Vec2)
    root: int = 0
    """0 for the column of loose widgets."""
    z: float = 0.0

    def all(self) -> Iterator[Box]:
        yield self
        for child in self.children:
            yield from child.all()

    def control(self) -> tuple[float, float]:
        """Where its control begins and ends, from its middle. The label has the rest."""
        width = CONTROL_WIDTH[type(self.part)] * self.style.size
        right = self.size.x / 2
        return right - min(width, self.size.x * (0.7 if self.part.label else 1)), right

    def track(self) -> tuple[float, float]:
        """The same for a slider's travel, which leaves room for the number."""
        left, right = self.control()
        return left + 0.5 * self.style.size, max(
            right - 4.2 * self.style.size, left + self.style.size
        )


class Layouts(Resource):
    """Lays out again when something that it depends on has been written."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, self._table = world, table_of(world)
        self._ours = self._table.watch(writes=(*_WIDGETS[:-1], Panel, Style, OnScreen))
        self._others = self._table.watch(Position, Hidden, writes=(Bar, Text, Look, Sprite, Parent))
        self._rows: set[int] = set()
        self._trees: list[Box] = []
        self._is_applied = False

    def trees(self) -> list[Box]:
        """From back to front."""
        table_of(self._world)
        if self._ours or (self._others and any(map(self._matters, self._others.peek().tolist()))):
            self._trees, self._is_applied = self._lay_out(), False
            boxes = (box for tree in self._trees for box in tree.all() if box.entity)
            self._rows = {self._table.row_of[box.entity] for box in boxes}
            self._ours.clear()
        self._others.clear()
        return self._trees

    def _matters(self, row: int) -> bool:
        table, world = self._table, self._world
        if row in self._rows or not (entity := int(table.entities[row])):
            return row in self._rows
        if parent := table.store(Parent).objects[row]:
            is_laid_out = table.row_of.get(parent.entity) in self._rows  # then it gets a `z`
            return is_laid_out or world.has(parent.entity, Panel) or world.has(entity, Panel)
        return (
            world.has(entity, Widget)
            or world.has(entity, Panel)
            or bool(children_of(world, entity))
        )

    def _lay_out(self) -> list[Box]:
        world, trees, loose = self._world, [], []
        rows = self._table.select_without((Bar, Position), [OnScreen])
        floating = {*self._table.entities[rows].tolist()}
        for entity in sorted(
            {e for kind in (Panel, Widget) for e, _ in world.query(kind)} - floating
        ):
            above = ancestors(world, entity)
            if any(world.has(one, Hidden) for one in (entity, *above)):
                continue
            if not world.has(entity, Position):
                loose.append(_measure(world, entity, _LOOSE_STYLE, 0))
            elif not (above and world.has(above[0], Panel)):
                tree = _measure(world, entity, DEFAULT_STYLE, 0)
                is_anchored = not above and world.has(entity, OnScreen)
                side = world.get(entity, OnScreen).anchor if is_anchored else "center"
                trees.append(_settled(tree, ANCHORS[side], entity))
        if loose:
            column = _panel(0, Panel(keys=False), _LOOSE_STYLE, loose)
            trees.insert(0, _settled(column, ANCHORS["right"], 0))
        for rank, tree in enumerate(trees):
            for box in tree.all():
                box.z = tree.style.z + rank * LAYER
        return sorted(trees, key=lambda tree: tree.z)

    def apply(self) -> None:
        """Put the panels' children in their places, for the painters of texts and looks."""
        trees, world = self.trees(), self._world
        if self._is_applied:
            return
        for box in (box for tree in trees if tree.entity for box in tree.all()):
            for child in box.children:
                offset = child.middle - (box.middle if box.entity != box.root else Vec2())
                if isinstance(child.part, Text):
                    side = ANCHORS[child.part.anchor or "center"]
                    offset += (side.x * child.size.x / 2, side.y * child.size.y / 2)
                _update(world.get(child.entity, Parent), "offset", offset)
                for entity in (child.entity, *children_of(world, child.entity)):
                    for kind in (Text, Look, Sprite):
                        if world.has(entity, kind):
                            _update(world.get(entity, kind), "z", child.z + LAYER / 2)
        self._others.clear()
        self._is_applied = True


def _update(component: Any, name: str, value: Any) -> None:
    if getattr(component, name) != value:
        setattr(component, name, value)


def ancestors(world: World, entity: int) -> list[int]:
    found: dict[int, None] = {}
    while world.has(entity, Parent) and (entity := world.get(entity, Parent).entity) not in found:
        found[entity] = None
    return [*found]


def anchor_of(world: World, entity: int) -> Vec2 | None:
    """Where on the screen its position counts from, or None if it is in the world."""
    eldest = [entity, *ancestors(world, entity)][-1]
    return screen_anchor(world, eldest) if world.has(eldest, OnScreen) else None


def origin_of(world: World, root: int, half: Vec2) -> Vec2:
    """The point of the screen that a tree's boxes count from. `half` reaches to a corner."""
    if not root:
        return Vec2(half.x, 0)
    position, anchor = world.get(root, Position), anchor_of(world, root)
    if anchor is None:
        return world.camera.to_screen(position)
    return position + (anchor.x * half.x, anchor.y * half.y)


def letters(text: str) -> float:
    """The nominal width of the longest line, in letter sizes."""
    lines = text.splitlines() or [""]
    return max(
        _total(1 if east_asian_width(c) in "WF" else _LETTER for c in line) for line in lines
    )


def _measure(world: World, entity: int, style: Style, depth: int) -> Box:
    if depth > MAX_DEPTH:
        raise InvalidValueError(f"panels lie at most {MAX_DEPTH} deep in one another")
    style = world.get(entity, Style) if world.has(entity, Style) else style
    kind = next((k for k in (Panel, Widget, Text, Sprite, Look) if world.has(entity, k)), None)
    part = kind and world.get(entity, kind)
    if not isinstance(part, Panel):
        return Box(entity, part, style, _size(part, style.size))
    shown = [child for child in children_of(world, entity) if not world.has(child, Hidden)]
    children = [_measure(world, child, style, depth + 1) for child in shown]
    return _panel(entity, part, style, children, is_nested=depth > 0)


def _panel(
    entity: int, panel: Panel, style: Style, children: list[Box], is_nested: bool = False
) -> Box:
    along = int(not panel.row)
    gaps = _GAP * style.size * (len(children) - 1)
    length = _total(child.size[along] for child in children) + gaps
    breadth = max((child.size[1 - along] for child in children), default=0.0)
    size = Vec2(length, breadth) if panel.row else Vec2(breadth, length)
    size += Vec2(2, 2) * PADDING * style.size * (not is_nested)
    return Box(entity, panel, style, Vec2(max(size.x, panel.width), size.y), children)


def _size(part: Any, size: float) -> Vec2:
    match part:
        case Bar():
            return Vec2(part.width, part.height)
        case Button():
            lines = max(len(part.label.splitlines()), 1)
            height = part.height or size * (_ROW + _LINE * (lines - 1))
            return Vec2(part.width or size * max(letters(part.label) + 2, 5), height)
        case Slider() | Toggle() | TextField() | KeyBinding():
            width = letters(part.label) + bool(part.label) + CONTROL_WIDTH[type(part)]
            return Vec2(part.width or size * width, size * _ROW)
        case Text():
            room = part.width / (part.size or 1)
            count = sum(_wrapped(line or " ", room) for line in part.text.splitlines())
            return Vec2(part.width or part.size * letters(part.text), part.size * _LINE * count)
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


def _wrapped(line: str, width: float) -> int:
    if not width:
        return 1
    return len(textwrap.wrap(line, max(math.floor(width * len(line) / letters(line)), 1))) or 1


def _settled(tree: Box, anchor: Vec2, root: int) -> Box:
    """At an edge of the screen, it lies inside that edge."""
    inward = tree.size / 2 + (MARGIN, MARGIN)
    _arrange(tree, Vec2(-anchor.x * inward.x, -anchor.y * inward.y), root, PADDING)
    return tree


def _arrange(box: Box, middle: Vec2, root: int, padding: float) -> None:
    box.middle, box.root = middle, root
    if not box.children:
        return
    inner, gap = box.size - Vec2(2, 2) * padding * box.style.size, _GAP * box.style.size
    x, y = middle.x - inner.x / 2, middle.y + inner.y / 2
    spare = inner.x - _total(child.size.x + gap for child in box.children) + gap
    for child in box.children:
        room = Vec2(child.size.x + spare / len(box.children), inner.y)
        room = room if box.part.row else Vec2(inner.x, child.size.y)
        if isinstance(child.part, (Panel, Text)) or not getattr(child.part, "width", True):
            child.size = Vec2(room.x, child.size.y)
        _arrange(child, Vec2(x + room.x / 2, y - room.y / 2), root, 0.0)
        x, y = (x + room.x + gap, y) if box.part.row else (x, y - room.y - gap)


def spawn_children(world: World, parent: int, children: Iterable[Any]) -> list[int]:
    spawned: list[int] = []
    try:
        for child in children:
            parts = child if isinstance(child, (list, tuple)) else [child]
            spawned.append(world.spawn(*parts, Parent(parent)))
    except BaseException:
        for entity in spawned:
            world.despawn(entity)
        raise
    if world.has(parent, Panel):
        Layouts.of(world).apply()
    return spawned


def _total(lengths: Iterable[float]) -> float:
    """Added in order. `sum` rounds otherwise since Python 3.12, and a replay checks places."""
    return reduce(add, lengths, 0.0)
