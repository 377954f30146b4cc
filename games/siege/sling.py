"""The slingshot: its pull, its bands and its stones."""

from stunecs import (
    Chain,
    Circle,
    Collider,
    Component,
    Lifetime,
    Look,
    Mass,
    Position,
    Segment,
    Trail,
    Vec2,
    Velocity,
    World,
)

from .._arcade import sound

REST = Vec2(0, 3.4)
PRONGS = [REST + (-0.55, 0.1), REST + (0.55, 0.1)]
LONGEST, SHORTEST = 2.8, 0.5  # m of pull
SPEED_PER_METRE = 8.0  # sqrt(k / m) of the band and the stone, in 1/s
STONE_RADIUS, STONE_MASS = 0.45, 30.0
RELOAD_SECONDS = 1.0


class Sling(Component):
    """On the stone in the pouch."""

    stones: int
    band: int
    guide: int
    pull: Vec2 = Vec2()
    grip: Vec2 = Vec2()
    """Where the mouse took hold."""
    held: bool = False
    last_shot: float = -RELOAD_SECONDS


class Stone(Component):
    """In flight, or spent."""


def stone_look() -> Look:
    return Look(Circle(STONE_RADIUS), "#4a4e5c", outline="#23252d", z=2)


def add_sling(world: World, stones: int) -> None:
    fork = Vec2(0, 2.1)
    timber = [
        Segment((0, 0), fork, radius=0.17),
        *(Segment(fork, prong, radius=0.13) for prong in PRONGS),
    ]
    world.spawn(Look(timber, "#7c4f27", z=-1))
    band = world.spawn(Look(Chain(PRONGS), "#43261a", outline_width=4, z=1))
    guide = world.spawn(Look(color=None, z=1))
    world.spawn(Sling(stones, band, guide), Position(*REST), stone_look())


def work_sling(world: World, dt: float) -> None:
    controls = world.input
    for _, (sling, position, look) in world.query(Sling, Position, Look):
        loaded = sling.stones > 0 and world.time >= sling.last_shot + RELOAD_SECONDS
        if loaded:
            if controls.pressed("mouse_left"):
                sling.held, sling.grip = True, controls.mouse
            keys = Vec2(controls.axis("horizontal"), controls.axis("vertical"))
            pull = controls.mouse - sling.grip if sling.held else sling.pull + keys * 2 * dt
            sling.pull = pull.normalized() * min(pull.length, LONGEST)
            if controls.pressed("fire") or (sling.held and not controls.held("mouse_left")):
                let_go(world, sling)
        position.x, position.y = REST + sling.pull
        look.opacity = float(loaded)
        world.get(sling.band, Look).shape = Chain([PRONGS[0], Vec2(*position), PRONGS[1]])
        show_arc(world, sling)


def let_go(world: World, sling: Sling) -> None:
    if sling.pull.length >= SHORTEST:
        world.spawn(
            Stone(),
            Position(*REST),
            Velocity(*(sling.pull * -SPEED_PER_METRE)),
            Mass(STONE_MASS),
            Collider(Circle(STONE_RADIUS), friction=0.8, restitution=0.2, rolling_resistance=0.3),
            stone_look(),
            Trail(seconds=1.2, color="#ffffffa0", width=3),
            Lifetime(9),
        )
        sling.stones, sling.last_shot = sling.stones - 1, world.time
        sound(world, "twang", sling.pull.length / LONGEST)
    sling.pull, sling.held = Vec2(), False


def show_arc(world: World, sling: Sling) -> None:
    """Dots along the start of the parabola."""
    guide, velocity = world.get(sling.guide, Look), sling.pull * -SPEED_PER_METRE
    guide.color = "#ffffffd0" if sling.pull.length >= SHORTEST else None
    if guide.color:
        times = [0.06 * n for n in range(1, 12)]
        places = [REST + velocity * t + world.gravity * (t * t / 2) for t in times]
        guide.shape = [Circle(0.13 - 0.008 * n, offset=place) for n, place in enumerate(places)]
