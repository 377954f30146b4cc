"""Panels, menus and widgets. A box is drawn again only when its own picture changes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...dynamics.components import Position, Velocity
from ...dynamics.screen import OnScreen
from ...ecs.fields import Array
from ...ecs.resources import Resource, find_resource, table_of
from ...ecs.vector import Vec2
from ...play.input.rebinding import all_bindings
from ...play.scenes import Transition
from ...play.ui.boxes import Box, Rectangle, common, moved
from ...play.ui.focus import Focus
from ...play.ui.layout import Layouts, is_same, values_by_name
from ...play.ui.style import Style
from ...play.ui.trees import LAYER, Tree
from ...play.ui.views import hud_origin
from ...play.ui.widgets import Bar, KeyBinding, shown_value
from ...world import World
from ..canvas import Canvas
from ..instances import Batch
from ..lettering import grain_of
from ..projection import Viewport
from .controls import Painter, State, share_of
from .visibility import Placement, by_plane, clip_of, visibility_of

_ROOM = 2**20
"""The pixels across the canvas on which a box is drawn, before it is moved to its place."""


class _BoxPicture(NamedTuple):
    looks: tuple[Any, ...]
    values: list[Any]
    batches: list[Batch]
    held: list[Any]


class _TreePicture:
    """A tree's batches: as drawn around its origin, and as last put on a canvas."""

    def __init__(self) -> None:
        self.boxes: dict[int, _BoxPicture] = {}
        self.tree: Tree | None = None
        self.live: list[Box] = []
        """The boxes whose picture can change without a write to their part."""
        self.drawn_for: object = None
        self.batches: list[Batch] = []
        self.origin_for: object = None
        self.origin = Vec2()
        """In pixels, if it stands still on the HUD."""
        self.placed_for: object = None
        self.placed: list[Batch] = []


