"""The readouts. A figure is green while it is safe for landing."""

import math
from dataclasses import dataclass

from stunecs import Bar, Hint, OnScreen, Style, Text, Velocity, World

from .planet import GOLD, wind
from .ship import FULL_TANK, SAFE_DRIFT, SAFE_FALL, SAFE_TILT, Lander, tilt_of

PALE, GOOD, BAD = "#f3e9e1", "#7df0a8", "#ff7b6b"
GAUGE = 150
RESERVE = FULL_TANK / 5


@dataclass
class Cockpit:
    """The entities that show the lander's state."""

    gauge: int
    fuel: int
    fall: int
    drift: int
    tilt: int
    wind: int


def add_cockpit(world: World) -> Cockpit:
    tank = Bar(high=FULL_TANK, color=GOLD, width=GAUGE, height=12)
    gauge = world.spawn(tank, OnScreen("top-left"), Style(fill="#fff3"))
    fuel, fall, drift, tilt = world.spawn_many(Text(size=16, font="mono", offset=(0, -18)), count=4)
    windsock = world.spawn(Text(anchor="top-right", size=16, color=PALE, font="mono"))
    goal = "Touch down with every figure green"
    hint = Hint(f"↑ thrust    ← → turn    {goal}", touch=goal)
    world.spawn(hint, Text(anchor="bottom", size=14))
    return Cockpit(gauge, fuel, fall, drift, tilt, windsock)


def show_state(world: World, dt: float) -> None:
    breeze = wind(world.time)
    for ship, (lander, velocity, cockpit) in world.query(Lander, Velocity, Cockpit):
        tilt = tilt_of(world, ship)
        for entity, words, safe in [
            (cockpit.fuel, f"fuel  {lander.fuel:5.0f} kg", lander.fuel > RESERVE),
            (cockpit.fall, f"fall  {-velocity.y:5.1f} m/s", -velocity.y <= SAFE_FALL),
            (cockpit.drift, f"drift {velocity.x:5.1f} m/s", abs(velocity.x) <= SAFE_DRIFT),
            (cockpit.tilt, f"tilt  {math.degrees(tilt):5.0f}°", tilt <= SAFE_TILT),
        ]:
            text = world.get(entity, Text)
            text.text, text.color = words, GOOD if safe else BAD
        world.get(cockpit.wind, Text).text = f"wind {abs(breeze):.1f} m/s {'←→'[breeze > 0]}"
        world.get(cockpit.gauge, Bar).value = lander.fuel


def warn_of_low_fuel(world: World) -> None:
    if any(0 < lander.fuel <= RESERVE for _, (lander,) in world.query(Lander)):
        world.audio.play("warning", volume=0.5)
