"""The keys and the pad's buttons as the interface hears them."""

from __future__ import annotations

import math

from ..input.routing import frame_of, is_kept, take
from ..input.state import Input
from .focus import Focus

CHOOSE = ("enter", "space", "pad_a", "pad_start")
BACK = ("escape", "pad_b")
REPEAT_AFTER, REPEAT_EVERY = 0.4, 0.09


class Keys:
    """One step's. Each goes to the first part that asks for it, and is hidden from the game."""

    def __init__(self, controls: Input, focus: Focus, dt: float) -> None:
        self._controls, self._frame = controls, (frame := frame_of(controls))
        self.is_quiet = not (frame.strengths or frame.released)
        self._used: set[str] = set()
        focus.until_repeat = REPEAT_AFTER if frame.pressed else focus.until_repeat - dt
        self._repeats = focus.until_repeat <= 0
        if self._repeats:
            focus.until_repeat = REPEAT_EVERY if frame.strengths else math.inf

    def claim(self, names: tuple[str, ...]) -> None:
        take(self._controls, names)
        if self._frame.strengths:
            self._used.update(names)

    def is_pressed(self, names: tuple[str, ...]) -> bool:
        """Whether one of them went down in this step, whoever has it."""
        return any(name in names for name in self._frame.pressed)

    def fired(self, names: tuple[str, ...], repeats: bool = True) -> bool:
        """Claim them, and say whether one went down or, if it `repeats`, is due again."""
        is_due, pressed = repeats and self._repeats, self._frame.pressed
        hit = bool(is_due or pressed) and any(
            name in pressed or (is_due and is_kept(self._controls, name))
            for name in names
            if name not in self._used
        )
        self.claim(names)
        return hit
