"""The hero walks where the player says, and her lantern shoots at what she sees."""

from stunecs import (
    Circle,
    Collider,
    Component,
    Contact,
    FixedRotation,
    Lifetime,
    Light,
    Look,
    Mass,
    Position,
    Resource,
    Sprite,
    Vec2,
    Velocity,
    World,
)

from .._arcade import GOLD, burst
from .floors import FIGURES, HERO, HEROES, MONSTERS, SPARKS, WALLS
from .monsters import Monster, look_for, nearest_in_sight, wound

RADIUS, SPARK_SPEED, FLARE_SECONDS = 0.35, 15.0, 4.0
MOVES = {"north": (0, 1), "west": (-1, 0), "south": (0, -1), "east": (1, 0)}


class Quest(Resource):
    """What the hero keeps from floor to floor."""

    def __init__(self, world: World) -> None:
        self.floor, self.level, self.slain = 1, 1, 0
        self.health, self.most_health = 8.0, 8.0
        self.experience = 0.0
        """As a share of what the next level takes."""
        self.speed, self.damage, self.rate, self.flare = 5.0, 1.0, 3.0, 3.2
        self.sparks, self.pierce = 1, 1


class Hero(Component):
    charge: float = 1.0
    """Of the flare."""
    until_shot: float = 0.0
    unharmed_for: float = 0.0
    heading: Vec2 = Vec2()


class Spark(Component):
    hits: int


def add_hero(world: World, place: Vec2) -> int:
    shape = Collider(Circle(RADIUS), friction=0, layer=HEROES)
    figure = Sprite(FIGURES, 1.1, frame=HERO, z=1)
    lantern = Light(11, "#ffe9c0", mask=WALLS, depth=1)
    return world.spawn(Position(*place), Hero(), Mass(70), FixedRotation(), shape, figure, lantern)


def control(world: World, dt: float) -> None:
    [(_, (hero, position, velocity, figure))] = world.query(Hero, Position, Velocity, Sprite)
    quest = Quest.of(world)
    x, y = sum((Vec2(*way) * world.input.strength(name) for name, way in MOVES.items()), Vec2())
    hero.heading = (x, y)
    wanted = hero.heading * quest.speed / max(hero.heading.length, 1)
    velocity += (wanted - velocity) * min(16 * dt, 1)
    if x and figure.flip_x != (x < 0):
        figure.flip_x = x < 0
    if hero.charge < 1 <= hero.charge + dt / FLARE_SECONDS:
        world.audio.play("ready")
    hero.charge = min(hero.charge + dt / FLARE_SECONDS, 1)
    hero.until_shot, hero.unharmed_for = hero.until_shot - dt, hero.unharmed_for - dt
    if world.input.pressed("flare") and hero.charge == 1:
        hero.charge = 0
        flare(world, position)
    look_for(world, position)
    if found := nearest_in_sight(world, position):
        if hero.until_shot <= 0:
            hero.until_shot = 1 / quest.rate
            shoot(world, position, (found[0] - position).normalized())
        if found[1] < RADIUS + 0.05 and hero.unharmed_for <= 0:
            hero.unharmed_for, quest.health = 0.9, quest.health - 1
            flinch(world, position)


def flinch(world: World, position: Position) -> None:
    world.audio.play("hurt")
    world.camera.shake(0.25, 0.3)
    world.hit_stop(0.07)
    burst(world, position, 16, color="#e5484d", speed=5, life=0.4)
    world.blast(position, 2, 90, mask=MONSTERS)


def shoot(world: World, start: Position, aim: Vec2) -> None:
    quest = Quest.of(world)
    world.audio.play("zap", volume=0.3, pitch=world.random.choice([0.9, 1, 1.1]))
    for number in range(quest.sparks):
        way = aim.rotated(0.17 * ((number + 1) // 2) * (-1) ** number)
        world.spawn(
            Position(*start + way * 0.3),
            Velocity(*way * SPARK_SPEED),
            Collider(Circle(0.14), sensor=True, layer=SPARKS, mask=WALLS | MONSTERS),
            Look(color="#fff2c4", outline="#ff8a3c", z=2),
            Spark(quest.pierce),
            Lifetime(0.7),
        )


def strike(world: World, spark: int, other: int, contact: Contact) -> None:
    left = world.get(spark, Spark)
    left.hits = left.hits - 1 if world.has(other, Monster) else 0
    if world.has(other, Monster):
        world.apply_impulse(other, world.get(spark, Velocity) * 2)
        hurt(world, other, Quest.of(world).damage)
    if not left.hits:
        world.despawn(spark)


def flare(world: World, position: Position) -> None:
    quest = Quest.of(world)
    world.audio.play("flare")
    world.camera.shake(0.15, 0.25)
    burst(
        world, position, 160, color=GOLD, glow=True, life=0.3, speed=quest.flare / 0.3, radius=0.14
    )
    for monster in world.blast(position, quest.flare, 260, mask=MONSTERS):
        hurt(world, monster, 2 * quest.damage)


def hurt(world: World, monster: int, damage: float) -> None:
    quest, place = Quest.of(world), Vec2(*world.get(monster, Position))
    if wound(world, monster, damage):
        quest.slain += 1
        quest.experience += 1 / (4 + 5 * quest.level)
        burst(world, place, 9, color="#c9b8ff", speed=3.5, life=0.35, radius=0.08)
        world.audio.play("squish", volume=0.5, at=place)
