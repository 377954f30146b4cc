"""At each end of each slider, an experiment's table and graphs agree with the textbook."""

import math
import re

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from stunecs import Lab, Slider
from stunecs.play.recording import EnergyBars, Graph, Histogram
from stunecs.play.status import hud_texts
from stunecs.testing import click_on
from stunecs.tools import catalogue

# Each of these takes the sliders' values. It gives for how long to watch, and the function of time
# for each row of the table and for each curve that is not one of those.


def accelerate(force, mass, start, speed):
    a = force / mass
    arrival = max(np.roots([a / 2, speed, start - 700]))
    return arrival, {
        "position (m)": lambda t: start + speed * t + a * t**2 / 2,
        "speed (m/s)": lambda t: speed + a * t,
        "at 700 m after (s)": lambda t: arrival,
    }


def spring(k, mass, start, speed):
    rate, energy = math.sqrt(k / mass), (k * start**2 + mass * speed**2) / 2
    reach, phase = math.sqrt(2 * energy / k), math.atan2(start * rate, speed)
    return 1.6 * math.tau / rate, {
        "x (m)": lambda t: reach * np.sin(rate * t + phase),
        "v": lambda t: reach * rate * np.cos(rate * t + phase),
        "kinetic": lambda t: energy / 1000 * np.cos(rate * t + phase) ** 2,
        "spring": lambda t: energy / 1000 * np.sin(rate * t + phase) ** 2,
        "total": lambda t: energy / 1000,
        "amplitude (m)": lambda t: reach,
        "period (s)": lambda t: math.tau / rate,
    }


def galileo(g, heavy):
    return math.sqrt(100 / g), {
        "height (m)": lambda t: 50 - g * t**2 / 2,
        "g (m/s²)": lambda t: g,
        "landing (s)": lambda t: math.sqrt(100 / g),
    }


def charges(e, b):
    rate = 120 * math.atan(b / 120)  # qB/m, as a step of 1/60 s turns it: at most 0.09% less
    return 3, {
        "gold: qE/m (m/s²)": lambda t: e,
        "green: qE/m (m/s²)": lambda t: -e / 1.5,
        "gold: radius (m)": lambda t: 2 / b,
        "green: radius (m)": lambda t: 3 / b,
        "speed in B (m/s)": lambda t: 2,
        "vx": lambda t: 2 * np.cos(rate * t),
        "vy": lambda t: -2 * np.sin(rate * t),
    }


def rail(b):
    def change(t, state):
        current = b * 0.75 * state[1] / 2
        return state[1], 5 - b * current * 0.75 / 0.2, current**2 * 2

    state = solve_ivp(change, (0, 5), (0, 0, 0), rtol=1e-10, atol=1e-12, dense_output=True).sol
    arrival = brentq(lambda t: state(t)[0] - 1.15, 0, 5)
    return arrival, {
        "distance (m)": lambda t: state(t)[0],
        "speed (m/s)": lambda t: state(t)[1],
        "heat (J)": lambda t: state(t)[2],
        "heat in the rod (J)": lambda t: state(t)[2] / 4,
        "at the end after (s)": lambda t: arrival,
    }


def incline(degrees, static, kinetic):
    normal, pull = 19.6 * math.cos(math.radians(degrees)), 19.6 * math.sin(math.radians(degrees))
    friction = pull if pull <= max(static, kinetic) * normal else kinetic * normal
    a = (pull - friction) / 2
    return math.sqrt(6 / a) if a else 1.5, {
        "normal force (N)": lambda t: normal,
        "friction (N)": lambda t: friction,
        "speed (m/s)": lambda t: a * t,
        "heat (J)": lambda t: friction * a * t**2 / 2,
    }


def satellite(pace):
    period = math.tau * math.sqrt(6.371e6 / 9.8)

    def radii(t):  # by Kepler's equation, for an ellipse from 1.1 R to 2.4 R
        anomaly = mean = math.tau * t / (period * 1.75**1.5)
        for _ in range(40):
            anomaly = mean + 0.65 / 1.75 * np.sin(anomaly)
        return 1.75 - 0.65 * np.cos(anomaly)

    return 14_400, {
        "1 R: g (m/s²)": lambda t: 9.8,
        "2 R: g (m/s²)": lambda t: 9.8 / 4,
        "1 R: period (min)": lambda t: period / 60,
        "2 R: period (min)": lambda t: period / 60 * 2**1.5,
        "probe: distance (R)": radii,
        "probe: g (m/s²)": lambda t: 9.8 / radii(np.maximum(t - 10, 0)) ** 2,  # in mid-step
    }


def integrators(steps):
    h, turn = math.tau / steps, np.array([[0, 1], [-1, 0]])
    drift, kick = (lambda h: np.array([[1, h], [0, 1]])), (lambda h: np.array([[1, 0], [-h, 1]]))
    power = np.linalg.matrix_power
    matrices = {
        "euler": np.eye(2) + h * turn,
        "semi_implicit": drift(h) @ kick(h),
        "verlet": kick(h / 2) @ drift(h) @ kick(h / 2),
        "rk4": sum(power(h * turn, n) / math.factorial(n) for n in range(5)),
    }

    def error(matrix):
        start = np.diag([0.85, 0.6])
        return np.vectorize(
            lambda t: 100 * (((power(matrix, round(t / h)) @ start) ** 2).sum() / 1.0825 - 1)
        )

    return 3 * math.tau, {f"{name} (%)": error(matrix) for name, matrix in matrices.items()}


