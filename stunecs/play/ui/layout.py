"""Keeps a world's interface laid out, at a cost that follows what has changed."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING, Any

from ...dynamics.components import Position
from ...dynamics.screen import ANCHORS, OnScreen
from ...ecs.component import fields_of
from ...ecs.resources import Resource, find_resource, table_of
from ...ecs.scope import first_in_play
from ...ecs.store import Watch
from ...ecs.vector import Vec2
from ..graphics.looks import Hidden, Look
from ..graphics.sprites import Sprite
from ..graphics.text import Text
from ..graphics.viewports import InViewport, Viewport
from ..hierarchy import Parent, children_of
from ..input.state import screen_half
from .boxes import Box, natural_size
from .focus import Focus
from .menus import Menu, active_menu_entity, row_pitch
from .style import Style, Theme, ancestors, theme_of
from .trees import LAYER, Tree, loose_tree, menu_tree, part_of, placed_tree
from .widgets import Bar, Button, KeyBinding, Panel, Slider, TextField, Toggle, Widget

if TYPE_CHECKING:
    from ...world import World

_CONTROLS = (Button, Slider, Toggle, TextField, KeyBinding, Panel, Menu)
_PICTURES = (Text, Look, Sprite)
_PLACED_AT_ONCE = 100
_SCROLLING = ("scroll", "_scrolled")
_MOVING = ("enabled", "anchor", "width", "of")
"""The fields of widgets and texts that matter to more than their size and their picture."""


def values_by_name(part: Any) -> dict[str, Any]:
    return {field.name: getattr(part, field.name) for field in fields_of(type(part))}


def is_same(one: Any, other: Any) -> bool:
    """It looks into no callback, whose arguments may not compare, and tells markup from text."""
    is_plain = type(one) is type(other) and type(one) in (str, float, int, Vec2)
    is_plain |= type(one) is type(other) is tuple and {*map(type, one + other)} == {int}
    return one is other or (is_plain and one == other)


class Layouts(Resource):
    """A write to a part lays out only its own tree again, and only if the part's size changes."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, self._table = world, (table := table_of(world))
        self._restyled = table.watch(*_CONTROLS, writes=(Style,))
        self._regrouped = table.watch(
            Position, Hidden, Bar, *_PICTURES, writes=(Parent, OnScreen, InViewport)
        )
        self._written = table.watch(writes=(*_CONTROLS, Bar, *_PICTURES))
        self._setting: object = None
        self._trees: list[Tree] = []
        self._loose: list[int] = []
        self._themes = Theme(), Theme()
        """The world's, for what is in play and for what a pushed scene covers."""
        self._rows: set[int] = set()
        """All whose components decide the layout: parts, their ancestors, and styles."""
        self._unplaced: set[int] = set()
        self._values: dict[int, dict[str, Any]] = {}
        """By entity, the fields of its part when that was last seen to change."""
        self._viewports: list[Viewport] = []
        self.on_row: dict[int, tuple[Tree, Box]] = {}
        """The box that each row is the part of, or rides on."""
        self.by_key: dict[int, tuple[Tree, Box]] = {}
        self.choices: dict[int, int] = {}
        """By the key of each box that can have the focus, its number in its tree's choices."""
        self.owner: Tree | None = None
        """The panel or menu that has the keys."""
        self.tied: list[Any] = []
        """The usable widgets that show an attribute."""
        self.stamp = 0
        """Rises whenever a box may have moved."""
        self.positions: list[Position] | None = []
        """Those of the trees, or None if one is in the world, where a camera moves it too."""
        self.parts: set[int] = set()
        self.texts: frozenset[int] = frozenset()
        """The rows of all the parts, and of those that are texts."""

    @property
    def theme(self) -> Theme:
        """The world's."""
        return self._themes[0]

    def trees(self) -> list[Tree]:
        """From back to front. It also brings the attributes up to date."""
        world = self._world
        table_of(world)
        if self._restyled or self._setting != self._now() or self._has_regrouped():
            self._lay_out()
        elif self._written:
            self._follow_writes(_among(self._written, self.on_row))
        self._written.forget()
        return self._trees

    def _now(self) -> object:
        world = self._world
        frames = [viewport.frame for viewport in self._viewports] if self._viewports else None
        phone = world.input.is_touch_screen and (world.input.window_size, screen_half(world))
        return first_in_play(world), world.camera.screen, frames, phone

    def _has_regrouped(self) -> bool:
        if not self._regrouped:
            return False
        table, rows = self._table, self._regrouped.peek()
        parents, bars = table.store(Parent), table.store(Bar)
        if _among(self._regrouped, self._rows):
            return True
        for row in rows[parents.present[rows] | bars.present[rows]].tolist():
            parent = parents.objects[row]
            if parent and table.row_of.get(parent.entity) in self.on_row:
                return True
            is_floating = table.store(Position).present[row] > table.store(OnScreen).present[row]
            if bars.objects[row] and not is_floating:
                return True
        self._regrouped.forget()
        return False

    def _lay_out(self) -> None:
        world, table = self._world, self._table
        floating = table.entities[table.select_without((Bar, Position), [OnScreen])].tolist()
        parts = {entity for kind in (Panel, Widget) for entity, _ in world.query(kind)}
        first = first_in_play(world)
        self._themes = theme_of(world), theme_of(world, before=first or math.inf)
        roots, self._loose = [], []
        concerned = {entity for kind in (Style, Menu) for entity, _ in world.query(kind)}
        for entity in sorted(parts.difference(floating)):
            above = ancestors(world, entity)
            concerned.update((entity, *above))
            if any(world.has(one, Hidden) for one in (entity, *above)):
                continue
            if not world.has(entity, Position):
                self._loose.append(entity)
            elif not (above and world.has(above[0], Panel)):
                roots.append(entity)
            if world.has(entity, Panel):
                concerned.update(children_of(world, entity))
        trees = [self._tree(entity) for entity in [0] * bool(self._loose) + roots]
        if menu := active_menu_entity(world):
            concerned.update(ancestors(world, menu))
            trees.append(self._tree(menu, is_menu=True))
        self._unplaced = {table.row_of[one] for one in concerned if one in table.row_of}
        self._trees = sorted(trees, key=lambda tree: tree.entity)
        for rank, tree in enumerate(self._trees):
            tree.z = tree.root.theme.z + rank * LAYER
        self._trees.sort(key=lambda tree: tree.z)
        viewports = (part_of(world, tree.viewport, Viewport) for tree in trees)
        self._viewports = [*filter(None, viewports)]
        self._values = {}
        self._index(trees)
        self._setting = self._now()
        self._restyled.forget()
        self._regrouped.forget()

    def _tree(self, entity: int, is_menu: bool = False) -> Tree:
        world = self._world
        theme = self._themes[0 < entity < first_in_play(world)]
        if entity:
            return (menu_tree if is_menu else placed_tree)(world, entity, theme)
        column = Panel(keys=False, scroll=Focus.of(world).loose_scroll)
        return loose_tree(world, self._loose, theme, column)

    def _index(self, fresh: Iterable[Tree]) -> None:
        world, row_of = self._world, self._table.row_of
        for tree in fresh:
            tree.choices = [*tree.can_be_chosen(first_in_play(world))]
            if tree.menu:
                self._values[-tree.entity] = values_by_name(tree.menu)
            self._values |= {b.entity: values_by_name(b.part) for b in tree.boxes if b.entity}
        self.stamp += 1
        placed = (tree.entity for tree in self._trees if tree.entity and not tree.menu)
        self.positions = [world.get(entity, Position) for entity in placed]
        if not all(tree.is_on_hud for tree in self._trees):
            self.positions = None
        places = [(tree, box) for tree in self._trees for box in tree.boxes]
        self.by_key = {box.key: (tree, box) for tree, box in places}
        self.on_row = {
            row_of[rider]: (tree, box)
            for tree, box in places
            if box.parent and tree.entity and box.entity and not box.children
            for rider in children_of(world, box.entity)
        }
        self.on_row |= {row_of[t.entity]: (t, t.root) for t in self._trees if t.menu}
        self.on_row |= {row_of[box.entity]: (tree, box) for tree, box in places if box.entity}
        self._rows = self._unplaced | self.on_row.keys()
        self.choices = {box.key: n for tree in self._trees for n, box in enumerate(tree.choices)}
        usable = (box.part for tree in self._trees for box in tree.choices)
        self.tied = [part for part in usable if getattr(part, "of", None)]
        claims = [t for t in self._trees if t.choices and getattr(t.root.part, "keys", False)]
        self.owner = max(claims, key=lambda tree: (tree.entity, bool(tree.menu)), default=None)
        self.parts = {row_of[box.entity] for _, box in places if box.entity}
        texts = {row_of[b.entity] for _, b in places if b.entity and isinstance(b.part, Text)}
        self.texts = self.texts if texts == self.texts else frozenset(texts)

    def _follow_writes(self, rows: Iterable[int]) -> None:
        stale: set[Tree] = set()
        for row in rows:
            tree, box = self.on_row[row]
            entity = int(self._table.entities[row])
            if box.parent and tree.entity and self._is_off_depth(row, tree.content_depth(box)):
                tree.is_applied = False
            if entity == box.entity and self._needs_layout(tree, box, box.part, entity):
                stale.add(tree)
            for shown in self._trees if -entity in self._values else ():
                if shown.menu and self._needs_layout(shown, shown.root, shown.menu, -entity):
                    return self._lay_out()  # a menu's own z may have changed
        fresh = {tree: self._tree(tree.entity) for tree in stale}
        for old, new in fresh.items():
            new.z = old.z
        if fresh:
            self._trees = [fresh.get(tree, tree) for tree in self._trees]
            self._index(fresh.values())
        return None

    def _is_off_depth(self, row: int, z: float) -> bool:
        pictures = (self._table.store(kind).objects[row] for kind in _PICTURES)
        return any(picture is not None and picture.z != z for picture in pictures)

    def _needs_layout(self, tree: Tree, box: Box, part: Any, key: int) -> bool:
        """Take note of a write to a part."""
        old, new = self._values[key], values_by_name(part)
        changed = {name for name, value in new.items() if not is_same(value, old[name])}
        self._values[key] = new
        if not changed - {"z"} and not (changed and part is tree.menu):
            return False
        tree.version += 1
        if isinstance(part, (Panel, Menu)):
            if not changed.isdisjoint(_SCROLLING):
                self._follow_scrolling(tree)
            return bool(changed - {*_SCROLLING, "selected"})
        return not changed.isdisjoint(_MOVING) or natural_size(part, box.theme) != box.natural

    def scroll(self, key: int, to: Vec2) -> None:
        """Store how far a panel has scrolled, wherever its kind keeps that."""
        tree, box = self.by_key[key]
        if tree.menu:
            tree.menu._scrolled = to.y / row_pitch(box)
        else:
            box.part.scroll = to
        if not tree.entity:
            Focus.of(self._world).loose_scroll = to
            self._follow_scrolling(tree)
        self.trees()

    def _follow_scrolling(self, tree: Tree) -> None:
        tree.follow_scrolling()
        self.stamp += 1

    def apply(self) -> None:
        """Put the panels' children in their places, for the painters of looks and sprites."""
        waiting = [tree for tree in self.trees() if tree.has_scrolled or not tree.is_applied]
        if not waiting:
            return
        parents, row_of = self._table.store(Parent).objects, self._table.row_of
        for tree in waiting:
            if tree.entity and not tree.menu:
                scrolled = (child for panel in tree.scrollers for child in panel.children)
                boxes = scrolled if tree.is_applied else tree.boxes[1:]
                for box in boxes:
                    _update(parents[row_of[box.entity]], "offset", _offset_of(box))
                if not tree.is_applied:
                    self._give_depths(tree)
            tree.is_applied, tree.has_scrolled = True, False
        self._regrouped.forget()
        self._written.forget()

    def _give_depths(self, tree: Tree) -> None:
        stores = [self._table.store(kind).objects for kind in _PICTURES]
        for row, (owner, box) in self.on_row.items():
            if owner is tree and box.parent:
                for picture in filter(None, (objects[row] for objects in stores)):
                    _update(picture, "z", tree.content_depth(box))


