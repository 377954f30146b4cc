"""Joints hold and keep their energy: in chains and loops, at speed, under load and on children."""

import cmath
from itertools import pairwise
from math import cos, cosh, pi, radians, sin, sqrt

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import ellipk

from stunecs import (
    AngularVelocity,
    Capsule,
    Circle,
    Collider,
    DistanceJoint,
    HingeJoint,
    Inertia,
    Mass,
    Parent,
    Position,
    Rotation,
    SliderJoint,
    Vec2,
    arc,
)

G = 9.8
NO_GRAVITY = (0, 0)


def angle(world, body):
    return world.get(body, Rotation).angle


def spin(world, body):
    return world.get(body, AngularVelocity).rate


def bar(world, start, end, thickness):
    """It weighs a kilogram a metre, and passes through other bars."""
    way = Vec2(*end) - start
    x, y = way / 2 + start
    return world.box(x, y, way.length, thickness, mass=way.length, angle=way.angle, group=1)


def hang(world, places, masses):
    """Point masses on a chain of rods from the origin."""
    bobs = [world.spawn(Position(*at), Mass(m)) for at, m in zip(places, masses, strict=True)]
    for a, b in pairwise([world.spawn(Position(0, 0)), *bobs]):
        world.spawn(DistanceJoint(a, b))
    return bobs


@pytest.mark.parametrize(("length", "mass"), [(1, 1), (0.25, 0.01), (4, 500)])
@pytest.mark.parametrize("bob_is_first", [False, True])
def test_a_point_mass_swings_on_a_hinge(make, length, mass, bob_is_first):
    world = make()
    pivot, bob = world.spawn(Position(0, 0)), world.spawn(Position(length, 0), Mass(mass))
    world.spawn(HingeJoint(*((bob, pivot) if bob_is_first else (pivot, bob)), at=(0, 0)))
    quarter = sqrt(length / G) * ellipk(0.5)
    world.run(quarter)
    assert world.at(bob).y == pytest.approx(-length, rel=0.02)
    world.run(quarter)
    assert world.at(bob) == pytest.approx((-length, 0), abs=0.02 * length)


@pytest.mark.parametrize(("length", "ratio", "start"), [(1, 1, 120), (0.25, 1, 120), (1, 0.2, 90)])
def test_a_double_pendulum_follows_its_equations_and_keeps_its_energy(make, length, ratio, start):
    def slope(_, state):
        a, b, rate_a, rate_b = state
        inertia = [[1 + ratio, ratio * cos(a - b)], [cos(a - b), 1]]
        torques = [
            -ratio * rate_b**2 * sin(a - b) - (1 + ratio) * G / length * sin(a),
            rate_a**2 * sin(a - b) - G / length * sin(b),
        ]
        return rate_a, rate_b, *np.linalg.solve(inertia, torques)

    world, rod, start = make(), Vec2(0, -length), radians(start)
    _, lower = hang(world, [rod.rotated(start), rod.rotated(start) * 2], [1, ratio])
    before, at_the_bottom = world.energy().total, -G * length * (1 + 2 * ratio)
    world.run(2 * sqrt(length))
    a, b, *_ = solve_ivp(slope, (0, world.time), [start, start, 0, 0], rtol=1e-10, atol=1e-10).y[
        :, -1
    ]
    assert (world.at(lower) - rod.rotated(a) - rod.rotated(b)).length < 0.05 * length
    world.run(58)
    # The mean over two seconds, since a velocity lags its position by part of a step.
    after = np.mean(world.watch(2, lambda: world.energy().total))
    assert after == pytest.approx(before, abs=0.02 * (before - at_the_bottom))


@pytest.mark.parametrize(
    ("count", "weight", "share"),
    [(3, 1, 0.05), (5, 1, 0.05), (20, 1, 0.05), (20, 10_000, 0.05), (10, 100, 0.15)],
)
def test_a_chain_that_is_let_go_level_keeps_its_energy(make, count, weight, share):
    """The last case bounds a known error: light beads that whip lose energy at each snap."""
    world, masses = make(), [*[1] * (count - 1), weight]
    reaches = np.arange(1, count + 1) / count
    bobs = hang(world, [(x, 0) for x in reaches], masses)
    world.run(9)
    assert (
        abs(np.mean(world.watch(2, lambda: world.energy().total)))
        < share * G * (reaches * masses).sum()
    )
    for a, b in pairwise(bobs):
        assert (world.at(a) - world.at(b)).length == pytest.approx(1 / count, abs=1e-3)


