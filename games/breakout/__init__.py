"""Clear three walls of bricks, and catch the prizes that fall out of them.

The mouse or the arrows move the paddle; a click or Space serves. The farther from the paddle's
middle the ball lands, the wider it flies.
"""

import math

from stunecs import (
    Capsule,
    Circle,
    Collider,
    Component,
    Contact,
    Hint,
    IgnoreGravity,
    Lifetime,
    Look,
    Mass,
    Position,
    Text,
    Timer,
    Trail,
    Vec2,
    Velocity,
    World,
)
from stunecs.portable import atan2, cos, sin

from .._arcade import (
    BAD,
    GOLD,
    GOOD,
    MUTED,
    PALE,
    allow_pause,
    announce,
    burst,
    finish,
    pop_up,
    sound,
)
from .court import CYAN, HALF_WIDTH, WALLS, Brick, Drain, Wall, add_bricks, add_court

PADDLE_Y, PADDLE_SPEED, KEY_SPEED = -5.0, 45.0, 15.0
NARROW, WIDE, THICKNESS = 2.4, 3.8, 0.4
RADIUS, SLOWEST, FASTEST = 0.17, 8.0, 14.0
WIDEST_ANGLE, FLATTEST = math.radians(62), math.radians(16)
PRIZES = {"WIDE": CYAN, "SPLIT": GOLD, "SLOW": "#c792ff", "LIFE": GOOD}


class Game(Component):
    level: int
    score: int
    lives: int
    speed: float = SLOWEST
    streak: int = 0
    """Bricks broken since the paddle was last touched."""


class Paddle(Component):
    width: float = NARROW
    goal: float = 0.0
    mouse: float = 0.0


class Ball(Component):
    served: bool = False


class Prize(Component):
    kind: str


def steer(world: World, dt: float) -> None:
    for _, (paddle, position, velocity) in world.query(Paddle, Position, Velocity):
        if (mouse := world.input.mouse.x) != paddle.mouse:
            paddle.goal = paddle.mouse = mouse
        reach = HALF_WIDTH - paddle.width / 2
        goal = paddle.goal + KEY_SPEED * dt * world.input.axis("horizontal")
        paddle.goal = min(max(goal, -reach), reach)
        velocity.x = min(max((paddle.goal - position.x) / dt, -PADDLE_SPEED), PADDLE_SPEED)
        for _, (ball, place, flight) in world.query(Ball, Position, Velocity):
            if not ball.served:
                flight.x = (position.x - place.x) / dt + velocity.x
                if world.input.pressed("serve"):
                    ball.served, flight.x, flight.y = True, world.random.uniform(-0.5, 0.5), 1.0
                    sound(world, "blip", pitch=0.75)


def keep_pace(world: World, dt: float) -> None:
    """Whatever hit it, a ball keeps the game's speed, and is never so flat that play stalls."""
    speed = world.single(Game).speed
    for _, (ball, velocity) in world.query(Ball, Velocity):
        if ball.served:
            slope = max(atan2(abs(velocity.y), abs(velocity.x)), FLATTEST)
            velocity.x = math.copysign(speed * cos(slope), velocity.x)
            velocity.y = math.copysign(speed * sin(slope), velocity.y)


def add_ball(world: World, place: Vec2, velocity: Vec2 | None = None) -> None:
    world.spawn(
        Ball(served=velocity is not None),
        Position(*place),
        Velocity(*(velocity or (0, 0))),
        Mass(0.1),
        IgnoreGravity(),
        Collider(Circle(RADIUS), friction=0, restitution=1, layer=2, mask=1),
        Look(color=PALE, z=3),
        Trail(seconds=0.25, color="#8fe3ffb0", width=7),
    )


def next_ball(world: World) -> None:
    for _, (_, position) in world.query(Paddle, Position):
        add_ball(world, position + (0, THICKNESS / 2 + RADIUS + 0.05))


def hit_paddle(world: World, ball: int, paddle: int, contact: Contact) -> None:
    offset, velocity = (
        world.get(ball, Position) - world.get(paddle, Position),
        world.get(ball, Velocity),
    )
    if offset.y > 0:
        lean = min(max(2 * offset.x / world.get(paddle, Paddle).width, -1), 1)
        velocity.x, velocity.y = Vec2(0, velocity.length).rotated(-lean * WIDEST_ANGLE)
    world.single(Game).streak = 0
    burst(world, contact.point, 12, color=CYAN, glow=True, life=0.35, speed=5, spread=2.4)
    sound(world, "blip", pitch=0.5)


def hit_wall(world: World, ball: int, wall: int, contact: Contact) -> None:
    burst(world, contact.point, 6, color=CYAN, glow=True, life=0.25, radius=0.06)
    sound(world, "knock", 0.4)


