"""What the experiments share: colours, rulers, controls, the table of results and the ending."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal

from stunecs import Look, OnScreen, Panel, Position, Resource, Segment, Style, Text, Vec2, World

Anchor = Literal[
    "center",
    "top-left",
    "top",
    "top-right",
    "left",
    "right",
    "bottom-left",
    "bottom",
    "bottom-right",
]

BLUE, GOLD, PINK, GREEN = "#4fb4ff", "#ffc857", "#ff6b81", "#5fe0a0"
FAINT, MUTED = "#4a5468", "#97a3ba"


class Results:
    """Tags the text that holds the table."""


class Keys:
    """Tags the text that names the window's keys."""


class Trial(Resource):
    """One run of an experiment. The controls lie outside its scene, and start it again."""

    start = 0.0


def clock(world: World) -> float:
    """The seconds since this trial began."""
    return world.time - Trial.of(world).start


def add_controls(
    world: World, anchor: Anchor, *widgets: object, lift: float = 0, shift: float = 0
) -> None:
    panel = world.spawn(Panel(keys=False), OnScreen(anchor), Position(shift, lift), Style(size=13))
    world.spawn_children(panel, *widgets)


def try_out(world: World, apparatus: Callable[[World], object]) -> World:
    world.scenes.switch(trial, apparatus)
    return world


def trial(world: World, apparatus: Callable[[World], object]) -> None:
    Trial.of(world).start, world.outcome, world.enabled = world.time, None, True
    apparatus(world)


def again(world: World, value: object = None) -> None:
    world.scenes.restart()


def show_keys(world: World, anchor: Anchor) -> None:
    world.input.window_keys = True  # which a page has off at first
    world.spawn(
        Text("P pauses\nN takes one step\nR starts again", anchor, size=13, color=MUTED), Keys()
    )


def conclude(world: World, outcome: str, sound: str = "done") -> None:
    """Set the outcome, and the first time let the watcher know."""
    if world.outcome is None:
        world.audio.play(sound)
        for _, (text, _) in world.query(Text, Keys):
            text.text, text.color = "Done. R starts again.", GREEN
    world.outcome = outcome


def set_up(world: World, title: str, setting: str, keys_at: Anchor = "top-right") -> None:
    """Put the title, an empty table and the keys on the HUD."""
    show_keys(world, keys_at)
    world.spawn(Text(title, size=24, font="bold"))
    world.spawn(Text(setting, size=15, color=MUTED))
    world.spawn(Text(size=15, font="mono"), Results())


def table(rows: Mapping[str, Sequence[float | str | None]], columns: Sequence[str]) -> str:
    """Labelled rows in aligned columns. None stands for a figure that is not in yet."""

    def cell(value: float | str | None) -> str:
        return "..." if value is None else value if isinstance(value, str) else f"{value:#.5g}"

    lines = [("", *columns), *((label, *map(cell, values)) for label, values in rows.items())]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        label.ljust(first)
        + "".join(text.rjust(max(width, 7) + 2) for text, width in zip(cells, widths, strict=True))
        for label, *cells in lines
    )


def report(
    world: World,
    rows: Mapping[str, Sequence[float | str | None]],
    columns: Sequence[str] = ("simulated", "exact"),
) -> None:
    """Fill in the table."""
    for _, (text, _) in world.query(Text, Results):
        text.text = table(rows, columns)


def label(world: World, place: Iterable[float], words: str, color: str = MUTED) -> None:
    """Write at a place in the world."""
    world.spawn(Position(*place), Text(words, size=13, color=color))


def ruler(world: World, origin: Vec2, along: Vec2, marks: Sequence[float], tick: float) -> None:
    """Mark distances in metres from `origin`, with ticks on the right-hand side if positive."""
    side = Vec2(along.y, -along.x) * tick
    points = [origin + along * mark for mark in marks]
    world.spawn(Look(Segment(points[0], points[-1]), FAINT, z=-5))
    for mark, point in zip(marks, points, strict=True):
        world.spawn(Look(Segment(point, point + side), FAINT, z=-5))
        label(world, point + side * (3 if along.x else 4.5), f"{mark:g} m")
