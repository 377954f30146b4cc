"""Land on a pad before the fuel runs out: thrust is a force, and fuel is mass.

Up fires the engine; left and right turn. The narrower the pad, the more it scores.
"""

import math

from stunecs import Emitter, Menu, Position, Rotation, Static, Text, Velocity, World

from .cockpit import BAD, GOOD, add_cockpit, show_state, warn_of_low_fuel
from .planet import GRAVITY, NIGHT, PADS, add_scenery, air, blow_dust, ground_height
from .ship import (
    FEET,
    HULL,
    SAFE_DRIFT,
    SAFE_FALL,
    SAFE_TILT,
    Lander,
    add_ship,
    engine,
    fly,
    rumble,
    tilt_of,
)


def referee(world: World, dt: float) -> None:
    for ship, _ in world.query(Lander):
        check_ground(world, ship)
    if world.outcome is None and world.input.pressed("pause"):
        world.scenes.push(pause)


def check_ground(world: World, ship: int) -> None:
    position, velocity = world.get(ship, Position), world.get(ship, Velocity)
    points = [position + point.rotated(world.get(ship, Rotation).angle) for point in FEET + HULL]
    if abs(position.x) > 68 or position.y > 130:
        crash(world, ship, "Lost: out of radio range")
    elif any(y <= ground_height(x) for x, y in points):
        pads = [pad for pad in PADS if all(pad[0] <= x <= pad[1] for x, _ in points[:2])]
        if not pads:
            crash(world, ship, "Crashed: missed the pad")
        elif -velocity.y > SAFE_FALL or abs(velocity.x) > SAFE_DRIFT:
            crash(world, ship, f"Crashed: {velocity.length:.1f} m/s is too fast")
        elif tilt_of(world, ship) > SAFE_TILT:
            crash(world, ship, "Crashed: tipped over")
        else:
            land(world, ship, *pads[0][2:])


def land(world: World, ship: int, height: float, multiplier: int) -> None:
    score = multiplier * round(100 + world.remove(ship, Lander).fuel)
    x = world.get(ship, Position).x
    world.add(ship, Static(), Position(x, height - FEET[0].y), Rotation(0))
    world.remove(ship, Emitter)
    dust = Emitter(burst=90, once=True, speed=9, spread=math.pi, drag=3, color="#e0a07ab0")
    dust.radius, dust.end_radius = 0.2, 0.7
    world.spawn(Position(x, height), dust)
    finish(world, "won", f"Landed! {score} points", GOOD)


def crash(world: World, ship: int, reason: str) -> None:
    x, y = world.get(ship, Position)
    fire = Emitter(burst=260, once=True, speed=16, drag=2.5, radius=0.9, variety=0.9, glow=True)
    fire.color, fire.end_color = "#ffd98a", "#ff3c0000"
    debris = Emitter(burst=60, once=True, speed=13, gravity=2, life=2.5, radius=0.25, z=-1)
    for emitter in (fire, debris):
        world.spawn(Position(x, y), emitter)
    world.despawn(ship)
    world.camera.shake(1.2, seconds=0.7)
    finish(world, "lost", reason, BAD)


def finish(world: World, outcome: str, message: str, color: str) -> None:
    world.outcome = outcome
    world.audio.play(outcome)
    world.spawn(
        Text(
            message,
            "center",
            size=36,
            color=color,
            font="bold",
            offset=(0, 175),
            backdrop="#10141fc0",
        )
    )
    world.after(0.8, offer_another)  # once the player has let go of the keys


def offer_another(world: World) -> None:
    world.spawn(Menu({"Fly again": start, "Quit": World.quit}, back=World.quit, offset=(0, 70)))


def pause(world: World) -> None:
    world.spawn(
        Menu({"Resume": resume, "Restart": start, "Quit": World.quit}, "Paused", back=resume)
    )


def resume(world: World) -> None:
    world.scenes.pop()


def start(world: World) -> None:
    world.scenes.reset(flight)


def flight(world: World) -> None:
    world.outcome = None
    world.add(ship := add_ship(world), add_cockpit(world))
    world.camera.follow(ship, smoothing=0.3, offset=(0, -20))
    world.add_force(engine, Lander)
    world.add_force(air)
    for processor in (blow_dust, show_state, fly, referee):
        world.add_processor(processor)
    world.every(0.1, rumble)
    world.every(0.8, warn_of_low_fuel)


def build() -> World:
    world = World(gravity=(0, -GRAVITY))
    world.camera.zoom = 9.6
    world.camera.bounds = (-66, -3, 66, 130)
    world.camera.background = NIGHT
    world.input.bind("thrust", "up", "w", "space", "pad_a", "pad_right_trigger")
    world.input.bind("pause", "escape", "pad_start")
    add_scenery(world)
    start(world)
    return world
