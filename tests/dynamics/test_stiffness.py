"""Forces that are too stiff for a whole step, on bodies that touch nothing."""

import math

import numpy as np
import pytest
from scipy.linalg import expm

from stunecs import (
    AngularVelocity,
    Attractor,
    Component,
    Drag,
    ForceProcessor,
    IgnoreGravity,
    Inertia,
    Mass,
    MutualGravity,
    Position,
    Rotation,
    SimulationError,
    Spring,
    SpringTo,
    Velocity,
    World,
    length,
    normalized,
)

STABLE = ["semi_implicit", "verlet", "rk4"]
stable = pytest.mark.parametrize("name", STABLE)
pytestmark = pytest.mark.kernels


class Held(Component):
    pass


def watched(world, measure):
    """The list that gets `measure(bodies)` at each state that a force is called for."""
    seen = []
    world.add_force(lambda bodies: seen.append(measure(bodies)) or (0, 0))
    return seen


def tie(world, kind, mass, k, stretch):
    """An oscillator of this mass and stiffness. Returns a function for its stretch and its rate."""
    if kind in ("Spring", "pair"):
        a, b = (world.spawn(Position(x, 0), Mass(2 * mass)) for x in (0, 1 + stretch))
        if kind == "Spring":
            world.spawn(Spring(a, b, k, length=1))
        else:

            def bond(bodies):
                near = bodies.pairs(within=5)
                return near.total(k * (near.distance - 1) * normalized(near.offset))

            world.add_force(bond)
    else:
        a, b = world.spawn(Velocity()), world.spawn(Position(1 + stretch, 0), Mass(mass))
        if kind == "SpringTo":
            world.add(b, SpringTo((0, 0), k, length=1))
        else:
            world.add_force(lambda bodies: -k * (bodies.position - (1, 0)))
    return lambda: [
        world.get(b, part).x - world.get(a, part).x - rest
        for part, rest in ((Position, 1), (Velocity, 0))
    ]


def drawn(seed):
    """A mass and a stiffness, each from twelve orders of magnitude."""
    return 10 ** np.random.default_rng(seed).uniform(-6, 6, 2)


def refusal(world, names):
    """Take a step. True if it was refused, by name and with nothing moved."""
    before = world.arrays(Mass).position.copy(), world.arrays(Mass).velocity.copy(), world.time
    try:
        world.step()
    except SimulationError as error:
        message = str(error)
    else:
        return False
    assert any(name in message.split(":")[0] for name in names)
    assert "too stiff" in message
    np.testing.assert_equal((world.arrays(Mass).position, world.arrays(Mass).velocity), before[:2])
    assert world.time == before[2]
    return True


def seeds(quick, count):
    return [pytest.param(n, marks=[pytest.mark.slow] * (n >= quick)) for n in range(count)]


@pytest.mark.parametrize("seed", seeds(6, 60))
@pytest.mark.parametrize("kind", ["well", "SpringTo", "Spring", "pair"])
@stable
def test_any_oscillator_keeps_its_amplitude_or_is_refused(name, kind, seed):
    mass, k = drawn([seed, len(kind), len(name)])
    omega = math.sqrt(k / mass)
    with World((0, 0), integrator=name) as world:
        state, phase = tie(world, kind, mass, k, 0.01), omega * world.dt
        # A step that is taken whole has the integrator's own error, of the first order at worst.
        within = 0.15 if phase > 1.42 else 0.001 + phase / 2
        for _ in range(2 if phase > 100 else 10):
            if refusal(world, ["lambda", "Spring", "bond"]):
                assert phase > 800
                return
            stretch, rate = state()
            assert math.hypot(stretch, rate / omega) == pytest.approx(0.01, rel=within)
            assert phase < 1.42 or abs(stretch) < 0.01 * 1.035
        assert world.momentum().length < 1e-9 * mass * omega or kind in ("well", "SpringTo")


