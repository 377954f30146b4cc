"""The games of format 1: one that was saved in mid-play, and one that was replayed."""

from dataclasses import dataclass

import stunecs as s


class Hero(s.Component):
    name: str
    lives: int


@dataclass
class Purse:
    coins: dict
    log: list
    findings: list


def earn(world, hero):
    world.get(hero, Purse).coins["gold"] += 1


def landed(world, hero, floor, contact):
    world.get(hero, Purse).log.append("landed")
    world.get(hero, Purse).findings += [world.raycast((2, 3), (2, -3)), world.energy()]


def left(world, hero, floor, contact):
    world.get(hero, Purse).log.append("left")


def thud(world, crate, floor, contact):
    world.first_thud = contact


def dungeon(world, lives):
    floor = world.spawn(
        s.Position(0, -0.5), s.Collider([s.Box(30, 1), s.Circle(1, offset=(15, 0))])
    )
    body = s.Position(0, 1), s.Mass(2), s.Collider(s.Circle(0.5)), s.Look(s.Circle(0.5), "gold")
    hero = world.spawn(*body, Hero("Zoë", lives), Purse({"gold": 0}, [], []))
    world.crates = [
        world.spawn(s.Position(-6, 0.5 + level), s.Mass(1), s.Collider(s.Box(1, 1)))
        for level in range(3)
    ]
    world.lamp = world.spawn(s.Position(-3, 3), s.Mass(10))
    world.spawn(s.DistanceJoint(floor, world.lamp, offset_a=(-3, 5.5), break_force=200))
    world.spawn(s.Position(6, 2), s.Collider(s.Box(2, 0.2), one_way=True))
    world.walker = world.spawn(s.Position(6, 2.6), s.Collider(s.Box(0.5, 1)), s.Character())
    world.spawn(s.Emitter(rate=5))
    world.tween(hero, s.Look, 2, ease="linear", opacity=0)
    world.every(0.25, earn, hero)
    world.on_collision(Hero, floor, landed, left)
    world.on_collision(world.crates[0], floor, thud)
    world.add_processor(s.Drag(linear=0.01))
    world.camera.zoom = 30
    world.camera.follow(hero)


def resume(world):
    world.scenes.pop()


def pause(world):
    world.spawn(s.Text("Paused"))
    world.spawn(s.Menu({"Resume": resume}))


def build_dungeon():
    """What it sets up itself has no name, so a file must meet it again."""
    world = s.World()
    world.add_force(lambda bodies: (0, 0)).name = "calm"
    world.on(str, lambda world, words: setattr(world, "outcome", words))
    return world


def play_dungeon(world):
    world.scenes.switch(dungeon, 3)
    world.run(seconds=1)
    world.drop_through(world.walker)
    world.scenes.push(pause)
    world.run(seconds=0.5)


class Typist(s.Processor):
    """Sums and products alone, which every machine rounds alike."""

    def __init__(self):
        self.pages = [""]

    def process(self, dt):
        world = self.world
        controls, (hero, (purse,)) = world.input, *world.query(Purse)
        world.apply_force(hero, (8 * controls.axis("horizontal"), controls.wheel))
        self.pages[-1] += controls.text
        if controls.pressed("mouse_left"):
            world.spawn(s.Position(controls.mouse), Hero("twin", world.random.getrandbits(8)))
            purse.coins["clicks"] = {True}
        if controls.released("space"):
            world.score += 1
            world.outcome = f"typed {self.pages[-1]}"


def build_typist():
    world = s.World(gravity=(0, 0), dt=1 / 64, seed=None)
    world.camera.zoom, world.score = 32, 0
    world.spawn(s.Mass(2), Purse({}, [], []))
    world.add_processor(Typist())
    return world


def play_typist(world):
    world.input.press("right")
    world.run(seconds=1)
    world.input.release("right")
    world.input.press("stick_left", 0.5)
    world.input.scroll(2)
    world.step(0.5)
    world.input.release("stick_left")
    world.input.move_mouse((1, 2))
    world.input.write("hi")
    for control in ("mouse_left", "space"):
        world.input.tap(control)
    world.run(seconds=3 / 64)
