"""Each thing that the bridge assumes about esper, tried on plain esper."""

import re
from pathlib import Path

import esper
import pytest

import stunecs
from stunecs.ecs.bridge import inside_esper_process
from stunecs.ecs.resources import registry_of


class Marker:
    pass


class Idle(esper.Processor):
    def process(self):
        self.was_inside = inside_esper_process()


@pytest.fixture(autouse=True)
def plain_world():
    before = esper.current_world
    esper.switch_world("plain")
    yield
    esper.switch_world(before)
    esper.delete_world("plain")


def test_the_next_id_shows_in_the_counter_and_can_be_set():
    with stunecs.World() as world:
        context = registry_of(world).context
        assert (context.next_entity, esper.create_entity(), context.next_entity) == (1, 1, 2)
        context.next_entity = 10
        assert (esper.create_entity(), world.exists(1)) == (10, True)


def test_a_world_that_is_not_current_can_be_kept_in_any_iterable():
    entity = esper.create_entity(Marker())
    esper.switch_world("default")
    esper._context_map["plain"] = iter(esper._context_map["plain"])
    esper.switch_world("plain")
    assert esper.has_component(entity, Marker)


def test_only_the_bridge_uses_private_names_and_only_these():
    used = {
        (path.name, name)
        for path in Path(stunecs.__file__).parent.rglob("*.py")
        for name in re.findall(r"\besper\.(_[a-z]\w*)", path.read_text(encoding="utf-8"))
    }
    allowed = ["_entities", "_components", "_entity_count", "_dead_entities", "_processors"]
    allowed += ["_processors_dict", "_context_map"]
    allowed += ["_cache_dirty", "_clear_cache_now", "_get_component_cache"]
    assert used == {("bridge.py", name) for name in allowed}


def marked_entity():
    entity = esper.create_entity(1)
    esper._clear_cache_now()
    esper._get_component_cache["mark"] = None
    return entity


def is_marked():
    return not esper._cache_dirty and "mark" in esper._get_component_cache


def test_entities_and_components_are_dictionaries_in_order_of_creation():
    first, second, third = (esper.create_entity(number) for number in (7, 8, 9))
    esper.add_component(first, "text")
    esper.delete_entity(second, immediate=True)
    assert list(esper._entities.items()) == [(first, {int: 7, str: "text"}), (third, {int: 9})]
    assert esper._components == {int: {first, third}, str: {first}}
    assert first == 1  # so 0 can mark a free row


def test_a_world_keeps_its_containers_for_life():
    before = (esper._entities, esper._components, esper._dead_entities)
    esper.delete_entity(esper.create_entity(1))
    esper.process()
    esper.clear_database()
    esper.switch_world("default")
    assert esper._entities is not before[0]
    esper.switch_world("plain")
    after = (esper._entities, esper._components, esper._dead_entities)
    assert list(map(id, after)) == list(map(id, before))


@pytest.mark.parametrize(
    "change",
    [
        lambda entity: esper.create_entity(),
        lambda entity: esper.add_component(entity, 2),
        lambda entity: esper.remove_component(entity, int),
        lambda entity: esper.try_remove_component(entity, int),
        lambda entity: esper.delete_entity(entity, immediate=True),
        lambda entity: (esper.delete_entity(entity), esper.clear_dead_entities()),
        lambda entity: esper.clear_database(),
    ],
)
def test_a_mark_stays_in_the_cache_until_the_structure_changes(change):
    entity = marked_entity()
    esper.process()
    esper.get_component(int)
    esper.switch_world("default")
    assert not is_marked()
    esper.switch_world("plain")
    assert is_marked()
    change(entity)
    esper.switch_world("default")
    esper.switch_world("plain")
    assert not is_marked()
    esper.get_component(int)
    assert not is_marked()


def test_a_deferred_delete_shows_only_among_the_dead():
    entity = marked_entity()
    esper.delete_entity(entity)
    assert is_marked()
    assert esper._dead_entities == {entity}
    assert entity in esper._entities


def test_only_clearing_the_database_replaces_the_id_counter():
    counter = esper._entity_count
    esper.create_entity()
    esper.switch_world("default")
    esper.switch_world("plain")
    assert esper._entity_count is counter
    esper.clear_database()
    assert esper._entity_count is not counter


def test_processors_are_a_stably_sorted_list_that_may_be_replaced():
    low, first, second = Idle(), Idle(), Idle()
    for processor, priority in ((low, -1), (first, 3), (second, 3)):
        esper.add_processor(processor, priority)
    assert esper._processors == [first, second, low]
    assert esper._processors_dict == {Idle: second}
    esper._processors = [low]
    esper.switch_world("default")
    esper.switch_world("plain")
    esper.process()
    assert [hasattr(p, "was_inside") for p in (low, first, second)] == [True, False, False]


@pytest.mark.parametrize("process", [esper.process, esper.timed_process])
def test_a_bare_process_call_is_recognised(process):
    esper.add_processor(idle := Idle())
    process()
    assert idle.was_inside
    assert not inside_esper_process()
