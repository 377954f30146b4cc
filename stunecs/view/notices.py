"""What the window itself has to say."""

import math
import traceback

from ..ecs.callers import is_framework
from ..ecs.vector import Vec2
from .canvas import Canvas
from .projection import Viewport

_LINES = 24


def paint_notice(canvas: Canvas, words: str, line: int = 0) -> None:
    pen = canvas.screen("top", z=math.inf)
    pen.label(words[:120], (0, -24 - 36 * line), size=15, backdrop=(0, 0, 0, 200))


def described(error: BaseException) -> tuple[list[str], list[str]]:
    """The lines that say what went wrong, and the game's own part of the traceback."""
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not is_framework(name := frame.f_globals.get("__name__", "")) and "importlib" not in name
    ]
    where = "".join(traceback.StackSummary.extract(iter(frames[-5:])).format()).splitlines()
    what = "".join(traceback.format_exception_only(error))[:1500].splitlines()
    return what, where


def error_screen(error: Exception, size: tuple[int, int]) -> Canvas:
    unit = max(min(size[0] / 960, size[1] / 600), 1e-3)
    canvas = Canvas(Viewport(size, Vec2(*size) / 2, unit, unit, Vec2(), 1.0), "#2a1218")
    what, where = described(error)
    pen, y = canvas.screen("top-left"), -28.0
    for lines, color, font in (
        (["Save a fix to go on. R starts again, and Escape quits."], "#ffc857", "bold"),
        (what[:_LINES], "#ffffff", "mono"),
        (where[-_LINES:], "#d9b8bf", "mono"),
    ):
        layout, scale = canvas.set_text("\n".join(lines), font, 15 * unit, Vec2(-1, 1), 60)
        pen.block(layout, scale, Vec2(*pen.pixels((28, y))[0]), Vec2(-1, 1), color)
        y -= layout.height * scale / unit + 18
    return canvas
