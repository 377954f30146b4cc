"""Two galaxies meet: 10,000 stars, each pulling on all the others."""

import math

import numpy as np

from stunecs import (
    Axes,
    Hint,
    Look,
    Mass,
    MutualGravity,
    Position,
    Resource,
    Stage,
    Text,
    Vec2,
    Velocity,
    World,
    length,
    perpendicular,
    vector,
)

SOFTENING = 0.7  # wide enough that an orbit near a core still takes over a dozen steps
MEETING = 20.0


class Pinch(Resource):
    def __init__(self, world: World) -> None:
        self.spread = 0.0
        """How far apart two fingers were in the last step, in screen units."""


class Readout:
    """Tags the line of figures."""


def spawn_galaxy(
    world: World,
    stars: int,
    mass: float,
    size: float,
    place: Vec2,
    drift: Vec2,
    tint: tuple[int, ...],
) -> None:
    """A heavy core, and a disc of stars in circular orbits about what lies inside them."""
    random = np.random.default_rng(stars)
    radius = np.sort(size * (0.015 + random.beta(1.3, 2.2, (stars, 1))), axis=0)
    angle = random.uniform(0, math.tau, (stars, 1))
    arm = 2 * angle + 5 * np.log(radius)
    angle += 0.35 * np.sin(arm)  # crowds the stars into two spiral arms
    offset = radius * vector(np.cos(angle), np.sin(angle))
    core, disc = 0.85 * mass, 0.15 * mass
    inside = core + disc * np.linspace(0, 1, stars)[:, None]
    rate = np.sqrt(inside / (radius**2 + SOFTENING**2) ** 1.5)

    youth = np.minimum(1.6 * length(offset) / size * random.uniform(0.5, 1.3, (stars, 1)), 1)
    colors = np.rint((1 - youth) * (255, 226, 170) + youth * tint).tolist()
    world.spawn(Position(*place), Velocity(*drift), Mass(core), Look(color="#fff6dc", dot=4, z=1))
    world.spawn_many(
        Position.many(offset + place),
        Velocity.many(rate * perpendicular(offset) + drift),
        Mass(disc / stars),
        Look.many(color=colors, dot=0.7 + random.random(stars) ** 6, opacity=0.7),
    )


def pinching(world: World) -> float:
    """By what factor two fingers have moved apart in this step."""
    pinch, fingers = Pinch.of(world), world.input.touches
    before = pinch.spread
    pinch.spread = (fingers[0].on_screen - fingers[1].on_screen).length if len(fingers) == 2 else 0
    is_going_on = before and pinch.spread and not any(finger.pressed for finger in fingers)
    return pinch.spread / before if is_going_on else 1.0


def observe(world: World, dt: float) -> None:
    camera, keys = world.camera, world.input
    camera.zoom = min(max(camera.zoom * 1.15**keys.wheel * pinching(world), 2), 200)
    camera.position += Vec2(keys.axis("horizontal"), keys.axis("vertical")) * 500 * dt / camera.zoom
    stars, momentum = len(world.arrays(Mass)), world.momentum().length
    for _, (text, _) in world.query(Text, Readout):
        text.text = f"{stars:,} bodies   t = {world.time:.1f}   total momentum {momentum:.0e}"
    if world.time >= MEETING:
        world.outcome = "the galaxies have met"


def build() -> World:
    world = World(gravity=(0, 0), dt=1 / 30)
    world.add_processor(MutualGravity(1, softening=SOFTENING))
    spawn_galaxy(world, 7000, 60, 8, Vec2(-5, -2), Vec2(0.23, -0.2), (110, 165, 255))
    spawn_galaxy(world, 3000, 20, 4.5, Vec2(15, 6), Vec2(-0.7, 0.6), (255, 125, 170))
    with world.arrays(Mass, Velocity) as bodies:  # ride along with the centre of mass
        bodies.velocity -= world.momentum() / float(bodies.mass.sum())
    world.add_processor(observe, Stage.LATE)

    world.audio.play_music("drift")
    world.spawn(Text("Two galaxies", size=24, font="bold"))
    world.spawn(Text(size=15, font="mono"), Readout())
    keys = "Arrows  move     Wheel  zoom     P  pause     R  start again"
    hint = Hint(keys, touch="The stick moves, and a pinch zooms")
    world.spawn(hint, Text(anchor="bottom", size=14, width=900, color="#97a3ba"))
    world.spawn(Axes(10, color="#3c4660"))
    world.camera.background = "#05060d"
    world.camera.show(-27, -17, 27, 17)
    return world
