"""Each experiment is played headless, and the figures are read off what it prints."""

import math
import re

import pytest

from stunecs import EnergyAccount, Mass, Position, Slider, Text, Velocity, World
from stunecs.games import charges, galaxy, galileo, incline, integrators, rail, satellite, spring
from stunecs.play.status import hud_texts
from stunecs.testing import assert_conserved, assert_trajectory, click_on, wait_for
from stunecs.tools import catalogue
from stunecs.tools.cli import main


@pytest.fixture
def play(capsys):
    def rows_of(name):
        assert main(["play", name, "--headless"]) == 0
        *lines, ending = capsys.readouterr().out.splitlines()
        assert ending.startswith("Outcome:")
        rows = [re.fullmatch(r"(\S.*?)((?: {2,}[-\d.e]+)+)", line) for line in lines]
        return {row[1]: [float(cell) for cell in row[2].split()] for row in rows if row}

    return rows_of


def test_accelerate_passes_700_m_at_6_s(play):
    rows = play("accelerate")
    assert rows["at 700 m after (s)"] == [6, 6]
    assert rows["speed (m/s)"] == [175, 175]


def test_spring_has_the_textbook_period_and_amplitude(play):
    rows = play("spring")
    assert rows["period (s)"] == pytest.approx([math.tau] * 2, rel=1e-4)
    assert rows["amplitude (m)"] == pytest.approx([200] * 2, rel=1e-4)


def test_spring_goes_on_measuring_after_its_first_swing():
    with spring.build() as world:
        world.run(20)
        [(_, (swing,))] = world.query(spring.Swing)
        assert (swing.crossings, swing.period) == (7, pytest.approx(math.tau, rel=1e-4))


def test_rail_has_the_textbook_speed_and_heat_at_the_end(play):
    rows = play("rail")
    assert rows["at the end after (s)"] == [0.75484, 0.75484]
    assert rows["speed (m/s)"] == [2.7392, 2.7392]
    assert rows["heat (J)"] == pytest.approx([0.4, 0.4], abs=0.001)
    assert rows["heat in the rod (J)"] == pytest.approx([0.1, 0.1], abs=0.001)


def test_incline_slides_as_the_textbook_says(play):
    rows, slope = play("incline"), math.radians(30)
    normal = 19.6 * math.cos(slope)
    speed = math.sqrt(3 * (19.6 * math.sin(slope) - 0.2 * normal))
    assert rows["normal force (N)"] == pytest.approx([normal] * 2, rel=1e-3)
    assert rows["friction (N)"] == pytest.approx([0.2 * normal] * 2, rel=1e-3)
    assert rows["speed (m/s)"] == pytest.approx([speed] * 2, rel=0.01)
    assert rows["heat (J)"] == pytest.approx([0.6 * normal] * 2, rel=0.02)


@pytest.mark.parametrize(("degrees", "outcome"), [(16, "friction holds"), (17, "slid 3 m")])
def test_the_block_starts_once_the_slope_passes_static_friction(degrees, outcome):
    with incline.build() as world:
        click_on(world, incline.ANGLE, value=degrees)
        wait_for(world, lambda world: world.outcome, limit=10)
        assert world.outcome.startswith(outcome)


def test_the_half_pipe_turns_all_that_the_puck_falls_into_heat():
    with incline.build() as world:
        click_on(world, "Half-pipe")
        wait_for(world, lambda world: world.outcome, limit=30)
        [(_, (place, _))] = world.query(Position, Mass)
        assert EnergyAccount.of(world).heat["friction"] == pytest.approx(
            19.6 * (2 - place.y), 0.005
        )
        lines = [line for _, (text,) in world.query(Text) for line in text.text.splitlines()]
    rows = [line.split()[-2:] for line in lines if re.match(r".*\((N|J|m/s)\) ", line)]
    assert len(rows) == 4
    for simulated, exact in rows:
        assert float(simulated) == pytest.approx(float(exact), rel=0.01)


def test_the_rod_is_at_2_70_m_s_in_its_last_step_on_the_rails():
    with rail.build() as world:
        click_on(world, "Accurate steps (RK4)")
        world.run(44 / 60)
        assert world.outcome is None
        assert rail.speed(world) == pytest.approx(2.6985, abs=5e-5)


def test_the_forces_on_the_rod_add_up_to_the_reduced_formula():
    def exact(t):
        speed = 50 / 9 * (1 - math.exp(-0.9 * t))
        return speed * math.sqrt(3) / 2, -speed / 2

    with World(integrator="rk4") as world:
        rod = rail.add_rod(world, 0.8)
        assert_trajectory(world, rod, exact, seconds=0.75, within=1e-6, of=Velocity)


