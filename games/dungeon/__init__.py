"""Carry a lantern down three floors, past hundreds of monsters, and light every brazier.

WASD, the arrows or a stick walk, and Space or A lets off a flare. The lantern shoots by itself.
"""

from stunecs import (
    Bar,
    Button,
    Component,
    Emitter,
    InViewport,
    Level,
    Light,
    Look,
    Markup,
    NavGrid,
    OnScreen,
    Panel,
    Parent,
    Polygon,
    Position,
    Rotation,
    SaveError,
    Script,
    Settings,
    Sheet,
    Sound,
    Sprite,
    Stage,
    Style,
    Text,
    Vec2,
    Viewport,
    World,
)

from .._arcade import BAD, GOLD, MUTED, announce, burst, resume, sound
from .floors import WALLS, Brazier, Stairs, add_floor
from .hero import Hero, Quest, Spark, add_hero, control, strike
from .monsters import Chase, add_monsters, wake
from .screens import Player, add_style, offer_cards, open_settings

TITLE = "Lantern Deep"
SLOT = "progress"
# Each floor's rooms across and down, its monsters, and what is said on arrival.
FLOORS = [
    (3, 2, 60, Markup("The braziers are out, and things have crept in. [gold]Light all three.[/] "
     "My lantern will do the fighting, and its [orange]flare[/] will clear a crowd.")),
    (4, 3, 160, "Each fire wakes whatever sleeps near it. Best be ready to run."),
    (5, 4, 300, "The last floor. I can hear hundreds of them breathing."),
]  # fmt: skip


class Guide(Component):
    """The arrow that shows the way to the next goal."""


class Tally(Component):
    """Tags the line that says how far the quest has come."""


class SaveNote(Component):
    """Tags the line of the pause that says whether the game has been saved."""


def title(world: World) -> None:
    level = add_floor(world, 3, 2)
    for brazier, _ in world.query(Brazier):
        kindle(world, brazier, volume=0.1)
    world.camera.show(*level.bounds)
    world.camera.zoom *= 1.3
    best, slots = Settings.of(world)["best"], Settings.of(world).slots
    world.spawn_children(
        world.spawn(Panel(width=440, back=World.quit)),
        Text(TITLE, size=50, color=GOLD, font="bold"),
        Text(f"Most monsters slain: {best}" if best else "Three floors. Nine fires.", color=MUTED),
        *([Button("Continue", go_on)] if SLOT in slots else []),
        Button("Play", begin),
        Button("Settings", open_settings),
        Button("Quit", World.quit),
    )


def begin(world: World) -> None:
    world.scenes.reset(set_out, fade=0.6)


def go_on(world: World) -> None:
    try:
        Settings.of(world).slots.load(SLOT)
    except SaveError:
        announce(world, "The saved game cannot be loaded", BAD, -250)


def set_out(world: World) -> None:
    vars(Quest.of(world)).update(vars(Quest(world)))
    world.outcome = None
    world.scenes.switch(explore)


def explore(world: World) -> None:
    quest, player = Quest.of(world), Player.of(world)
    columns, rows, monsters, words = FLOORS[quest.floor - 1]
    level = add_floor(world, columns, rows)
    world.spawn(NavGrid(level.bounds, mask=WALLS))
    hero = add_hero(world, level.find("@").position)
    add_monsters(world, level, monsters, toughness=quest.floor)
    world.spawn(Guide(), Rotation(), Look(Polygon([(1.25, 0), (0.95, 0.16), (0.95, -0.16)]), GOLD))
    world.add_processor(Chase(hero))
    world.add_processor(control)
    world.add_processor(referee, Stage.LATE)
    world.on_collision(Spark, begin=strike)
    world.camera.zoom = 44
    world.camera.follow(hero, smoothing=0.12)
    add_minimap(world, level, hero)

    world.spawn_children(
        world.spawn(Panel(), OnScreen("top-left"), Style(size=20, padding=15, gap=3)),
        Bar(
            high=quest.most_health,
            of=(quest, "health"),
            color="#e5484d",
            label=player.name,
            width=200,
            height=27,
        ),
        Bar(
            of=(world.get(hero, Hero), "charge"),
            color="#b0620f",
            label="flare",
            width=200,
            height=27,
        ),
        Bar(of=(quest, "experience"), color="#a883f0", width=200, height=12),
    )
    tally = world.spawn(Panel(), OnScreen("top-right"), Style(size=22, padding=15))
    world.spawn_children(tally, [Text(), Tally()])
    if player.stories:
        world.spawn(Script().wait(0.4).call(tell, words))


def add_minimap(world: World, level: Level, hero: int) -> None:
    *_, width, height = level.bounds
    zoom, middle = min(175 / width, 120 / height), Vec2(width, height) / 2
    view = world.spawn(Viewport((0.8, 0.02, 0.99, 0.24), position=middle, zoom=zoom, lit=False))
    marks = [(entity, GOLD) for entity, _ in world.query(Brazier)]
    for entity, color in (*marks, (hero, "white")):
        world.spawn(Parent(entity), InViewport(view), Look(color=color, dot=3, z=9))


def tell(world: World, words: str) -> None:
    world.scenes.push(story, words)


def story(world: World, words: str) -> None:
    portrait = Sprite(Sheet("figures", 12, 12))
    speech = Script().say(words, Player.of(world).name, portrait=portrait, speed=60)
    world.spawn(speech.call(resume))


