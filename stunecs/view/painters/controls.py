"""Draws one box of the interface: a panel, a text or a widget."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from ...dynamics.screen import ANCHORS, Anchor
from ...ecs.vector import Vec2
from ...play.graphics.colors import CLEAR
from ...play.graphics.text import Text
from ...play.input.rebinding import bound_controls, rival_binding
from ...play.ui.boxes import GAP, ICON, LINE, Box, is_icon_above, text_setting
from ...play.ui.sliders import written
from ...play.ui.style import CONFLICT, PRESS_A_KEY, NineSlice, control_word, frame_size, sides_of
from ...play.ui.trees import LAYER
from ...play.ui.widgets import (
    Bar,
    Button,
    KeyBinding,
    Panel,
    Slider,
    TextField,
    Toggle,
    shown_value,
)
from ...world import World
from ..canvas import Canvas, PixelPen
from ..lettering import grain_of
from .field_text import paint_field_text

_WARNING = (255, 123, 107, 255)
_MOST_SHRINKS = 10
_DARK, _LIGHT = (16, 20, 31, 255), (255, 255, 255, 255)

# Within a tree's layer. Panels lie behind all these, and looks and sprites at a half.
_BACK, _MARKS, _FRONT, _TEXTS = (LAYER * share for share in (0.25, 0.3, 0.35, 0.8))


class State(NamedTuple):
    """What the player is doing to a box."""

    is_focused: bool = False
    is_hovered: bool = False
    is_pressed: bool = False
    is_listening: bool = False


def _mixed(color: Any, other: Any, share: float) -> tuple[int, ...]:
    return tuple(round(a + (b - a) * share) for a, b in zip(color, other, strict=True))


def _ink_on(color: Any) -> tuple[int, ...]:
    return _DARK if 0.3 * color[0] + 0.6 * color[1] + 0.1 * color[2] > 130 else _LIGHT


def share_of(value: float, low: float, high: float) -> float:
    share = (value - low) / ((high - low) or 1)
    return min(max(share, 0.0), 1.0) if math.isfinite(share) else 0.0


class Painter:
    """Puts a box in the middle of a canvas, at a z that counts from its tree's."""

    def __init__(self, world: World, canvas: Canvas, box: Box, state: State, hud: bool) -> None:
        self.world, self.canvas, self.box, self.state, self.hud = world, canvas, box, state, hud
        self.theme = theme = box.theme
        self.size, self.half, self.font = theme.size, box.size / 2, theme.font
        self.fill, self.accent, self.color = theme.fill, theme.accent, theme.color
        self.grain = grain_of(canvas.view, hud, 0.0) or 1.0
        self.is_enabled = getattr(box.part, "enabled", True)
        if state.is_hovered or state.is_pressed:
            self.fill = _mixed(self.fill, self.color, 0.2 if state.is_pressed else 0.1)
        if not self.is_enabled:
            self.color, self.accent = (_mixed(c, self.fill, 0.6) for c in (self.color, self.accent))

    def paint(self) -> None:
        part = self.box.part
        if paint := _PARTS.get(type(part)):
            paint(self, part)
        elif paint := _CONTROLS.get(type(part)):
            left, right = self.box.control()
            ink = self.accent if self.state.is_focused else self.color
            self.label(
                part.label, (-self.half.x, 0), left + self.half.x - self.size / 4, "left", ink
            )
            paint(self, part, left, right)

    def pen(self, z: float) -> PixelPen:
        return self.canvas.screen(z=z, hud=self.hud)

    def rectangle(
        self, low: Any, high: Any, fill: Any, edge: Any = CLEAR, z: float = _BACK
    ) -> None:
        self.pen(z).boxes(low, high, fill, edge, 1.5, self.box.rounding)

    def nine_slice(
        self, picture: NineSlice, low: Any, high: Any, z: float, tint: Any = _LIGHT
    ) -> None:
        """Its pixels are square, and as far as can be a whole number of the screen's."""
        unit = self.canvas.view.unit / self.grain
        low, high = np.round(np.array([low, high]) * unit)
        left, top, right, bottom = sides_of(picture)
        width, height = frame_size(picture.image, picture.frame)
        fit = min((high - low) / np.maximum([left + right, top + bottom], 1))
        zoom = min(max(round(picture.scale * unit), min(picture.scale * unit, 1)), int(fit) or fit)
        xs = np.array([low[0], low[0] + left * zoom, high[0] - right * zoom, high[0]]) / unit
        ys = np.array([high[1], high[1] - top * zoom, low[1] + bottom * zoom, low[1]]) / unit
        us, vs = (
            np.array([0, left, width - right, width]),
            np.array([0, top, height - bottom, height]),
        )
        row, column = np.divmod(np.arange(9), 3)
        self.pen(z).pictures(
            picture.image,
            np.column_stack([xs[column], ys[row + 1]]),
            np.column_stack([xs[column + 1], ys[row]]),
            frame=picture.frame,
            regions=np.column_stack([us[column], vs[row], np.diff(us)[column], np.diff(vs)[row]]),
            tint=tint,
        )

    def width_of(self, text: str) -> float:
        unit = self.canvas.view.unit
        layout, scale = self.canvas.set_text(
            text, self.font, self.size * unit, Vec2(), grain=self.grain
        )
        return layout.width * scale / unit

    def label(self, text: str, point: Any, room: float, anchor: Anchor, color: Any) -> None:
        """It shrinks to fit, since the layout knew no font."""
        if text:
            size = self.size * min(max(room, 1) / max(self.width_of(text), 1), 1)
            self.pen(_FRONT).label(text, point, color, size, anchor, self.font)

    def field(self, low: Any, high: Any, edge: Any = CLEAR) -> None:
        """The hollow that holds a value."""
        if not self.theme.field:
            return self.rectangle(low, high, self.fill, edge)
        self.nine_slice(self.theme.field, low, high, _BACK)
        return self.rectangle(low, high, CLEAR, edge, _MARKS) if edge != CLEAR else None

    def panel(self, panel: Panel) -> None:
        box, depth = self.box, 0
        above = box.parent
        while above:
            above, depth = above.parent, depth + 1
        z = 0.2 * LAYER * depth / (depth + 1)
        if box.is_backed and self.theme.panel:
            self.nine_slice(self.theme.panel, -self.half, self.half, z)
        elif box.is_backed:
            self.rectangle(-self.half, self.half, self.theme.backdrop, (*self.color[:3], 40), z)
        left, bottom, right, top = box.window
        starts = Vec2(left, bottom - 0.6 * box.gutter.y), Vec2(right + 0.6 * box.gutter.x, top)
        for axis, way in enumerate((Vec2(1, 0), Vec2(0, -1))):
            if box.overflow[axis]:
                track, thumb = box.thumb(axis)
                start = (
                    starts[axis] + way * (track - thumb) * box.scrolled[axis] / box.overflow[axis]
                )
                ink = self.accent if self.state.is_focused else self.color
                self.scroll_bar(starts[axis], way, track, (*self.color[:3], 40), _BACK)
                self.scroll_bar(start, way, thumb, ink, _MARKS)

    def scroll_bar(self, start: Vec2, way: Vec2, length: float, color: Any, z: float) -> None:
        aside = Vec2(way.y, way.x) * 0.13 * self.size
        self.rectangle(start - aside, start + way * length + aside, color, z=z)

    def text(self, text: Text) -> None:
        font, color, size = (text_setting(text, self.theme, n) for n in ("font", "color", "size"))
        size, side, unit = (
            text.height or size,
            ANCHORS[text.anchor or "center"],
            self.canvas.view.unit,
        )
        if not (size and text.text):
            return
        lines, spare = side if text.align is None else ANCHORS[text.align], 0.4 * size
        for _ in range(_MOST_SHRINKS):  # until it fits, since the layout knew no font
            way = lines, text.width / size, text.align is not None
            layout, scale = self.canvas.set_text(
                text.text, font, size * unit, *way, grain=self.grain
            )
            width, height = Vec2(layout.width, layout.height) * scale / unit
            rows = max(round(height / (LINE * size)), 1)
            is_high = text.width and rows * LINE * size > self.box.size.y + spare
            if width <= self.box.size.x + spare and not is_high:
                break
            size *= 0.93
        pixel = (Vec2(side.x * self.half.x, side.y * self.half.y) + text.offset) * unit
        self.pen(_TEXTS).block(
            layout, scale, pixel, side, color, text.backdrop, text.opacity, text.reveal
        )

    def button(self, button: Button) -> None:
        ink = self.button_face()
        room, size = self.box.size.x - self.size, self.size
        if button.icon is None:
            self.label(button.label, (0, 0), room, "center", ink)
        elif not button.label:
            self.icon(button, Vec2(), self.box.size * 0.72)
        elif is_icon_above(button, size):
            words = LINE * size * len(button.label.splitlines())
            self.icon(
                button, Vec2(0, words / 2 - 0.1 * size), self.box.size - (size, words + 1.2 * size)
            )
            self.label(button.label, (0, 0.5 * size - self.half.y), room, "bottom", ink)
        else:
            side = min(ICON * size, 0.8 * self.box.size.y)
            self.icon(button, Vec2((side - room) / 2, 0), Vec2(side, side))
            taken = side + GAP * size
            self.label(button.label, (taken / 2, 0), room - taken, "center", ink)

    def button_face(self) -> Any:
        """Returns the colour for its letters."""
        theme, (is_focused, is_hovered, is_pressed, _) = self.theme, self.state
        own = (
            (not self.is_enabled and theme.disabled)
            or (is_pressed and theme.pressed)
            or (is_focused and theme.focused)
            or (is_hovered and theme.hovered)
        )
        if picture := own or theme.button:
            is_dim = not own and (is_pressed or not self.is_enabled)
            self.nine_slice(picture, -self.half, self.half, _BACK, "#b4b4b4" if is_dim else _LIGHT)
            if is_focused and not theme.focused:
                self.rectangle(-self.half, self.half, CLEAR, self.accent, _MARKS)
            return (is_focused and theme.focus_color) or self.color
        fill = _mixed(self.accent, _DARK, 0.15 * is_pressed) if is_focused else self.fill
        self.rectangle(-self.half, self.half, fill)
        return theme.focus_color or _ink_on(fill) if is_focused else self.color

    def icon(self, button: Button, middle: Vec2, room: Vec2) -> None:
        """As large as fits. Pixel art that is enlarged keeps to whole pixels."""
        frame, unit = min(button.frame, len(button.icon) - 1), self.canvas.view.unit / self.grain
        size = np.array(frame_size(button.icon, frame))
        zoom = max(min(np.array(room) * unit / size), 0)
        size = size * (int(zoom) if zoom >= 2 else zoom)
        low = np.round(np.array(middle) * unit - size / 2)
        tint = (255, 255, 255, 255 if self.is_enabled else 100)
        self.pen(_FRONT).pictures(
            button.icon, low / unit, (low + size) / unit, frame=frame, tint=tint
        )

    def bar(self, bar: Bar) -> None:
        self.field(-self.half, self.half)
        edge = min(self.theme.field.scale, self.half.y / 2) if self.theme.field else 0.0
        half = self.half - (edge, edge)
        end = half.x * (2 * share_of(shown_value(bar), 0, bar.high) - 1)
        if end > -half.x:
            self.rectangle(-half, (end, half.y), bar.color or self.accent, z=_MARKS)
        size, font = min(self.size, 0.72 * bar.height), self.theme.given.get("font", "bold")
        for shift, ink in ((1, _DARK), (0, self.color)) if bar.label else ():
            self.pen(_FRONT).label(bar.label, (shift, -shift), ink, size, "center", font)

    def knob(self, x: float, radius: float, color: Any) -> None:
        rounding = radius if self.theme.rounding is None else self.theme.rounding
        low, high = (x - radius, -radius), (x + radius, radius)
        self.pen(_FRONT).boxes(low, high, color, rounding=rounding)

    def slider(self, slider: Slider, _: float, right: float) -> None:
        (start, end), value, thick = self.box.track(), shown_value(slider), 0.17 * self.size
        knob = start + (end - start) * share_of(value, slider.low, slider.high)
        edge = self.theme.field.scale if self.theme.field else 0.0
        self.field((start - thick - edge, -thick - edge), (end + thick + edge, thick + edge))
        self.rectangle((start - thick, -thick), (knob, thick), self.accent, z=_MARKS)
        self.knob(knob, 0.45 * self.size, self.color)
        self.label(written(slider, value), (right, 0), 3.4 * self.size, "right", self.color)

    def toggle(self, toggle: Toggle, left: float, right: float) -> None:
        is_on, half = shown_value(toggle), 0.6 * self.size
        if self.theme.field:
            self.field((left, -half), (right, half))
            ink = self.accent if is_on else self.color
        else:
            rounding = half if self.theme.rounding is None else self.theme.rounding
            fill = self.accent if is_on else self.fill
            self.pen(_BACK).boxes((left, -half), (right, half), fill, rounding=rounding)
            ink = _ink_on(self.accent) if is_on else self.color
        self.knob(right - half if is_on else left + half, 0.75 * half, ink)

    def entry(self, left: float, right: float, edge: Any = None) -> None:
        edge, half = edge or (self.accent if self.state.is_focused else CLEAR), 0.8 * self.size
        self.field((left, -half), (right, half), edge)

    def text_field(self, field: TextField, left: float, right: float) -> None:
        self.entry(left, right)
        paint_field_text(self, field, left, right, self.pen(_MARKS), self.pen(_FRONT))

    def key_binding(self, binding: KeyBinding, left: float, right: float) -> None:
        word, which = self.theme.word, (self.world.input, binding.action, binding.player)
        text = ",  ".join(word(control_word(name)) for name in bound_controls(*which)[:2])
        rival = rival_binding(*which)
        if self.state.is_listening:
            text, rival = word(PRESS_A_KEY), None
        elif rival:
            key, action = word(control_word(rival[0])), self.name_of(rival[1], binding)
            text = word(CONFLICT).replace("{key}", key).replace("{action}", action)
        self.entry(left, right, rival and _WARNING)
        ink = _WARNING if rival else self.color
        self.label(text, ((left + right) / 2, 0), right - left - self.size, "center", ink)

    def name_of(self, action: str, asker: KeyBinding) -> str:
        """An action goes by the label of its own widget, which is in the player's language."""
        others = (one for _, (one,) in self.world.query(KeyBinding) if one is not asker)
        return next((one.label for one in others if one.action == action and one.label), action)


_PARTS: dict[type, Any] = {
    Panel: Painter.panel,
    Text: Painter.text,
    Button: Painter.button,
    Bar: Painter.bar,
}
_CONTROLS: dict[type, Any] = {
    Slider: Painter.slider,
    Toggle: Painter.toggle,
    TextField: Painter.text_field,
    KeyBinding: Painter.key_binding,
}