def _among(watch: Watch, known: Container[int]) -> list[int]:
    """The watch's rows that are `known`, in order."""
    return [*filter(known.__contains__, watch.rows())]


def _offset_of(box: Box) -> Vec2:
    """From its panel's position."""
    assert box.parent
    panel = box.parent
    offset = box.home - (panel.home if panel.parent else Vec2())
    if any(panel.scrolled):
        offset += (-panel.scrolled.x, panel.scrolled.y)
    if isinstance(box.part, Text):
        side = ANCHORS[box.part.anchor or "center"]
        offset += (side.x * box.size.x / 2, side.y * box.size.y / 2)
    return offset


def _update(component: Any, name: str, value: Any) -> None:
    if getattr(component, name) != value:
        setattr(component, name, value)


def layouts_of(world: World) -> Layouts | None:
    """Up to date, or None in a world that has never had a widget."""
    if find_resource(world, Focus) is None:
        return None
    (layouts := Layouts.of(world)).trees()
    return layouts


_NO_ROWS: frozenset[int] = frozenset()


def texts_on_panels(world: World) -> frozenset[int]:
    """The rows of the texts that are drawn with their panels. It is replaced when it changes."""
    return layouts.texts if (layouts := layouts_of(world)) else _NO_ROWS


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
    # A table that is built row by row would be laid out once for each, so it waits for the step.
    if world.has(parent, Panel) and table_of(world).store(Parent).count <= _PLACED_AT_ONCE:
        Layouts.of(world).apply()
    return spawned
