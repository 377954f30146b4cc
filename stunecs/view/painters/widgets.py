"""Panels, widgets and the active `Menu`."""

import math
from typing import Any

import numpy as np

from ...dynamics.components import Position
from ...dynamics.screen import OnScreen
from ...ecs.resources import find_resource, table_of
from ...ecs.vector import Vec2
from ...play.graphics.colors import CLEAR, rgba
from ...play.hierarchy import Parent
from ...play.scenes import Transition
from ...play.ui.interaction import Focus
from ...play.ui.layout import DEFAULT_STYLE, LAYER, Box, Layouts, anchor_of, origin_of
from ...play.ui.menus import TITLE_SIZE, Layout, active_menu
from ...play.ui.widgets import (
    Bar,
    Button,
    KeyBinding,
    Panel,
    Slider,
    Style,
    TextField,
    Toggle,
    bound_controls,
    shown_value,
)
from ...world import World
from ..canvas import Canvas, PixelPen
from .visibility import Placement, by_plane, visibility_of


def paint_widgets(world: World, canvas: Canvas) -> None:
    if (focus := find_resource(world, Focus)) is None:
        return
    view = canvas.view
    visibility_of(world)
    for tree in () if view.owner else Layouts.of(world).trees():
        origin = origin_of(world, tree.root, view.half / view.unit)
        if tree.root and anchor_of(world, tree.root) is None:  # between steps, as its body is
            row = np.array([table_of(world).row_of[tree.root]])
            origin = Vec2(*Placement(world, row, False).poses(view)[0, :2].tolist()) / view.unit
        for box in tree.all():
            _Painter(world, canvas, focus, box, origin + box.middle).paint(box is tree)
    _paint_floating_bars(world, canvas)


def _mixed(color: Any, other: Any, share: float) -> tuple[int, ...]:
    return tuple(round(a + (b - a) * share) for a, b in zip(color, other, strict=True))


def _ink_on(color: Any) -> str:
    return "#10141f" if 0.3 * color[0] + 0.6 * color[1] + 0.1 * color[2] > 130 else "#ffffff"


def _share(value: float, low: float, high: float) -> float:
    share = (value - low) / ((high - low) or 1)
    return min(max(share, 0.0), 1.0) if math.isfinite(share) else 0.0


