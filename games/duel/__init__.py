"""Artillery for two on a split screen, with wind, and hills that shells dig away.

WASD and Space play on the left, and the arrows and Enter on the right; or take a pad each.
Up and down aim, and left and right drive. Hold fire for more power, and let go to shoot.
"""

from stunecs import (
    Bar,
    Box,
    Capsule,
    Circle,
    Collider,
    Component,
    Contact,
    Drag,
    FixedRotation,
    Hint,
    InViewport,
    Look,
    Mass,
    OnScreen,
    Panel,
    Parent,
    Position,
    Rotation,
    Stage,
    Style,
    Text,
    Trail,
    Vec2,
    Velocity,
    Viewport,
    World,
)

from .._arcade import GOLD, PALE, allow_pause, burst, finish, pop_up, sound
from .land import BOUNDS, DEPTH, WIDTH, add_land, dig

NAMES, COLORS = ("Blue", "Red"), ("#4fb4ff", "#ff6b6b")
KEYS = "WASD, and hold Space", "Arrows, and hold Enter"
ON_A_TOUCH_SCREEN = "The stick, and hold {fire}", "Needs a keyboard or a gamepad"
SLOWEST, FASTEST, CHARGE_SECONDS, RELOAD_SECONDS = 9.0, 30.0, 1.6, 1.0
CRATER, REACH, HARM = 1.7, 3.5, 60.0
DRIVE, TURN, STRONGEST_WIND = 2.2, 0.7, 9.0


class Tank(Component):
    player: int
    aim: float
    """Radians from the right."""
    health: float = 100.0
    power: float = 0.0
    reload: float = 0.0
    barrel: int = 0
    view: int = 0


class Shell(Component):
    tank: int


class Vane(Component):
    """Tags the text that tells the wind."""


def add_tank(world: World, player: int, place: Vec2) -> None:
    color, tank = COLORS[player - 1], Tank(player, (0.9, 2.24)[player - 1])
    hull = Collider(Capsule(1.9, 0.8), friction=0.9)
    look = Look(color=color, outline="#1b2033", z=2)
    body = world.spawn(Position(*place + (0, 1)), Mass(900), FixedRotation(), hull, look, tank)
    world.spawn(Parent(body, (0, 0.4)), Look(Circle(0.45), color, outline="#1b2033", z=1))
    gun = Look(Box(1.2, 0.2, offset=(0.6, 0)), "#1b2033")
    tank.barrel = world.spawn(Parent(body, (0, 0.45), angle=tank.aim), Rotation(), gun)

    frame = (0, 0, 0.498, 1) if player == 1 else (0.502, 0, 1, 1)
    tank.view = world.spawn(Viewport(frame, zoom=22, follow=body, smoothing=0.25, bounds=BOUNDS))
    corner = OnScreen("bottom"), InViewport(tank.view), Style(size=13, backdrop="#10141fc0")
    world.spawn_children(
        world.spawn(Panel(), *corner),
        Bar(high=100, of=(tank, "health"), color=color, label=NAMES[player - 1], width=260),
        Bar(of=(tank, "power"), color="#d98a24", label="Power", width=260),
        Hint(KEYS[player - 1], touch=ON_A_TOUCH_SCREEN[player - 1]),
    )


def command(world: World, dt: float) -> None:
    for body, (tank, velocity) in world.query(Tank, Velocity):
        controls, player = world.input, tank.player
        if drive := controls.axis("horizontal", player=player):
            velocity.x += (drive * DRIVE - velocity.x) * min(20 * dt, 1)
        if lift := controls.axis("vertical", player=player):
            tank.aim = min(max(tank.aim + lift * TURN * dt * (3 - 2 * player), -0.2), 3.34)
            world.get(tank.barrel, Parent).angle = tank.aim
        tank.reload = max(tank.reload - dt, 0)
        if controls.held("fire", player=player) and not (tank.reload or world.outcome):
            tank.power = min(tank.power + dt / CHARGE_SECONDS, 1)
        elif tank.power:
            fire(world, body, tank)


