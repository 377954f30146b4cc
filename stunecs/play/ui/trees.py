"""Finds a world's panels, menus and widgets, and measures each with all that lies on it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...dynamics.screen import ANCHORS, OnScreen
from ...ecs.errors import InvalidValueError
from ...ecs.vector import Vec2
from ..graphics.looks import Hidden, Look
from ..graphics.sprites import Sprite
from ..graphics.text import Text
from ..graphics.viewports import InViewport, Viewport
from ..hierarchy import children_of
from ..input.state import screen_half
from .boxes import MARGIN, PADDING, Box, arrange, natural_size, panel_box, shift_by_scrolling
from .menus import Menu, menu_box, row_pitch
from .style import Style, Theme, ancestors, inherited
from .widgets import Panel, Widget

if TYPE_CHECKING:
    from ...world import World

MAX_DEPTH = 50
LAYER = 1e-3
"""The z between one tree and the next. All that lies on a tree is drawn within its layer."""

_LOOSE_SIZE = 14.0


@dataclass(eq=False)
class Tree:
    """A panel that lies on no other, a menu, a lone widget, or the column of loose widgets."""

    entity: int
    """0 for the column of loose widgets."""
    root: Box
    menu: Menu | None = None
    eldest: int = 0
    """The ancestor whose components say whether it is on the HUD."""
    is_on_hud: bool = True
    viewport: int = 0
    """The only viewport that shows it, or 0."""
    z: float = 0.0
    version: int = 0
    """Rises whenever its picture changes while its boxes stay."""
    is_applied: bool = False
    """Whether its parts' entities have been given their offsets and their z."""
    has_scrolled: bool = False
    """Whether the offsets of its scrolling panels' children have changed since."""
    boxes: list[Box] = field(init=False)
    scrollers: list[Box] = field(init=False)
    choices: list[Box] = field(default_factory=list)
    """The boxes that can have the focus."""

    def __post_init__(self) -> None:
        self.boxes = [*self.root.all()]
        self.scrollers = [box for box in self.boxes if any(box.overflow)]
        self.follow_scrolling()

    def follow_scrolling(self) -> None:
        if self.menu:
            rows = self.root.children[-1]
            rows.part.scroll = (0, self.menu._scrolled * row_pitch(rows))
        if self.scrollers:
            shift_by_scrolling(self.root)
        self.version += 1
        self.has_scrolled = True

    def content_depth(self, box: Box) -> float:
        """The z of looks and sprites on a box. Each scrolling panel has its own, to clip by."""
        scroller = next(box.parent.scrollers(), None) if box.parent else None
        number = self.scrollers.index(scroller) + 1 if scroller else 0
        return self.z + LAYER / 2 + 0.25 * LAYER * number / (len(self.scrollers) + 1)

    def can_be_chosen(self, first_in_play: int) -> Iterator[Box]:
        """Its usable widgets. A panel that scrolls and has none is chosen itself, to scroll it."""
        widgets = {
            box
            for box in self.boxes
            if isinstance(box.part, Widget) and getattr(box.part, "enabled", False)
            if self.menu or box.entity >= first_in_play
        }
        is_dialog = widgets or getattr(self.root.part, "back", None)
        for box in self.boxes:
            is_bare = any(box.overflow) and box.entity >= first_in_play and is_dialog
            if box in widgets or (is_bare and widgets.isdisjoint(box.all())):
                yield box


def part_of(world: World, entity: int, kind: type) -> Any:
    return world.get(entity, kind) if world.has(entity, kind) else None


def viewport_of(world: World, entity: int, eldest: int) -> int:
    """The only viewport that shows the entity, or 0."""
    member = part_of(world, entity, InViewport) or part_of(world, eldest, InViewport)
    return member.entity if member else 0


def _screen_for(world: World, viewport: int) -> Vec2:
    own = part_of(world, viewport, Viewport)
    left, bottom, right, top = own.frame if own else (0, 0, 1, 1)
    # An upright phone has room to spare above and below the game's own screen.
    width, height = screen_half(world) * 2 if world.input.is_touch_screen else world.camera.screen
    return Vec2(width * (right - left), height * (top - bottom))


def placed_tree(world: World, entity: int, theme: Theme) -> Tree:
    """Of a panel or a widget that has a position."""
    eldest = [entity, *ancestors(world, entity)][-1]
    screen, viewport = part_of(world, eldest, OnScreen), viewport_of(world, entity, eldest)
    tallest = _screen_for(world, viewport).y
    root = _measure(world, entity, inherited(world, entity, theme), 0, tallest)
    _anchor(root, screen.anchor if screen and eldest == entity else "center")
    return Tree(entity, root, None, eldest, screen is not None, viewport)


def menu_tree(world: World, entity: int, theme: Theme) -> Tree:
    menu, viewport = world.get(entity, Menu), viewport_of(world, entity, entity)
    root = menu_box(entity, menu, inherited(world, entity, theme), _screen_for(world, viewport))
    arrange(root, menu.offset)
    return Tree(entity, root, menu, viewport=viewport)


def loose_tree(world: World, entities: list[int], theme: Theme, column: Panel) -> Tree:
    """Widgets without a position lie in a `column` at the right."""
    theme = theme.by_default(size=_LOOSE_SIZE)
    boxes = [_measure(world, one, inherited(world, one, theme), 0) for one in entities]
    root = Box(-1, 0, column, theme, Vec2(), has_backdrop=True, padding=_padding(theme))
    _anchor(panel_box(root, boxes, _screen_for(world, 0).y), "right")
    return Tree(0, root)


def _anchor(root: Box, name: Any) -> None:
    """At an edge of the screen, it lies inside that edge."""
    side, inward = ANCHORS[name], root.size / 2 + (MARGIN, MARGIN)
    arrange(root, Vec2(-side.x * inward.x, -side.y * inward.y))


def _padding(theme: Theme) -> float:
    padding: float = PADDING * theme.size if theme.padding is None else theme.padding
    return padding


def _measure(world: World, entity: int, theme: Theme, depth: int, tallest: float = 0.0) -> Box:
    """`theme` already holds the entity's own style."""
    if depth > MAX_DEPTH:
        raise InvalidValueError(f"panels lie at most {MAX_DEPTH} deep in one another")
    kind = next((k for k in (Panel, Widget, Text, Sprite, Look) if world.has(entity, k)), None)
    part = kind and world.get(entity, kind)
    if not isinstance(part, Panel):
        return Box(entity, entity, part, theme, natural_size(part, theme))
    children = [
        _measure(world, child, theme.under(part_of(world, child, Style)), depth + 1)
        for child in children_of(world, entity)
        if not world.has(child, Hidden)
    ]
    # A panel on another only groups its children, unless its own style asks for more.
    own = Theme().under(part_of(world, entity, Style)).given if depth else {}
    has_backdrop = not depth or "backdrop" in own or "panel" in own
    is_padded = not depth or "padding" in own or own.get("panel")
    padding = _padding(theme) if is_padded else 0.0
    box = Box(entity, entity, part, theme, Vec2(), has_backdrop=has_backdrop, padding=padding)
    return panel_box(box, children, tallest)
