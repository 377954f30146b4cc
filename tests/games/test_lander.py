import math

import numpy as np
import pytest

from stunecs import Mass, Position, Rotation, Velocity
from stunecs.games import lander
from stunecs.games.lander import cockpit, planet
from stunecs.games.lander.ship import BURN, THRUST
from stunecs.testing import hold as hold_for
from stunecs.view.fixed_timestep import report


@pytest.fixture
def world():
    with lander.build() as world:
        yield world


def ship_of(world):
    return world.query(lander.Lander)[0][0]


def hold(world, key, down):
    (world.input.press if down else world.input.release)(key)


def fly_to(world, pad_x, pad_y, fall=1.5):
    """Keys only: lean toward the pad, and come down once over it."""
    ship = ship_of(world)
    while world.outcome is None and world.time < 90:
        (x, y), (vx, vy) = world.get(ship, Position), world.get(ship, Velocity)
        wanted_vx = np.clip(0.45 * (pad_x - x), -7, 7)
        lean = np.clip(0.2 * (vx - wanted_vx), -0.5, 0.5) * (1 if y - pad_y > 3 else 0.3)
        error = lean - world.get(ship, Rotation).angle
        hold(world, "left", error > 0.04)
        hold(world, "right", error < -0.04)
        over_pad = abs(pad_x - x) < 2
        hold(world, "up", vy < (-fall - 0.3 * (y - pad_y - 1.8) if over_pad else 0.5 * (36 - y)))
        world.step()


@pytest.mark.parametrize(("left", "right", "height", "multiplier"), lander.PADS)
def test_every_pad_can_be_won_with_the_keys(world, left, right, height, multiplier):
    state = world.get(ship_of(world), lander.Lander)
    fly_to(world, (left + right) / 2, height)
    assert world.outcome == "won"
    assert f"Landed! {multiplier * round(100 + state.fuel)} points" in report(world)
    assert {"engine", "won"} <= set(world.audio.played)


def test_coming_down_too_fast_loses(world):
    fly_to(world, 0, 6, fall=6)
    assert world.outcome == "lost"
    assert "too fast" in report(world)


def test_burning_fuel_lightens_the_ship_as_the_rocket_equation_says(world, monkeypatch):
    monkeypatch.setattr(planet, "AIR_DRAG", 0)
    ship = ship_of(world)
    world.get(ship, Velocity).y = 0
    world.input.press("up")
    world.run(seconds=3)
    mass = 1000 - 3 * BURN
    gain = THRUST / BURN * math.log(1000 / mass) - 3 * lander.GRAVITY
    assert world.get(ship, Mass).value == pytest.approx(mass)
    assert world.get(ship, Velocity).y == pytest.approx(gain, rel=1e-3)


def test_an_empty_tank_gives_no_thrust(world):
    world.get(ship_of(world), lander.Lander).fuel = 1
    world.input.press("up")
    world.run(seconds=10)
    assert world.outcome == "lost"
    assert "fuel      0 kg" in report(world)


def test_a_gamepad_pauses_resumes_and_flies_again(world):
    world.run(seconds=0.5)
    entities = len(world.query(Position))
    hold_for(world, "pad_start", seconds=0)
    paused_at = tuple(world.get(ship_of(world), Position))
    world.run(seconds=1)
    assert world.get(ship_of(world), Position) == paused_at
    hold_for(world, "pad_b", seconds=0)
    world.run(seconds=12)
    assert world.outcome == "lost"
    hold_for(world, "pad_a", seconds=0)
    assert (world.outcome, len(world.query(Position))) == (None, entities)


def test_it_plays_in_a_real_window(play):
    player = play("-m", "stunecs", "play", "lander")

    def gauge():
        return (player.pixels()[22, :200] == (0xFF, 0xC8, 0x57)).all(axis=1).sum()

    player.until(lambda: gauge() >= cockpit.GAUGE - 2)  # its ends are round
    player.xdotool("key", "r", "keydown", "Up")
    player.until(lambda: gauge() < cockpit.GAUGE - 5)
    player.xdotool("keyup", "Up", "key", "r")
    player.until(lambda: gauge() >= cockpit.GAUGE - 2)
    for key in ("Escape", "Up", "Return"):  # Quit is last in the pause menu
        player.xdotool("sleep", 0.5, "key", key)
    assert player.exit_status() == 0
