import math
from dataclasses import dataclass
from itertools import pairwise

import pytest

from stunecs import (
    Emitter,
    InvalidTypeError,
    InvalidValueError,
    Lifetime,
    Look,
    NotFoundError,
    Position,
    SimulationError,
    Stage,
    Text,
    Timer,
    World,
)
from stunecs.play.timing.tweens import CURVES

pytestmark = pytest.mark.kernels


def note(world, log, label=None):
    log.append(round(world.time / world.dt) if label is None else label)


@pytest.mark.parametrize("rate", [30, 60, 144])
@pytest.mark.parametrize("seconds", [0, 0.1, 1, 7.31])
def test_timers_and_lifetimes_end_in_the_first_step_that_reaches_their_time(rate, seconds):
    with World(dt=1 / rate) as world:
        log, steps = [], max(math.ceil(round(seconds * rate, 9)), 1)
        world.after(seconds, note, log)
        spark = world.spawn(Lifetime(seconds))
        world.run((steps - 1) / rate)
        assert (log, world.exists(spark)) == ([], True)
        world.step()
        assert (log, world.query()) == ([steps], [])


@pytest.mark.parametrize(("seconds", "calls"), [(0.07, 200), (0.004, 3500)])
def test_a_repeating_timer_does_not_drift(world, seconds, calls):
    timer = world.every(seconds, note, log := [])
    world.run(seconds=14)
    world.despawn(timer)
    world.run(seconds=1)
    assert len(log) == calls


@pytest.mark.parametrize("stage", [Stage.INPUT, Stage.UPDATE, Stage.LATE])
def test_a_timer_counts_from_the_end_of_the_step_that_set_it(world, stage):
    log, steps = [], []

    def set_timer(world, dt):
        steps.append(dt)
        if len(steps) <= 2:
            world.after(10 * dt, note, log)

    world.add_processor(set_timer, stage)
    world.run(seconds=1)
    assert log == [11, 12]


def test_timers_ring_in_order_of_time_and_may_cancel_one_another(world):
    log = []
    world.after(0.013, note, log, "second")
    world.after(0.012, note, log, "first")
    doomed = world.after(0.015, note, log, "never")
    world.after(0.014, World.despawn, doomed)
    world.step()
    assert log == ["first", "second"]


def test_a_timer_on_an_entity_leaves_the_entity(world):
    bomb = world.spawn(Text(), Timer(1, (note, log := [])))
    world.run(seconds=0.25)
    assert world.get(bomb, Timer).remaining == pytest.approx(0.75)
    world.run(seconds=1)
    assert (log, world.exists(bomb), world.has(bomb, Timer)) == ([60], True, False)


def test_a_tween_arrives_exactly_and_then_calls_back(world):
    ball = world.spawn(Position(1, 0), Look(color="black"), Text())
    world.tween(ball, Position, 1, ease="linear", x=0.3, y=4, then=(note, log := []))
    world.tween(ball, Look, 1, ease="in", color="#c80000")
    world.tween(ball, Text, 1, offset=(8, 0))
    world.run(seconds=0.5)
    assert world.get(ball, Position) == pytest.approx((0.65, 2))
    assert world.get(ball, Look).color == (50, 0, 0, 255)
    assert world.get(ball, Text).offset == pytest.approx((4, 0))
    world.run(seconds=0.5)
    assert (world.get(ball, Position), log, len(world.query())) == ((0.3, 4), [60], 1)


@pytest.mark.parametrize("ease", CURVES)
def test_curves_are_continuous_and_keep_fields_within_their_limits(world, ease):
    shares = [CURVES[ease](n / 1000) for n in range(1001)]
    assert (shares[0], shares[-1]) == pytest.approx((0, 1))
    assert max(abs(b - a) for a, b in pairwise(shares)) < 0.02
    ghost = world.spawn(Look(color="black"), Emitter())
    world.tween(ghost, Look, 1, ease=ease, opacity=0, color="white", scale=0)
    world.tween(ghost, Emitter, 1, ease=ease, burst=9)
    world.run(seconds=1)
    assert world.get(ghost, Look) == Look(opacity=0, scale=0)


def test_a_looping_tween_goes_there_and_back_until_its_target_goes(world):
    @dataclass
    class Glow:
        level: float = 0

    lamp = world.spawn(glow := Glow())
    world.tween(lamp, Glow, 1, ease="linear", loop=True, level=4)
    for expected in (2, 4, 2, 0, 2):
        world.run(seconds=0.5)
        assert glow.level == pytest.approx(expected, abs=1e-9)
    world.despawn(lamp)
    world.step()
    assert world.query() == []