LINKAGES = {
    "crank and rocker": [(0, 0), (0, 1), (3, 2.5), (3.5, 0)],
    "on a desk": [(0, 0), (0, 0.2), (0.6, 0.5), (0.7, 0)],
    "parallelogram, through its dead points": [(0, 0), (0.6, 0.8), (2.6, 0.8), (2, 0)],
    "five bars": [(0, 0), (-0.5, 1), (1, 2), (2.2, 1), (2, 0)],
}


@pytest.mark.parametrize("name", LINKAGES)
def test_a_closed_linkage_keeps_its_energy(make, name):
    world, pins = make(), LINKAGES[name]
    ground = world.spawn(Position(0, 0))
    bars = [bar(world, a, b, pins[-1][0] / 35) for a, b in pairwise(pins)]
    for (a, b), at in zip(pairwise([ground, *bars, ground]), pins, strict=True):
        world.spawn(HingeJoint(a, b, at=at))
    before, energies = world.energy().total, world.watch(30, world.energy)
    after = np.mean([energy.total for energy in energies[-round(2 / world.dt) :]])
    assert after == pytest.approx(before, abs=0.02 * max(energy.kinetic for energy in energies))


@pytest.mark.parametrize(("rate", "length"), [(6, 1), (20, 1), (60, 1), (-100, 0.1)])
def test_a_bar_that_whirls_about_its_end_keeps_its_spin(make, rate, length):
    world = make(gravity=NO_GRAVITY)
    arm = world.box(
        length / 2, 0, length, length / 20, AngularVelocity(rate), v=(0, rate * length / 2)
    )
    world.spawn(HingeJoint(world.spawn(Position(0, 0)), arm, at=(0, 0)))
    world.run(30)
    assert spin(world, arm) == pytest.approx(rate, rel=0.02)
    assert world.at(arm).length == pytest.approx(length / 2, rel=0.01)


@pytest.mark.parametrize(("rpm", "r"), [(60, 0.5), (600, 0.04), (3000, 0.04), (-1500, 0.02)])
def test_a_piston_follows_its_crank(make, rpm, r):
    world, length = make(), 3.5 * r
    ground, crank = world.spawn(Position(0, 0)), world.ball(0, 0, r, mass=5, group=1)
    rod = world.box(r + length / 2, 0, length, r / 4, mass=0.5, group=1)
    piston = world.box(r + length, 0, r, r, mass=0.5, group=1)
    world.spawn(HingeJoint(ground, crank, motor_speed=rpm * pi / 30, max_torque=100 * r))
    world.spawn(HingeJoint(crank, rod, at=(r, 0)))
    world.spawn(HingeJoint(rod, piston))
    world.spawn(SliderJoint(ground, piston, axis=(1, 0)))
    turns, places = np.transpose(world.watch(4, lambda: (angle(world, crank), world.at(piston).x)))
    expected = r * np.cos(turns) + np.sqrt(length**2 - (r * np.sin(turns)) ** 2)
    assert abs(places - expected).max() < 0.01 * 2 * r
    # The motor is too weak to hold the speed within a turn, so this is the last second's mean.
    last_second = turns[-1] - turns[-1 - round(1 / world.dt)]
    assert last_second * 30 / pi == pytest.approx(rpm, rel=0.02)


def jansens_leg(turn):
    """Its pins in metres for an angle of the crank, from Jansen's lengths in centimetres."""

    def meet(a, from_a, b, from_b, side):
        apart = abs(b - a)
        along = (apart**2 + from_a**2 - from_b**2) / (2 * apart)
        return a + (b - a) / apart * complex(along, side * sqrt(from_a**2 - along**2))

    hip, crank = complex(-38, -7.8), cmath.rect(15, turn)
    top, low = meet(hip, 41.5, crank, 50, 1), meet(hip, 39.3, crank, 61.9, -1)
    back = meet(hip, 40.1, top, 55.8, 1)
    knee = meet(back, 39.4, low, 36.7, -1)
    foot = meet(low, 49, knee, 65.7, 1)
    pins = {
        "hip": hip,
        "crank": crank,
        "top": top,
        "low": low,
        "back": back,
        "knee": knee,
        "foot": foot,
    }
    return {name: Vec2(pin.real, pin.imag) / 100 for name, pin in pins.items()}


