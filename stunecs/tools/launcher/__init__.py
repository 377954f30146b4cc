"""The menu of games that bare `stunecs play` opens."""

import math
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ...dynamics import Mass, Position, Velocity
from ...dynamics.screen import Anchor
from ...ecs import Component, Vec2
from ...forces import Attractor
from ...play import Hidden, Look, Menu, OnScreen, Sprite, Text, Trail
from ...rigid import Box, Circle
from ...view import run
from ...world import World
from .. import catalogue

PREVIEWS = Path(__file__).with_name("previews")
PREVIEW_SIZE = (640, 400)

_EXPERIMENT = "Experiment: "
_PALE, _DIM, _GOLD = "#eef1f8", "#97a1ba", "#ffc857"
_CARD, _CARD_SIZE = Vec2(150, 72), Vec2(576, 360)


class Card(Component):
    """Shown while the menu's item of this number is selected."""

    item: int


def browse(play: Callable[[str], object], **options: Any) -> None:
    """Show the menu and `play` what is chosen, until the menu is closed. `options` go to `run`."""
    chosen = None
    while True:
        with build(chosen) as world:
            run(world, "stunecs", **options)
            chosen = world.outcome
        if chosen is None:
            return
        play(chosen)


def build(selected: str | None = None) -> World:
    """A world whose `outcome` becomes the name of the game that is chosen."""
    games = catalogue.games()
    names = sorted(games, key=lambda name: games[name].startswith(_EXPERIMENT))
    world = World(gravity=(0, 0))
    world.camera.background, world.camera.zoom = "#0d1120", 1
    _add_sky(world)
    _add_text(world, "stunecs", (-312, 250), "center", size=46, color=_PALE, font="bold")
    _add_text(world, "small games, true physics", (-312, 212), "center", size=14, color=_DIM)
    keys = "↑ ↓  choose      Enter  play      Esc  quit"
    _add_text(world, keys, (_CARD.x - _CARD_SIZE.x / 2, -262), "left", size=14, color=_DIM)
    for item, name in enumerate(names):
        _add_card(world, item, name, games[name])
    items = {_title(name): (_choose, name) for name in names}
    start = names.index(selected) if selected in names else 0
    style = {"size": 18, "width": 252, "rows": 13, "offset": (-312, -48), "backdrop": "#151b2ee8"}
    world.spawn(Menu(items, back=World.quit, selected=start, **style))  # type: ignore[arg-type]
    _show_card(world, 0.0)
    world.add_processor(_show_card)
    return world


def _title(name: str) -> str:
    return name.replace("-", " ").capitalize()


def _choose(world: World, name: str) -> None:
    world.outcome = name
    world.quit()


def _show_card(world: World, dt: float) -> None:
    menu = world.single(Menu)
    for entity, (card,) in world.query(Card):
        if card.item != menu.selected:
            if not world.has(entity, Hidden):
                world.add(entity, Hidden())
        elif world.has(entity, Hidden):
            world.remove(entity, Hidden)


def _add_text(world: World, words: str, place: Any, anchor: Anchor, **style: Any) -> int:
    return world.spawn(OnScreen(), Position(*place), Text(words, anchor, **style))


def _add_card(world: World, item: int, name: str, summary: str) -> None:
    left, bottom = _CARD - _CARD_SIZE / 2
    words = summary.removeprefix(_EXPERIMENT)
    kind = "GAME" if words == summary else "EXPERIMENT"
    words = textwrap.fill(words[:1].upper() + words[1:], 60)
    text = partial(_add_text, world)
    parts = [
        text(_title(name), (left, bottom - 32), "left", size=26, color=_PALE, font="bold"),
        text(kind, (left + _CARD_SIZE.x, bottom - 34), "right", size=13, color=_GOLD, font="bold"),
        text(words, (left, bottom - 58), "top-left", size=17, color="#c4cbdd"),
    ]
    if (preview := PREVIEWS / f"{name}.webp").is_file():
        frame = Look(Box(*_CARD_SIZE + (4, 4)), "#39425f", z=-1)
        picture = Sprite(str(preview), *_CARD_SIZE, smooth=True)
        parts.append(world.spawn(OnScreen(), Position(*_CARD), frame, picture))
    for part in parts:
        world.add(part, Card(item))


def _add_sky(world: World) -> None:
    """Planets on real orbits about a sun, which shows where a game has no picture."""
    dice, strength = world.random, 1.5e6
    for _ in range(220):
        place = Position(dice.uniform(-800, 800), dice.uniform(-500, 500))
        world.spawn(place, Look(dot=dice.uniform(0.5, 1.4), opacity=dice.uniform(0.1, 0.6), z=-3))
    world.spawn(Position(*_CARD), Attractor(strength), Look(Circle(22), _GOLD))
    colors = ["#7fd1ff", "#ff8a7a", "#9be8a8", "#c9a7ff"]
    for number, radius in enumerate((60, 100, 145, 390, 450, 520, 590, 660)):
        out = Vec2(1, 0).rotated(dice.uniform(0, math.tau))
        speed = math.sqrt(strength / radius)
        look = Look(color=colors[number % 4], dot=dice.uniform(3, 6), opacity=0.8)
        motion = Position(*_CARD + out * radius), Velocity(*out.rotated(math.pi / 2) * speed)
        world.spawn(*motion, Mass(1), look, Trail(radius / 70, width=1.5))
