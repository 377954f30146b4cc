"""The active `Menu`, in front of the rest of the HUD."""

from ...ecs.vector import Vec2
from ...play.graphics.colors import CLEAR, rgba
from ...play.menus import TITLE_SIZE, Layout, active_menu
from ...world import World
from ..canvas import Canvas

_Z = 1000.0


def paint_menu(world: World, canvas: Canvas) -> None:
    if (menu := active_menu(world)) is None:
        return
    layout, pen = Layout.of(menu, world.camera.screen), canvas.screen(z=_Z)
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
    pen = canvas.screen(z=_Z + 1)
    if menu.title:
        place = (middle.x, high.y - padding - 0.15 * size)
        pen.label(menu.title, place, color, TITLE_SIZE * size, "top", "bold")
    ink = "#10141f" if 0.3 * accent[0] + 0.6 * accent[1] + 0.1 * accent[2] > 130 else "#ffffff"
    for index in shown:
        if index == layout.selected:
            pen.label(labels[index], middle, ink, size, font="bold")
        else:
            pen.label(labels[index], layout.middle(index), color, size)