@pytest.mark.parametrize("hertz", [0.5, 2, -1])
def test_the_foot_of_jansens_leg_follows_its_path(make, hertz):
    world = make()
    pins = {
        name: world.spawn(Position(*at), *([] if name == "hip" else [Mass(0.1)]))
        for name, at in jansens_leg(0).items()
    }
    wheel = world.spawn(Position(0, 0), Mass(1), Inertia(0.02))
    world.spawn(
        HingeJoint(world.spawn(Position(0, 0)), wheel, motor_speed=2 * pi * hertz, max_torque=100)
    )
    world.add(pins["crank"], Inertia(1e-4))
    world.spawn(HingeJoint(wheel, pins["crank"]))
    rods = {
        "top": ("hip", "crank"),
        "low": ("hip", "crank"),
        "back": ("hip", "top"),
        "knee": ("back", "low"),
        "foot": ("low", "knee"),
    }
    for pin, others in rods.items():
        for other in others:
            world.spawn(DistanceJoint(pins[other], pins[pin]))
    misses = world.watch(
        4, lambda: world.at(pins["foot"]) - jansens_leg(angle(world, wheel))["foot"]
    )
    assert max(miss.length for miss in misses) < 0.005
    assert angle(world, wheel) == pytest.approx(8 * pi * hertz, rel=0.02)


@pytest.mark.parametrize(("bays", "node", "load"), [(10, 10, 1000), (4, 1, 10_000), (20, 10, 100)])
def test_a_warren_truss_carries_its_load_as_the_method_of_joints_says(make, bays, node, load):
    world = make()
    places = np.array([(i, sqrt(3) * (i % 2)) for i in range(2 * bays + 1)])
    masses = node + load * (np.arange(len(places)) == bays)
    nodes = [world.spawn(Position(*places[0]))]
    nodes += [
        world.spawn(Position(*at), Mass(m)) for at, m in zip(places[1:], masses[1:], strict=True)
    ]
    world.spawn(SliderJoint(nodes[0], nodes[-1], axis=(1, 0)))
    ends = [(i, i + skip) for skip in (1, 2) for i in range(len(places) - skip)]
    rods, pulls = [], np.zeros((len(places), 2, len(ends)))
    for number, (i, j) in enumerate(ends):
        world.spawn(rod := DistanceJoint(nodes[i], nodes[j]))
        rods.append(rod)
        pulls[i, :, number] = (places[j] - places[i]) / 2
        pulls[j, :, number] = -pulls[i, :, number]
    # The pin takes up both forces on the first node, and the roller the upright one on the last.
    weights = np.column_stack([0 * masses, G * masses]).ravel()
    forces = abs(np.linalg.solve(pulls.reshape(-1, len(ends))[2:-1], weights[2:-1]))
    world.run(10)
    assert [rod.load for rod in rods] == pytest.approx(forces, abs=0.02 * forces.max())
    assert world.at(nodes[bays]).y == pytest.approx(places[bays, 1], abs=0.02)


@pytest.mark.parametrize(
    ("link", "heavy"), [(0.002, 2), (0.02, 2), (0.05, 2), (0.1, 2), (0.02, 1.3)]
)
def test_atwoods_machine_runs_on_a_rope_of_capsules_over_a_smooth_peg(make, link, heavy):
    world, drops = make(), np.linspace(0.15, 3, 20)
    world.ball(0, 0, 0.5, mass=None, friction=0)
    over = arc((0, 0), 0.536, pi, 0, segments=11)
    pins = [*(Vec2(-0.53, -y) for y in drops[::-1]), *over, *(Vec2(0.53, -y) for y in drops)]
    bodies = [light := world.spawn(Position(*pins[0]), Mass(1), Inertia(0.01))]
    for a, b in pairwise(pins):
        shape = Capsule((b - a).length + 0.06, 0.06)
        bodies.append(world.body(shape, *(a + b) / 2, mass=link, angle=(b - a).angle, friction=0))
    bodies.append(world.spawn(Position(*pins[-1]), Mass(heavy), Inertia(0.01)))
    for (a, b), at in zip(pairwise(bodies), pins, strict=True):
        world.spawn(HingeJoint(a, b, at=at))
    world.run(1)
    # Rope that has passed over the peg adds to the pull, so the rise grows as a cosh.
    per_metre, total = link / 0.15, 1 + heavy + link * (len(pins) - 1)
    rise = (heavy - 1) / (2 * per_metre) * (cosh(sqrt(2 * per_metre * G / total)) - 1)
    assert world.at(light).y + 3 == pytest.approx(rise, rel=0.1)


