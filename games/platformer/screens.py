"""What stands over the game, all as wooden signboards: the menus, the score and the banner."""

from collections.abc import Mapping
from typing import Any

from stunecs import (
    Component,
    Lifetime,
    Markup,
    Menu,
    NineSlice,
    OnScreen,
    Panel,
    Position,
    Sheet,
    Sprite,
    Style,
    Text,
    World,
)

from .fox import Fox
from .things import Coin

INK, ORANGE = "#2b1b34", "#f28a2e"


class Scoreboard(Component):
    level: str
    coins: int
    """How many the level began with."""
    shown: int = 0


def add_style(world: World) -> None:
    frames = Sheet("frames", 16, 16)
    board, plank, lit, sunk = (NineSlice(frames, 5, frame=n, scale=3) for n in range(4))
    world.spawn(
        Style(
            font="bold",
            size=26,
            color=INK,
            padding=24,
            gap=6,
            panel=board,
            button=plank,
            focused=lit,
            pressed=sunk,
        )
    )


def show_title(world: World, title: str, items: Mapping[str, Any]) -> None:
    for color, offset in ((INK, (4, 218)), (ORANGE, (0, 222))):
        name = Text(title, size=84, color=color, font="bold")
        world.spawn(OnScreen(), Position(*offset), name)
    world.spawn(Menu(items, offset=(0, 25)))


def add_scoreboard(world: World, level: str, heading: str) -> None:
    board = Scoreboard(level, len(world.query(Coin)))
    small = world.spawn(Panel(), OnScreen("top-left"), Style(padding=15))
    world.spawn_children(small, [Text(_coins(0, board)), board])
    banner = world.spawn(Panel(), OnScreen("top"), Style(padding=15), Lifetime(2.5))
    world.spawn_children(banner, Text(heading))


def _coins(found: int, board: Scoreboard) -> Markup:
    return Markup("{} {} / {}", Sprite(Sheet("things", 16, 16)), found, board.coins)


def show_score(world: World, dt: float) -> None:
    found = world.single(Fox).coins
    for _, (board, text) in world.query(Scoreboard, Text):
        if found != board.shown:
            board.shown, text.text = found, _coins(found, board)


def show_result(world: World, heading: str, choices: Mapping[str, Any], back: Any) -> None:
    fox = world.single(Fox)
    result = Markup(
        "Gem [#a8234f]{}[/]  ·  [#a8234f]{:.1f}[/] s  ·  [#a8234f]{}[/] mishap{}",
        "found" if fox.gems else "missed",
        fox.seconds,
        fox.mishaps,
        "s" * (fox.mishaps != 1),
    )
    note = world.spawn(Panel(), OnScreen("bottom"), Style(padding=15))
    world.spawn_children(note, Text(result))
    world.spawn(Menu(choices, heading, back=back, offset=(0, 30)))
