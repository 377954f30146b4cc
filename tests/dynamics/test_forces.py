"""Custom forces: whom they act on, what they report, and how they fail."""

import esper
import numpy as np
import pytest

from stunecs import (
    Acceleration,
    Component,
    Force,
    ForceProcessor,
    IgnoreGravity,
    InvalidTypeError,
    Mass,
    Position,
    SimulationError,
    Stage,
    Static,
    Velocity,
)

both_ways = pytest.mark.parametrize("step", [lambda w: w.step(1), lambda w: esper.process(1.0)])


class Charge(Component):
    coulombs: float = 0.0


class Field(ForceProcessor):
    requires = (Charge,)

    def force(self, bodies):
        return bodies[Charge].coulombs * (300.0, 0.0)


def test_a_force_acts_on_the_dynamic_bodies_that_it_requires(world, spawn, integrator):
    ion = spawn(Mass(2), Charge(0.1), IgnoreGravity())
    others = [spawn(Mass(1)), spawn(Mass(1), Charge(1), Static()), spawn(Velocity(), Charge(1))]
    electron = spawn(Mass(1), Charge(-0.1))
    world.add_processor(Field())
    world.step(1)
    assert world.get(ion, Velocity) == pytest.approx((15, 0))
    assert world.get(electron, Velocity) == pytest.approx((-30, -9.8))
    assert [world.get(entity, Velocity).x for entity in others] == [0, 0, 0]


def test_a_force_can_be_switched_off_and_removed(world, integrator):
    def wind(bodies):
        return (1, 0)

    ball = world.spawn(Mass(1))
    force = world.add_force(wind)
    force.enabled = False
    world.step(1)
    force.enabled = True
    world.step(1)
    world.remove_processor(wind)
    world.step(1)
    assert world.get(ball, Velocity).x == pytest.approx(1)


def test_a_force_without_bodies_is_not_called(world, integrator):
    world.spawn(Mass(1))
    world.add_force(lambda bodies: 1 / 0, Charge)
    world.step(1)
    assert world.time == 1


def test_a_force_added_with_plain_esper_works_too(world, integrator):
    ion = esper.create_entity(Mass(2), Charge(0.1))
    esper.add_processor(Field())
    esper.process(1)
    assert world.get(ion, Velocity).x == pytest.approx(15)


def test_forces_are_reported_by_source(world, spawn, integrator):
    class Air(ForceProcessor):
        def damping(self, bodies):
            return 2.0, (1, 0)

        def turning(self, bodies):
            return 0.5

    spawn(Mass(5))
    ion = spawn(Velocity(3, 4), Mass(2), Charge(0.1), Acceleration(0, 1))
    world.add_processor(Field())
    world.add_processor(Air())
    world.apply_force(ion, (0, 7))
    world.step(1e-6)
    expected = {
        "gravity": (0, -19.6),
        "Field": (30, 0),
        "Air": (2 * (2 * (1 - 3) - 0.5 * 4), 2 * (2 * (0 - 4) + 0.5 * 3)),
        "Acceleration": (0, 2),
        "applied": (0, 7),
    }
    forces = world.forces_on(ion)
    assert forces == {name: pytest.approx(force, abs=1e-3) for name, force in expected.items()}
    assert world.acceleration(ion) == pytest.approx(sum(forces.values()) / 2)
    world.step()
    assert "applied" not in world.forces_on(ion)


@pytest.mark.parametrize("edits", [1, 40])
def test_a_later_change_of_mass_leaves_the_last_steps_forces(world, spawn, integrator, edits):
    class Air(ForceProcessor):
        def damping(self, bodies):
            return 2.0, (1, 0)

    rocket = spawn(Velocity(3, 0), Mass(2), Acceleration(0, 1))
    world.add_processor(Air())
    world.step(1e-6)
    for more in range(edits):
        world.get(rocket, Mass).value = 5 + more
        world.get(rocket, Acceleration).y = 9
        world.add(rocket, IgnoreGravity())
        expected = {"gravity": (0, -19.6), "Air": (-8, 0), "Acceleration": (0, 2)}
        assert world.forces_on(rocket) == {
            name: pytest.approx(force, abs=1e-3) for name, force in expected.items()
        }


def test_bodies_that_felt_nothing_report_nothing(world, spawn):
    gone, wall, cart = spawn(Mass(1)), spawn(Mass(1), Static()), spawn(Acceleration(2, 0))
    balloon = spawn(Mass(1), IgnoreGravity())
    world.step()
    world.despawn(gone)
    newborn = world.spawn(Mass(1))
    for entity in (wall, balloon, newborn):
        assert (world.forces_on(entity), world.acceleration(entity)) == ({}, (0, 0))
    assert (world.forces_on(cart), world.acceleration(cart)) == ({}, (2, 0))


def scale_in_place(bodies):
    bodies.velocity *= 2


def assign(bodies):
    bodies.position = (0, 0)