class InterfacePainter(Resource):
    """Keeps the batches of each tree, by its root's key."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world = world
        self._pictures: dict[int, _TreePicture] = {}
        self._scale: object = None
        self._trees: list[Tree] | None = None
        self._bars: Array = np.zeros(0, int)
        self._bars_stamp = -1
        self._regrouped = table_of(world).watch(Bar, Position, OnScreen)

    def floating_bars(self, layouts: Layouts) -> Array:
        """The rows of those that no layout places."""
        if self._regrouped or layouts.stamp != self._bars_stamp:
            rows = table_of(self._world).select_without((Bar, Position), [OnScreen])
            self._bars = (
                rows[[row not in layouts.parts for row in rows.tolist()]] if len(rows) else rows
            )
            self._bars_stamp = layouts.stamp
            self._regrouped.forget()
        return self._bars

    def paint(self, canvas: Canvas, layouts: Layouts, trees: list[Tree]) -> None:
        view = canvas.view
        scale = view.unit, view.pixel, canvas.typesetter, view.pixel_hud
        if not view.owner and scale != self._scale:
            self._pictures, self._scale, self._trees = {}, scale, None
        if trees is not self._trees:
            keys = (tree.root.key for tree in trees)
            self._pictures = {key: self._pictures.get(key) or _TreePicture() for key in keys}
            self._trees = trees
        states = _states(Focus.of(self._world), layouts, trees)
        for tree, origin in self._origins(layouts, trees, view):
            picture = self._pictures[tree.root.key]
            self._draw(picture, tree, states.get(tree, {}), canvas)
            self._place(picture, tree, origin, canvas)

    def _origins(
        self, layouts: Layouts, trees: list[Tree], view: Viewport
    ) -> Iterator[tuple[Tree, Vec2]]:
        """The trees that this view may show, with their origins in its pixels."""
        world, moving = self._world, dict[bool, list[Tree]]()
        for tree in trees:
            if tree.is_on_hud and view.owner:
                continue
            if tree.is_on_hud and not (
                tree.eldest and (tree.eldest != tree.entity or world.has(tree.entity, Velocity))
            ):
                place = world.get(tree.entity, Position) if tree.entity and not tree.menu else None
                key = layouts.stamp, view.half, view.unit, place is not None and (place.x, place.y)
                if (picture := self._pictures[tree.root.key]).origin_for != key:
                    picture.origin = hud_origin(world, tree, view.half / view.unit) * view.unit
                    picture.origin_for = key
                yield tree, picture.origin
            else:
                moving.setdefault(tree.is_on_hud, []).append(tree)
        for hud, each in moving.items():  # these are drawn between steps, as their bodies are
            visibility_of(world)
            rows = np.array([table_of(world).row_of[tree.entity] for tree in each])
            places = Placement(world, rows, hud).poses(view)[:, :2].tolist()
            for tree, (x, y) in zip(each, places, strict=True):
                across, up = view.half + (tree.root.size + (view.unit, view.unit)) * view.unit
                if abs(x) <= across and abs(y) <= up:
                    yield tree, Vec2(x, y)

    def _draw(
        self, picture: _TreePicture, tree: Tree, states: dict[int, State], canvas: Canvas
    ) -> None:
        if picture.tree is not tree:
            picture.tree, picture.drawn_for = tree, None
            picture.live = [box for box in tree.boxes if _is_live(box.part)]
        live = {box.key: self._live_value(box.part) for box in picture.live}
        if (key := (tree.version, states, live)) == picture.drawn_for:
            return
        unit, grain = canvas.view.unit, grain_of(canvas.view, tree.is_on_hud, 0.0) or 1.0
        pieces, boxes = [], {}
        for box in _in_sight(tree.root):
            own = box.size, box.theme, box.overflow, box.scrolled, box.has_backdrop, box.padding
            looks = *own, tree.is_on_hud, states.get(box.key, State()), live.get(box.key)
            values, old = [*values_by_name(box.part).values()], picture.boxes.get(box.key)
            is_kept = old and old.looks == looks and len(old.values) == len(values)
            if not (old and is_kept and all(map(is_same, old.values, values))):
                old = _BoxPicture(looks, values, *self._draw_box(box, looks[-2], tree, canvas))
            boxes[box.key] = old
            x, y = (grain * math.floor(side * unit / grain + 0.5) for side in box.middle)
            clip = box.clip and _scaled(box.clip, unit)
            pieces += [(batch, x, y, clip) for batch in old.batches]
        picture.boxes, picture.batches = boxes, _merged(pieces, tree.z)
        picture.drawn_for, picture.placed_for = key, None

    def _live_value(self, part: Any) -> object:
        return (
            all_bindings(self._world.input) if isinstance(part, KeyBinding) else shown_value(part)
        )

    def _draw_box(
        self, box: Box, state: State, tree: Tree, canvas: Canvas
    ) -> tuple[list[Batch], list[Any]]:
        view = canvas.view._replace(size=(_ROOM, _ROOM), half=Vec2(_ROOM, _ROOM) / 2)
        sheet = Canvas(view, canvas.background)
        sheet.typesetter = canvas.typesetter
        with sheet.record() as (in_world, on_hud, held):
            Painter(self._world, sheet, box, state, tree.is_on_hud).paint()
        return in_world + on_hud, held

    def _place(self, picture: _TreePicture, tree: Tree, origin: Vec2, canvas: Canvas) -> None:
        """On whole pixels, so that letters and pictures stay sharp."""
        view, hud = canvas.view, tree.is_on_hud
        grain, (width, height) = grain_of(view, hud, 0.0) or 1.0, view.size
        x = grain * math.floor((origin.x + width / 2) / grain + 0.5) - width / 2
        y = grain * math.floor((origin.y + height / 2) / grain + 0.5) - height / 2
        frame = clip_of(self._world, view, tree.viewport) if hud and tree.viewport else None
        if (x, y, frame) != picture.placed_for:
            picture.placed_for, picture.placed = (x, y, frame), []
            shift = np.array([x, y, 0, 0], np.float32)
            for batch in picture.batches:
                placed = batch.holding(batch.poses + shift, batch.styles, batch.z)
                placed.clip = common(moved(batch.clip, Vec2(x, y)), frame) if batch.clip else frame
                picture.placed.append(placed)
        for panel in tree.scrollers if not tree.menu else ():
            inside = panel.children[0]
            if inside.clip:
                clip = moved(_scaled(inside.clip, view.unit), Vec2(x, y))
                _clip_depth(canvas, hud, tree.content_depth(inside), clip)
        for batch in picture.placed:
            canvas.add(batch, hud=hud)


def _is_live(part: Any) -> bool:
    return isinstance(part, KeyBinding) or getattr(part, "of", None) is not None


def _scaled(rectangle: Rectangle, by: float) -> Rectangle:
    left, bottom, right, top = rectangle
    return left * by, bottom * by, right * by, top * by


def _states(focus: Focus, layouts: Layouts, trees: list[Tree]) -> dict[Tree, dict[int, State]]:
    """Of the boxes that the player is at, by tree and key."""
    presses = focus.presses.values()
    pressed = [p.key for p in presses if p.key == focus.hovered or p.gesture == "slide"]
    focused = [focus.focused]
    for tree in trees:
        if tree.menu:  # it shows its selection before its first step, and without the keys
            focused = [key for key in focused if layouts.by_key.get(key, (None,))[0] is not tree]
            focused.append(tree.choices[min(tree.menu.selected, len(tree.choices) - 1)].key)
    states: dict[Tree, dict[int, State]] = {}
    for key in (*focused, focus.hovered, *pressed):
        if key in layouts.choices:
            is_listening = focus.listening and key == focus.focused
            state = State(key in focused, key == focus.hovered, key in pressed, is_listening)
            states.setdefault(layouts.by_key[key][0], {})[key] = state
    return states


def _in_sight(box: Box) -> Iterator[Box]:
    yield box
    clip = box.children[0].clip if box.children else None
    for child in box.children_between(clip[1], clip[3]) if clip else box.children:
        if not clip or clip[0] - child.size.x / 2 < child.middle.x < clip[2] + child.size.x / 2:
            yield from _in_sight(child)


def _merged(pieces: list[tuple[Batch, float, float, Any]], z: float) -> list[Batch]:
    """Batches that are drawn alike become one. Each piece is moved by its x and y."""
    groups: dict[object, list[tuple[Batch, float, float, Any]]] = {}
    for piece in pieces:
        batch, _, _, clip = piece
        clip = common(moved(batch.clip, Vec2(*piece[1:3])), clip) if batch.clip else clip
        way = batch.z, batch.page, batch.filtered, batch.styles.dtype.itemsize, clip
        groups.setdefault(way, []).append((*piece[:3], clip))
    merged = []
    for group in groups.values():
        first, _, _, clip = group[0]
        poses = np.concatenate([batch.poses for batch, *_ in group])
        counts = [len(batch.poses) for batch, *_ in group]
        poses[:, :2] += np.repeat([(x, y) for _, x, y, _ in group], counts, axis=0)
        styles = b"".join([batch.styles.tobytes() for batch, *_ in group])
        batch = first.holding(
            poses, np.frombuffer(bytearray(styles), first.styles.dtype), z + first.z
        )
        batch.clip = clip
        merged.append(batch)
    return merged


def _clip_depth(canvas: Canvas, hud: bool, z: float, clip: Rectangle) -> None:
    """Clip what other painters have drawn at exactly this z: the pictures on a scrolling panel."""
    plane, batches = canvas._planes[hud], []
    for batch in plane:
        count = len(batch.poses)
        if isinstance(batch.z, np.ndarray):
            start, stop = int(batch.z.searchsorted(z)), int(batch.z.searchsorted(z, "right"))
        else:
            start, stop = 0, count * (batch.z == z)
        if start == stop:
            batches.append(batch)
            continue
        inside = batch[start:stop]
        inside.clip = common(clip, batch.clip)
        batches += [part for part in (batch[:start], inside, batch[stop:]) if len(part.poses)]
    plane[:] = batches


def paint_widgets(world: World, canvas: Canvas) -> None:
    if find_resource(world, Focus) is None:  # it has never had a widget
        return
    layouts, painter = Layouts.of(world), InterfacePainter.of(world)
    has_any = not canvas.view.owner or layouts.positions is None  # an inset has no HUD
    if has_any and (trees := layouts.trees()):
        painter.paint(canvas, layouts, trees)
    if len(rows := painter.floating_bars(layouts)):
        _paint_floating_bars(world, canvas, layouts, rows)


def _paint_floating_bars(world: World, canvas: Canvas, layouts: Layouts, rows: Array) -> None:
    """There may be hundreds, so they are drawn together."""
    table, view = table_of(world), canvas.view
    visibility, styles = visibility_of(world), table.store(Style).objects
    for hud, chosen in by_plane(world, rows):
        middles = Placement(world, chosen, hud).poses(view)[:, :2] / view.unit
        owners = visibility.owners(chosen) if hud else None
        groups: dict[tuple[float, int], list[Any]] = {}
        for number, (row, middle) in enumerate(zip(chosen.tolist(), middles.tolist(), strict=True)):
            if not math.isfinite(middle[0]):  # it is for another viewport
                continue
            bar, style = table.store(Bar).objects[row], layouts.theme.under(styles[row])
            owner = 0 if owners is None else int(owners[number])
            share = share_of(shown_value(bar), 0, bar.high)
            numbers = *middle, bar.width / 2, bar.height / 2, share, *style.fill
            groups.setdefault((style.z, owner), []).append((*numbers, *(bar.color or style.accent)))
            if bar.label:
                pen = canvas.screen(z=style.z + LAYER, hud=hud, clip=clip_of(world, view, owner))
                font = style.given.get("font", "bold")
                pen.label(bar.label, middle, style.color, 0.72 * bar.height, "center", font)
        rounding = 3 if layouts.theme.rounding is None else layouts.theme.rounding
        for (z, owner), bars in groups.items():
            centre, half, shares, fill, color = np.split(np.array(bars), [2, 4, 5, 9], axis=1)
            pen = canvas.screen(z=z, hud=hud, clip=clip_of(world, view, owner))
            low, lit = centre - half, shares[:, 0] > 0
            high = low + 2 * half * np.hstack([shares, np.ones_like(shares)])
            pen.boxes(low, centre + half, fill.astype(np.uint8), rounding=rounding)
            pen.boxes(low[lit], high[lit], color[lit].astype(np.uint8), rounding=rounding)


def paint_fade(world: World, canvas: Canvas) -> None:
    transition = find_resource(world, Transition)
    if darkness := max(world.camera.fade, transition.darkness if transition else 0):
        reach = canvas.view.half / canvas.view.unit + (2, 2)
        canvas.screen(z=1e30).boxes(-reach, reach, (0, 0, 0, 255 * darkness))
