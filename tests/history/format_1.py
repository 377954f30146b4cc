"""The game that wrote the files of format 1."""

from dataclasses import dataclass

from stunecs import (
    Box,
    Circle,
    Collider,
    Component,
    Drag,
    HingeJoint,
    Look,
    Mass,
    Menu,
    Position,
    Text,
    World,
)


class Hero(Component):
    name: str
    lives: int


@dataclass
class Purse:
    coins: dict
    log: list


def earn(world, hero):
    world.get(hero, Purse).coins["gold"] += 1


def landed(world, hero, floor, contact):
    world.get(hero, Purse).log.append("landed")


def left(world, hero, floor, contact):
    world.get(hero, Purse).log.append("left")


def dungeon(world, lives):
    floor = world.spawn(Position(0, -0.5), Collider([Box(10, 1), Circle(1, offset=(5, 0))]))
    body = Position(0, 1), Mass(2), Collider(Circle(0.5)), Look(Circle(0.5), "gold")
    hero = world.spawn(*body, Hero("Zoë", lives), Purse({"gold": 0}, []))
    world.spawn(HingeJoint(floor, world.spawn(Position(-3, 4), Mass(1)), at=(-4, 4)))
    world.every(0.25, earn, hero)
    world.on_collision(Hero, floor, landed, left)
    world.add_processor(Drag(linear=0.01))
    world.camera.zoom = 30
    world.camera.follow(hero)


def resume(world):
    world.scenes.pop()


def pause(world):
    world.spawn(Text("Paused"))
    world.spawn(Menu({"Resume": resume}))


def listen(world, dt):
    if world.input.text and world.input.pressed("space"):
        world.outcome = f"typed {world.input.text} at step {round(world.time / dt) + 1}"


def build():
    world = World()
    world.add_processor(listen)
    return world
