"""The colours, sounds and scenery that the experiments share."""

from collections.abc import Iterable, Sequence

from stunecs import Look, Mass, Position, Segment, Text, Vec2, World

BLUE, GOLD, PINK, GREEN = "#4fb4ff", "#ffc857", "#ff6b81", "#5fe0a0"
FAINT, MUTED = "#4a5468", "#97a3ba"


def place(world: World, kind: type = Mass) -> Position:
    """That of the one entity with a component of this kind."""
    [(_, (position, _))] = world.query(Position, kind)
    return position


def play(world: World, sound: str, pitch: float = 1.0) -> None:
    """The sounds lie beside this file, so a copy of an experiment finds them too."""
    world.audio.play(sound, pitch=pitch)


def play_music(world: World, name: str) -> None:
    world.audio.play_music(name)


def conclude(world: World, outcome: str, sound: str = "done") -> None:
    """Set the outcome, with a sound unless it is the same as before."""
    if world.outcome != outcome:
        world.outcome = outcome
        play(world, sound)


def label(world: World, point: Iterable[float], words: str, color: str = MUTED) -> None:
    """Write at a point of the world."""
    world.spawn(Position(*point), Text(words, size=12, color=color))


def scale(world: World, origin: Vec2, along: Vec2, marks: Sequence[float], tick: float) -> None:
    """Mark distances in metres from `origin`, with the ticks on the right-hand side."""
    side = Vec2(along.y, -along.x)
    points = [origin + along * mark for mark in marks]
    world.spawn(Look(Segment(points[0], points[-1]), FAINT, z=-5))
    for mark, point in zip(marks, points, strict=True):
        end, offset = point + side * tick, Vec2(side.x * 20, side.y * 10)
        world.spawn(Look(Segment(point, end), FAINT, z=-5))
        words = f"{mark:g} m" if mark == marks[-1] else f"{mark:g}"
        world.spawn(Position(*end), Text(words, size=12, color=MUTED, offset=offset))