@pytest.mark.parametrize(
    ("misbehave", "message"),
    [
        (lambda b: b.mass * b.position[:, 1], r"shape \(3, 2\) or \(2,\), not \(3, 3\)"),
        (lambda b: b.mass, r"not \(3, 1\)"),
        (lambda b: 5.0, r"not \(\)"),
        (lambda b: None, "array of numbers, not None"),
        (lambda b: (b.x, 0), "array of numbers"),
        (lambda b: b.position / (b.x - 1), "on entity {second} is not finite"),
        (lambda b: (np.nan, 0), "on entity {first} is not finite"),
        (scale_in_place, "must not write to its inputs"),
        (assign, "must not write to its inputs"),
    ],
)
def test_a_misbehaving_force_is_named_and_moves_nothing(world, integrator, misbehave, message):
    def culprit(bodies):
        return misbehave(bodies)

    first, second, _ = world.spawn_many(Position.many([0, 1, 2], 1), Velocity(1, 0), Mass(1))
    world.add_force(culprit)
    world.apply_force(first, (3, 0))
    message = message.format(first=first, second=second)
    with pytest.raises(SimulationError, match=f"culprit: .*{message}"):
        world.step(1)
    assert world.arrays(Mass).position.tolist() == [[0, 1], [1, 1], [2, 1]]
    assert world.time == 0
    world.remove_processor(culprit)
    world.step(1)
    assert world.get(first, Velocity) == pytest.approx((4, -9.8))


@pytest.mark.parametrize(
    ("method", "result", "message"),
    [
        ("damping", 0.5, "a pair"),
        ("damping", (-1, (0, 0)), "damping rate on entity 1 is -1"),
        ("damping", (1, (np.inf, 0)), "damping velocity on entity 1"),
        ("turning", (1, 2), "turning rate must have shape"),
        ("torque", np.nan, "torque on entity 1"),
    ],
)
def test_the_optional_methods_are_checked_too(world, integrator, method, result, message):
    ball = world.spawn(Velocity(1, 0), Mass(1))
    world.add_processor(type("Odd", (ForceProcessor,), {method: lambda self, bodies: result})())
    with pytest.raises(SimulationError, match=f"Odd: .*{message}"):
        world.step()
    assert world.get(ball, Position) == (0, 0)


@both_ways
def test_a_force_that_raises_at_a_trial_state_is_undone(world, spawn, integrator, step):
    def fussy(bodies):
        if broken and (bodies.time > 0 or integrator in ("semi_implicit", "euler")):
            raise ZeroDivisionError
        return (2, 0)

    broken, ball = True, spawn(Velocity(1, 0), Mass(1))
    world.add_force(lambda bodies: (1, 0))
    world.add_force(fussy)
    with pytest.raises(ZeroDivisionError, match="force processor fussy"):
        step(world)
    assert (world.get(ball, Position), world.get(ball, Velocity)) == ((0, 0), (1, 0))
    broken = False
    step(world)
    assert world.get(ball, Velocity) == pytest.approx((4, -9.8))


@both_ways
def test_an_overflow_names_the_body_and_spreads_to_no_other(world, spawn, integrator, step):
    bystander, mote = spawn(Mass(1)), spawn(Mass(1e-300), Charge(1e100))
    world.add_processor(field := Field())
    with pytest.raises(SimulationError, match=f"entity {mote} is no longer finite"):
        step(world)
    world.remove_processor(field)
    step(world)
    for entity in (bystander, mote):
        assert world.get(entity, Velocity) == pytest.approx((0, -9.8))


@both_ways
@pytest.mark.parametrize("stage", [Stage.UPDATE, Stage.FORCES, Stage.CONTACTS, Stage.LATE])
def test_after_an_exception_no_force_acts_twice(world, spawn, integrator, step, stage):
    def fail(world, dt):
        raise RuntimeError("mine")

    ball = spawn(Mass(1))
    world.add_force(lambda bodies: (1, 0))
    world.add_processor(fail, stage)
    with pytest.raises(RuntimeError, match="mine"):
        step(world)
    world.remove_processor(fail)
    step(world)
    assert world.get(ball, Velocity) == pytest.approx((world.time, -9.8 * world.time))
    assert world.get(ball, Force) == (0, 0)


def test_a_plain_processor_that_writes_nan_is_named(world):
    class Jet(esper.Processor):
        def process(self, dt):
            world.get(ball, Force).x += np.nan

    ball = world.spawn(Mass(1))
    world.add_processor(Jet())
    with pytest.raises(SimulationError, match=f"Jet: entity {ball}: Force.x"):
        world.step()


def test_mistakes_in_adding_a_force_are_explained(world):
    with pytest.raises(InvalidTypeError, match="add_processor"):
        world.add_force(Field())
    with pytest.raises(InvalidTypeError, match="component class"):
        world.add_force(lambda bodies: (0, 0), Charge(1))
    field = Field()
    field.requires = Charge
    world.add_processor(field)
    with pytest.raises(InvalidTypeError, match=r"Field\.requires must be a tuple"):
        world.step()