# With the error allowed, as a share of a quantity's greatest value. The table has five digits.
TEXTBOOK = {
    accelerate: 1e-4,
    spring: 1e-4,
    galileo: 1e-4,
    charges: 2e-3,
    rail: 1e-3,
    incline: 1e-3,
    satellite: 2e-4,
    integrators: 1e-4,
}
SLIDERS = {accelerate: 4, spring: 4, galileo: 2, charges: 2, incline: 3}
CASES = [
    pytest.param(
        formulas,
        number,
        end,
        when,
        id=f"{formulas.__name__}-{number}-{end}-{when}",
        marks=[] if (number, end, when) == (0, "high", "paused") else [pytest.mark.slow],
    )
    for formulas in TEXTBOOK
    for number in range(SLIDERS.get(formulas, 1))
    for end in ("low", "high")
    for when in ("running", "paused", "before R", "at the end")
]


def table(world):
    rows = (
        re.fullmatch(r"(.*?)((?: +[-+\d.e]+)+)", line) for line in hud_texts(world)[2].split("\n")
    )
    return {
        row[1]: [math.nan if c == "..." else float(c) for c in row[2].split()]
        for row in rows
        if row
    }


def press_r(world):
    world.input.tap("r")
    world.step()


def assert_agreement(world, expected, share, *, is_complete=True):
    times = Lab.of(world).recording.time
    assert (times[0], times[-1]) == (0, world.time)

    def assert_close(name, values, time):
        allowed = share * np.abs(expected[name](np.append(times, 0.5))).max() + 1e-6
        wrong = np.abs(np.subtract(values, expected[name](time))) > allowed
        assert not wrong.any(), (name, values, expected[name](time))

    rows = table(world)
    assert len(rows) >= 3
    for name, cells in rows.items():
        assert not (is_complete and np.isnan(cells).any()), name
        assert_close(name, cells, world.time)
    graphs = [one for one in world.processors if isinstance(one, Graph)]
    for graph in (one for one in graphs if not isinstance(one, EnergyBars)):
        assert graph.time[-1] == world.time
        for curve in [*graph.data][1:]:
            assert_close(curve if curve in expected else graph.title, graph[curve], graph.time)


@pytest.mark.parametrize(("formulas", "number", "end", "when"), CASES)
def test_the_table_and_the_graphs_agree_with_the_closed_form(formulas, number, end, when):
    with catalogue.builder(formulas.__name__)() as world:
        sliders = [slider for _, (slider,) in world.query(Slider)]
        assert len(sliders) == SLIDERS.get(formulas, 1)
        usual = [slider.value for slider in sliders]
        world.run(formulas(*usual)[0] + world.dt if when == "at the end" else 12 * world.dt)
        if when == "paused":
            click_on(world, "Pause")
        usual[number] = getattr(sliders[number], end)
        click_on(world, sliders[number].label, value=usual[number])
        seconds, expected = formulas(*usual)
        if when == "paused":
            assert_agreement(world, expected, TEXTBOOK[formulas], is_complete=False)
            click_on(world, "Play")
        if when == "before R":
            world.run(12 * world.dt)
            press_r(world)
            assert world.time == 0
        while world.enabled and world.time < seconds + world.dt:
            world.step()
        if world.enabled:
            click_on(world, "Pause")
        else:
            assert world.time == pytest.approx(seconds, rel=TEXTBOOK[formulas])
        assert_agreement(world, expected, TEXTBOOK[formulas])


@pytest.mark.slow
@pytest.mark.parametrize("when", ["running", "paused", "before R"])
@pytest.mark.parametrize("temperature", [0.1, 3.5])
def test_the_gas_takes_a_temperature_and_finds_maxwells_speeds(temperature, when):
    with catalogue.builder("gas")() as world:
        world.run(0.2)
        if when == "paused":
            click_on(world, "Pause")
        click_on(world, "Temperature", value=temperature)
        if when == "before R":
            world.run(0.2)
            press_r(world)
        assert table(world)["temperature"] == pytest.approx([temperature], abs=0.05)
        if when == "paused":
            click_on(world, "Play")
        world.run(10)
        [now], speeds = table(world).values()
        assert speeds == pytest.approx([math.sqrt(math.pi * now / 2)] * 2, rel=0.03)
        [bars] = [one for one in world.processors if isinstance(one, Histogram)]
        shares = np.cumsum(bars[bars.title].mean(axis=0) * np.diff(bars.edges))
        assert shares == pytest.approx(1 - np.exp(-(bars.edges[1:] ** 2) / (2 * now)), abs=0.04)


@pytest.mark.slow
@pytest.mark.parametrize("friction", [0, 0.2, 1])
def test_the_puck_swings_as_its_equation_of_motion_says(friction):
    def change(t, state):
        angle, speed = state
        normal = 9.8 * math.cos(angle) + speed**2 / 2
        return speed / 2, -9.8 * math.sin(angle) - friction * normal * math.tanh(speed / 1e-4)

    swing = solve_ivp(change, (0, 3), (-math.pi / 2, 0), "LSODA", rtol=1e-8, dense_output=True).sol
    with catalogue.builder("incline")() as world:
        click_on(world, "Kinetic friction", value=friction)
        click_on(world, "Half-pipe")
        world.run(3)
        data = Lab.of(world).recording
    angle, speed = swing(data.time)
    heat = 19.6 * 2 * np.cos(angle) - speed**2
    for column in ("simulated", "exact"):
        assert data[f"speed (m/s), {column}"] == pytest.approx(abs(speed), abs=0.02 * 6.3)
        assert data[f"heat (J), {column}"] == pytest.approx(heat, abs=0.02 * 39.2)
    for row in ("normal force (N)", "friction (N)"):
        gaps = data[f"{row}, simulated"][1:] - data[f"{row}, exact"][1:]
        assert np.percentile(abs(gaps), 98) < 0.02 * 3 * 19.6
