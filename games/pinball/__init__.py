"""Pinball at true size: flippers on motors, a sprung plunger, bumpers and a magnet.

Hold Space to draw the plunger back, and flip with the arrows. The three lanes at the top raise
the multiplier. The four targets switch the magnet on, and free a second ball.
"""

from typing import Any

from stunecs import (
    Collider,
    Component,
    Contact,
    Hidden,
    Hint,
    Look,
    Position,
    Text,
    Timer,
    TouchControl,
    Velocity,
    World,
)
from stunecs.portable import sin

from .._arcade import BAD, GOLD, MUTED, PALE, allow_pause, announce, burst, finish, pop_up, sound
from .machinery import COIL, MASS, Ball, Magnet, add_ball, add_machinery, serve
from .table import CYAN, PINK, SLOPE, UNLIT, Drain, Kicker, Rail, Rollover, Target, add_table

MAGNET_JOULES, MAGNET_SECONDS = 0.04, 10
TOP_MULTIPLIER = 5
RULES = (
    (CYAN, "Light three lanes\nto raise the multiplier.\nFlippers move the lights."),
    (GOLD, "Drop four targets\nfor the magnet\nand a second ball."),
)
KEYS, ACTIONS = "Hold Space\n← →\nEsc", "plunger\nflippers\npause"


class Game(Component):
    score: int = 0
    balls: int = 3
    multiplier: int = 1


class Status(Component):
    """The text under the score."""


def award(world: World, points: int) -> int:
    game = world.single(Game)
    game.score += points * game.multiplier
    return points * game.multiplier


def sparks(world: World, contact: Contact, color: str) -> None:
    burst(world, contact.point, 14, color=color, glow=True, speed=0.4, radius=0.003, life=0.35)


def kick(world: World, ball: int, entity: int, contact: Contact) -> None:
    kicker, look = world.get(entity, Kicker), world.get(entity, Look)
    # Kicks that were all alike would keep a ball between the slingshots for ever.
    strength, slant = world.random.uniform(0.7, 1.3), world.random.uniform(-0.2, 0.2)
    world.apply_impulse(ball, -contact.normal.rotated(slant) * MASS * kicker.speed * strength)
    award(world, kicker.points)
    sound(world, kicker.noise, 0.7, pitch=world.random.uniform(0.95, 1.3))
    sparks(world, contact, PINK)
    look.opacity = 0.3
    world.tween(entity, Look, 0.25, opacity=1)


def rattle(world: World, ball: int, rail: int, contact: Contact) -> None:
    sound(world, "click", contact.impulse / MASS / 4, pitch=0.7)


def roll_over(world: World, ball: int, lane: int, contact: Contact) -> None:
    world.get(lane, Rollover).lit = True
    pop_up(world, contact.point, f"{award(world, 50)}", CYAN)
    sound(world, "pop", 0.6, pitch=1.5)
    lanes = [rollover for _, (rollover,) in world.query(Rollover)]
    if all(rollover.lit for rollover in lanes):
        for rollover in lanes:
            rollover.lit = False
        game = world.single(Game)
        game.multiplier = min(game.multiplier + 1, TOP_MULTIPLIER)
        announce(world, f"Points times {game.multiplier}", CYAN)
        sound(world, "bonus")


def shift_lights(world: World, dt: float) -> None:
    if way := world.input.pressed("right_flipper") - world.input.pressed("left_flipper"):
        lanes = [rollover for _, (rollover,) in world.query(Rollover)]
        for lane, lit in enumerate([rollover.lit for rollover in lanes]):
            lanes[(lane + way) % len(lanes)].lit = lit


def drop(world: World, ball: int, target: int, contact: Contact) -> None:
    world.get(target, Collider).mask = 0  # it meets nothing, until it is raised
    world.add(target, Hidden())
    pop_up(world, contact.point, f"{award(world, 250)}", GOLD)
    sound(world, "drop")
    sparks(world, contact, GOLD)
    if len(world.query(Target, Hidden)) == len(world.query(Target)):
        start_magnet(world)