def kindle(world: World, brazier: int, volume: float) -> None:
    world.get(brazier, Brazier).lit = True
    flames = Emitter(70, life=0.6, speed=1.6, direction=1.571, spread=0.9, offset=(0, 0.15), z=2)
    flames.radius, flames.glow, flames.color, flames.end_color = 0.2, True, GOLD, "#ff401000"
    glow = Light(9, "#ffb060", mask=WALLS, depth=1)
    world.add(brazier, flames, glow, Sound("fire", volume=volume, loop=True))


def goals(world: World) -> list[tuple[int, Position]]:
    dark = [(e, place) for e, (place, one) in world.query(Position, Brazier) if not one.lit]
    return dark or [(e, place) for e, (place, _) in world.query(Position, Stairs)]


def referee(world: World, dt: float) -> None:
    [(_, (here, _))], quest = world.query(Position, Hero), Quest.of(world)
    goal, there = min(left := goals(world), key=lambda one: (one[1] - here).length)
    show_progress(world, here, there, len(left) * world.has(goal, Brazier))
    if quest.health <= 0:
        world.scenes.push(ending, "lost")
    elif quest.experience >= 1 - 1e-9:
        quest.level, quest.experience = quest.level + 1, 0.0
        world.scenes.push(offer_cards)
    elif world.input.pressed("pause"):
        world.scenes.push(pause)
    elif (there - here).length < 1.3:
        arrive(world, goal, there)


def arrive(world: World, goal: int, place: Position) -> None:
    quest = Quest.of(world)
    if world.has(goal, Brazier):
        kindle(world, goal, volume=0.15)
        wake(world, place, 15)
        burst(world, place, 60, color=GOLD, glow=True, speed=6, life=0.5)
        world.audio.play("kindle")
        quest.health = min(quest.health + 2, quest.most_health)
        if world.has(stairs := goals(world)[0][0], Stairs):
            world.tween(stairs, Sprite, 0.8, opacity=1)
            announce(world, "The stairs are open", GOLD, 120)
    elif quest.floor == len(FLOORS):
        world.scenes.push(ending, "won")
    else:
        world.scenes.push(descend)


def descend(world: World) -> None:
    Quest.of(world).floor += 1
    world.scenes.reset(explore, fade=0.9)


def show_progress(world: World, here: Position, goal: Position, unlit: int) -> None:
    quest, [(_, (place, turn, _))] = Quest.of(world), world.query(Position, Rotation, Guide)
    way = Vec2(*world.single(NavGrid).directions([here], goal)[0].tolist())
    place.set(here)
    turn.angle += 0.15 * way.rotated(-turn.angle).angle
    if (health := world.query(Bar)[0][1][0]).high != quest.most_health:
        health.high = quest.most_health
    task = f"{unlit} to light" if unlit else "Take the stairs"
    world.query(Text, Tally)[0][1][0].text = f"Floor {quest.floor}    {task}    {quest.slain} slain"


def pause(world: World) -> None:
    note = Text(f"Floor {Quest.of(world).floor}", color=MUTED)
    world.spawn_children(
        world.spawn(Panel(width=340, back=resume)),
        Text("Paused", size=34, font="bold"),
        [note, SaveNote()],
        Button("Resume", resume),
        Button("Save", save),
        Button("Settings", open_settings),
        Button("Give up", leave),
    )


def save(world: World) -> None:
    [(_, (note, _))], slots = world.query(Text, SaveNote), Settings.of(world).slots
    try:
        slots.save(SLOT)
        note.text = f"Saved at {slots[SLOT]:%H:%M}"
    except SaveError:
        note.text = "The game could not be saved"


def ending(world: World, outcome: str) -> None:
    world.outcome, settings, slain = outcome, Settings.of(world), Quest.of(world).slain
    sound(world, outcome)
    record = ", your most yet" * (slain > settings["best"])
    settings["best"] = max(settings["best"], slain)
    words = "The deep is lit" if outcome == "won" else "The lantern goes out"
    world.spawn_children(
        world.spawn(Panel(back=leave)),
        Text(words, size=34, color=GOLD if outcome == "won" else BAD, font="bold"),
        Text(f"{slain} monsters slain{record}", color=MUTED),
        Button("Again", begin),
        Button("Title", leave),
    )


def leave(world: World) -> None:
    world.scenes.reset(title, fade=0.6)


def build() -> World:
    world = World(gravity=(0, 0))
    world.camera.background, world.camera.ambient = "#14101c", "#6a6690"
    for action, letter, way in zip(
        ("north", "west", "south", "east"), "wasd", ("up", "left", "down", "right"), strict=True
    ):
        world.input.bind(action, f"key_{letter}", way, f"stick_{way}", f"pad_{way}")
    world.input.bind("flare", "space", "pad_a")
    world.input.bind("pause", "escape", "pad_start")
    world.audio.music_volume = 0.6
    settings = Settings(world, "stunecs-dungeon", best=0)
    settings.keep(world.audio, "music_volume", "effects_volume")
    settings.keep(world.input, "bindings")
    settings.keep(Player.of(world), "name", "stories")
    world.audio.play_music("depths")
    add_style(world)
    world.scenes.switch(title)
    return world
