"""Golf among planets: pull back with the mouse, and let gravity bend the shot into the cup.

Or aim with the arrows or a stick, and strike with space or the pad's A.
"""

from stunecs import (
    Attractor,
    Circle,
    Component,
    Hint,
    Look,
    Mass,
    Menu,
    Position,
    Segment,
    Stage,
    Static,
    Text,
    Trail,
    Vec2,
    Velocity,
    World,
)

from .course import HOLES
from .flight import BALL_RADIUS, Surface, predict, touched
from .scenery import MINT, paint, paint_cup, paint_orb, paint_stars, puff

SPEED_PER_METRE, TOP_SPEED, SHORTEST_PULL = 2.0, 11.0, 0.3
TURN_RATE, SPEED_RATE, FIRST_SPEED = 0.7, 4.0, 6.0  # rad/s, m/s² and m/s, when aiming by keys
CUP_RADIUS, CUP_STRENGTH = 0.7, 10.0
DOTS, STEPS_PER_DOT = 24, 5
REDRAW_EVERY = 0.045  # seconds: a trial flight costs more than a frame can spare
LONGEST_FLIGHT, EDGE = 14.0, Vec2(19, 13)
SCORE_NAMES = {-2: "Eagle!", -1: "Birdie!", 0: "Par", 1: "Bogey"}


class Round(Component):
    """The state of play, on the ball. `phase` is "aim", "fly" or "holed"."""

    hole: int = 0
    phase: str = "aim"
    strokes: int = 0
    card: tuple[int, ...] = ()
    lie: Vec2 = Vec2()
    struck_at: float = 0.0
    grip: Vec2 | None = None
    shot: Vec2 = Vec2()
    shown: Vec2 = Vec2()
    shown_at: float = 0.0


class Cup:
    """Tags the surface to aim for."""


class Guide:
    """Tags the marks that show the shot being aimed."""


class Line(Component):
    """Says which line of the HUD a text is."""

    role: str


GIVING_UP = "Right-click, Backspace or the pad's X gives up a shot, for a penalty stroke."
GOING_ON = "Click, or press Space, for the next hole."
ON_A_TOUCH_SCREEN = {
    HOLES[0].hint: "Press anywhere, pull back and let go.",
    GIVING_UP: "{give_up} ends a shot, for a penalty stroke.",
    GOING_ON: "Tap for the next hole.",
}


def say(world: World, **lines: str) -> None:
    for entity, (text, line) in world.query(Text, Line):
        if world.has(entity, Hint) and (words := lines.get(line.role)) is not None:
            hint = world.get(entity, Hint)
            hint.text, hint.touch = words, ON_A_TOUCH_SCREEN.get(words)
        text.text = lines.get(line.role, text.text)


def start_hole(world: World, ball: int, number: int) -> None:
    world.scenes.reset(lay_out, ball, number)


def lay_out(world: World, ball: int, number: int) -> None:
    """The scene of one hole."""
    hole, play = HOLES[number], world.get(ball, Round)
    for orb in hole.orbs:
        pull = Attractor(orb.surface_gravity * (orb.radius * orb.radius), orb.radius)
        paint(world, Vec2(orb.x, orb.y), pull, Surface(orb.radius, orb.burns))
        paint_orb(world, orb)
    paint(world, hole.cup, Attractor(CUP_STRENGTH, CUP_RADIUS), Surface(CUP_RADIUS), Cup())
    paint_cup(world, hole.cup, CUP_RADIUS)
    paint(world, hole.tee, Look(Circle(0.5), None, outline="white", outline_width=1, opacity=0.4))
    play.hole, play.strokes = number, 0
    rest(world, ball, hole.tee)
    say(world, title=f"{number + 1}. {hole.name}", hint=hole.hint, banner="")


def rest(world: World, ball: int, place: Vec2) -> None:
    play = world.get(ball, Round)
    play.phase, play.lie = "aim", place
    world.add(ball, Static())
    world.get(ball, Position).set(place)
    world.get(ball, Look).opacity = 1


