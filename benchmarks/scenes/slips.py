"""Mistakes that a beginner makes. The right answer to each is an exception."""

import cmath
import math
from functools import wraps

from ..engines import Body
from .scene import Outcome, Scenes

SCENES = Scenes()


def _slip(title):
    """Lists a scene in which `slip(engine, ball)` is made with a ball that touches another."""

    def enlist(slip):
        @wraps(slip)
        def play(kind):
            engine = kind()
            ball, neighbour = engine.add(Body(5, 0, 1)), engine.add(Body(5.99, 0, 1))
            try:
                slip(engine, ball)
                for _ in range(10):
                    engine.step()
            except Exception as error:
                return Outcome(f"`{type(error).__name__}`", True)
            spread = not cmath.isfinite(engine.position(neighbour))
            return Outcome("silent, NaN spreads" if spread else "silent", False)

        return SCENES.add(title, "an exception")(play)

    return enlist


@_slip("a body with a NaN velocity")
def nan(engine, ball):
    engine.add(Body(6.98, 0, 1, velocity=math.nan))


@_slip("a mass set to zero")
def zero_mass(engine, ball):
    engine.set_mass(ball, 0)


@_slip("a negative mass")
def negative_mass(engine, ball):
    engine.set_mass(ball, -1)


@_slip("a polygon that crosses itself")
def crossed_polygon(engine, ball):
    engine.add_polygon([(0, 0), (2, 1), (2, 0), (0, 2)])


@_slip("setting the mass of a removed body")
def removed_body(engine, ball):
    engine.remove(ball)
    engine.set_mass(ball, 2)
