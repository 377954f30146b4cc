from dataclasses import dataclass
from functools import partial

import esper
import pytest

from stunecs import InvalidTypeError, InvalidValueError, NotFoundError, Processor, Stage

both_ways = pytest.mark.parametrize(
    "step", [lambda world: world.step(), lambda world: esper.process(world.dt)]
)


@dataclass
class Note(Processor):
    log: list
    text: str = ""

    def process(self, dt):
        self.log.append(self.text)


def test_stages_run_in_order_and_within_one_as_added(world):
    log = []
    for stage in reversed(Stage):
        for suffix in "ab":
            world.add_processor(Note(log, stage.name + suffix), stage)
    world.step()
    order = ["INPUT", "UPDATE", "GRAVITY", "FORCES", "INTEGRATE", "CONTACTS", "CLEAR", "LATE"]
    assert log == [name + suffix for name in order for suffix in "ab"]


def test_a_class_keeps_its_own_priority(world):
    class Late(Note):
        priority = Stage.LATE

    world.add_processor(late := Late([]))
    assert world.processors[-1] is late


def test_functions_and_methods_get_the_world_and_can_be_removed(world):
    class Game:
        def update(self, world, dt):
            calls.append((world, dt))

    calls, game = [], Game()
    world.add_processor(game.update)
    world.step(0.5)
    world.remove_processor(game.update)
    world.step()
    assert calls == [(world, 0.5)]


def test_equal_processors_of_one_class_are_told_apart(world):
    first, second = Note([]), Note([])
    world.add_processor(first)
    world.add_processor(second)
    world.remove_processor(second)
    world.step()
    assert (first.log, second.log) == ([""], [])
    assert esper.get_processor(Note) is first
    world.remove_processor(first)
    assert esper.get_processor(Note) is None


@both_ways
def test_changes_during_a_step_take_effect_at_the_next(world, step):
    log = []

    def once(world, dt):
        log.append("once")
        world.remove_processor(once)
        world.remove_processor(doomed)
        world.add_processor(Note(log, "early"), Stage.INPUT)

    for processor in (once, Note(log, "next"), doomed := Note(log, "doomed")):
        world.add_processor(processor)
    step(world)
    step(world)
    assert log == ["once", "next", "doomed", "early", "next"]


def test_a_processor_that_switches_away_does_not_mislead_the_next(world):
    world.add_processor(lambda world, dt: esper.switch_world("default"))
    world.add_processor(lambda world, dt: esper.create_entity("mine"))
    world.step()
    assert len(world.query(str)) == 1


def test_processors_have_names_that_lead_to_their_source(world):
    def steer(gain, world, dt):
        pass

    note = Note([])
    note.name = "diary"
    for processor in (Note([]), note, partial(steer, 2), lambda world, dt: None):
        world.add_processor(processor)
    names = [processor.name for processor in world.processors]
    assert names[:3] == ["Note", "diary", "steer"]
    assert names[3].startswith("<lambda> at test_processors.py:")


def test_bad_processors_are_refused(world):
    world.add_processor(note := Note([]))
    before = world.processors
    with pytest.raises(InvalidValueError, match="Note has been added already"):
        world.add_processor(note)
    with pytest.raises(InvalidTypeError, match="the class Note"):
        world.add_processor(Note)
    with pytest.raises(InvalidTypeError, match="not 3"):
        world.add_processor(3)
    with pytest.raises(InvalidTypeError, match="stage"):
        world.add_processor(print, "LATE")
    with pytest.raises(NotFoundError, match="print"):
        world.remove_processor(print)
    assert world.processors == before


def test_a_repeat_is_found_however_the_first_was_added(world):
    first, second = Note([]), Note([])
    world.add_processor(first.log.insert)
    esper.add_processor(first)
    world.add_processor(second)
    for repeat in (first, second, first.log.insert):
        with pytest.raises(InvalidValueError, match="has been added already"):
            world.add_processor(repeat)
    world.remove_processor(second)
    world.add_processor(second)
    assert world.processors.count(second) == 2  # the two are equal, as dataclasses