@pytest.mark.parametrize("seed", seeds(6, 60))
@pytest.mark.parametrize("kind", ["linear", "quadratic", "Drag", "quadratic Drag"])
@stable
def test_any_drag_reaches_its_terminal_speed_or_is_refused(name, kind, seed):
    mass, c = drawn([seed, len(kind), len(name)])
    with World(integrator=name) as world:
        world.spawn(v := Velocity(), Mass(mass))
        if kind.endswith("Drag"):
            world.add_processor(Drag(**{"quadratic" if "quadratic" in kind else "linear": c}))
        elif kind == "linear":
            world.add_force(lambda bodies: -c * bodies.velocity)
        else:
            world.add_force(lambda bodies: -c * bodies.speed * bodies.velocity)
        terminal = math.sqrt(mass * 9.8 / c) if "quadratic" in kind else mass * 9.8 / c
        rate = 9.8 / terminal
        for _ in range(3 if rate > 5000 and "Drag" not in kind else 40):
            if refusal(world, ["lambda"]):
                assert rate * world.dt > 500
                return
        t = rate * world.time
        exact = terminal * (math.tanh(t) if "quadratic" in kind else -math.expm1(-t))
        assert -v.y == pytest.approx(exact, rel=0.03)


@stable
@pytest.mark.parametrize(("k", "c"), [(1e5, 30), (1e5, 3000), (50, 500)])
def test_a_damped_spring_dies_away_as_the_closed_form_does(name, k, c):
    with World((0, 0), integrator=name) as world:
        world.spawn(x := Position(1, 0), v := Velocity(), Mass(1), SpringTo((0, 0), k, damping=c))
        world.run(seconds=0.1)
    place, speed = expm(np.array([[0, 1], [-k, -c]]) * 0.1)[:, 0]
    amplitude = math.hypot(place, speed / math.sqrt(k))
    within = 1e-3 if name == "rk4" else 0.15
    assert math.hypot(x.x, v.x / math.sqrt(k)) == pytest.approx(amplitude, rel=within)


def test_a_light_mass_hangs_on_a_stiff_spring(world):
    world.spawn(x := Position(0, -0.101), Mass(0.05), SpringTo((0, 0), 1000, length=0.1))
    rest = 0.1 + 0.05 * 9.8 / 1000
    swings = [world.step() or abs(x.length - rest) for _ in range(300)]
    assert max(swings[-100:]) == pytest.approx(0.101 - rest, rel=0.035)


def test_air_brings_a_ping_pong_ball_to_its_terminal_speed(world):
    world.spawn(v := Velocity(20, 0), Mass(0.0027))
    world.add_force(lambda bodies: -0.02 * bodies.speed * bodies.velocity)
    assert all(world.step() or v.x > 0 for _ in range(120))
    assert v.length == pytest.approx(math.sqrt(0.0027 * 9.8 / 0.02), rel=1e-6)


def test_a_string_of_beads_swings_at_its_fundamental():
    """Its fastest mode is too stiff, though the motion has none of that mode."""
    with World((0, 0)) as world:
        places = [Position(n / 20, 0.005 * math.sin(math.pi * n / 20)) for n in range(21)]
        beads = [world.spawn(p, *[Mass(0.01 / 20)] * (0 < n < 20)) for n, p in enumerate(places)]
        for n in range(20):
            world.spawn(Spring(beads[n], beads[n + 1], 40, length=1 / 40))
        world.run(seconds=0.5)  # two and a half periods
    assert places[10].y == pytest.approx(-0.005, rel=0.01)


@stable
@pytest.mark.parametrize("start", [0.101, 0.125, 0.149])
@pytest.mark.parametrize(
    "wall", [lambda x: -1e6 * np.minimum(x, 0), lambda x: 1e-20 / (x + 0.06) ** 13]
)
def test_a_body_leaves_a_stiff_wall_as_fast_as_it_came(name, start, wall):
    with World((0, 0), integrator=name) as world:
        world.spawn(Position(start + 0.5, 0), v := Velocity(-3, 0), Mass(1))
        world.add_force(lambda bodies: wall(bodies.x) * (1, 0))
        world.run(seconds=0.5)
    assert v.x == pytest.approx(3, rel=0.04)


def test_a_spring_that_is_tied_to_a_moving_body_acts_only_from_then(world):
    world.gravity = (0, 0)
    body = world.spawn(x := Position(), Velocity(3, 0), Mass(1))
    world.add_force(lambda bodies: (0, 0))
    world.run(seconds=0.5)
    world.add(body, SpringTo(hook := tuple(x), 1e6))
    swings = [world.step() or abs(x.x - hook[0]) for _ in range(60)]
    assert max(swings) == pytest.approx(3 / 1000, rel=0.04)


@stable
def test_a_tight_orbit_stays_round(name):
    with World((0, 0), integrator=name) as world:
        world.spawn(Attractor(1e5))
        world.spawn(x := Position(1, 0), Velocity(0, math.sqrt(1e5)), Mass(1))
        radii = [world.step() or x.length for _ in range(20)]
    assert radii == pytest.approx([1] * 20, abs=0.25 if name == "semi_implicit" else 0.07)


