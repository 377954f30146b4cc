"""What the games with colliders share: sounds, sparks, the pause menu and the end of a round."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from stunecs import Emitter, Lifetime, Menu, Position, Text, World

GOLD, GOOD, BAD, PALE, MUTED = "#ffc857", "#7df0a8", "#ff7b6b", "#f2f4fa", "#97a3ba"


def sound(world: World, name: str, volume: float = 1.0, pitch: float = 1.0) -> None:
    """Play one of the files in sounds/, unless it would be too quiet to matter."""
    if volume > 0.04:
        world.audio.play(name, volume=min(volume, 1.0), pitch=pitch)


def burst(world: World, place: Iterable[float], count: int, **style: Any) -> None:
    world.spawn(Position(*place), Emitter(burst=count, once=True, z=5, **style))


def pop_up(world: World, place: Iterable[float], words: str, color: Any = PALE) -> None:
    """Words that rise from a point of the world and fade."""
    text = Text(words, size=16, color=color, font="bold", z=9)
    entity = world.spawn(Position(*place), text, Lifetime(0.9))
    world.tween(entity, Text, 0.9, ease="in", opacity=0, offset=(0, 40))


def announce(world: World, words: str, color: str = PALE, height: float = 0.0) -> None:
    text = Text(
        words,
        "center",
        size=28,
        color=color,
        font="bold",
        offset=(0, height),
        backdrop="#10141fb0",
        z=9,
    )
    world.tween(world.spawn(text, Lifetime(1.6)), Text, 1.6, ease="in", opacity=0)


def allow_pause(world: World) -> None:

    world.input.bind("pause", "escape", "pad_start")
    world.add_processor(watch_for_pause)


def watch_for_pause(world: World, dt: float) -> None:
    if world.input.pressed("pause") and not world.query(Menu):
        world.scenes.push(pause)


def pause(world: World) -> None:
    world.spawn(
        Menu({"Resume": resume, "Restart": restart, "Quit": World.quit}, "Paused", back=resume)
    )


def resume(world: World) -> None:
    world.scenes.pop()


def restart(world: World) -> None:
    world.scenes.pop()
    world.scenes.restart()


def finish(world: World, won: bool, title: str, choices: Mapping[str, Any]) -> None:
    """End a round with a jingle, and a menu once the player has let go of the controls."""
    sound(world, "won" if won else "lost")
    world.after(0.8, offer, title, tuple(choices.items()))


def offer(world: World, title: str, choices: tuple[tuple[str, Callable[..., object]], ...]) -> None:
    world.spawn(Menu({**dict(choices), "Quit": World.quit}, title, back=World.quit))
