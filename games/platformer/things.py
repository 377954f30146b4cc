"""What each class of object in the maps becomes, and what it does to the fox."""

import math

from stunecs import (
    Animation,
    Box,
    Capsule,
    Character,
    Circle,
    Collider,
    Component,
    Contact,
    Dissolve,
    DistanceJoint,
    Drag,
    Emitter,
    Hidden,
    Hint,
    LevelObject,
    Lifetime,
    Mass,
    Position,
    Sprite,
    Text,
    Vec2,
    Velocity,
    World,
)
from stunecs.portable import cos

from .fox import Fox, add_fox, hurt, puff
from .moves import Knot, catch_rope

TRAVEL_SPEED = 2.2
SPRING_SPEED = 23.0
LIT = 15
KNOTS = 8


class Coin(Component):
    pass


class Gem(Component):
    pass


class Spikes(Component):
    pass


class Spring(Component):
    pass


class Lantern(Component):
    pass


class Home(Component):
    pass


class Foe(Component):
    """Hurts, unless the fox comes down on it."""


class Shuttle(Component):
    """Goes from `start` by `travel` and back, slowing at the ends."""

    start: Vec2
    travel: Vec2
    phase: float = 0.0


def add_coin(world: World, thing: LevelObject) -> None:
    spin = Animation(range(4), fps=8, elapsed=thing.position.x / 8)
    thing.spawn(world, Coin(), Collider(Circle(0.4), sensor=True), spin)


def add_gem(world: World, thing: LevelObject) -> None:
    glitter = Emitter(rate=8, speed=1.2, radius=0.07, color="#ffd0e0", glow=True)
    thing.spawn(world, Gem(), Collider(Circle(0.45), sensor=True), Animation([4, 5], 3), glitter)


def add_spikes(world: World, thing: LevelObject) -> None:
    thing.spawn(world, Spikes(), Collider(Box(0.7, 0.35, offset=(0, -0.3)), sensor=True))


def add_spring(world: World, thing: LevelObject) -> None:
    thing.spawn(world, Spring(), Collider(Box(0.7, 0.5, offset=(0, -0.25)), sensor=True))


def add_lantern(world: World, thing: LevelObject) -> None:
    thing.spawn(world, Lantern(), Collider(Box(1, 12, offset=(0, 5.5)), sensor=True))


def add_home(world: World, thing: LevelObject) -> None:
    smoke = Emitter(rate=4, speed=1, spread=0.5, life=2.5, radius=0.1, end_radius=0.35)
    smoke.offset, smoke.color = (0.95, 1.5), "#ffffff90"
    thing.spawn(world, Home(), Collider(Box(1, 4, offset=(-0.4, 0)), sensor=True), smoke)


def add_crate(world: World, thing: LevelObject) -> None:
    thing.spawn(world, Mass(25), Collider(Box(0.98, 1), friction=0.4))


def add_beetle(world: World, thing: LevelObject) -> None:
    legs = Character(speed=1.6, move=(-1, 0), step_height=0.1)
    shell = Collider(Capsule(0.85, 0.65, offset=(0, -0.175)))
    thing.spawn(world, Foe(), legs, Mass(10), shell, Animation([6, 7], fps=7))


def add_wasp(world: World, thing: LevelObject) -> None:
    body = Collider(Circle(0.3), sensor=True)
    wasp = thing.spawn(world, Foe(), body, Velocity(), shuttle_of(thing), Animation([8, 9], 16))
    world.get(wasp, Sprite).flip_x = True


def add_lift(world: World, thing: LevelObject) -> None:
    thing.spawn(world, Collider(Box(*thing.size), one_way=True), Velocity(), shuttle_of(thing))


def add_rope(world: World, thing: LevelObject) -> None:
    length = thing.size.y
    top = thing.position + (0, length / 2)
    above = world.spawn(Position(*top), Sprite("balloon", 1.5, offset=(0, 0.875), z=0.3))
    for number in range(1, KNOTS + 1):
        place = Position(*top - (0, length * number / KNOTS))
        knot = world.spawn(Knot(), place, Mass(0.6), Collider(Circle(0.3), sensor=True), Hidden())
        world.spawn(DistanceJoint(above, knot, rope=True), Sprite("rope", 0.25, z=0.2))
        above = knot


ON_A_TOUCH_SCREEN = {
    "Arrows to run, Space to jump": "Push the stick to run",
    "X to dash, in the air too": "Dash works in the air too",
}


