"""Play-throughs and hashes that every platform must reproduce. Run this to record them anew.

That is due after any change to the solver's results or to one of these games.
"""

import hashlib
import json
import random
from pathlib import Path

import numpy as np

from stunecs import (
    Box,
    Capsule,
    Circle,
    Collider,
    HingeJoint,
    Mass,
    Polygon,
    Position,
    Rotation,
    Vec2,
    World,
    arc,
    portable,
)
from stunecs.forces.gravitation import tree_field
from stunecs.testing import drag_mouse, hold
from stunecs.tools import catalogue

FOLDER = Path(__file__).with_name("recorded")
HASHES = FOLDER / "hashes.json"


def play_siege(world, dice):
    for _ in range(3):
        drag_mouse(world, (0, 0), (dice.uniform(-2.2, -1.8), dice.uniform(-1.1, -0.8)))
        world.run(seconds=4)


def play_pinball(world, dice):
    world.run(seconds=0.5)
    hold(world, "space", seconds=1)
    for _ in range(16):
        hold(world, dice.choice(["left", "right"]), seconds=dice.uniform(0.1, 0.6))


def play_billiards(world, dice):
    for target in [(0.6, 0.002), (dice.uniform(-1, 1), 0.3)]:
        world.input.move_mouse(target)
        hold(world, "mouse_left", seconds=1.2)
        world.run(seconds=7)


def play_lander(world, dice):
    for _ in range(30):
        hold(world, dice.choice(["left", "right", "up"]), seconds=dice.uniform(0.1, 0.5))
    world.run(seconds=5)


def play_platformer(world, dice):
    hold(world, "enter", seconds=0)
    for _ in range(14):
        hold(world, "right", seconds=dice.uniform(0.1, 0.6))
        hold(world, "right", "space", seconds=dice.uniform(0.1, 0.6))


GAMES = {
    "siege": play_siege,
    "pinball": play_pinball,
    "billiards": play_billiards,
    "lander": play_lander,
    "platformer": play_platformer,
}


def pile():
    """300 bodies of every kind of shape, some of them jointed, poured into a bowl."""
    dice = random.Random(1)
    shapes = [
        Circle(0.3),
        Box(0.7, 0.4, angle=0.3),
        Capsule(0.8, 0.3),
        Polygon([*arc((0, 0), 0.4, 0.5, 5.5, segments=6), (0, 0)]),
    ]
    with World() as world:
        bowl = [(-9, 25), *arc((0, 5), 9, 3.3, 6.1, segments=24), (9, 25), (10, -5), (-10, -5)]
        world.spawn(Position(), Collider(Polygon(bowl)))
        last = None
        for i in range(300):
            place = Vec2(i % 12 - 5.5 + dice.uniform(-0.05, 0.05), i // 12)
            collider = Collider(dice.choice(shapes), restitution=dice.choice([0, 0.6]))
            body = world.spawn(Position(*place), Rotation(dice.uniform(-99, 99)), Mass(1), collider)
            if i % 12 == 1:
                world.spawn(HingeJoint(last, body))
            last = body
        world.run(seconds=5)
        bodies = world.arrays(Mass)
        return [bodies.position.copy(), bodies.angle.copy(), bodies.velocity.copy()]


def numbers(count):
    dice = random.Random(2)
    return np.array([dice.uniform(-1, 1) for _ in range(count)])


def gravitation():
    return tree_field(numbers(1000).reshape(-1, 2), numbers(500) + 2, 0.01)


def functions():
    values = np.ldexp(numbers(4000), np.arange(4000, dtype=np.int32) % 90 - 20)
    return [
        *(function(values) for function in (portable.sin, portable.cos, portable.exp)),
        portable.atan2(values, numbers(4000)[::-1]),
    ]


COMPUTATIONS = {"pile": pile, "gravitation": gravitation, "functions": functions}


def hash_of(name):
    return hashlib.sha256(b"".join(array.tobytes() for array in COMPUTATIONS[name]())).hexdigest()


def record():
    FOLDER.mkdir(exist_ok=True)
    for name, play in GAMES.items():
        with catalogue.builder(name)() as world, world.record_input(FOLDER / f"{name}.replay"):
            play(world, random.Random(1))
            print(name, "played", *sorted(set(world.audio.played)))
    HASHES.write_text(json.dumps({name: hash_of(name) for name in COMPUTATIONS}, indent=2) + "\n")


if __name__ == "__main__":
    record()
