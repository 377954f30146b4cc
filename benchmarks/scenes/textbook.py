"""Scenes whose answers follow from mechanics."""

import cmath
import math
from itertools import pairwise

import numpy as np

from ..engines import DT, Body, G
from ..piles import pile, pyramid
from .scene import Outcome, Scenes

SCENES = Scenes()

_SLOPE = math.radians(30)
_LINKS = [1] * 19 + [100]
"""The masses along a chain."""


def _run(engine, seconds):
    for _ in range(round(seconds / DT)):
        engine.step()


def _watch(engine, seconds, measure):
    """`measure()` after each step."""
    return [(engine.step(), measure())[1] for _ in range(round(seconds / DT))]


def _floor(**material):
    return Body(0, -0.5, 400, 1, mass=0, **material)


def _ratios(values, tolerance):
    """Measured over expected, for several runs."""
    low, high = f"{min(values):.3f}", f"{max(values):.3f}"
    text = low if low == high else f"{low} to {high}"
    return Outcome(text, all(abs(value - 1) <= tolerance for value in values))


def _rebound(kind, drop, restitution, bounces):
    """How high a ball flies after that many bounces. 0 if it comes to rest first."""
    engine = kind()
    engine.add(_floor(restitution=restitution))
    ball = engine.add(Body(0, drop + 0.25, 0.5, restitution=restitution))
    a = b = c = drop
    for _ in range(round(10 * bounces / DT)):
        engine.step()
        a, b, c = b, c, engine.position(ball).imag - 0.25
        if a < b >= c and b > 0.01 and not (bounces := bounces - 1):
            return b - (c - a) ** 2 / (8 * (a - 2 * b + c))  # the top of their parabola
    return 0.0


@SCENES.add("an elastic ball dropped 1.9 to 2.1 m: peak after 100 bounces / drop", "0.99 to 1.01")
def bounces(kind):
    drops = np.linspace(1.9, 2.1, 21)
    return _ratios([_rebound(kind, drop, 1, 100) / drop for drop in drops], 0.01)


@SCENES.add("restitution e of 0.3 to 0.95: first peak / (e² drop)", "0.98 to 1.02")
def rebound(kind):
    runs = [(drop, e) for drop in (1.9, 2.0, 2.1) for e in (0.3, 0.5, 0.7, 0.95)]
    return _ratios([_rebound(kind, drop, e, 1) / (e * e * drop) for drop, e in runs], 0.02)


def _cradle(kind, gap, speed):
    engine, elastic = kind(gravity=0), {"restitution": 1, "friction": 0}
    engine.add(Body(-0.55, 0, 0.5, velocity=speed, **elastic))
    balls = [engine.add(Body(i * (0.5 + gap), 0, 0.5, **elastic)) for i in range(4)]
    _run(engine, 1)
    return engine.velocity(balls[-1]).real / speed


@SCENES.add(
    "a cradle of 5 struck at 0.2 to 2 m/s: the last ball's least share of the speed when they "
    "touch / are 1 mm apart / overlap by 1 mm",
    "at least 99%",
)
def cradle(kind):
    shares = [min(_cradle(kind, gap, v) for v in (0.2, 0.7, 2)) for gap in (0, 0.001, -0.001)]
    return Outcome(" / ".join(f"{100 * share:.0f}" for share in shares) + "%", min(shares) >= 0.99)


