"""Drag things with the mouse: a pyramid, Newton's cradle, a bridge, a car, machines and gears.

The number keys or the tabs choose an exhibit. The right button drops in a new shape.
"""

import math

from stunecs import (
    Box,
    Button,
    Capsule,
    Circle,
    Component,
    Contact,
    Hint,
    Joint,
    Look,
    Mass,
    MouseJoint,
    OnScreen,
    Panel,
    Polygon,
    Position,
    Segment,
    Style,
    Text,
    Vec2,
    World,
)

from .._arcade import GOLD, MUTED, PALE, allow_pause, burst, sound
from .exhibits import COLORS, EXHIBITS, INK, Chime, body

MOST_TOYS = 200
STRENGTH = 150.0  # m/s² that the hand can give whatever it holds
TOYS = [
    Circle(0.4),
    Box(0.75, 0.75),
    Capsule(1.2, 0.5),
    Polygon([Vec2(0, 0.55).rotated(math.tau * n / 3) for n in range(3)]),
    Polygon([Vec2(0, 0.3 if n % 2 else 0.65).rotated(math.tau * n / 10) for n in range(10)]),
]


class Toy(Component):
    """Dropped in by the player."""


def grab(world: World, dt: float) -> None:
    controls = world.input
    for entity, (hand,) in world.query(MouseJoint):
        hand.target = controls.mouse
        if not controls.held("mouse_left"):
            world.despawn(entity)
    if controls.pressed("mouse_left"):
        near = world.at_point(controls.mouse) or world.overlapping(Circle(0.2), controls.mouse)
        for entity in [entity for entity in near if world.has(entity, Mass)][-1:]:
            strength = STRENGTH * world.get(entity, Mass).value
            world.spawn(MouseJoint(entity, controls.mouse, max_force=strength))
            sound(world, "blip", 0.3)


def drop_toy(world: World, dt: float) -> None:
    x, y = place = world.input.mouse
    if world.input.pressed("drop") and not world.at_point(place):
        shape, color = world.random.choice(TOYS), world.random.choice(COLORS)
        world.add(body(world, x, y, shape, color, restitution=0.3, rolling_resistance=0.02), Toy())
        for oldest, _ in world.query(Toy)[:-MOST_TOYS]:
            world.despawn(oldest)
        burst(world, place, 14, color=color, glow=True, life=0.35, speed=5)
        sound(world, "pop", 0.5)


def choose(world: World, dt: float) -> None:
    for number in range(len(EXHIBITS)):
        if world.input.pressed(str(number + 1)):
            open_exhibit(world, number)


def open_exhibit(world: World, number: int) -> None:
    world.scenes.reset(show, number)


def bump(world: World, entity: int, other: int, contact: Contact) -> None:
    mass = min(world.get(e, Mass).value for e in (entity, other) if world.has(e, Mass))
    jolt = contact.impulse / mass  # m/s
    if world.has(entity, Chime):
        sound(world, "click", jolt / 3)
    elif jolt > 2:
        sound(world, "knock", jolt / 20, pitch=min(max(1.6 * mass**-0.25, 0.4), 2))
    if jolt > 8:
        burst(world, contact.point, 5, color=GOLD, glow=True, life=0.25, speed=5, radius=0.05)


def snap(world: World, entity: int, joint: Joint, point: Vec2) -> None:
    burst(world, point, 20, color=GOLD, glow=True, speed=4, radius=0.05, life=0.4)
    sound(world, "crack")
    world.camera.shake(0.12, 0.25)


def show(world: World, chosen: int) -> None:
    _, set_up, hint = EXHIBITS[chosen]
    top = world.spawn(Panel(keys=False), OnScreen("top"), Position(0, 16), Style(backdrop=None))
    tabs, _ = world.spawn_children(top, Panel(row=True), [Hint(hint), Text(size=15, color=MUTED)])
    for number, (name, _, _) in enumerate(EXHIBITS):
        fill, ink = (GOLD, INK) if number == chosen else ("#2a3347", PALE)
        tab = Button(f"{number + 1}  {name}", (open_exhibit, number), width=130)
        world.spawn_children(tabs, [tab, Style(size=15, font="bold", fill=fill, color=ink)])
    set_up(world)
    for processor in (grab, drop_toy, choose):
        world.add_processor(processor)


def build() -> World:
    world = World()
    world.camera.background = "#171d2b"
    world.input.bind("drop", "mouse_right", "space")
    keys = "Drag with the left button     Right button or Space drops a shape     Esc pauses"
    hint = Hint(keys, touch="Drag things with a finger     {drop} adds a shape")
    world.spawn(hint, Text(anchor="bottom", size=13, color=PALE))
    grid = [Segment((x, -12), (x, 30)) for x in range(-20, 110)]
    grid += [Segment((-20, y), (110, y)) for y in range(-12, 30)]
    world.spawn(Look(grid, "#ffffff09", outline_width=1, z=-9))
    world.on_collision(Mass, begin=bump)
    world.on_break(snap)
    allow_pause(world)
    world.scenes.reset(show, 0)
    return world