def test_a_crowd_stops_being_measured_once_it_shows_itself_as_one(world):
    places = np.random.default_rng(1).normal(size=(300, 2))
    world.spawn_many(Position.many(places), Mass(1 / 300))
    world.add_processor(MutualGravity(1, softening=0.01))
    calls = watched(world, len)
    world.run(seconds=3 * world.dt)
    calls.clear()
    world.run(seconds=20 * world.dt)
    assert len(calls) == 20


def test_a_swarm_of_point_masses_is_not_held_up_by_its_closest_pair(world):
    rng, world.gravity = np.random.default_rng(0), (0, 0)
    places, speeds = rng.normal(size=(2, 200, 2)) * 3
    world.spawn_many(Position.many(places), Velocity.many(speeds), Mass(1))
    world.add_processor(MutualGravity(1))
    calls = watched(world, len)
    world.run(seconds=1)
    assert len(calls) < 60 * 20


@stable
def test_a_stiff_torque_keeps_its_amplitude(name):
    class Torsion(ForceProcessor):
        def torque(self, bodies):
            return -50 * bodies.angle

    with World((0, 0), integrator=name) as world:
        world.spawn(turn := Rotation(0.1), Mass(3), Inertia(1e-4), AngularVelocity())
        world.add_processor(Torsion())
        angles = [world.step() or abs(turn.angle) for _ in range(40)]
    assert max(angles) == pytest.approx(0.1, rel=0.035)


@stable
@pytest.mark.parametrize(
    "force",
    [
        lambda b: -5 * normalized(b.velocity),
        lambda b: -5 * normalized(b.velocity) + (4.5, 0),
        lambda b: -5 * normalized(b.velocity) - 30 * b.position,
        lambda b: -20 * normalized(b.position) - 4 * b.velocity + (7, 3),
        lambda b: np.where(b.x > 1, -50, 50) * (1, 0),
        lambda b: -b.velocity / b.dt,
        lambda b: 9 * b.noise(),
    ],
)
def test_a_force_that_only_jumps_is_not_subdivided(name, force):
    with World((0, 0), integrator=name) as world:
        world.spawn(Position(1, 0), Velocity(0.1, 1), Mass(1))
        world.add_force(force)
        times = watched(world, lambda bodies: bodies.time)
        world.run(seconds=5)
    halves = np.array(times) * 120
    assert halves == pytest.approx(halves.round())


@pytest.mark.parametrize("phase", [0.1, 1, 1.4])
def test_a_stable_step_is_semi_implicit_euler_to_the_bit(world, spawn, phase):
    k, x, v, dt = (phase * 60) ** 2, 0.3, 0.0, world.dt
    spawn(place := Position(x, 0), Mass(1))
    world.add_force(lambda bodies: -k * bodies.position * (1, 0))
    for _ in range(200):
        world.step()
        v += -k * x * dt
        x += v * dt
    assert place.x == x


@stable
def test_a_bystander_keeps_its_bits(name):
    def flight(stiffness):
        with World(integrator=name) as world:
            world.spawn(Position(1, 0), Mass(1), SpringTo((0, 0), stiffness))
            ball = world.spawn(x := Position(0.1, 0.2), v := Velocity(0.3, 0.7), Mass(3))
            world.run(seconds=0.2)
            return *x, *v, world.acceleration(ball), world.time

    assert flight(1e5) == flight(1)


def test_euler_stays_the_bad_example():
    with World((0, 0), integrator="euler") as world:
        world.spawn(x := Position(1, 0), Mass(1), SpringTo((0, 0), 1e5))
        world.run(seconds=0.5)
    assert x.length > 1e15


@stable
def test_the_forces_of_the_substeps_add_up(name, spawn, world):
    world.integrator = name
    body = spawn(v := Velocity(1, 0), Mass(2), SpringTo((0, 0), 1e5), Held())
    other = spawn(Mass(1), IgnoreGravity())
    world.add_force(lambda bodies: (0, 3), Held).name = "lift"
    world.add_processor(Drag(linear=4, requires=(Held,)))
    for _ in range(3):
        (x0, y0), before = world.get(body, Position), tuple(v)
        world.apply_force(body, (7, 0))
        world.step()
        forces, (x, y) = world.forces_on(body), world.get(body, Position)
        assert set(forces) == {"gravity", "SpringsToPoints", "lift", "Drag", "applied"}
        assert (*forces["lift"], *forces["applied"]) == pytest.approx((0, 3, 7, 0), abs=1e-6)
        assert forces["Drag"] == pytest.approx((-240 * (x - x0), -240 * (y - y0)), abs=0.02)
        assert sum(forces.values()) == pytest.approx((v - before) * 2 * 60)
    assert world.forces_on(other) == {}