@SCENES.add("200 elastic balls in a box for 60 s: energy kept", "0.99 to 1.01, none escape")
def gas(kind):
    engine, elastic = kind(gravity=0), {"restitution": 1, "friction": 0}
    for side in (-5.5, 5.5):
        engine.add(Body(side, 0, 1, 12, mass=0, **elastic))
        engine.add(Body(0, side, 12, 1, mass=0, **elastic))
    velocities = np.random.default_rng(1).normal(0, 3, (200, 2)) @ (1, 1j)
    balls = [
        engine.add(Body(i % 15 * 0.6 - 4.2, i // 15 * 0.6 - 4.2, 0.2, velocity=v, **elastic))
        for i, v in enumerate(velocities.tolist())
    ]
    _run(engine, 60)
    energy = sum(abs(engine.velocity(ball)) ** 2 for ball in balls)
    kept = _ratios([energy / sum(abs(velocities) ** 2)], 0.01)
    escaped = sum(max(abs(p.real), abs(p.imag)) > 5 for p in map(engine.position, balls))
    return Outcome(f"{kept.text}, {escaped} escape", False) if escaped else kept


def _shoot(kind, speed, start):
    """Whether the ball tunnels, and its speed in flight."""
    engine = kind(gravity=0)
    engine.add(Body(0, 0, 0.02, 4, mass=0))
    ball = engine.add(Body(-1 - (1 + start) * speed * DT, 0, 0.1, velocity=speed))
    engine.step()
    flying = abs(engine.velocity(ball))
    _run(engine, 0.5)
    return engine.position(ball).real > 0, flying


@SCENES.add(
    "a 10 cm ball shot at a 2 cm wall at 10 / 100 / 1,000 m/s: share that tunnels",
    "none, at full speed",
)
def bullets(kind):
    shots = np.array([[_shoot(kind, v, i / 25) for i in range(25)] for v in (10, 100, 1000)])
    shares, fastest = shots[..., 0].mean(axis=1), shots[..., 1].max()
    text = " / ".join(f"{100 * share:.0f}" for share in shares) + "%"
    if fastest < 999:
        return Outcome(f"{text}, capped at {fastest:.0f} m/s", False)
    return Outcome(text, not shares.any())


def _stack(kind, bodies):
    """How far the last body has drifted and sagged after 30 s, in millimetres."""
    engine = kind()
    *_, top = map(engine.add, bodies)
    _run(engine, 30)
    moved = 1000 * (engine.position(top) - complex(*bodies[-1][:2]))
    return abs(moved.real), -moved.imag


def _column(count):
    """Not quite plumb, since perfect symmetry would keep any column up."""
    boxes = [Body(0.001 * (i % 2), i + 0.5, 1, 1, friction=0.6) for i in range(count)]
    return [_floor(friction=0.6), *boxes]


def _steady(drift, sag):
    return Outcome(f"{drift:.0f}, {sag:.0f} mm", drift < 10 and sag < 35)


@SCENES.add("a column of 10 unit boxes for 30 s: the top's drift and sag", "under 10, 35 mm")
def column(kind):
    return _steady(*_stack(kind, _column(10)))


@SCENES.add("a column of 20", "stands")
def tall_column(kind):
    stands = _stack(kind, _column(20))[1] < 500
    return Outcome("stands" if stands else "falls", stands)


@SCENES.add("a pyramid of 20 rows for 30 s: the top's drift and sag", "under 10, 35 mm")
def big_pyramid(kind):
    return _steady(*_stack(kind, pyramid(20)))


@SCENES.add("a 100 kg box on a 1 kg box for 10 s: how far it sinks", "under 40 mm")
def heavy_on_light(kind):
    engine = kind()
    *_, heavy = map(engine.add, [_floor(), Body(0, 0.5, 1, 1), Body(0, 1.5, 1, 1, mass=100)])
    sunk = 1000 * (1.5 - min(_watch(engine, 10, lambda: engine.position(heavy).imag)))
    return Outcome("to the floor" if sunk > 900 else f"{max(sunk, 0):.0f} mm", sunk < 40)


def _snags(kind, height, start):
    engine = kind()
    for i in range(100):
        engine.add(Body(i, -0.5, 1, 1, mass=0, friction=0))
    slider = engine.add(Body(start, 0.25, 0.5, height, friction=0, velocity=5))
    _run(engine, 18)
    return engine.velocity(slider).real < 0.99 * 5


@SCENES.add(
    "a frictionless ball, and a box, at 5 m/s over 100 flush boxes: runs of 20 that lose 1% of it",
    "0 and 0",
)
def seams(kind):
    ball, box = (sum(_snags(kind, height, i / 20) for i in range(20)) for height in (None, 0.5))
    return Outcome(f"{ball} and {box}", ball == box == 0)


def _on_slope(kind, height, friction):
    engine, up = kind(), cmath.rect(0.5, math.pi / 2 - _SLOPE)
    engine.add(Body(-up.real, -up.imag, 400, 1, mass=0, friction=friction, angle=-_SLOPE))
    return engine, engine.add(Body(up.real, up.imag, 1, height, friction=friction, angle=-_SLOPE))


@SCENES.add("a block on 30° with friction 0.7: creep in 10 s", "under 1 mm")
def creep(kind):
    engine, block = _on_slope(kind, 1, 0.7)
    start = engine.position(block)
    _run(engine, 10)
    crept = 1000 * abs(((engine.position(block) - start) * cmath.rect(1, _SLOPE)).real)
    return Outcome(f"{crept:.2f} mm", crept < 1)


@SCENES.add("a sliding block and a rolling disc on 30°: acceleration / theory", "0.995 to 1.005")
def slope(kind):
    sliding, rolling = math.sin(_SLOPE) - 0.3 * math.cos(_SLOPE), 2 / 3 * math.sin(_SLOPE)
    ratios = []
    for height, friction, theory in ((1, 0.3, sliding), (None, 0.6, rolling)):
        engine, body = _on_slope(kind, height, friction)
        _run(engine, 5)
        ratios.append(abs(engine.velocity(body)) / 5 / (G * theory))
    return _ratios(ratios, 0.005)


def _hook(engine):
    """Something immovable and out of the way, to hinge things to."""
    return engine.add(Body(0, 5, 0.1, mass=0))


@SCENES.add("a 1 m pendulum from 60° for 60 s: energy kept", "0.98 to 1.02")
def pendulum(kind):
    engine = kind()
    bob = engine.add(Body(math.sin(math.pi / 3), -0.5, 0.1))
    engine.hinge(_hook(engine), bob, 0j)
    _run(engine, 57)
    return _ratios([(1 + max(_watch(engine, 3, lambda: engine.position(bob).imag))) / 0.5], 0.02)


def _stretch(engine, length):
    stretch = max(_watch(engine, 10, length)) / 10 - 1
    return Outcome("comes apart" if stretch > 1 else f"{stretch:.1%}", stretch < 0.1)


@SCENES.add(
    "20 balls on rods of 0.5 m, each 1 kg but the last of 100, let go level: worst stretch",
    "under 10%",
)
def rods(kind):
    engine = kind()
    balls = [engine.add(Body(0.5 * i, 0, 0.2, mass=mass)) for i, mass in enumerate([0, *_LINKS])]
    for a, b in pairwise(balls):
        engine.rod(a, b)
    return _stretch(engine, lambda: abs(np.diff([*map(engine.position, balls)])).sum())


@SCENES.add("the same as hinged bars", "under 10%")
def hinges(kind):
    engine = kind()
    bars = [engine.add(Body(0.5 * i + 0.25, 0, 0.5, 0.1, mass)) for i, mass in enumerate(_LINKS)]
    for i, (a, b) in enumerate(pairwise([_hook(engine), *bars])):
        engine.hinge(a, b, 0.5 * i)

    def length():
        middles = np.array([*map(engine.position, bars)])
        halves = 0.25 * np.exp(1j * np.array([*map(engine.angle, bars)]))
        return 10 + abs(middles - halves - np.append(0, (middles + halves)[:-1])).sum()

    return _stretch(engine, length)


@SCENES.add("a pile of 200 balls, restored in mid-fall and run for 600 more steps", "bit-identical")
def restore(kind):
    engine = kind()
    balls = [*map(engine.add, pile(200))][-200:]
    _run(engine, 0.3)
    if not (go_back := engine.bookmark(balls)):
        return Outcome("has no snapshots", False)

    def end(balls):
        _run(engine, 10)
        return np.array([engine.position(ball) for ball in balls])

    off = 1000 * abs(end(balls) - end(go_back())).max()
    return Outcome(f"{off:.3g} mm off" if off else "bit-identical", not off)
