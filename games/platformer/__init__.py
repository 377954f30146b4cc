"""Run and jump a fox home through three levels of lifts, springs, coins and beetles.

Left and right run. Space jumps, and higher if it is held. Down and Space drop through a plank.
The maps in levels/ open in Tiled.
"""

from stunecs import (
    Box,
    Component,
    Contact,
    Level,
    Look,
    Menu,
    OnScreen,
    Position,
    Sheet,
    Sprite,
    Stage,
    Text,
    World,
)

from .fox import Fox, animate, control, puff
from .things import LEGEND, Coin, Home, bring_to_life

LEVELS = {"meadow": "Clover Meadow", "canyon": "Ember Canyon", "summit": "Moonlit Summit"}
PANEL, GOLD = "#2b1b34f0", "#ffd23f"


class Scoreboard(Component):
    level: str
    coins: int
    """How many the level began with."""


def enter(world: World, name: str) -> None:
    level = Level.load(name)
    world.camera.bounds = level.bounds
    level.spawn(world, LEGEND)
    bring_to_life(world)


def title(world: World) -> None:
    world.outcome = None
    enter(world, "title")
    for color, offset in (("#2b1b34", (4, 206)), ("#f28a2e", (0, 210))):
        world.spawn(
            OnScreen(), Position(*offset), Text("Fox Trot", size=84, color=color, font="bold")
        )
    items = {f"{n}  {label}": (start, name) for n, (name, label) in enumerate(LEVELS.items(), 1)}
    world.spawn(Menu(items | {"Quit": World.quit}, offset=(0, 45), backdrop=PANEL))


def start(world: World, name: str) -> None:
    world.scenes.reset(play, name)


def leave(world: World) -> None:
    world.scenes.reset(title)


def play(world: World, name: str) -> None:
    world.outcome = None
    enter(world, name)
    add_scoreboard(world, name)
    world.on_collision(Fox, Home, begin=arrive)
    world.add_processor(control)
    world.add_processor(watch_for_pause)
    world.add_processor(animate, Stage.LATE)
    world.add_processor(show_score, Stage.LATE)


def add_scoreboard(world: World, name: str) -> None:
    coin = Sprite(Sheet("things", 16, 16), height=48, z=1)
    world.spawn(OnScreen("top-left"), Position(36, -34), coin)
    world.spawn(OnScreen("top-left"), Position(88, -34), Look(Box(150, 44), PANEL))
    score = Text(anchor="left", size=22, font="bold", color=GOLD, z=1)
    board = Scoreboard(name, len(world.query(Coin)))
    world.spawn(OnScreen("top-left"), Position(60, -34), score, board)
    banner = world.spawn(Text(LEVELS[name], "top", size=30, font="bold", backdrop=PANEL))
    world.after(2.5, World.despawn, banner)


def show_score(world: World, dt: float) -> None:
    for _, (board, text) in world.query(Scoreboard, Text):
        text.text = f"{world.single(Fox).coins} / {board.coins}"


def watch_for_pause(world: World, dt: float) -> None:
    if world.input.pressed("pause") and not world.query(Menu):
        world.scenes.push(pause)


def pause(world: World) -> None:
    board = world.single(Scoreboard)
    items = {"Resume": resume, "Restart level": (start, board.level), "Title": leave}
    world.spawn(Menu(items, "Paused", back=resume, backdrop=PANEL))


def resume(world: World) -> None:
    world.scenes.pop()


def arrive(world: World, fox: int, home: int, contact: Contact) -> None:
    world.remove(home, Home)
    world.get(fox, Fox).is_home = True
    world.audio.play("home")
    for color in (GOLD, "#f0476c", "#23b5a9"):
        puff(world, world.get(home, Position) + (0, 2), color, 40, speed=16, gravity=0.3)
    world.after(1.2, show_result)  # once the player has let go of the keys


def show_result(world: World) -> None:
    fox, board = world.single(Fox), world.single(Scoreboard)
    result = (
        f"{fox.coins} of {board.coins} coins  ·  gem {'found' if fox.gems else 'missed'}  ·  "
        f"{fox.seconds:.1f} s  ·  {fox.mishaps} mishap{'s' * (fox.mishaps != 1)}"
    )
    world.spawn(
        Text(result, "center", size=22, color=GOLD, font="bold", offset=(0, 200), backdrop=PANEL)
    )
    names = list(LEVELS)
    ahead = names[names.index(board.level) + 1 :]
    items = {f"On to {LEVELS[name]}": (start, name) for name in ahead[:1]}
    heading = "Level complete" if ahead else "Home at last!"
    choices = items | {"Play it again": (start, board.level), "Title": leave}
    world.spawn(Menu(choices, heading, back=leave, offset=(0, 55), backdrop=PANEL))
    if not ahead:
        world.outcome = "won"


def build() -> World:
    world = World(gravity=(0, -40))
    world.input.bind("jump", "space", "up", "w", "z", "pad_a")
    world.input.bind("pause", "escape", "pad_start")
    world.audio.music_volume = 0.35
    world.audio.play_music("theme")
    world.scenes.switch(title)
    return world
