"""The holes. The field is 32 m by 20 m, with the origin in the middle."""

from typing import NamedTuple

from stunecs import Vec2


class Orb(NamedTuple):
    """A planet, a sun that burns the ball, or with negative gravity a pulsar that repels it."""

    x: float
    y: float
    radius: float
    surface_gravity: float
    color: tuple[int, int, int]
    burns: bool = False


class Hole(NamedTuple):
    name: str
    hint: str
    par: int
    tee: Vec2
    cup: Vec2
    orbs: tuple[Orb, ...]


OCEAN, RUST, MOSS = (70, 150, 230), (222, 120, 84), (96, 190, 130)
SAND, PLUM, ICE = (224, 190, 120), (170, 120, 220), (170, 205, 220)
FIRE, VIOLET = (255, 180, 60), (255, 110, 220)

HOLES = (
    Hole(
        "First bend",
        "Press anywhere, pull back and let go. Or aim with the arrows, and strike with Space.",
        2,
        Vec2(-11, -1),
        Vec2(10, -1),
        (Orb(0, -1.5, 2.4, 9, OCEAN),),
    ),
    Hole(
        "Slalom",
        "If you land on a planet, you play on from there.",
        2,
        Vec2(-13, -3),
        Vec2(13, 3),
        (Orb(-5, -1.5, 2, 11, RUST), Orb(5, 1.5, 2, 11, MOSS)),
    ),
    Hole(
        "Too hot to touch",
        "A ball that burns or gets lost costs a stroke.",
        2,
        Vec2(-12, 4),
        Vec2(6.5, -3),
        (Orb(0, 0, 2.6, 13, FIRE, burns=True), Orb(-9, -5, 1.1, 9, ICE), Orb(11, 5, 1.4, 9, PLUM)),
    ),
    Hole(
        "Pushed away",
        "Pulsars push instead of pulling.",
        3,
        Vec2(-13, -5),
        Vec2(12, -5),
        (
            Orb(-2, -5, 1, -26, VIOLET, burns=True),
            Orb(1, 3.5, 2.2, 11, SAND),
            Orb(8.5, -5.5, 1.2, 7, OCEAN),
        ),
    ),
    Hole(
        "Twin suns",
        "Thread the needle, or go the long way round.",
        3,
        Vec2(-13, 5),
        Vec2(12.5, -4),
        (
            Orb(-1, 3.6, 1.8, 15, FIRE, burns=True),
            Orb(1, -3.6, 1.8, 15, (255, 120, 70), burns=True),
            Orb(-9, -4, 1.3, 9, MOSS),
            Orb(8.5, -2, 1.2, 8, ICE),
        ),
    ),
    Hole(
        "The dark side",
        "The cup hides behind the giant. Use the moons.",
        3,
        Vec2(-14, 0),
        Vec2(11.5, 0),
        (
            Orb(5.5, 0, 3.4, 8, PLUM),
            Orb(-8, 0.5, 1.3, 14, FIRE, burns=True),
            Orb(-3, 5.5, 1.1, 9, ICE),
            Orb(-2.5, -5, 1.4, 9, RUST),
            Orb(12, 6, 0.8, -24, VIOLET, burns=True),
        ),
    ),
)