def aim(world: World, ball: int, play: Round) -> None:
    controls = world.input
    if controls.pressed("mouse_left"):
        play.grip = controls.mouse
    if controls.pressed("give_up"):
        play.grip, shot, go = None, Vec2(), False
    elif play.grip is None:
        shot, go = steered(world, ball, play.shot), controls.pressed("strike")
    else:
        shot, go = pulled(play.grip - controls.mouse), not controls.held("mouse_left")
    if go:
        if shot.length:
            strike(world, ball, shot)
        play.grip, shot = None, Vec2()
    play.shot, changing = shot, shot.length and play.shown.length
    if shot != play.shown and not (changing and world.time - play.shown_at < REDRAW_EVERY):
        play.shown, play.shown_at = shot, world.time
        show_path(world, ball, shot)


def pulled(pull: Vec2) -> Vec2:
    speed = min(pull.length * SPEED_PER_METRE, TOP_SPEED) if pull.length > SHORTEST_PULL else 0
    return pull.normalized() * speed


def steered(world: World, ball: int, shot: Vec2) -> Vec2:
    """The shot after this step's keys. The first touch points it at the cup."""
    turn, power = world.input.axis("horizontal"), world.input.axis("vertical")
    if not (turn or power):
        return shot
    if not shot.length:
        cup = world.get(world.single_entity(Cup), Position)
        return (cup - world.get(ball, Position)).normalized() * FIRST_SPEED
    speed = min(max(shot.length + power * SPEED_RATE * world.dt, 1), TOP_SPEED)
    return shot.normalized().rotated(-turn * TURN_RATE * world.dt) * speed


def show_path(world: World, ball: int, shot: Vec2) -> None:
    start = world.get(ball, Position)
    for mark, _ in world.query(Guide):
        world.despawn(mark)
    path = predict(world, ball, shot, DOTS * STEPS_PER_DOT) if shot.length else []
    power = shot.length / TOP_SPEED
    color = (120 + 135 * min(power, 1), 255 - 110 * power**2, 220 - 130 * power)
    if path and (ground := touched(world, path[-1])) is not None:
        fate = MINT if world.has(ground, Cup) else "white"
        ring = Look(color=None, outline="red" if world.get(ground, Surface).burns else fate, z=7)
        world.spawn(Position(*path[-1]), ring, Guide())
    if path:
        band = Look(Segment((0, 0), -shot / TOP_SPEED * 1.8), color, outline_width=5, z=5)
        world.spawn(Position(*start), band, Guide())
    for index, point in enumerate(path[STEPS_PER_DOT - 1 :: STEPS_PER_DOT]):
        fade = 1 - 0.65 * index / DOTS
        world.spawn(Position(*point), Look(color=color, dot=1.5 + 2 * fade, opacity=fade), Guide())


def strike(world: World, ball: int, shot: Vec2) -> None:
    play = world.get(ball, Round)
    play.phase, play.strokes, play.struck_at = "fly", play.strokes + 1, world.time
    world.remove(ball, Static)
    world.get(ball, Velocity).set(shot)
    world.audio.play("strike", pitch=0.8 + 0.5 * shot.length / TOP_SPEED)
    say(world, hint=GIVING_UP)


def fly(world: World, ball: int, play: Round) -> None:
    position = world.get(ball, Position)
    ground = touched(world, position)
    if ground is None:
        gone = abs(position.x) > EDGE.x or abs(position.y) > EDGE.y
        late = world.time - play.struck_at > LONGEST_FLIGHT
        if gone or late or world.input.pressed("give_up"):
            world.audio.play("lost")
            lose_ball(world, ball, "Lost in space")
    elif world.has(ground, Cup):
        sink(world, ball, play)
    elif world.get(ground, Surface).burns:
        world.camera.shake(0.25)
        world.audio.play("burn")
        lose_ball(world, ball, "Burnt up")
    else:
        centre, radius = world.get(ground, Position), world.get(ground, Surface).radius
        puff(world, position, "#d8d2c4", 25)
        world.audio.play("land")
        rest(world, ball, centre + (position - centre).normalized() * (radius + BALL_RADIUS + 0.01))
        say(world, hint="Landed. Play on from here.")


