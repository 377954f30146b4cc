"""Nine-ball on a full-size table: hit the lowest ball first, and pocket the 9 to win.

Aim with the mouse or the arrows (Shift for fine aim). Hold the button or Space to draw the cue
back, and let go to shoot. Alone, a foul costs a stroke; Tab starts a game for two.
"""

from stunecs import (
    Circle,
    Component,
    Contact,
    Hint,
    Lifetime,
    Look,
    Position,
    Text,
    TouchControl,
    Velocity,
    World,
)

from .._arcade import BAD, GOLD, MUTED, allow_pause, announce, burst, finish, sound
from .cue import Cue, add_cue, aim
from .table import (
    COLORS,
    FOOT_SPOT,
    HEAD_SPOT,
    MASS,
    RADIUS,
    Ball,
    Cushion,
    Pocket,
    add_table,
    rack,
    respot,
)

AT_REST = 1e-6  # m/s


class Match(Component):
    players: int
    halo: int
    """The ring round the ball to hit."""
    turn: int = 0
    strokes: int = 0
    lowest: int = 1
    first_hit: int = 0
    """The number of the ball that the cue ball met first in this stroke, or 0."""
    pocketed: tuple[int, ...] = ()
    """In this stroke."""


def click(world: World, a: int, b: int, contact: Contact) -> None:
    match, numbers = world.single(Match), sorted(world.get(ball, Ball).number for ball in (a, b))
    if numbers[0] == 0 and not match.first_hit:
        match.first_hit = numbers[1]
    sound(world, "click", contact.impulse / MASS / 1.5, world.random.uniform(0.9, 1.1))


def thud(world: World, ball: int, cushion: int, contact: Contact) -> None:
    sound(world, "thud", contact.impulse / MASS / 6)


def sink(world: World, ball: int, pocket: int, contact: Contact) -> None:
    number, hole = world.get(ball, Ball).number, world.get(pocket, Position)
    world.single(Match).pocketed += (number,)
    look = Look(Circle(RADIUS), COLORS[number])
    falling = world.spawn(Position(*world.get(ball, Position)), look, Lifetime(0.4))
    world.tween(falling, Position, 0.15, ease="out", x=hole.x, y=hole.y)
    world.tween(falling, Look, 0.4, scale=0.5, opacity=0)
    world.despawn(ball)
    if number:
        burst(world, hole, 30, color=GOLD, glow=True, speed=0.5, drag=3, radius=0.008, life=0.7)
    sound(world, "drop")


def referee(world: World, dt: float) -> None:
    match, cue = world.single(Match), world.single(Cue)
    rolling = any(velocity.length > AT_REST for _, (_, velocity) in world.query(Ball, Velocity))
    if not (cue.ready or rolling or world.outcome):
        judge_stroke(world, match)
        cue.ready = world.outcome is None
    if world.input.pressed("players"):
        start(world, 3 - match.players)


def foul_in(match: Match) -> str | None:
    if 0 in match.pocketed:
        return "Scratch"
    if not match.first_hit:
        return "No ball hit"
    return None if match.first_hit == match.lowest else f"Hit the {match.lowest} first"


def judge_stroke(world: World, match: Match) -> None:
    foul = foul_in(match)
    match.strokes += 2 if foul else 1
    if foul:
        announce(world, f"Foul: {foul.lower()}", BAD)
        sound(world, "miss", 0.6)
        for number, spot in ((9, FOOT_SPOT), (0, HEAD_SPOT)):
            if number in match.pocketed:
                respot(world, number, spot)
    elif 9 in match.pocketed:
        world.outcome = "won"
        alone = f"The 9 is down\nStrokes: {match.strokes}"
        title = alone if match.players == 1 else f"Player {match.turn + 1} wins"
        finish(world, True, title, {"Play alone": (start, 1), "Two players": (start, 2)})
        return
    if foul or not match.pocketed:
        match.turn = (match.turn + 1) % match.players
    match.lowest = min(ball.number for _, (ball,) in world.query(Ball) if ball.number)
    match.first_hit, match.pocketed = 0, ()


def show_match(world: World, dt: float) -> None:
    for _, (match, text) in world.query(Match, Text):
        who = f"Strokes {match.strokes}" if match.players == 1 else f"Player {match.turn + 1}"
        text.text = f"{who}      Hit the {match.lowest} first. Pocket the 9 to win."
        halo = world.get(match.halo, Look)
        halo.opacity = float(world.single(Cue).ready)
        for _, (ball, position) in world.query(Ball, Position):
            if ball.number == match.lowest and halo.opacity:
                world.add(match.halo, Position(*position))


def start(world: World, players: int = 1) -> None:
    world.scenes.reset(play, players)


def play(world: World, players: int) -> None:
    world.outcome = None
    rack(world)
    add_cue(world)
    halo = world.spawn(Look(Circle(1.35 * RADIUS), None, outline="#ffffffb0", outline_width=1.5))
    world.tween(halo, Look, 0.6, scale=1.2, loop=True)
    world.spawn(Match(players, halo), Text(anchor="top", size=20, font="bold", offset=(0, -4)))
    for processor in (aim, referee, show_match):
        world.add_processor(processor)


def build() -> World:
    world = World(gravity=(0, 0))
    world.input.bind("shoot", "mouse_left", "space", "pad_a")
    world.input.bind("fine", "shift", "pad_left_shoulder")
    world.input.bind("players", "tab", "pad_back")
    players = TouchControl("players", "1 or 2", anchor="top-left", size=48)
    world.input.touch_controls = [TouchControl("stick", size=96), "shoot", players, "pause"]
    keys = (
        "Mouse or ← → aim     Hold the button or Space, and let go to shoot     Tab: 1 or 2 players"
    )
    hint = Hint(keys, touch="The stick aims     Hold {shoot}, and let go")
    world.spawn(hint, Text(anchor="bottom", size=13, color=MUTED))
    add_table(world)
    world.on_collision(Ball, Ball, begin=click)
    world.on_collision(Ball, Cushion, begin=thud)
    world.on_collision(Ball, Pocket, begin=sink)
    allow_pause(world)
    start(world)
    return world