@pytest.mark.parametrize(("count", "size", "mass"), [(30, 1, 0.01), (40, 1, 5), (30, 0.25, 0.001)])
def test_a_chain_of_beads_slides_off_a_smooth_peg(make, count, size, mass):
    world, gap, orbit, r = make(), 0.2 * size, 0.6 * size, 0.08 * size

    def place(along):
        turn = np.clip(along / orbit, -pi / 2, pi / 2)
        return orbit * sin(turn), orbit * cos(turn) - abs(along - orbit * turn)

    world.ball(0, 0, orbit - r, mass=None, friction=0)
    alongs = (np.arange(count) - (count - 1) / 2 + 1) * gap
    beads = [world.ball(*place(along), r, mass=mass, friction=0) for along in alongs]
    for a, b in pairwise(beads):
        world.spawn(DistanceJoint(a, b))
    start = world.at(beads[-1]).y
    world.run(85 / 60 * sqrt(size))
    slid = gap * (cosh(world.time * sqrt(2 * G / (count * gap))) - 1)
    assert start - world.at(beads[-1]).y == pytest.approx(slid, abs=0.12 * size)


def hang_from_hooks(world, count, joint, hook_kind):
    """A pendulum whose every link is tied to a hook on the bob before. Gives the bobs.

    The hook is a child of the bob, or with "offset" just a point of it.
    """
    bobs, hook = [], world.spawn(Position(0, 0))
    for i in range(count):
        bob = world.ball(i + 1, 0, 0.25, group=1)
        offset = (0.3, 0) if i and hook_kind == "offset" else (0, 0)
        if joint == "hinge":
            world.spawn(HingeJoint(hook, bob, at=(i + 0.3 * bool(i), 0)))
        else:
            world.spawn(DistanceJoint(hook, bob, offset_a=offset, rope=joint == "rope"))
        if hook_kind == "offset":
            hook = bob
        elif hook_kind == "grandchild":
            hook = world.spawn(Parent(world.spawn(Parent(bob, offset=(0, 1))), offset=(0.3, -1)))
        else:
            solid = [Collider(Circle(0.1), group=1)] if hook_kind == "solid child" else []
            hook = world.spawn(Parent(bob, offset=(0.3, 0)), *solid)
        bobs.append(bob)
    return bobs


@pytest.mark.parametrize("hook", ["child", "grandchild", "solid child"])
@pytest.mark.parametrize("joint", ["rod", "rope", "hinge"])
def test_a_joint_to_a_child_acts_on_its_parent_and_makes_no_energy(make, joint, hook):
    world, plain = make(), make()
    bobs, others = (
        hang_from_hooks(world, 3, joint, hook),
        hang_from_hooks(plain, 3, joint, "offset"),
    )
    for one in (world, plain):
        one.run(1)
    for bob, other in zip(bobs, others, strict=True):
        assert world.at(bob) == pytest.approx(plain.at(other), abs=0.01)
    energies = world.watch(4, world.energy)
    most = max(energy.kinetic for energy in energies)
    assert most < 1.05 * G * (1 + 2 + 3)  # which is what hanging straight down sets free


@pytest.mark.parametrize("hook", ["child", "grandchild", "solid child"])
@pytest.mark.parametrize(
    ("count", "joint", "wait"), [(3, "rod", 0), (6, "rod", 0), (4, "hinge", 0.5)]
)
def test_joints_to_children_go_on_bit_for_bit_after_a_restore(make, count, joint, wait, hook):
    world = make()
    bobs = hang_from_hooks(world, count, joint, hook)
    world.run(wait)
    start = world.snapshot()
    first = world.watch(1, lambda: [world.at(bob) for bob in bobs])
    world.restore(start)
    assert world.watch(1, lambda: [world.at(bob) for bob in bobs]) == first
