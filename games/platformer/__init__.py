"""Run and jump a fox home through three levels of lifts, springs, coins and beetles.

Left and right run. Space jumps, and higher if it is held. Down and Space drop through a plank.
X dashes, and Space also jumps off a wall or a rope. The maps in levels/ open in Tiled.
"""

from stunecs import Contact, Level, Menu, Position, Stage, World

from . import screens
from .fox import Fox, animate, control, puff
from .screens import Scoreboard
from .things import LEGEND, Home, bring_to_life

TITLE = "Fox Trot"
LEVELS = {"meadow": "Clover Meadow", "canyon": "Ember Canyon", "summit": "Moonlit Summit"}


def enter(world: World, name: str) -> None:
    level = Level.load(name)
    world.camera.bounds = level.bounds
    level.spawn(world, LEGEND)
    bring_to_life(world)


def title(world: World) -> None:
    world.outcome = None
    enter(world, "title")
    items = {f"{n}  {label}": (start, name) for n, (name, label) in enumerate(LEVELS.items(), 1)}
    screens.show_title(world, TITLE, items | {"Quit": World.quit})


def start(world: World, name: str) -> None:
    world.scenes.reset(play, name)


def leave(world: World) -> None:
    world.scenes.reset(title)


def play(world: World, name: str) -> None:
    world.outcome = None
    enter(world, name)
    screens.add_scoreboard(world, name, LEVELS[name])
    world.on_collision(Fox, Home, begin=arrive)
    world.add_processor(control)
    world.add_processor(watch_for_pause)
    world.add_processor(animate, Stage.LATE)
    world.add_processor(screens.show_score, Stage.LATE)


def watch_for_pause(world: World, dt: float) -> None:
    if world.input.pressed("pause") and not world.query(Menu):
        world.scenes.push(pause)


def pause(world: World) -> None:
    board = world.single(Scoreboard)
    items = {"Resume": resume, "Restart level": (start, board.level), "Title": leave}
    world.spawn(Menu(items, "Paused", back=resume))


def resume(world: World) -> None:
    world.scenes.pop()


def arrive(world: World, fox: int, home: int, contact: Contact) -> None:
    world.remove(home, Home)
    world.get(fox, Fox).is_home = True
    world.audio.play("home")
    for color in ("#ffd23f", "#f0476c", "#23b5a9"):
        puff(world, world.get(home, Position) + (0, 2), color, 40, speed=16, gravity=0.3)
    world.after(1.2, show_result)  # once the player has let go of the keys


def show_result(world: World) -> None:
    board = world.single(Scoreboard)
    names = list(LEVELS)
    ahead = names[names.index(board.level) + 1 :]
    items = {f"On to {LEVELS[name]}": (start, name) for name in ahead[:1]}
    heading = "Level complete" if ahead else "Home at last!"
    choices = items | {"Play it again": (start, board.level), "Title": leave}
    screens.show_result(world, heading, choices, leave)
    if not ahead:
        world.outcome = "won"


def build() -> World:
    world = World(gravity=(0, -40))
    world.camera.resolution, world.camera.zoom = (320, 180), 16
    world.input.bind("jump", "space", "up", "w", "z", "pad_a")
    world.input.bind("dash", "x", "shift", "pad_x")
    world.input.bind("pause", "escape", "pad_start")
    world.audio.music_volume = 0.35
    world.audio.play_music("theme")
    screens.add_style(world)
    world.scenes.switch(title)
    return world
