"""Bring down three goblin forts with a slingshot: beams snap, ropes part and towers topple.

Drag back with the mouse and let go, or pull with the arrows and press Space.
"""

from stunecs import Component, Contact, Hint, Joint, Look, Position, Text, Vec2, Velocity, World

from .._arcade import GOLD, allow_pause, announce, burst, finish, pop_up, sound
from .forts import FORTS, Breakable, Goblin
from .scenery import LEFT, RIGHT, add_scenery
from .sling import Sling, Stone, add_sling, work_sling

HARMLESS = 0.35  # the share of its toughness below which a blow leaves no mark
BLOCK_POINTS, GOBLIN_POINTS, STONE_POINTS = 50, 500, 1000
PATIENCE = 10.0  # seconds to wait for the rubble after the last stone


class Siege(Component):
    fort: int
    score: int
    over: bool = False


def strike(world: World, entity: int, other: int, contact: Contact) -> None:
    if world.single(Sling).last_shot < 0:  # the fort is only settling
        return
    sound(world, "knock", contact.impulse / 120, world.random.uniform(0.7, 1.2))
    for victim in (entity, other):
        if world.has(victim, Breakable):
            hurt(world, victim, contact.impulse)


def hurt(world: World, entity: int, impulse: float) -> None:
    thing = world.get(entity, Breakable)
    if impulse > HARMLESS * thing.toughness:
        thing.damage += impulse
        if thing.damage >= thing.toughness:
            shatter(world, entity)
        else:
            world.get(entity, Look).outline = "#2b1a10"


def shatter(world: World, entity: int) -> None:
    place, is_goblin = Vec2(*world.get(entity, Position)), world.has(entity, Goblin)
    points = GOBLIN_POINTS if is_goblin else BLOCK_POINTS
    color = world.get(entity, Look).color
    burst(world, place, 30, color=color, speed=8, gravity=1, radius=0.22, variety=0.8)
    burst(world, place, 8, color="#ffffff90", speed=3, drag=3, radius=0.3, end_radius=0.9)
    if is_goblin:
        pop_up(world, place, f"+{points}", GOLD)
    sound(world, "pop" if is_goblin else "crack", pitch=world.random.uniform(0.85, 1.2))
    world.single(Siege).score += points
    world.despawn(entity)


def land(world: World, stone: int, other: int, contact: Contact) -> None:
    if (force := contact.impulse / 250) > 0.15:
        burst(world, contact.point, 14, color="#e8dcc0a0", drag=4, radius=0.2, end_radius=0.6)
        world.camera.shake(0.15 * min(force, 1), 0.25)
        sound(world, "thud", force)


def snap(world: World, entity: int, joint: Joint, point: Vec2) -> None:
    burst(world, point, 10, color="#d9b382", speed=5, gravity=1, radius=0.12)
    sound(world, "crack", 0.6, pitch=1.6)


def referee(world: World, dt: float) -> None:
    siege, sling = world.single(Siege), world.single(Sling)
    for goblin, (_, position) in world.query(Goblin, Position):
        if not LEFT < position.x < RIGHT:
            shatter(world, goblin)
    waited = world.time - sling.last_shot
    if siege.over:
        return
    if not world.query(Goblin):
        win(world, siege, sling)
    elif not sling.stones and (waited > PATIENCE or (waited > 3 and is_still(world))):
        siege.over, world.outcome = True, "lost"
        finish(world, False, "Out of stones", {"Try again": again})


def is_still(world: World) -> bool:
    return all(velocity.length < 0.2 for _, (velocity,) in world.query(Velocity))


def win(world: World, siege: Siege, sling: Sling) -> None:
    siege.score += STONE_POINTS * sling.stones
    siege.over, sling.stones, sling.pull = True, 0, Vec2()
    if siege.fort + 1 < len(FORTS):
        choices = {"Next fort": (start, siege.fort + 1, siege.score), "Try again": again}
        finish(world, True, f"Fort taken\n{siege.score:,} points", choices)
    else:
        world.outcome = "won"
        finish(world, True, f"Victory!\n{siege.score:,} points", {"Play again": start})


def show_score(world: World, dt: float) -> None:
    for _, (siege, text) in world.query(Siege, Text):
        left = f"Stones {world.single(Sling).stones}      Goblins {len(world.query(Goblin))}"
        text.text = f"Fort {siege.fort + 1} of {len(FORTS)}      {left}      {siege.score:,} points"


def again(world: World) -> None:
    world.scenes.restart()


def start(world: World, fort: int = 0, score: int = 0) -> None:
    world.scenes.reset(play, fort, score)


def play(world: World, fort: int, score: int) -> None:
    world.outcome = None
    name, raise_fort, stones = FORTS[fort]
    raise_fort(world)
    add_sling(world, stones)
    world.spawn(Siege(fort, score), Text(anchor="top", size=20, font="bold"))
    announce(world, name, height=140)
    for processor in (work_sling, referee, show_score):
        world.add_processor(processor)


def build() -> World:
    world = World()
    world.input.bind("fire", "space", "pad_a")
    world.input.touch_controls = ["pause"]  # a finger pulls the sling itself
    keys = "Drag back and let go, or pull with the arrows and press Space     Esc pauses"
    hint = Hint(keys, touch="Drag back and let go")
    world.spawn(hint, Text(anchor="bottom", size=14, color="#e8dcc0"))
    add_scenery(world)
    world.on_collision(Breakable, begin=strike)
    world.on_collision(Stone, begin=land)
    world.on_break(snap)
    allow_pause(world)
    start(world)
    return world
