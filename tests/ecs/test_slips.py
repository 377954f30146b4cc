"""A newcomer's slips are refused where they are made, and change nothing."""

import functools
import gc
import weakref

import esper
import numpy as np
import pytest

from stunecs import (
    Acceleration,
    Box,
    Circle,
    Collider,
    DistanceJoint,
    Force,
    GravityProcessor,
    InvalidTypeError,
    InvalidValueError,
    Mass,
    NotFoundError,
    Parent,
    Position,
    SimulationError,
    Static,
    StunecsError,
    Vec2,
    Velocity,
    World,
)
from stunecs.rigid.engine import Engine


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda w, e: w.spawn(Position(), Circle(1)), r"Circle is not a component.*Collider"),
        (lambda w, e: w.add(e, Static(), Box(1, 1)), r"Box is not a component.*Collider"),
        (lambda w, e: w.spawn_many(Circle(1), count=3), "Circle is not a component"),
        (lambda w, e: w.spawn(GravityProcessor()), "goes to world.add_processor"),
        (lambda w, e: w.spawn([Position(), Mass(1)]), "unpack them"),
        (lambda w, e: w.despawn([e]), "takes one entity"),
        (lambda w, e: w.on_collision(Circle, begin=print), "Circle is not a component"),
        (lambda w, e: w.on_collision(e, begin=lambda a, b: 0), r"\(world, a, b, contact\)"),
        (lambda w, e: w.on_collision(e, end=lambda w, a, b: 0), r"\(world, a, b, contact\)"),
        (lambda w, e: w.on_break(lambda joint: 0), r"\(world, entity, joint, point\)"),
        (lambda w, e: w.on_break(None), "must be a function"),
        (lambda w, e: w.add_processor(lambda dt: 0), r"\(world, dt\)"),
        (lambda w, e: w.add_force(lambda world, bodies: 0), r"\(bodies\)"),
        (lambda w, e: w.run_until(lambda: 0, limit=1), r"\(world\)"),
    ],
)
def test_a_slip_is_refused_at_once(world, slip, message):
    body = world.spawn(Mass(1))
    processors = world.processors
    with pytest.raises(InvalidTypeError, match=message):
        slip(world, body)
    assert world.query() == [(body, ())]
    assert not world.has(body, Static)
    assert world.processors == processors


def test_a_bare_shape_is_refused_through_esper_too(world):
    esper.create_entity(Circle(1))
    with pytest.raises(InvalidTypeError, match="Circle is not a component"):
        world.step()
    assert world.query(Circle) == []


def test_removing_a_processor_by_its_class_asks_for_the_instance(world):
    with pytest.raises(NotFoundError, match="give the instance"):
        world.remove_processor(GravityProcessor)


def test_a_decorator_may_supply_a_callbacks_arguments(world):
    seen = []

    def count(world, dt, log):
        log.append(dt)

    @functools.wraps(count)
    def logged(*arguments):
        count(*arguments, seen)

    world.add_processor(logged)
    world.step(0.5)
    assert seen == [0.5]


@pytest.mark.parametrize(
    ("part", "wrong", "meant"),
    [
        (None, "gravty", "gravity"),
        (None, "gravtiy", "gravity"),
        (None, "Gravity", "gravity"),
        (None, "enable", "enabled"),
        (None, "outcom", "outcome"),
        (None, "timescale", "time_scale"),
        (None, "intergrator", "integrator"),
        ("camera", "backround", "background"),
        ("camera", "leterbox", "letterbox"),
        ("audio", "volum", "volume"),
    ],
)
def test_a_misspelt_setting_is_refused(world, part, wrong, meant):
    owner = getattr(world, part) if part else world
    with pytest.raises(AttributeError, match=f"did you mean '{meant}'") as caught:
        setattr(owner, wrong, 1)
    assert isinstance(caught.value, StunecsError)
    assert not hasattr(owner, wrong)