def test_a_callback_may_take_over_a_tween_that_is_yet_to_have_its_turn(world):
    ball, bell = world.spawn(Position()), world.spawn(Position())
    world.tween(bell, Position, 0.5, x=1, then=lambda w: w.tween(ball, Position, 1, x=0))
    world.tween(ball, Position, 1, ease="linear", x=60, y=60)
    world.run(seconds=0.5)
    assert world.get(ball, Position) == pytest.approx((29, 30))


@pytest.mark.parametrize("way", ["restore", "load", "fork"])
def test_a_tween_from_the_past_is_taken_over_too(world, tmp_path, way):
    ball = world.spawn(Position())
    older = world.tween(ball, Position, 2, x=9)
    state, twin = world.snapshot(), world.fork()
    world.save(tmp_path / "slot")
    world.tween(ball, Position, 1, x=5)
    world.tween(ball, Position, 1, y=5)
    world.restore(state) if way == "restore" else world.load(tmp_path / "slot")
    with twin:
        chosen = twin if way == "fork" else world
        assert chosen.exists(older)
        chosen.tween(ball, Position, 1, x=-1)
        assert not chosen.exists(older)


def test_a_newer_tween_takes_a_field_over(world):
    ball = world.spawn(Position(0, 0))
    world.tween(ball, Position, 2, x=9, y=9)
    world.tween(ball, Position, 1, x=-1)
    world.run(seconds=2)
    assert world.get(ball, Position) == (-1, 9)


def test_mistakes_are_refused_where_they_are_made(world):
    ball = world.spawn(Look())
    with pytest.raises(NotFoundError, match="did you mean 'opacity'"):
        world.tween(ball, Look, 1, opacty=0)
    with pytest.raises(InvalidValueError, match=r"Look\.opacity must be between 0 and 1"):
        world.tween(ball, Look, 1, opacity=2)
    with pytest.raises(InvalidValueError, match="did you mean 'bounce'"):
        world.tween(ball, Look, 1, ease="bounse", opacity=0)
    with pytest.raises(InvalidTypeError, match="numbers, vectors and colours"):
        world.tween(ball, Look, 1, outline="red")
    with pytest.raises(InvalidValueError, match=r"Timer\.seconds"):
        world.after(-1, World.quit)
    with pytest.raises(InvalidValueError, match="times a step"):
        world.every(0, World.quit)
    with pytest.raises(InvalidTypeError, match=r"cannot call <lambda>.*\(world\)"):
        world.after(1, lambda: None)
    assert len(world.query()) == 1


@dataclass(frozen=True)
class Hurt:
    points: int


class Burnt(Hurt):
    pass


def test_events_reach_the_handlers_of_their_class_in_order(world):
    log = []
    world.on(Burnt, lambda world, event: world.emit(Hurt(event.points + 1)))
    first = world.on(Hurt, lambda world, event: log.append(event))
    world.on(Hurt, lambda world, event: log.append(event.points))
    world.emit(Burnt(1))
    world.emit("nobody listens")
    assert log == []
    world.step()
    assert log == [Burnt(1), 1, Hurt(2), 2]
    world.despawn(first)
    world.after(0, World.emit, Hurt(5))
    world.step()
    assert log[4:] == [5]


def test_a_failing_handler_loses_no_later_event(world):
    log = []
    world.on(Hurt, lambda world, event: log.append(1 / event.points))
    world.emit(Hurt(0))
    world.emit(Hurt(2))
    with pytest.raises(ZeroDivisionError):
        world.step()
    world.step()
    assert log == [0.5]


def test_events_without_end_and_classes_for_events_are_errors(world):
    with pytest.raises(InvalidTypeError, match="got the class Hurt"):
        world.emit(Hurt)
    world.on(Hurt, World.emit)
    world.emit(Hurt(1))
    with pytest.raises(SimulationError, match="keep emitting Hurt"):
        world.step()


def test_each_world_has_its_own_seeded_generator():
    with World() as a, World() as b, World(seed=1) as c, World(seed=None) as d:
        first, second, *others = (world.random.random() for world in (a, b, c, d))
    assert first == second not in others
    with pytest.raises(InvalidTypeError, match="seed"):
        World(seed="lucky")