def add_hint(world: World, thing: LevelObject) -> None:
    sign = Text(anchor="center", font="signs.fnt", height=7 / 16, backdrop="#2b1b34b0", z=thing.z)
    hint = Hint(thing.text.replace("Space", "{jump}"), touch=ON_A_TOUCH_SCREEN.get(thing.text))
    world.spawn(Position(*thing.position), sign, hint)


def shuttle_of(thing: LevelObject) -> Shuttle:
    return Shuttle(thing.position, Vec2(thing.properties["right"], thing.properties["up"]))


LEGEND = {
    "fox": add_fox,
    "coin": add_coin,
    "gem": add_gem,
    "spikes": add_spikes,
    "spring": add_spring,
    "lantern": add_lantern,
    "home": add_home,
    "crate": add_crate,
    "beetle": add_beetle,
    "wasp": add_wasp,
    "lift": add_lift,
    "rope": add_rope,
    "hint": add_hint,
}


def move_shuttles(world: World, dt: float) -> None:
    for _, (shuttle, position, velocity) in world.query(Shuttle, Position, Velocity):
        shuttle.phase += math.pi * TRAVEL_SPEED / shuttle.travel.length * dt
        goal = shuttle.start + shuttle.travel * (1 - cos(shuttle.phase)) / 2
        velocity.set((goal - position) / dt)


def patrol(world: World, dt: float) -> None:
    """Beetles turn round at edges, walls, slopes and spikes."""
    for beetle, (_, legs, position, sprite) in world.query(Foe, Character, Position, Sprite):
        nose = position + (0.55 * legs.move.x, -0.3)
        blocked = any(not world.has(other, Fox) for other in world.at_point(nose))
        if legs.on_ground and (blocked or not world.raycast(nose, nose - (0, 0.5), ignore=beetle)):
            legs.move = -legs.move
        sprite.flip_x = legs.move.x < 0


def take_coin(world: World, fox: int, coin: int, contact: Contact) -> None:
    world.get(fox, Fox).coins += 1
    world.audio.play("coin", pitch=world.random.uniform(0.97, 1.03))
    puff(world, Vec2(*world.get(coin, Position)), "#ffe27a", 8)
    world.despawn(coin)


def take_gem(world: World, fox: int, gem: int, contact: Contact) -> None:
    world.get(fox, Fox).gems += 1
    world.audio.play("gem")
    puff(world, Vec2(*world.get(gem, Position)), "#ff8fb0", 40, speed=9)
    world.despawn(gem)


def touch_spikes(world: World, fox: int, spikes: int, contact: Contact) -> None:
    hurt(world, fox)


def bounce(world: World, fox: int, spring: int, contact: Contact) -> None:
    world.get(fox, Velocity).y = SPRING_SPEED
    world.add(spring, Animation([11, 10], fps=5, loop=False))
    world.audio.play("spring")


def light(world: World, fox: int, lantern: int, contact: Contact) -> None:
    world.remove(lantern, Collider)
    world.get(lantern, Sprite).frame = LIT
    world.add(lantern, Emitter(rate=10, speed=0.9, offset=(0, 0.15), color="#ffc857", glow=True))
    world.get(fox, Fox).restart = world.get(lantern, Position) + (0, 0.25)
    world.audio.play("lantern")


def meet_foe(world: World, fox: int, foe: int, contact: Contact) -> None:
    place = Vec2(*world.get(foe, Position))
    if world.get(fox, Position).y < place.y + 0.55:
        hurt(world, fox)
        return
    world.get(fox, Velocity).y = 16 if world.input.held("jump") else 11
    sprite = world.remove(foe, Sprite)
    sprite.flip_y = True
    remains = world.spawn(Position(*place), Velocity(0, 0.6), sprite, Dissolve(), Lifetime(0.6))
    world.tween(remains, Dissolve, 0.6, amount=1)
    world.despawn(foe)
    world.audio.play("stomp")
    puff(world, place, "white", 14)


def bring_to_life(world: World) -> None:
    world.add_processor(move_shuttles)
    world.add_processor(patrol)
    world.add_processor(Drag(linear=0.8, requires=(Knot,)))
    handlers = {Coin: take_coin, Gem: take_gem, Spikes: touch_spikes, Knot: catch_rope}
    for kind, handler in (handlers | {Spring: bounce, Lantern: light, Foe: meet_foe}).items():
        world.on_collision(Fox, kind, begin=handler)