@pytest.mark.parametrize(
    ("force", "cure"),
    [(lambda b: -1e12 * b.position, "joint"), (lambda b: -1e8 * b.velocity, "damping")],
)
@stable
def test_the_refusal_names_the_force_and_the_cure(name, force, cure):
    with World(integrator=name) as world:
        world.spawn(Position(5, 5), Mass(1))
        body = world.spawn(x := Position(1, 0), v := Velocity(0, 1), Mass(1), Held())
        world.add_force(lambda bodies: -1e5 * bodies.position).name = "innocent"
        (guilty := world.add_force(force, Held)).name = "guilty"
        with pytest.raises(SimulationError, match=f"guilty: .* entity {body} .*4,096.*{cure}"):
            world.step()
        assert (x, v, world.time) == ((1, 0), (0, 1), 0)
        guilty.enabled = False
        world.step()
        assert x.length < 1.04


def test_strong_damping_spares_a_stiff_spring_its_substeps(world):
    """A bead in an optical trap creeps in at the rate k / b."""
    world.gravity = (0, 0)
    world.spawn(x := Position(1e-6, 0), Mass(1e-18), SpringTo((0, 0), 1e-8))
    world.add_processor(Drag(linear=1e-8))
    world.run(seconds=1)
    assert x.x == pytest.approx(1e-6 / math.e, rel=0.01)


def test_noise_is_drawn_anew_in_each_substep(world):
    """Held for a whole step, it would leave so stiff a trap far too cold."""
    world.gravity = (0, 0)
    world.spawn_many(Mass(1), count=1000)
    world.add_processor(Drag(linear=20))
    world.add_force(lambda bodies: -1e5 * bodies.position + math.sqrt(2 * 20) * bodies.noise())
    world.run(seconds=0.5)
    assert 1e5 * np.mean(length(world.arrays(Mass).position) ** 2) / 2 == pytest.approx(1, rel=0.1)


def test_the_substeps_go_when_the_stiffness_does(world):
    body = world.spawn(Position(0.01, 0), Mass(1), SpringTo((0, 0), 1e6))
    calls = watched(world, len)
    world.run(seconds=0.1)
    world.get(body, SpringTo).stiffness = 10
    world.run(seconds=2.5)
    calls.clear()
    world.run(seconds=1)
    assert len(calls) < 70


@stable
def test_a_ball_keeps_bouncing_on_a_stiff_floor(name):
    with World(integrator=name) as world:
        world.spawn(x := Position(0, 1), Mass(1))
        world.add_force(floor)
        heights = [world.step() or x.y for _ in range(400)]
    assert max(heights[-60:]) == pytest.approx(1, abs=0.1)


def test_the_substeps_go_at_once_with_the_stiff_bodies(world):
    stiff = world.spawn(Position(0.01, 0), Mass(1), SpringTo((0, 0), 1e6))
    world.run(seconds=0.1)
    world.despawn(stiff)
    world.spawn(x := Position(1, 0), Mass(1), SpringTo((0, 0), 36))
    world.step()
    assert x.x == 1 + -36 * world.dt * world.dt


def bouncing(name):
    world = World(integrator=name)
    world.spawn_many(Position.many([(0, 0.02), (1, 0.3), (2, 0.11)]), Mass(1))
    world.add_force(floor)
    return world


def floor(bodies):
    return -1e5 * np.minimum(bodies.y, 0) * (0, 1)


@pytest.mark.parametrize("steps", [3, 5, 10, 16])
@stable
def test_a_stiff_world_rewinds_forks_and_saves(name, steps, tmp_path):
    def future(world):
        world.run(seconds=0.3)
        return world.arrays(Mass).position.tolist()

    with bouncing(name) as world, bouncing(name) as loaded:
        world.run(seconds=steps / 60)
        snapshot = world.snapshot()
        world.save(tmp_path / "save")
        loaded.load(tmp_path / "save")
        with world.fork() as fork:
            ends = [future(fork), future(loaded), future(world)]
        world.restore(snapshot)
        assert ends == [future(world)] * 3
