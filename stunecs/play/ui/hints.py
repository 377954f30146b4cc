"""Instructions that name the controls which the player really has."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from ...ecs.checks import optional
from ...ecs.component import Component
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.processor import TickingProcessor
from ...ecs.required_components import bring
from ...ecs.resources import Resource, table_of
from ..graphics.text import Text, as_text
from ..input.touch_layout import names_on_device, what_decides
from .style import Style, control_word, theme_of
from .trees import part_of

if TYPE_CHECKING:
    from ...world import World

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@saved_as("Hint")
class Hint(Component):
    """Instructions for the entity's `Text`: `text`, or on a touch screen `touch` if that is given.

    In either, an action or an axis in braces becomes what it is called on the player's device: its
    first key, or its button on the screen. Other braces stay as they are.

    >>> from stunecs import World
    >>> with World() as world:
    ...     world.input.bind("jump", "space")
    ...     _ = world.spawn(Hint("Press {jump}"))
    ...     world.single(Text).text
    'Press Space'
    """

    text: Annotated[str, as_text] = ""
    touch: Annotated[str | None, optional(as_text)] = None

    @classmethod
    def _attached(cls, world: World, rows: Any) -> None:
        table = table_of(world)
        for row in rows:
            _show(world, int(table.entities[row]), table.store(Hint).objects[row])


bring(Text, along_with=[Hint])


class _Filled(Resource):
    """Keeps each hint's words until the device, the controls or a style has changed."""

    scope = "derived"

    def __init__(self, world: World) -> None:
        self._world, self._changed = world, table_of(world).watch(writes=(Hint, Style))
        self._reason: object = None
        self._known: dict[tuple[int, str], str] = {}

    def words_for(self, entity: int, words: str) -> str:
        controls = self._world.input
        reason = controls.is_touch_screen, what_decides(controls)
        if self._changed or reason != self._reason:
            self._changed.forget()
            self._reason, self._known = reason, {}
        if (key := (entity, words)) not in self._known:
            self._known[key] = _PLACEHOLDER.sub(partial(_called, self._world, entity), words)
        return self._known[key]


def _show(world: World, entity: int, hint: Hint) -> None:
    words = hint.touch if world.input.is_touch_screen and hint.touch is not None else hint.text
    if "{" in words:
        words = _Filled.of(world).words_for(entity, words)
    if (text := part_of(world, entity, Text)) and text.text != words:
        text.text = words


def _called(world: World, entity: int, match: re.Match[str]) -> str:
    names = names_on_device(world.input, match[1], control_word)
    return "/".join(map(theme_of(world, entity).word, names)) or match[0]


@listed_as("UpdateHints")
@world_processor(joins_with=Hint)
class UpdateHints(TickingProcessor):
    """Keeps each `Hint`'s text true to the device and the bindings."""

    def tick(self, world: World, dt: float) -> None:
        for entity, (hint,) in world.query(Hint):
            _show(world, entity, hint)
