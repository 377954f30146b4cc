"""Blast tumbling rocks to dust. They have mass, bounce off each other and break in two when hit.

Left and right turn, up thrusts and space fires. On a gamepad: the stick, B and A, or the triggers.
"""

from stunecs import (
    Collider,
    Component,
    Contact,
    Hint,
    Lifetime,
    Menu,
    OnScreen,
    Position,
    Rotation,
    Settings,
    Sprite,
    Stage,
    Text,
    Vec2,
    World,
)

from .rocks import Rock, add_rock, knock, light_facets, smash
from .saucer import Saucer, add_saucer
from .ship import Prize, Ship, Shot, add_ship, drop_prize, engine, fly, rumble, take_prize
from .space import (
    CYAN,
    GOLD,
    PALE,
    PINK,
    SHOTS,
    Scored,
    add_sky,
    explode,
    float_words,
    sparks,
    wrap_around,
)

LIVES, MOST_LIVES, POINTS_FOR_A_LIFE = 3, 6, 10_000
PRIZE_CHANCE, SAUCER_POINTS = 0.06, 500
CONTROLS = "← →  turn      ↑  thrust      Space  fire      Esc  pause"
PAD_CONTROLS = "Gamepad:  stick  turn      B  thrust      A  fire"


class Game(Component):
    """The state of play, on the score's text."""

    score: int = 0
    lives: int = LIVES
    wave: int = 0
    between_waves: bool = False


class Best(Component):
    """Tags the text that shows the highest score so far."""


class Life(Component):
    """A little ship on the HUD, shown while the player has more lives than `number`."""

    number: int


def announce(world: World, words: str) -> None:
    text = Text(words, "center", size=44, color=PALE, font="bold", offset=(0, 150))
    world.tween(world.spawn(text, Lifetime(2)), Text, 2, ease="in", opacity=0)


def next_wave(world: World) -> None:
    game = world.single(Game)
    game.wave, game.between_waves = game.wave + 1, False
    ship = next((Vec2(*place) for _, (place, _) in world.query(Position, Ship)), Vec2())
    for _ in range(min(2 + game.wave, 8)):
        add_rock(world, min(2.6 + 0.4 * game.wave, 6), away_from=ship)
    announce(world, f"Wave {game.wave}")


def send_saucer(world: World) -> None:
    if (game := world.single(Game)).lives:
        add_saucer(world, scatter=0.7 / game.wave)


def hit_rock(world: World, shot: int, rock: int, contact: Contact) -> None:
    is_players = world.get(shot, Collider).layer == SHOTS
    world.despawn(shot)
    scored = smash(world, rock)
    if is_players:
        world.emit(scored)
        if world.random.random() < PRIZE_CHANCE:
            drop_prize(world, scored.place)


def hit_saucer(world: World, striker: int, saucer: int, contact: Contact) -> None:
    place = Vec2(*world.get(saucer, Position))
    world.despawn(saucer)
    explode(world, place, PINK)
    drop_prize(world, place)
    world.emit(Scored(SAUCER_POINTS, place))
    if world.has(striker, Shot):
        world.despawn(striker)
    else:
        hurt(world, striker, contact)


def hit_ship(world: World, striker: int, ship: int, contact: Contact) -> None:
    if world.has(striker, Rock):
        world.emit(smash(world, striker))
    else:
        world.despawn(striker)
    hurt(world, ship, contact)


def hurt(world: World, ship: int, contact: Contact) -> None:
    if world.get(ship, Ship).shield:
        sparks(world, contact.point, CYAN, 30, speed=9)
        return
    explode(world, Vec2(*world.get(ship, Position)), CYAN)
    world.despawn(ship)
    game = world.single(Game)
    game.lives -= 1
    world.after(1.6, add_ship if game.lives else game_over)


def add_points(world: World, scored: Scored) -> None:
    game = world.single(Game)
    before, game.score = game.score, game.score + scored.points
    settings = Settings.of(world)
    settings["best"] = max(settings["best"], game.score)
    float_words(world, scored.place, str(scored.points), GOLD)
    if game.lives and game.score // POINTS_FOR_A_LIFE > before // POINTS_FOR_A_LIFE:
        game.lives = min(game.lives + 1, MOST_LIVES)
        announce(world, "Extra ship")
        world.audio.play("prize", pitch=0.75)


