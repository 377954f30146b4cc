"""A random world that uses most of what a world can do, and the same one for the same seed."""

import re
from dataclasses import dataclass, field

import numpy as np

from stunecs import (
    Box,
    Capsule,
    Chain,
    Circle,
    Collider,
    Component,
    DistanceJoint,
    Emitter,
    ForceProcessor,
    HingeJoint,
    Lifetime,
    Mass,
    Parent,
    Polygon,
    Position,
    Processor,
    SliderJoint,
    Spring,
    Trail,
    Velocity,
    WeldJoint,
    WheelJoint,
    World,
)
from stunecs.ecs.resources import registry_of

ADDRESS = re.compile(" at 0x[0-9a-fA-F]+")


@dataclass
class Diary:
    lines: list = field(default_factory=list)


class Charm(Component):
    power: float = 1.0
    name: str = "plain"


class Fragile:
    pass


@dataclass(frozen=True)
class Bang:
    strength: float


class Gusts(ForceProcessor):
    requires = (Charm,)
    strength = 0.0

    def force(self, bodies):
        return bodies[Charm].power * (self.strength, 0.0)


class Weather(Processor):
    def __init__(self, gusts):
        self.gusts, self.steps = gusts, 0

    def process(self, dt):
        self.steps += 1
        self.gusts.strength = self.steps % 7 - 3


def note(world, *words):
    [(_, (diary,))] = world.query(Diary)
    diary.lines.append((world.time, *words))


def began(world, a, b, contact):
    note(world, "began", a, b, contact.impulse)
    if contact.impulse > 4:
        world.despawn(a)
        world.emit(Bang(contact.impulse))


def ended(world, a, b, contact):
    note(world, "ended", a, b, type(contact.get(a, Fragile)).__name__)


def broke(world, entity, joint, point):
    note(world, "broke", entity)


def heard(world, bang):
    note(world, "heard", bang.strength)


def drop(world):
    dice = world.random
    size = dice.uniform(0.3, 0.8)
    shape = dice.choice(
        [
            Circle(size / 2),
            Box(size, 0.5),
            Capsule(1.2 * size, 0.3),
            Polygon([(0, 0), (size, 0), (size, 0.2), (0.2, 0.2), (0.2, size), (0, size)]),
        ]
    )
    extras = [Fragile(), Charm(dice.random(), "lucky"), Lifetime(dice.uniform(1, 4)), Trail()]
    return world.spawn(
        Position(dice.uniform(-3, 3), dice.uniform(0.5, 4)),
        Velocity(dice.uniform(-2, 2), 0),
        Mass(dice.uniform(0.5, 2)),
        Collider(shape, restitution=dice.choice([0, 0, 0.6]), sensor=dice.random() < 0.03),
        *(extra for extra in extras if dice.random() < 0.3),
    )


def join(world, a, b):
    dice = world.random
    kind = dice.choice([DistanceJoint, HingeJoint, SliderJoint, WeldJoint, WheelJoint])
    world.spawn(kind(a, b, break_force=dice.choice([40, 1e6])))


def meddle(world, dt=None):
    dice = world.random
    bodies = [entity for entity, _ in world.query(Mass, Collider)]
    if len(bodies) < 2:
        drop(world)
        return
    a, b = dice.sample(bodies, 2)
    if world.input.held("left"):
        world.apply_force(a, (-5, 0))
    match dice.randrange(90):
        case 0 | 1 | 2 | 3:
            drop(world)
        case 4 | 5:
            world.despawn(a)
        case 6 | 7:
            join(world, a, b)
        case 8:
            world.after(dice.random(), note, "rang", a)
        case 9:
            world.tween(a, Collider, 0.5, friction=dice.random())
        case 10:
            world.get(a, Position).y += 1
        case 11:
            world.spawn(Spring(a, b, 5, length=1))
        case 12:
            world.spawn(Parent(a, (0, 1)), Emitter(rate=20))
        case 13:
            note(world, "saw", world.raycast((-3, 0.2), (3, 0.2)), world.acceleration(a))
        case 14:
            world.get(a, Collider).shape = Circle(dice.uniform(0.2, 0.4))


def build(seed=0):
    world = World(seed=seed, integrator=("semi_implicit", "verlet", "euler", "rk4")[seed % 4])
    world.spawn(Diary())
    world.spawn(Collider(Chain([(-5, 9), (-5, 0), (0, 0), (5, 0), (5, 9)])))
    world.spawn(Position(4.5, 0.26), Mass(1), Collider(Box(0.5, 0.5)))  # soon asleep
    for _ in range(world.random.randrange(5, 50)):
        drop(world)
    world.on_collision(Fragile, None, began, ended)
    world.on_break(broke)
    world.on(Bang, heard)
    world.every(0.3, meddle)
    world.add_processor(gusts := Gusts())
    world.add_processor(Weather(gusts))
    world.add_force(lambda bodies: -0.05 * bodies.velocity)
    world.add_processor(meddle)
    world.input.bind("jump", "space")
    return world


def play(world, start, stop):
    """Steps `start` to `stop` of a play-through, which also changes things between steps."""
    for step in range(start, stop):
        world.step()
        if step % 40 == 5:
            world.input.press("left")
        if step % 40 == 25:
            world.input.release("left")
        if step % 3 == 0:
            meddle(world)


def state_of(world):
    """All that a user can see, as text. A float's repr gives every bit of it."""
    lines = [repr((world.time, world.random.getstate()[1][-3:], world.outcome))]
    for entity, _ in world.query():
        for component in registry_of(world).context.entities[entity].values():
            plain = type(component).__repr__ is object.__repr__
            with np.printoptions(floatmode="unique"):
                shown = f"{type(component).__name__}{vars(component)}" if plain else repr(component)
            lines.append(f"{entity} {ADDRESS.sub('', shown)}")
    return lines


def outcome(seed, steps=40):
    with build(seed) as world:
        play(world, 0, steps)
        return state_of(world)