class _Painter:
    """Of one box. Its points count from that box's middle."""

    def __init__(self, world: World, canvas: Canvas, focus: Focus, box: Box, middle: Vec2) -> None:
        self.world, self.canvas, self.focus, self.box, self.middle = (
            world,
            canvas,
            focus,
            box,
            middle,
        )
        style: Any = box.style
        self.size, self.half, self.font = style.size, box.size / 2, style.font
        self.fill, self.accent, self.color = style.fill, style.accent, style.color
        self.is_focused = bool(box.entity) and box.entity == focus.focused
        if box.entity and box.entity in (focus.hovered, focus.held):
            self.fill = _mixed(self.fill, self.color, 0.2 if box.entity == focus.held else 0.1)
        if not getattr(box.part, "enabled", True):
            self.color, self.accent = (_mixed(c, self.fill, 0.6) for c in (self.color, self.accent))
        self.pen: PixelPen = canvas.screen(z=box.z + LAYER / 4)

    def paint(self, is_root: bool) -> None:
        part, style = self.box.part, self.box.style
        if isinstance(part, Panel):
            if style.backdrop and (is_root or self.world.has(self.box.entity, Style)):
                self.pen = self.canvas.screen(z=self.box.z + LAYER / 8 * (not is_root))
                self.rectangle(-self.half, self.half, style.backdrop, (*self.color[:3], 40), 0.7)
        elif isinstance(part, Button):
            fill = self.accent if self.is_focused else self.fill
            self.rectangle(-self.half, self.half, fill)
            ink = _ink_on(fill) if self.is_focused else self.color
            self.label(part.label, 0, self.box.size.x - self.size, "center", ink)
        elif isinstance(part, Bar):
            self.bar(part)
        elif paint := _CONTROLS.get(type(part)):
            left, right = self.box.control()
            ink = self.accent if self.is_focused else self.color
            self.label(part.label, -self.half.x, left + self.half.x - self.size / 4, "left", ink)
            paint(self, part, left, right)

    def rectangle(
        self, low: Any, high: Any, fill: Any, edge: Any = CLEAR, round_by: float = 0.35
    ) -> None:
        self.pen.boxes(self.middle + low, self.middle + high, fill, edge, 1.5, round_by * self.size)

    def width_of(self, text: str) -> float:
        unit = self.canvas.view.unit
        layout, scale = self.canvas.set_text(text, self.font, self.size * unit, Vec2())
        return layout.width * scale / unit

    def label(self, text: str, x: float, room: float, anchor: str, color: Any) -> None:
        """It shrinks to fit, since the layout knew no font."""
        size = self.size * min(max(room, 1) / max(self.width_of(text), 1), 1)
        self.pen.label(text, self.middle + (x, 0), color, size, anchor, self.font)

    def field(self, left: float, right: float) -> None:
        edge, half = self.accent if self.is_focused else CLEAR, 0.8 * self.size
        self.rectangle((left, -half), (right, half), self.fill, edge)

    def bar(self, bar: Bar) -> None:
        end = self.half.x * (2 * _share(shown_value(bar), 0, bar.high) - 1)
        self.rectangle(-self.half, self.half, self.fill)
        if end > -self.half.x:
            self.rectangle(-self.half, (end, self.half.y), bar.color or self.accent)
        self.size = min(self.size, 0.72 * bar.height)
        for shift, ink in ((1, "#10141f"), (0, self.color)):
            place = self.middle + (shift, -shift)
            self.pen.label(bar.label, place, ink, self.size, "center", "bold")

    def slider(self, slider: Slider, _: float, right: float) -> None:
        (start, end), value, thick = self.box.track(), shown_value(slider), 0.17 * self.size
        knob = start + (end - start) * _share(value, slider.low, slider.high)
        self.rectangle((start - thick, -thick), (end + thick, thick), self.fill)
        self.rectangle((start - thick, -thick), (knob, thick), self.accent)
        self.pen.circles(self.middle + (knob, 0), 0.45 * self.size, self.color)
        shown = f"{value:,.0f}" if 1000 <= abs(value) < 1e6 else f"{value:.3g}"
        self.label(shown, right, 3.4 * self.size, "right", self.color)

    def toggle(self, toggle: Toggle, left: float, right: float) -> None:
        is_on, half = shown_value(toggle), 0.6 * self.size
        self.rectangle((left, -half), (right, half), self.accent if is_on else self.fill, CLEAR, 1)
        knob = self.middle + (right - half if is_on else left + half, 0)
        self.pen.circles(knob, 0.75 * half, _ink_on(self.accent) if is_on else self.color)

    def text_field(self, field: TextField, left: float, right: float) -> None:
        self.field(left, right)
        text, room = shown_value(field), right - left - self.size
        cut = max(len(text) - field._after_caret, 0) if self.is_focused else 0
        before, after = text[max(cut - 80, 0) : cut], text[cut : cut + 80]
        while before and self.width_of(before) > room:
            before = before[1:]
        while after and self.width_of(before + after) > room:
            after = after[:-1]
        self.label(before + after, left + self.size / 2, room, "left", self.color)
        if self.is_focused:
            x, half = left + self.size / 2 + self.width_of(before), 0.55 * self.size
            self.pen.lines(self.middle + (x, -half), self.middle + (x, half), self.accent)

    def key_binding(self, binding: KeyBinding, left: float, right: float) -> None:
        self.field(left, right)
        names = [name.removeprefix("key_") for name in bound_controls(self.world, binding)]
        text = ",  ".join(name.replace("_", " ").title() for name in names[:2])
        text = "Press a key" if self.is_focused and self.focus.listening else text
        self.label(text, (left + right) / 2, right - left - self.size, "center", self.color)