def test_users_keep_their_own_attributes_on_a_world(world):
    names = "score1 score2 timer scene speed seed sheep asleep outcomes gravity_on dx disabled"
    for name in names.split():
        setattr(world, name, name)
        assert getattr(world, name) == name


@pytest.mark.parametrize("kind", [Position, Velocity, Force, Acceleration])
def test_a_vector_component_takes_one_pair(kind):
    for pair in (Vec2(1, 2), (1, 2), [1, 2], np.array([1, 2]), Position(1, 2)):
        assert kind(pair) == kind(1, 2)
    assert kind(3) == (3, 0)
    with pytest.raises(InvalidTypeError, match="two numbers"):
        kind((1, 2, 3))
    with pytest.raises(InvalidTypeError, match="x must be a number"):
        kind((1, 2), 0.0)
    with pytest.raises(InvalidValueError, match="y must be finite"):
        kind((1, np.nan))


def test_vectors_take_a_number_format():
    assert f"{Position(1, 2 / 3):.2f} {Vec2(1, 2):g}" == "(1.00, 0.67) (1, 2)"
    assert f"{Position(1, 2)}" == "Position(x=1.0, y=2.0)"


def test_esper_gets_plain_ids_from_numpy_ones(world):
    world.spawn(Mass(1))
    world.add(world.arrays(Mass).entities[0], Static())
    assert [type(entity) for entity, _ in esper.get_component(Static)] == [int]


@pytest.mark.parametrize("integrator", ["semi_implicit", "euler", "verlet", "rk4"])
def test_a_force_that_spawns_is_refused(world, integrator):
    def breed(bodies):
        world.spawn_many(Position(), count=1000)  # enough to move the columns
        return 1.0, 0.0

    world.integrator = integrator
    body = world.spawn(Position(1, 2), Velocity(3, 4), Mass(1))
    world.add_force(breed)
    with pytest.raises(SimulationError, match="breed: a force must not spawn"):
        world.step()
    assert (world.get(body, Position), world.get(body, Velocity)) == ((1, 2), (3, 4))


@pytest.mark.parametrize("immediate", [False, True])
@pytest.mark.parametrize("tie", [DistanceJoint, lambda _, body: Parent(body)])
def test_a_new_joint_or_child_goes_with_a_body_that_esper_deletes(world, tie, immediate):
    anchor, body = world.spawn(Position(0, 1)), world.spawn(Mass(1))
    tied = esper.create_entity(tie(anchor, body))
    esper.delete_entity(body, immediate)
    assert world.query() == [(anchor, ())]
    assert not esper.entity_exists(tied)


def test_a_closed_world_frees_its_solver():
    with World() as world:
        floor = world.spawn(Position(0, -1), Collider(Box(9, 1)))
        ball = world.spawn(Mass(1), Collider(Circle(0.5)))
        world.spawn(DistanceJoint(floor, ball))
        world.on_collision(ball, begin=lambda *_: None)
        world.step()
        held, engine = world.get(ball, Collider), weakref.ref(Engine.of(world))
    gc.collect()
    assert engine() is None
    closed = weakref.ref(world)
    del world
    gc.collect()
    assert closed() is None
    assert held.shape == Circle(0.5)


@pytest.mark.parametrize("name", ["Position", "Velocity"])
def test_a_games_own_class_does_not_pass_for_ours(world, name):
    own, advice = type(name, (), {}), f"Mass works with stunecs's {name}, but"
    with pytest.raises(InvalidTypeError, match=advice):
        world.spawn(own(), Mass(1))
    entity = world.spawn(own())
    with pytest.raises(InvalidTypeError, match=advice):
        world.add(entity, Mass(1))
    esper.add_component(entity, Mass(1))
    with pytest.raises(InvalidTypeError, match=advice):
        world.step()
    assert (world.query(), world.query(Mass)) == ([(entity, ())], [])
    world.add(entity, Position(), Velocity(), Mass(1))  # both, on purpose
    assert world.has(entity, own)
