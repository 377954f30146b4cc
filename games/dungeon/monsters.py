"""Monsters sleep until they see the hero, and then find their way round the walls."""

import numpy as np
from numpy.typing import ArrayLike

from stunecs import (
    Bar,
    Bodies,
    Circle,
    Collider,
    Component,
    FixedRotation,
    ForceProcessor,
    Level,
    Mass,
    NavGrid,
    Parent,
    Position,
    Sprite,
    Vec2,
    World,
    length,
)

from .floors import BAT, FIGURES, MONSTERS, OGRE, SLIME, WALLS

SIGHT = 7.5
# A frame of the sheet: health, speed, radius, and how common it is.
KINDS = {SLIME: (2, 2.0, 0.34, 12), BAT: (1, 3.6, 0.28, 6), OGRE: (9, 1.6, 0.46, 1)}


class Monster(Component):
    health: float
    speed: float
    radius: float
    awake: bool = False
    in_sight: bool = False
    bar: int = 0


class Chase(ForceProcessor):
    requires = (Monster,)

    def __init__(self, hero: int) -> None:
        self.hero = hero

    def damping(self, monsters: Bodies) -> tuple[ArrayLike, ArrayLike]:
        goal = self.world.get(self.hero, Position)
        ways = self.world.single(NavGrid).directions(monsters.position, goal)
        return 6.0, ways * monsters[Monster].speed * monsters[Monster].awake


def add_monsters(world: World, level: Level, count: int, toughness: float) -> None:
    grid, start, dice = world.single(NavGrid), level.find("@").position, world.random
    while len(world.arrays(Monster)) < count:
        place = Vec2(dice.uniform(0, level.bounds[2]), dice.uniform(0, level.bounds[3]))
        if grid.is_free(place) and (place - start).length > SIGHT + 2:
            [frame] = dice.choices([*KINDS], [share for *_, share in KINDS.values()])
            health, speed, radius, _ = KINDS[frame]
            world.spawn(
                Position(*place),
                Monster(health * toughness, speed * dice.uniform(0.85, 1.15), radius),
                Mass(100 * radius * radius),
                FixedRotation(),
                Collider(Circle(radius), friction=0, layer=MONSTERS),
                Sprite(FIGURES, 2.7 * radius, frame=frame),
            )


def look_for(world: World, hero: Position) -> None:
    with world.arrays(Monster, Position) as monsters:
        in_sight = length(monsters.position - hero) < SIGHT
        rays = world.raycast_many(monsters.position[in_sight[:, 0]], hero, mask=WALLS)
        in_sight[in_sight] = rays.entities == 0
        monsters[Monster].in_sight = in_sight
        monsters[Monster].awake |= in_sight


def wake(world: World, place: Position, reach: float) -> None:
    with world.arrays(Monster, Position) as monsters:
        monsters[Monster].awake |= length(monsters.position - place) < reach


def nearest_in_sight(world: World, hero: Position) -> tuple[Vec2, float] | None:
    """Where it is, and how far its edge is."""
    monsters = world.arrays(Monster, Position)
    gaps = length(monsters.position - hero) - monsters[Monster].radius
    gaps = np.where(monsters[Monster].in_sight, gaps, np.inf)
    if not np.isfinite(gaps).any():
        return None
    return Vec2(*monsters.position[gaps.argmin()].tolist()), float(gaps.min())


def wound(world: World, entity: int, damage: float) -> bool:
    """Returns whether that was the end of it."""
    monster = world.get(entity, Monster)
    if not monster.bar and damage < monster.health:
        bar = Bar(high=monster.health, of=(monster, "health"), color="#e5484d", width=28, height=4)
        monster.bar = world.spawn(Parent(entity, (0, 0.25 + monster.radius)), bar)
    monster.health, monster.awake = monster.health - damage, True
    if is_dead := monster.health <= 0:
        world.despawn(entity)
    return is_dead