def hit_brick(world: World, ball: int, entity: int, contact: Contact) -> None:
    game, brick, look = world.single(Game), world.get(entity, Brick), world.get(entity, Look)
    brick.strength -= 1
    if brick.strength:
        look.opacity = 0.45
        burst(world, contact.point, 10, color=PALE, glow=True, life=0.3, speed=6, radius=0.05)
        sound(world, "click")
        return
    place = Vec2(*world.get(entity, Position))
    world.despawn(entity)
    game.streak += 1
    game.score += 10 * game.streak
    game.speed = min(game.speed + 0.09, FASTEST)
    burst(
        world, place, 26, color=look.color, speed=6, gravity=1.5, life=0.8, radius=0.14, variety=0.8
    )
    pop_up(world, place, f"+{10 * game.streak}")
    sound(world, "blip", pitch=2 ** (min(game.streak - 1, 12) / 6))
    world.camera.shake(0.05, 0.15)
    if not world.query(Brick):
        clear_level(world, game)
    elif world.random.random() < 0.16:
        drop_prize(world, place, *world.random.choices(list(PRIZES), (3, 4, 2, 1)))


def drop_prize(world: World, place: Vec2, kind: str) -> None:
    world.spawn(
        Prize(kind),
        Position(*place),
        Velocity(0, -3.2),
        Mass(1),
        IgnoreGravity(),
        Collider(Capsule(1.25, 0.46), sensor=True),
        Look(color="#10141f", outline=PRIZES[kind], z=2),
        Text(kind, size=12, color=PRIZES[kind], font="bold", z=2),
        Lifetime(4.5),
    )


def catch(world: World, prize: int, paddle: int, contact: Contact) -> None:
    game, kind = world.single(Game), world.get(prize, Prize).kind
    world.despawn(prize)
    if kind == "WIDE":
        resize(world, paddle, WIDE)
        world.add(paddle, Timer(12, (resize, paddle, NARROW)))
    elif kind == "SPLIT":
        for _, (_, position) in world.query(Ball, Position)[:3]:
            for side in (-1, 1):
                add_ball(world, Vec2(*position), Vec2(side, 2))
    elif kind == "SLOW":
        game.speed = SLOWEST - 1
    else:
        game.lives += 1
    burst(world, contact.point, 30, color=PRIZES[kind], glow=True, life=0.6, speed=6)
    sound(world, "bonus")


def resize(world: World, paddle: int, width: float) -> None:
    world.get(paddle, Paddle).width = width
    world.get(paddle, Collider).shape = Capsule(width, THICKNESS)


def lose_ball(world: World, ball: int, drain: int, contact: Contact) -> None:
    game = world.single(Game)
    world.despawn(ball)
    burst(world, contact.point, 40, color=BAD, glow=True, speed=9, spread=1.2, life=0.6)
    if world.query(Ball):
        return
    game.lives, game.speed, game.streak = game.lives - 1, SLOWEST, 0
    world.camera.shake(0.25)
    if game.lives:
        sound(world, "miss")
        next_ball(world)
    else:
        end_game(world, game, "lost", "Game over")


def clear_court(world: World) -> None:
    for entity, _ in [*world.query(Ball), *world.query(Prize)]:
        world.despawn(entity)


def clear_level(world: World, game: Game) -> None:
    if game.level + 1 == len(WALLS):
        end_game(world, game, "won", "You win!")
    else:
        clear_court(world)
        announce(world, "Wall cleared", GOOD)
        sound(world, "won")
        world.after(1.6, start, game.level + 1, game.score, game.lives)


def end_game(world: World, game: Game, outcome: str, title: str) -> None:
    clear_court(world)
    world.outcome = outcome
    finish(world, outcome == "won", f"{title}\n{game.score:,} points", {"Play again": start})


def show_score(world: World, dt: float) -> None:
    for _, (game, text) in world.query(Game, Text):
        text.text = (
            f"Wall {game.level + 1} of {len(WALLS)}      {game.score:06}      Balls {game.lives}"
        )


def start(world: World, level: int = 0, score: int = 0, lives: int = 3) -> None:
    world.scenes.reset(play, level, score, lives)


def play(world: World, level: int, score: int, lives: int) -> None:
    world.outcome = None
    world.spawn(Game(level, score, lives), Text(anchor="top", size=20, font="bold", offset=(0, 4)))
    paddle = Collider(Capsule(NARROW, THICKNESS), friction=0), Look(color=CYAN, outline=PALE, z=3)
    world.spawn(Paddle(), Position(0, PADDLE_Y), Velocity(), *paddle)
    next_ball(world)
    announce(world, add_bricks(world, level), height=-100)
    for processor in (steer, keep_pace, show_score):
        world.add_processor(processor)


def build() -> World:
    world = World()
    world.input.bind("serve", "space", "up", "mouse_left", "pad_a")
    keys = "Mouse or ← → move     Click or Space serves     Esc pauses"
    hint = Hint(keys, touch="Drag to move     Tap to serve")
    world.spawn(hint, Text(anchor="bottom", size=13, color=MUTED))
    add_court(world)
    world.on_collision(Ball, Paddle, begin=hit_paddle)
    world.on_collision(Ball, Wall, begin=hit_wall)
    world.on_collision(Ball, Brick, begin=hit_brick)
    world.on_collision(Ball, Drain, begin=lose_ball)
    world.on_collision(Prize, Paddle, begin=catch)
    allow_pause(world)
    start(world)
    return world
