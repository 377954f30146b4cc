"""The panel that `Script.say` shows."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple

from ...dynamics.screen import OnScreen
from ...ecs.checks import non_negative
from ...ecs.declarations import saved_as
from ..graphics.sprites import Sprite, size_of
from ..graphics.text import Text
from ..hierarchy import Parent
from ..timing.timers import Call, Lifetime, as_call_or_none
from .boxes import GAP
from .layout import spawn_children
from .menus import checked_items
from .style import NEXT, Style, theme_of
from .widgets import Button, Panel

if TYPE_CHECKING:
    from ...world import World

_WIDEST = 620
# As multiples of the letters' size:
_SPEAKER, _NEXT, _PORTRAIT = 16 / 18, 110 / 18, 5


class Extras(NamedTuple):
    """What a speech may have besides its words."""

    portrait: Sprite | None = None
    choices: tuple[tuple[str, Call | None], ...] = ()
    speed: float = 0.0

    @classmethod
    def checked(cls, portrait: Any, choices: Any, speed: float) -> Extras:
        if portrait is not None:
            portrait = copy(portrait) if isinstance(portrait, Sprite) else Sprite(portrait)
        items = () if choices is None else checked_items("choices", choices, as_call_or_none)
        return cls(portrait, items, non_negative("speed", speed))


def open_dialogue(
    world: World, script: int, words: str, speaker: str, seconds: float | None, extras: Extras
) -> int:
    """Returns the panel's entity, which goes when the speech is over."""
    theme, (portrait, choices, speed) = theme_of(world, script), extras
    size, width = theme.size, min(_WIDEST, 0.8 * world.camera.screen.x)
    style = [copy(world.get(script, Style))] if world.has(script, Style) else []
    lifetime = [Lifetime(seconds)] if seconds else []
    box = column = world.spawn(Panel(row=bool(portrait)), OnScreen("bottom"), *lifetime, *style)
    if portrait := copy(portrait):
        if not (portrait.width or portrait.height):
            portrait.height = _PORTRAIT * size
        portrait.width, portrait.height = size_of(portrait)
        width = max(width - portrait.width * portrait.scale - 2 * GAP * size, width / 2)
        beside = [Panel(), Style(padding=GAP * size)]
        _, column = spawn_children(world, box, [portrait, beside])
    if speaker:
        font = theme.given.get("font", "bold")
        name = Text(speaker, "left", size=_SPEAKER * size, color=theme.accent, font=font)
        world.spawn(name, Parent(column))
    speech = world.spawn(Text(words, "left", width=width), Parent(column))
    if speed and words:
        world.get(speech, Text).reveal = 0.0
        world.tween(speech, Text, len(words) / speed, ease="linear", reveal=1.0)
    buttons = [Button(label, (_answer, box, speech, call)) for label, call in choices]
    if not (seconds or choices):
        close = (_answer, box, speech, None) if speed else (type(world).despawn, box)
        buttons.append(
            Button(theme.word(NEXT), close, width=max(_NEXT, len(theme.word(NEXT))) * size)
        )
    spawn_children(world, column, buttons)
    return box


@saved_as("Script.answer")
def _answer(world: World, box: int, speech: int, call: Call | None) -> None:
    """While the words are still being typed out, a choice only shows the rest of them."""
    if world.has(speech, Text) and world.get(speech, Text).reveal < 1:
        world.tween(speech, Text, 0, reveal=1.0)
        return
    world.despawn(box)
    if call:
        call(world)