def fire(world: World, body: int, tank: Tank) -> None:
    way = Vec2(1, 0).rotated(tank.aim)
    muzzle = world.get(tank.barrel, Position) + way * 1.4
    world.get(tank.view, Viewport).follow = world.spawn(
        Position(*muzzle),
        Velocity(*way * (SLOWEST + tank.power * (FASTEST - SLOWEST))),
        Mass(1),
        Collider(Circle(0.18)),
        Look(color=PALE, z=3),
        Trail(0.8, color=COLORS[tank.player - 1], width=3),
        Shell(body),
    )
    burst(
        world, muzzle, 14, color=GOLD, glow=True, speed=5, life=0.25, direction=tank.aim, spread=1
    )
    sound(world, "thud")
    tank.power, tank.reload = 0.0, RELOAD_SECONDS


def explode(world: World, shell: int, target: int, contact: Contact) -> None:
    if not world.has(shell, Shell):  # it touched two things at once
        return
    place = contact.point
    spend(world, shell)
    dig(world, place, CRATER)
    world.blast(place, REACH, 4500)
    burst(world, place, 50, color=GOLD, end_color="#ff401000", glow=True, speed=7, radius=0.3)
    burst(world, place, 40, color="#7a5636", speed=9, life=0.9, radius=0.1)
    world.camera.shake(0.25)
    sound(world, "crack", pitch=0.6)
    for _, (tank, position) in world.query(Tank, Position):
        if (harm := round(HARM * (1 - (position - place).length / REACH))) > 0:
            tank.health = max(tank.health - harm, 0)
            pop_up(world, position + (0, 1.5), f"-{harm}")


def spend(world: World, shell: int) -> None:
    """The view lingers where the shell ended, and then goes back to its tank."""
    world.after(0.7, look_back, world.get(shell, Shell).tank)
    world.despawn(shell)


def look_back(world: World, body: int) -> None:
    view = world.get(world.get(body, Tank).view, Viewport)
    if not world.has(view.follow, Shell):
        view.follow = body


def change_wind(world: World) -> None:
    speed = round(world.random.uniform(-STRONGEST_WIND, STRONGEST_WIND))
    next(one for one in world.processors if isinstance(one, Drag)).wind = Vec2(speed, 0)
    marks = "<>"[speed > 0] * ((abs(speed) + 2) // 3)
    for _, (text, _) in world.query(Text, Vane):
        text.text = f"{marks}  wind {abs(speed)} m/s  {marks}" if speed else "no wind"


def referee(world: World, dt: float) -> None:
    for shell, (position, _) in world.query(Position, Shell):
        if position.y < -DEPTH:
            spend(world, shell)
    tanks = world.query(Tank, Position)
    left = [tank.player for _, (tank, place) in tanks if tank.health and place.y > -DEPTH]
    if len(left) < 2 and world.outcome is None:
        world.outcome = f"{NAMES[left[0] - 1]} wins" if left else "A draw"
        finish(world, bool(left), world.outcome, {"Again": again})


def again(world: World) -> None:
    world.scenes.restart()


def battle(world: World) -> None:
    world.outcome, skyline = None, add_land(world)
    add_tank(world, 1, skyline[20])
    add_tank(world, 2, skyline[-21])
    world.spawn(Viewport((0.327, 0.775, 0.673, 1), position=(0, 200)))  # empty sky, as a border
    overview = world.spawn(Viewport((0.33, 0.78, 0.67, 1), position=(WIDTH / 2, 9), zoom=4.6))
    vane = Text(anchor="bottom", size=14, font="bold", backdrop="#10141fc0", offset=(0, -52))
    world.spawn(vane, Vane(), InViewport(overview))
    world.add_processor(Drag(linear=0.12, requires=(Shell,)))
    world.add_processor(command)
    world.add_processor(referee, Stage.LATE)
    world.on_collision(Shell, begin=explode)
    world.every(12, change_wind)
    change_wind(world)
    allow_pause(world)


def build() -> World:
    world = World()
    world.input.bind("fire", "space", "pad_a")
    world.input.bind("fire", "enter", "pad_a", player=2)
    world.camera.position = WIDTH / 2, 200  # the viewports cover it, so it may as well see nothing
    world.scenes.switch(battle)
    return world
