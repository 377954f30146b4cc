"""The hero: its controls, its animation, and what happens when it is hurt."""

import math

from stunecs import (
    Animation,
    Capsule,
    Character,
    Collider,
    Component,
    Dissolve,
    Emitter,
    LevelObject,
    Mass,
    Position,
    Sprite,
    Vec2,
    Velocity,
    World,
)

from .moves import Moves, is_sliding, let_go, perform

POSES = "rise", "fall", "hurt", "dash", "slide", "hang"
CLIPS = {
    "idle": Animation((0, 1, 0, 2, 0, 1, 0, 3), fps=4),
    "run": Animation(range(4, 10), fps=15),
    **{name: Animation([frame]) for frame, name in enumerate(POSES, 10)},
}
SHAPE = Capsule(0.6, 1.1, offset=(0, -0.2))
FEET = Vec2(0, -0.75)
WATER_LEVEL = 0.7
FASTEST_FALL = 22.0


class Fox(Component):
    """Where it comes back after a mishap, and how it has done in this level."""

    restart: Vec2
    coins: int = 0
    gems: int = 0
    mishaps: int = 0
    seconds: float = 0.0
    fall_speed: float = 0.0
    is_home: bool = False


def add_fox(world: World, thing: LevelObject) -> None:
    fox = thing.spawn(world, Fox(thing.position), Mass(20), Animation("idle", clips=CLIPS))
    world.get(fox, Sprite).z = 0.5
    revive(world, fox)


def revive(world: World, fox: int) -> None:
    legs = Character(speed=7, jump_height=3.3, air_acceleration=45, max_slope=math.radians(50))
    world.add(fox, legs, Moves(), Collider(SHAPE))
    world.get(fox, Position).set(world.get(fox, Fox).restart)
    world.get(fox, Velocity).set((0, 0))
    world.camera.follow(fox, smoothing=0.15, offset=(2, 0.5))


def control(world: World, dt: float) -> None:
    for entity, (fox, legs, position, velocity) in world.query(Fox, Character, Position, Velocity):
        if fox.is_home:
            legs.move, legs.jump = (0, 0), legs.on_ground and not legs.jump  # hops for joy
            continue
        fox.seconds += dt
        ducking = world.input.axis("vertical") < -0.5
        if ducking and world.input.held("jump") and on_plank(world, legs):
            world.drop_through(entity)
        legs.move = (world.input.axis("horizontal"), 0)
        legs.jump = world.input.held("jump") and not ducking
        perform(world, entity, dt)
        velocity.y = max(velocity.y, -FASTEST_FALL)
        if position.y + FEET.y < WATER_LEVEL - 0.4:
            puff(world, (position.x, WATER_LEVEL), "#cfeaff", 30, speed=9, spread=1.2, gravity=0.6)
            hurt(world, entity)


def on_plank(world: World, legs: Character) -> bool:
    return world.exists(legs.ground) and world.get(legs.ground, Collider).one_way


def animate(world: World, dt: float) -> None:
    for entity, (fox, legs, position, velocity) in world.query(Fox, Character, Position, Velocity):
        animation, moves = world.get(entity, Animation), world.get(entity, Moves)
        world.get(entity, Sprite).flip_x = moves.facing < 0
        if moves.dashing:
            animation.play("dash")
            puff(world, position - (0, 0.3), "#fff4e0c0", 2, speed=1.5)
        elif moves.grip:
            animation.play("hang")
        elif is_sliding(legs) and velocity.y < 0:
            animation.play("slide")
        elif not legs.on_ground:
            animation.play("rise" if velocity.y > 0 else "fall")
        else:
            animation.play("run" if legs.move.x else "idle")
        landed = legs.on_ground and fox.fall_speed > 9
        if legs.jumped or landed:
            world.audio.play("jump" if legs.jumped else "land")
            puff(world, position + FEET, "#fff4e0c0", 8, speed=3, spread=math.pi)
        fox.fall_speed = 0.0 if legs.on_ground else -velocity.y


def hurt(world: World, fox: int) -> None:
    """It is thrown up and burns away, and comes back at the last lantern."""
    if not world.has(fox, Character) or world.get(fox, Fox).is_home:
        return
    let_go(world, fox)
    world.remove(fox, Character)
    world.remove(fox, Collider)
    world.get(fox, Fox).mishaps += 1
    world.get(fox, Velocity).set((0, 12))
    world.get(fox, Animation).play("hurt")
    world.camera.follow(None)
    world.camera.shake(0.2, seconds=0.3)
    world.audio.play("ouch")
    world.add(fox, Dissolve())
    world.tween(fox, Dissolve, 0.7, amount=1)
    world.after(1.0, come_back, fox)


def come_back(world: World, fox: int) -> None:
    revive(world, fox)
    world.tween(fox, Dissolve, 0.5, amount=0)


def puff(
    world: World,
    place: tuple[float, float],
    color: str,
    count: int,
    speed: float = 5,
    spread: float = math.tau,
    gravity: float = 0,
) -> None:
    cloud = Emitter(burst=count, once=True, life=0.5, radius=0.13, drag=3, color=color, z=2)
    cloud.speed, cloud.spread, cloud.gravity = speed, spread, gravity
    world.spawn(Position(*place), cloud)
