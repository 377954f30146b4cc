"""What a widget does when it is chosen, and a `KeyBinding`'s wait for a key."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..input.controls import CONTROLS
from ..input.rebinding import rebind
from ..input.routing import take
from .clickable import target_at
from .focus import Focus
from .views import BoxHit
from .widgets import Button, KeyBinding, TextField, Toggle, change, notify, shown_value

if TYPE_CHECKING:
    from ...world import World

_DOUBLE_CLICK = 0.5
_PATIENCE = 5.0
"""A binding waits for this many seconds. A player with only a gamepad cancels by waiting."""
_EVERYTHING = (*sorted(CONTROLS), "text")


def choose(world: World, focus: Focus, part: Any) -> None:
    match part:
        case Button() if callback := part.callback:
            callback(world)  # type: ignore[operator]
        case Toggle():
            change(world, part, not shown_value(part))
        case TextField():
            notify(part.on_submit, world, part.value)
        case KeyBinding():
            focus.listening, focus.listened = True, 0.0


def listen(world: World, focus: Focus, widget: KeyBinding, dt: float) -> None:
    """Bind the next control. A click counts only on the widget, and not in a double click."""
    controls = world.input
    control = next(iter(controls.just_pressed), None)
    take(controls, _EVERYTHING)
    focus.listened += dt
    focus.listening = control is None and focus.listened < _PATIENCE
    if control == "mouse_left":
        target = target_at(world, controls.mouse_on_screen)
        if not (isinstance(target, BoxHit) and target.box.part is widget):
            return
        if focus.listened < _DOUBLE_CLICK:
            focus.listening = True
            return
    if control not in (None, "escape"):
        rebind(controls, widget.action, widget.player, str(control))
