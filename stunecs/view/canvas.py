"""One frame: its batches of instances, for the world and for the HUD. No OpenGL."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..dynamics.screen import ANCHORS
from ..ecs.vector import Vec2
from ..play.graphics.colors import rgba
from . import lettering
from .glyphs import typesetter
from .instances import Batch, Clip, in_draw_order
from .pen import Pen as Pen
from .pen import PixelPen as PixelPen
from .projection import Viewport

Recording = tuple[list[Batch], list[Batch], list[Any]]
"""Batches of the world and of the HUD, and what they need kept alive."""


class Canvas:
    """The world's batches, and the HUD's, which go in front of all of them."""

    def __init__(self, view: Viewport, background: Any) -> None:
        """`background` is a colour's name, or its four bytes."""
        self.view = view
        self.background = (
            rgba("background", background) if isinstance(background, str) else background
        )
        self.typesetter = typesetter()
        self.insets: list[Canvas] = []
        """The viewports' pictures, which go over this one's world and under its HUD."""
        self.lit = True
        self.effects: tuple[list[Any], list[Any]] = ([], [])
        """The shaders of the whole picture: those before the HUD is drawn, and those after."""
        self.time = 0.0
        """In seconds, for shaders."""
        self.held: list[Any] = []
        """What must outlive the batches, such as pictures with a place on a shared page."""
        self._planes: tuple[list[Batch], list[Batch]] = ([], [])

    set_text = lettering.set_text

    def add(self, batch: Batch, *, hud: bool = False) -> None:
        if len(batch.poses):
            self._planes[hud].append(batch)

    def record(self) -> _Recorder:
        """Keep what a `with` block adds, for `replay` on a later canvas of the same view."""
        return _Recorder(self)

    def replay(self, recording: Recording) -> None:
        self._planes[0].extend(recording[0])
        self._planes[1].extend(recording[1])

    def runs(self, hud: bool | None = None) -> list[Batch]:
        """Back to front: those of the HUD, of the world, or by default of both."""
        if hud is None:
            return in_draw_order(self._planes[0]) + in_draw_order(self._planes[1])
        return in_draw_order(self._planes[hud])

    def screen_key(self) -> tuple[Any, ...]:
        """All that decides how lines and letters in screen units come out."""
        view = self.view
        return view.size, view.half, view.unit, view.pixel, view.pixel_hud, self.typesetter

    def world(self, z: float = 0.0, clip: Clip | None = None) -> PixelPen:
        """A pen whose points are metres in the world."""
        return PixelPen(self, self.view.centre, self.view.scale, z, False, clip)

    def screen(
        self, anchor: str = "center", z: float = 0.0, hud: bool = True, clip: Clip | None = None
    ) -> PixelPen:
        """A pen on the HUD whose points are screen units from `anchor`, y up."""
        (x, y), half, unit = ANCHORS[anchor], self.view.half, self.view.unit
        return PixelPen(self, Vec2(-x * half.x / unit, -y * half.y / unit), unit, z, hud, clip)


class _Recorder:
    """A class, since `contextmanager` takes longer than drawing a label."""

    __slots__ = ("_lists", "_recording", "_starts")

    def __init__(self, canvas: Canvas) -> None:
        self._lists = *canvas._planes, canvas.held

    def __enter__(self) -> Recording:
        world, hud, held = self._lists
        self._starts = len(world), len(hud), len(held)
        self._recording: Recording = [], [], []
        return self._recording

    def __exit__(self, *_: object) -> None:
        for kept, added, start in zip(self._recording, self._lists, self._starts, strict=True):
            kept += added[start:]


class Drawing:
    """Something that is drawn anew only when its key, the fonts or the screen's size change."""

    def __init__(self) -> None:
        self._key: Any = None
        self._recording: Recording = ([], [], [])

    def draw(self, canvas: Canvas, key: Any, paint: Callable[..., Any], *arguments: Any) -> Any:
        """Call `paint(*arguments)`, or repeat what the last call drew. Returns what it returned."""
        if (key := (key, canvas.screen_key())) == self._key:
            canvas.replay(self._recording)
        else:
            with canvas.record() as recording:
                self._result = paint(*arguments)
            self._key, self._recording = key, recording
        return self._result