def referee(world: World, dt: float) -> None:
    game = world.single(Game)
    if not (game.between_waves or world.query(Rock)):
        game.between_waves = True
        world.audio.play("cleared")
        world.after(2, next_wave)
    if world.outcome is None and world.input.pressed("pause"):
        world.scenes.push(pause)


def show_state(world: World, dt: float) -> None:
    [(_, (game, score))] = world.query(Game, Text)
    [(_, (_, record))] = world.query(Best, Text)
    best = Settings.of(world)["best"]
    score.text, record.text = f"{game.score:,}", f"Wave {game.wave}    Best {best:,}"
    for _, (life, sprite) in world.query(Life, Sprite):
        sprite.opacity = float(life.number < game.lives)


def game_over(world: World) -> None:
    game = world.single(Game)
    world.outcome = f"{game.score:,} points, in wave {game.wave}"
    world.audio.play("over")
    world.spawn(
        Menu({"Play again": start, "Quit": World.quit}, "Game over", back=World.quit, accent=CYAN)
    )


def pause(world: World) -> None:
    items = {"Resume": resume, "Restart": start, "Quit": World.quit}
    world.spawn(Menu(items, "Paused", back=resume, accent=CYAN))
    show_controls(world)


def resume(world: World) -> None:
    world.scenes.pop()


def start(world: World) -> None:
    world.scenes.reset(play)


def show_controls(world: World) -> None:
    keys, pad = Hint(CONTROLS, touch="The stick turns the ship"), Hint(PAD_CONTROLS, touch="")
    world.spawn(keys, Text(anchor="bottom", size=16, color=PALE))
    world.spawn(pad, Text(anchor="bottom", size=13, color="#97a3ba"))


def let_rocks_drift(world: World) -> None:
    world.add_processor(wrap_around, Stage.LATE)
    world.add_processor(light_facets, Stage.LATE)
    world.on_collision(Rock, Rock, knock)


def title(world: World) -> None:
    for _ in range(6):
        add_rock(world, 3, away_from=Vec2())
    let_rocks_drift(world)
    world.spawn(OnScreen(), Position(0, 110), Sprite("title", height=170, smooth=True))
    items = {"Play": start, "Quit": World.quit}
    world.spawn(Menu(items, back=World.quit, accent=CYAN, offset=(0, -60)))
    show_controls(world)


def play(world: World) -> None:
    world.outcome = None
    world.spawn(Game(), Text(size=30, font="bold", color=PALE))
    for number in range(MOST_LIVES):
        place = OnScreen("top-left"), Position(27 + 25 * number, -70), Rotation(1.571)
        world.spawn(*place, Life(number), Sprite("ship", height=30, smooth=True))
    add_ship(world)
    next_wave(world)
    let_rocks_drift(world)
    world.add_force(engine, Ship)
    world.add_processor(fly)
    world.add_processor(referee)
    world.add_processor(show_state, Stage.LATE)
    world.on_collision(Shot, Rock, hit_rock)
    for striker in (Shot, Ship):
        world.on_collision(striker, Saucer, hit_saucer)
    for danger in (Rock, Shot):
        world.on_collision(danger, Ship, hit_ship)
    world.on_collision(Ship, Prize, take_prize)
    world.on(Scored, add_points)
    world.every(0.1, rumble)
    world.every(22, send_saucer)
    show_state(world, 0)


def build() -> World:
    world = World(gravity=(0, 0))
    world.input.bind("thrust", "up", "w", "pad_b", "pad_up", "pad_left_trigger")
    world.input.bind("fire", "space", "pad_a", "pad_right_trigger")
    world.input.bind("pause", "escape", "pad_start")
    Settings(world, "stunecs-asteroids", best=0)
    world.audio.music_volume = 0.45
    world.audio.play_music("theme")
    add_sky(world)
    world.spawn(Best(), Text(anchor="top-right", size=16, color="#97a3ba"))
    world.scenes.switch(title)
    return world
