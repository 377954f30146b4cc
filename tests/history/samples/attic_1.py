"""The game of attic_1.save: what release 0.3.0 added to format 1.

attributes_1.save is of release 0.2.0: an empty world with `nearest`, `blast` and `score` set on it.
"""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from stunecs import Script, Slider, World


class Rules:
    speed = 1.0


class Tuning:
    def __init__(self):
        self.wind = 1.0


tuning = Tuning()


def beat(world):
    world._beats += 1


def options(world):
    world.spawn(Slider("Speed", 0, 9, of=(Rules, "speed")))
    world.spawn(Slider("Wind", 0, 9, of=(tuning, "wind")))


def build():
    world, steps, heard = World(), 0, []
    world._beats, Rules.speed, tuning.wind = 0, 1.0, 1.0

    def count(world, dt):
        nonlocal steps
        world.counted = (steps := steps + 1), len(heard)

    world.add_processor(count)
    world.on(str, lambda world, word: heard.append(word))
    return world


def play(world):
    world.scenes.switch(options)
    world.spawn(Script(loop=True).wait(0.11).call(beat))
    world.grid = np.arange(6.0).reshape(2, 3)
    world.column = world.grid[:, 1]
    world.found = datetime(2026, 7, 1, 12, tzinfo=ZoneInfo("Europe/Berlin"))
    Rules.speed, tuning.wind, tuning.note = 2.0, 3.0, "gusty"
    world.emit("hello")
    world.run(seconds=1)