_CONTROLS: dict[type, Any] = {
    Slider: _Painter.slider,
    Toggle: _Painter.toggle,
    TextField: _Painter.text_field,
    KeyBinding: _Painter.key_binding,
}


def _paint_floating_bars(world: World, canvas: Canvas) -> None:
    """Those that no layout places. There may be hundreds, so they are drawn together."""
    table, view = table_of(world), canvas.view
    rows = table.select_without((Bar, Position), [OnScreen])
    parents, styles = table.store(Parent).objects, table.store(Style).objects
    free = [not (parents[row] and world.has(parents[row].entity, Panel)) for row in rows.tolist()]
    for hud, chosen in by_plane(world, rows[np.array(free, bool)]):
        middles = Placement(world, chosen, hud).poses(view)[:, :2] / view.unit
        by_z: dict[float, list[Any]] = {}
        for row, middle in zip(chosen.tolist(), middles.tolist(), strict=True):
            bar, style = table.store(Bar).objects[row], styles[row] or DEFAULT_STYLE
            sizes = *middle, bar.width / 2, bar.height / 2, _share(shown_value(bar), 0, bar.high)
            by_z.setdefault(style.z, []).append((*sizes, *style.fill, *(bar.color or style.accent)))
            if bar.label:
                pen = canvas.screen(z=style.z + LAYER, hud=hud)
                pen.label(bar.label, middle, style.color, 0.72 * bar.height, "center", "bold")
        for z, bars in by_z.items():
            middle, half, share, fill, color = np.split(np.array(bars), [2, 4, 5, 9], axis=1)
            pen, low, lit = canvas.screen(z=z, hud=hud), middle - half, share[:, 0] > 0
            high = low + 2 * half * np.hstack([share, np.ones_like(share)])
            pen.boxes(low, middle + half, fill.astype(np.uint8), rounding=3)
            pen.boxes(low[lit], high[lit], color[lit].astype(np.uint8), rounding=3)


def paint_fade(world: World, canvas: Canvas) -> None:
    transition = find_resource(world, Transition)
    if darkness := max(world.camera.fade, transition.darkness if transition else 0):
        reach = canvas.view.half / canvas.view.unit + (2, 2)
        canvas.screen(z=1e30).boxes(-reach, reach, (0, 0, 0, 255 * darkness))


def paint_menu(world: World, canvas: Canvas) -> None:
    if (menu := active_menu(world)) is None:
        return
    layout, pen = Layout.of(menu, world.camera.screen), canvas.screen(z=menu.z)
    low, high, padding, size = layout.low, layout.high, layout.padding, menu.size
    color, accent = rgba("color", menu.color), rgba("accent", menu.accent)
    faint = (*color[:3], 40)
    if menu.backdrop is not None:
        pen.boxes(low, high, menu.backdrop, faint, 1.0, rounding=0.7 * size)
    middle = layout.middle(layout.selected)
    half = Vec2((high.x - low.x) / 2 - padding, 0.46 * layout.row_height)
    pen.boxes(middle - half, middle + half, accent, CLEAR, rounding=0.35 * size)
    labels, shown = menu.labels, layout.shown
    if len(shown) < len(labels):  # a scroll bar
        each, x = layout.row_height * len(shown) / len(labels), high.x - padding / 2
        pen.lines((x, layout.top), (x, layout.top - each * len(labels)), faint, 3)
        pen.lines(
            (x, layout.top - each * shown.start), (x, layout.top - each * shown.stop), color, 3
        )
    if menu.title:
        place = (middle.x, high.y - padding - 0.15 * size)
        pen.label(menu.title, place, color, TITLE_SIZE * size, "top", "bold")
    ink = _ink_on(accent)
    for index in shown:
        if index == layout.selected:
            pen.label(labels[index], middle, ink, size, font="bold")
        else:
            pen.label(labels[index], layout.middle(index), color, size)