def test_galileo_ends_on_the_ground_at_the_exact_time(play):
    rows = play("galileo")
    assert rows["landing (s)"] == pytest.approx([math.sqrt(100 / 9.8)] * 3, abs=1e-4)
    assert rows["height (m)"] == [0, 0, 0]


def test_galileos_balls_stay_level():
    with galileo.build() as world:
        [(_, (light, _)), (_, (heavy, _))] = world.query(Position, Mass)
        assert_conserved(world, lambda _: light.y - heavy.y, seconds=3, within=1e-12)


def test_satellite_feels_a_quarter_of_g_at_twice_the_radius(play):
    rows = play("satellite")
    assert rows["1 R: g (m/s²)"] == pytest.approx([9.8] * 2, rel=1e-4)
    assert rows["2 R: g (m/s²)"] == pytest.approx([9.8 / 4] * 2, rel=1e-4)
    assert rows["1 R: period (min)"] == pytest.approx([84.43] * 2, rel=1e-4)
    assert rows["2 R: period (min)"] == pytest.approx([84.43 * 2**1.5] * 2, rel=1e-4)


@pytest.mark.parametrize("presses", [2, 25])
def test_a_slowed_probe_stops_at_the_earths_surface(presses):
    with satellite.build() as world:
        world.run(5000)
        for _ in range(2 + presses):
            click_on(world, "Slow the probe by 2%")
        world.run(20_000)
        assert world.outcome == "the probe has hit the Earth"
        probe = world.get(world.single_entity(satellite.Probe), Position)
        assert probe.length == pytest.approx(6.371e6, rel=1e-5)


def test_charges_follow_the_fields_and_do_not_fall(play):
    rows = play("charges")
    assert rows["gold: qE/m (m/s²)"] == [0.3, 0.3]
    assert rows["green: qE/m (m/s²)"] == [-0.2, -0.2]
    assert rows["gold: radius (m)"] == pytest.approx([1, 1], rel=1e-3)
    assert rows["green: radius (m)"] == pytest.approx([1.5, 1.5], rel=1e-3)


@pytest.mark.parametrize(
    ("field", "words", "positive_plate"),
    [
        (0.2, "E = 0.2 V/m, upward", [-3]),
        (-0.2, "E = 0.2 V/m, downward", [3]),
        (0, "E = 0 V/m", []),
    ],
)
def test_charges_says_which_way_the_field_points(field, words, positive_plate):
    with charges.build() as world:
        click_on(world, "E (V/m)", value=field)
        labels = [(text.text, place.y) for _, (text, place) in world.query(Text, Position)]
    assert words in dict(labels)
    assert [y for text, y in labels if text == "+"] == positive_plate


def test_integrators_lists_the_errors_of_a_steady_push():
    with integrators.build() as world:
        click_on(world, "Steady push")
        world.run(seconds=2)
        text = "\n".join(hud_texts(world))
        ends = [place.x for _, (place, _) in world.query(Position, integrators.Follower)]
    rows = [
        [float(x) for x in row.split()] for row in re.findall(r"^\d+ x \S+ s (.*)$", text, re.M)
    ]
    euler, semi_implicit, verlet, rk4, exact = zip(*rows, strict=True)
    assert euler == (0.2, 0.48, 0.84, 1.28, 1.8, 0.02, 0.552, 0.948, 1.424, 1.98)
    assert (semi_implicit[4], semi_implicit[9]) == (2.2, 2.02)
    assert verlet == rk4 == exact
    assert ends == pytest.approx([1.8, 2.2, 2, 2])


def test_a_spring_that_starts_slack_and_still_stays_so():
    with spring.build() as world:
        click_on(world, "Start speed (m/s)", value=0)
        assert world.outcome == "it stays at rest"


def test_galaxy_keeps_its_energy_and_momentum():
    with galaxy.build() as world:
        assert len(world.arrays(Mass)) >= 10_000
        energy = world.energy().total
        assert_conserved(world, lambda world: world.momentum(), seconds=3)
        assert world.energy().total == pytest.approx(energy, rel=0.01)


def test_every_experiment_has_a_control():
    for name, summary in catalogue.games().items():
        if summary.startswith("Experiment"):
            with catalogue.builder(name)() as world:
                assert world.query(Slider), name