def start_magnet(world: World) -> None:
    [(coil, (magnet,))] = world.query(Magnet)
    magnet.joules = MAGNET_JOULES
    world.add(coil, Timer(MAGNET_SECONDS, stop_magnet))
    world.add(add_ball(world, COIL + (0.04, 0)), Velocity(0, 0.35))
    announce(world, f"Magnet!  {award(world, 2000):,}", GOLD, height=100)
    sound(world, "won")


def stop_magnet(world: World) -> None:
    world.single(Magnet).joules = 0
    for target, (_, collider) in world.query(Target, Collider):
        collider.mask = ~0
        world.remove(target, Hidden)


def lose(world: World, ball: int, drain: int, contact: Contact) -> None:
    world.despawn(ball)
    sound(world, "miss")
    if world.query(Ball):
        return
    game = world.single(Game)
    game.balls, game.multiplier = game.balls - 1, 1
    if game.balls:
        announce(world, "Last ball" if game.balls == 1 else "Ball lost", BAD)
        world.after(1, serve)
    else:
        world.outcome = f"{game.score:,} points"
        finish(world, False, f"Game over\n{world.outcome}", {"Play again": start})


def show_state(world: World, dt: float) -> None:
    for _, (game, text) in world.query(Game, Text):
        text.text = f"{game.score:,}"
        for _, (_, status) in world.query(Status, Text):
            status.text = f"Balls left: {game.balls}\nPoints times {game.multiplier}"
    for _, (rollover, look) in world.query(Rollover, Look):
        look.color = CYAN if rollover.lit else UNLIT
    for _, (magnet, look) in world.query(Magnet, Look):
        look.color = GOLD if magnet.joules else UNLIT
        look.scale = 1 + 0.15 * sin(14 * world.time) * bool(magnet.joules)


def start(world: World) -> None:
    world.scenes.reset(play)


def label(x: float, y: float, words: str, color: str, **style: Any) -> tuple[Position, Text]:
    return Position(x, y), Text(words, color=color, anchor="top-left", **{"size": 18, **style})


def play(world: World) -> None:
    world.outcome = None
    world.spawn(Game(), *label(0.37, 0.79, "", PALE, size=44, font="bold"))
    world.spawn(Status(), *label(0.37, 0.66, "", PALE))
    add_table(world)
    add_machinery(world)
    serve(world)
    world.add_processor(shift_lights)
    world.add_processor(show_state)


def build() -> World:
    # A flipper's whole swing takes 25 ms, which wants several steps.
    world = World(gravity=(0, -9.8 * sin(SLOPE)), dt=1 / 240)
    world.camera.show(-0.28, 0, 0.32, 1)
    world.camera.background = "#0a0b18"
    world.input.bind("left_flipper", "left", "a", "pad_left_shoulder", "pad_left_trigger")
    world.input.bind("right_flipper", "right", "d", "pad_right_shoulder", "pad_right_trigger")
    world.input.bind("plunge", "space", "down", "pad_a")
    world.input.touch_controls = [
        TouchControl("left_flipper", anchor="bottom-left"),
        "right_flipper",
        TouchControl("plunge", offset=(-52, 136), size=60),
        "pause",
    ]
    world.spawn(*label(-0.72, 0.79, "PINBALL", PINK, size=44, font="bold"))
    for row, (color, rule) in enumerate(RULES):
        world.spawn(*label(-0.72, 0.66 - 0.17 * row, rule, color))
    # On a touch screen, the buttons carry their own names.
    world.spawn(*label(0.37, 0.24, "", PALE), Hint(KEYS, touch=""))
    world.spawn(*label(0.57, 0.24, "", MUTED), Hint(ACTIONS, touch=""))
    for kind, handler in (
        (Kicker, kick),
        (Rail, rattle),
        (Rollover, roll_over),
        (Target, drop),
        (Drain, lose),
    ):
        world.on_collision(Ball, kind, begin=handler)
    allow_pause(world)
    start(world)
    return world
