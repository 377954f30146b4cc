"""Where the focus is, and where it goes next."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from ...ecs.errors import StateError
from ...ecs.vector import Vec2
from .boxes import Box, is_inside, moved, within
from .focus import Focus, Place
from .layout import Layouts
from .trees import Tree
from .views import origins

if TYPE_CHECKING:
    from ...world import World


def settle_focus(world: World, focus: Focus, layouts: Layouts) -> None:
    """Keep the focus on something usable, as panels, menus and widgets come and go."""
    owner, key = layouts.owner, focus.focused
    entity = owner.entity if owner else 0
    if entity != focus.owner:
        labels = ["".join(getattr(box.part, "label", "")) for box in owner.choices] if owner else []
        if owner and entity not in focus.places and not world.exists(focus.owner):
            _take_over(focus, owner, labels)
        focus.owner, focus.labels = entity, labels
        focus.places = {e: one for e, one in focus.places.items() if not e or world.exists(e)}
        key = 0 if owner else focus.places.get(0, Place(0)).key
    is_usable = key in layouts.choices
    if owner and owner.menu and (not is_usable or layouts.by_key[key][0] is owner):
        key = owner.choices[min(owner.menu.selected, len(owner.choices) - 1)].key
    elif not is_usable:
        key = _heir(layouts, owner, focus.places.get(entity)) if owner else 0
    if key != focus.focused:
        move_focus(
            focus, layouts, key, reveal=bool(key) and not _is_in_sight(layouts.by_key[key][1])
        )
    else:
        _remember(focus, layouts)


def _take_over(focus: Focus, tree: Tree, labels: list[str]) -> None:
    """A screen that is made anew with mostly the same labels, as to update one, keeps its focus.

    A question of two answers does not, since its first is often the safe one.
    """
    old, place = focus.labels, focus.places.get(focus.owner)
    shared, most = (Counter(old) & Counter(labels)).total(), max(len(old), len(labels))
    if not (place and place.number < len(old) and 2 * shared > most > 2):
        return
    label, number = old[place.number], min(place.number, len(labels) - 1)
    if label != labels[number] and label in labels:
        number = labels.index(label)
    focus.places[tree.entity] = Place(0, number=number)
    if tree.menu and not tree.menu.selected:
        tree.menu.selected = number


def _heir(layouts: Layouts, tree: Tree, place: Place | None) -> int:
    """The box that had the focus, or a neighbour of it, or whatever has taken its place."""
    if place is None:
        return next(filter(_is_in_sight, tree.choices), tree.choices[0]).key
    for key in place[:3]:
        if key in layouts.choices and layouts.by_key[key][0] is tree:
            return key
    return tree.choices[min(place.number, len(tree.choices) - 1)].key


def _is_in_sight(box: Box) -> bool:
    half = box.size / 2 - (1, 1)
    return is_inside(box.middle - half, box.clip) and is_inside(box.middle + half, box.clip)


def _remember(focus: Focus, layouts: Layouts) -> None:
    key, owner = focus.focused, layouts.owner
    if owner is None:
        focus.places[0] = Place(key)
    elif key in layouts.choices and layouts.by_key[key][0] is owner:
        number, choices = layouts.choices[key], owner.choices
        after, before = choices[min(number + 1, len(choices) - 1)], choices[max(number - 1, 0)]
        focus.places[owner.entity] = Place(key, after.key, before.key, number)


def move_focus(focus: Focus, layouts: Layouts, key: int, *, reveal: bool = True) -> None:
    """To a usable box, or with 0 to none. With `reveal`, panels scroll to show it."""
    focus.focused, focus.listening = key, False
    _remember(focus, layouts)
    if not key:
        return
    tree, box = layouts.by_key[key]
    if tree.menu and tree.menu.selected != layouts.choices[key]:
        tree.menu.selected = layouts.choices[key]
    if reveal:
        focus.gliding = 0
        scroll_into_view(layouts, tree, box)


def scroll_into_view(layouts: Layouts, tree: Tree, box: Box) -> None:
    """The first and the last choice also show the texts before and after them, if those fit."""
    for panel in box.parent.scrollers() if box.parent else ():
        number, (x, y) = layouts.choices[box.key], panel.scrolled
        is_first, is_last = (
            not (0 <= beside < len(tree.choices) and panel in tree.choices[beside].scrollers())
            for beside in (number - 1, number + 1)
        )
        y = 0.0 if is_first else panel.overflow.y if is_last else y
        middle = box.middle + (panel.scrolled.x - x, y - panel.scrolled.y)
        left, bottom, right, top = moved(panel.window, panel.middle - middle)
        half = box.size / 2
        x += min(max(half.x - right, 0), -half.x - left)
        y += min(max(bottom + half.y, 0), top - half.y)
        if (goal := within(Vec2(x, y), panel.overflow)) != panel.scrolled:
            layouts.scroll(panel.key, goal)


def set_focus(world: World, entity: int, wanted: bool) -> None:
    focus, layouts = Focus.of(world), Layouts.of(world)
    layouts.trees()
    if wanted and entity not in layouts.choices:
        raise StateError(
            f"entity {entity} cannot have the focus: it is hidden, covered or not usable"
        )
    settle_focus(world, focus, layouts)
    if wanted or focus.focused == entity:
        move_focus(focus, layouts, entity * bool(wanted))


def neighbour(
    world: World, layouts: Layouts, box: Box, among: list[Box], way: Vec2, wraps: bool
) -> Box:
    """The nearest that way, first within its scrolling panel, or the farthest the other way."""
    places = {tree: next(origins(world, tree), Vec2()) for tree in layouts.trees()}
    along = int(not way.x)
    sign, aside = way[along], 1 - along

    def middle(one: Box) -> tuple[float, float]:
        (x, y), origin = one.middle, places[layouts.by_key[one.key][0]]
        if one.clip and one.clip != box.clip:  # what has scrolled away counts as at the edge
            left, bottom, right, top = one.clip
            near_x, near_y = min(max(x, left), right), min(max(y, bottom), top)
            x, y = near_x + (x - near_x) * 1e-4, near_y + (y - near_y) * 1e-4
        return origin.x + x, origin.y + y

    start = middle(box)
    ahead: list[tuple[bool, float, int]] = []
    behind: list[tuple[bool, float, int]] = []
    for number, other in enumerate(among):
        there, is_outside = middle(other), other.clip != box.clip
        distance, off = (there[along] - start[along]) * sign, abs(there[aside] - start[aside])
        reach = (box.size[along] + other.size[along] * (not is_outside)) / 2 - 1
        if other is box or abs(distance) < reach:
            continue
        cost = distance + 3 * max(off - (box.size[aside] + other.size[aside]) / 2, 0) + 0.01 * off
        if distance > 0:
            ahead.append((is_outside and box.clip is not None, cost, number))
        elif wraps:
            behind.append((False, cost, number))
    return among[min(ahead or behind)[2]] if ahead or behind else box
