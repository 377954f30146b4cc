"""Several worlds, their esper contexts, and closing them."""

import gc
import subprocess
import sys
import weakref

import esper
import pytest

from stunecs import (
    InvalidValueError,
    Mass,
    Position,
    Processor,
    StateError,
    Velocity,
    World,
)
from stunecs.ecs.resources import table_of


def current():
    return Processor().world


def test_worlds_side_by_side_do_not_meet():
    with World() as earth, World(gravity=(0, -1.6)) as moon:
        here, there = earth.spawn(Mass(1)), moon.spawn(Mass(1))
        assert current() is moon
        earth.step(1)
        assert current() is earth
        assert moon.get(there, Velocity) == (0, 0)
        moon.step(1)
        assert (earth.get(here, Velocity).y, moon.get(there, Velocity).y) == (-9.8, -1.6)


def test_closing_restores_the_context_from_before():
    outside = esper.current_world
    first, second, third = World(), World(), World()
    first.activate()
    with third:
        assert current() is third
    assert current() is first
    second.step()
    first.step()
    second.close()
    assert current() is first
    first.close()
    first.close()
    assert esper.current_world == outside


def test_closing_does_not_revive_an_esper_world_that_was_deleted():
    esper.switch_world("menu")
    with World():
        esper.delete_world("menu")
    assert "menu" not in esper.list_worlds()


@pytest.mark.parametrize("step", [World.step, lambda world: esper.process(1 / 60)])
def test_a_world_made_or_stepped_inside_a_step_gives_the_context_back(world, step):
    inner = []

    class LookAhead(esper.Processor):
        def process(self, dt):
            inner.append(World())
            assert current() is world
            inner[0].step(5)
            assert current() is world
            with World() as brief:
                brief.step()
            assert current() is world

    world.add_processor(LookAhead())
    step(world)
    assert (world.time, inner[0].time) == (1 / 60, 5)
    inner[0].close()


def test_a_plain_esper_game_can_step_a_world_from_its_own_processor(world):
    seen = []

    class Physics(esper.Processor):
        def process(self):
            world.step()
            seen.append(esper.current_world)

    esper.switch_world("game")
    esper.add_processor(Physics())
    esper.process()
    world.activate()
    esper.delete_world("game")
    assert seen == ["game"]


@pytest.mark.parametrize("call", [World.step, World.close])
def test_a_world_cannot_be_stepped_or_closed_during_its_own_step(world, call):
    world.add_processor(lambda world, dt: call(world))
    with pytest.raises(StateError, match="during its own step"):
        world.step()


@pytest.mark.parametrize(
    "use",
    [
        World.step,
        World.spawn,
        World.activate,
        World.query,
        World.arrays,
        World.energy,
        lambda world: world.run(0),
        lambda world: world.get(1, Mass),
        lambda world: world.has(1, Mass),
        lambda world: world.despawn(1),
        lambda world: world.add_processor(print),
        lambda world: world.apply_force(1, (1, 0)),
        lambda world: world.time,
    ],
)
def test_a_closed_world_says_so(use):
    before = esper.list_worlds()
    with World() as world:
        world.spawn(Mass(1))
    with pytest.raises(StateError, match="closed"):
        use(world)
    assert esper.list_worlds() == before


def test_a_closed_world_leaks_nothing_even_if_a_component_is_held():
    def live_and_close():
        with World() as world:
            world.spawn(position := Position(1, 2), Mass(1))
            world.spawn_many(Mass(1), count=20)
            world.add_force(lambda bodies: -bodies.velocity)
            world.step(1)
            return position, weakref.ref(world), weakref.ref(table_of(world))

    position, *gone = live_and_close()
    gc.collect()
    assert [reference() for reference in gone] == [None, None]
    assert position == pytest.approx((1, -7.8))
    before = len(gc.get_objects())
    for _ in range(100):
        live_and_close()
    gc.collect()
    assert len(gc.get_objects()) - before < 50


def test_a_refused_world_leaves_no_context_behind():
    before = esper.list_worlds(), esper.current_world
    for settings in ({"dt": 0}, {"gravity": (0, float("nan"))}, {"integrator": "rk5"}):
        with pytest.raises(InvalidValueError, match=next(iter(settings))):
            World(**settings)
    assert (esper.list_worlds(), esper.current_world) == before


def test_importing_and_stepping_loads_nothing_heavy():
    program = (
        "import sys, stunecs\n"
        "world = stunecs.World(); world.spawn(stunecs.Mass(1)); world.run(0.1)\n"
        "print({'pyglet', 'numba', 'PIL', 'matplotlib', 'scipy', 'pytest'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