def lose_ball(world: World, ball: int, how: str) -> None:
    play = world.get(ball, Round)
    play.strokes += 1
    puff(world, world.get(ball, Position), "#ffb347", 70)
    rest(world, ball, play.lie)
    say(world, hint=f"{how}: one penalty stroke.")


def sink(world: World, ball: int, play: Round) -> None:
    play.phase, play.card = "holed", (*play.card, play.strokes)
    puff(world, world.get(ball, Position), MINT, 160)
    world.add(ball, Static())
    world.get(ball, Look).opacity = 0
    if len(play.card) == len(HOLES):
        world.outcome = "won"
        par = sum(hole.par for hole in HOLES)
        banner = f"Round over: {sum(play.card)} strokes, par {par}"
        strokes = "   ".join(map(str, play.card))
        say(world, banner=banner, hint=f"Strokes at each hole:   {strokes}")
        world.audio.play("won")
        world.after(1, offer_another)
    else:
        name = SCORE_NAMES.get(play.strokes - HOLES[play.hole].par, f"In for {play.strokes}")
        banner = "Hole in one!" if play.strokes == 1 else name
        say(world, banner=banner, hint=GOING_ON)
        world.audio.play("cup")


def move_on(world: World, ball: int, play: Round) -> None:
    if not world.outcome and any(map(world.input.pressed, ("mouse_left", "strike"))):
        start_hole(world, ball, len(play.card))


def offer_another(world: World) -> None:
    items = {"Play again": new_round, "Quit": World.quit}
    world.spawn(Menu(items, back=World.quit, accent=MINT, offset=(0, -110)))


def new_round(world: World) -> None:
    world.outcome, world.single(Round).card = None, ()
    start_hole(world, world.single_entity(Round), 0)


def pause(world: World) -> None:
    items = {"Resume": resume, "New round": new_round, "Quit": World.quit}
    world.spawn(Menu(items, "Paused", back=resume, accent=MINT))


def resume(world: World) -> None:
    world.scenes.pop()


def referee(world: World, dt: float) -> None:
    ball, play = world.single_entity(Round), world.single(Round)
    {"aim": aim, "fly": fly, "holed": move_on}[play.phase](world, ball, play)
    if world.input.pressed("pause") and not world.outcome:
        # Drop the pull, or letting go of the mouse in the menu would strike.
        play.grip, play.shot, play.shown = None, Vec2(), Vec2()
        show_path(world, ball, play.shot)
        world.scenes.push(pause)
    over_par = sum(strokes - hole.par for strokes, hole in zip(play.card, HOLES, strict=False))
    standing = f"{over_par:+}" if over_par else "even"
    say(
        world,
        score=f"Strokes {play.strokes}   Par {HOLES[play.hole].par}",
        card=f"Hole {play.hole + 1} of {len(HOLES)}   Round {standing}",
    )


def build() -> World:
    world = World(gravity=(0, 0))
    world.camera.show(-16, -10, 16, 10)
    world.input.bind("strike", "space", "enter", "pad_a")
    world.input.bind("give_up", "mouse_right", "backspace", "pad_x")
    world.input.bind("pause", "escape", "pad_start")
    world.input.touch_controls = ["give_up", "pause"]  # a finger aims and strikes by itself
    world.audio.music_volume = 0.35
    world.audio.play_music("theme")
    paint_stars(world)
    world.spawn(Text(size=26, font="bold", z=9), Line("title"))
    world.spawn(Text(anchor="top-right", size=20, font="bold"), Line("score"))
    world.spawn(Text(anchor="top-right", size=14, color="#97a3ba"), Line("card"))
    world.spawn(Text(anchor="bottom", size=16, color="#c3cde0"), Line("hint"), Hint())
    banner = Text(anchor="center", size=44, font="bold", color=MINT, backdrop="#080a18c0")
    world.spawn(banner, Line("banner"))
    look = Look(Circle(BALL_RADIUS), "white", z=6)
    ball = world.spawn(Mass(0.045), Round(), look, Trail(seconds=2.5, color="#9fd8ff", width=3))
    world.add_processor(referee, Stage.LATE)
    start_hole(world, ball, 0)
    return world
