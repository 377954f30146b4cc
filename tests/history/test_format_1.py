"""What the first release wrote must open, whole, in every later one.

A failure here means that users' files would break. Mend the reader, and leave the samples alone.
"""

import dataclasses
import json
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import esper
import numpy as np
import pytest
from doctoring import doctored, places
from games_1 import Hero, Purse, Typist, build_dungeon, build_typist, dungeon, pause
from museum_1 import Cabinet, museum, ring, values
from workshop_1 import BLADE, Findings, workshop

import stunecs
from stunecs import (
    Character,
    Component,
    Joint,
    Look,
    Mass,
    Parent,
    Position,
    Rotation,
    Text,
    TileLayer,
    Velocity,
    World,
    replay,
)
from stunecs.ecs.declarations import LISTED, LOADABLE, NAMES, SAVED_FIELDS, belongs_to_world
from stunecs.history import container, type_registry
from stunecs.history.keepers import attributes_of
from stunecs.history.processors import key_of
from stunecs.history.saves import field_key

SAMPLES = Path(__file__).parent / "samples"
SIMULATING = ("ecs", "dynamics", "forces", "rigid", "play", "history")
SAVES = {"museum_1.save": World, "dungeon_1.save": build_dungeon, "workshop_1.save": World}

pytestmark = pytest.mark.kernels


@pytest.fixture(params=["as written", "by a release with another solver"])
def sample(request, tmp_path):
    def path(name):
        if request.param == "as written":
            return SAMPLES / name
        with doctored(SAMPLES / name, to=tmp_path / name) as (document, _):
            document["physics"]["cache"]["layout"] = "another"
        return tmp_path / name

    return path


def contents(world):
    def plain(thing):
        if isinstance(thing, TileLayer):
            return attributes_of(thing) | {
                "tiles": thing.tiles.tolist(),
                "tilesets": repr(thing.tilesets),
            }
        if "<a picture" in repr(thing) or "<Region" in repr(thing):  # these compare by identity
            return repr(thing)
        if getattr(thing, "of", None) and isinstance(thing, stunecs.Widget):
            return re.sub("0x\\w+", "", repr(thing))
        if isinstance(thing, stunecs.FieldMap):
            return plain(thing.force), thing.probe
        if isinstance(thing, Findings):
            return repr(thing.things)
        if isinstance(thing, Cabinet):
            return [(type(value), value) for value in thing.things["values"]]
        if isinstance(thing, esper.Processor):
            state = {k: plain(v) for k, v in attributes_of(thing).items() if k != "name"}
            if isinstance(thing, stunecs.Drag):  # the class supplies what the file predates
                state["angular"] = thing.angular
            return key_of(thing), getattr(thing, "name", None), state
        return thing

    world.activate()
    settings = {
        (part, name): getattr(getattr(world, part), name)
        for part, listed in {
            "camera": "position zoom screen letterbox background bounds",
            "audio": "music volume music_volume",
        }.items()
        for name in listed.split()
    }
    return {
        "entities": {
            entity: {type(one): plain(one) for one in esper.components_for_entity(entity)}
            for entity, _ in world.query(object)
        },
        "processors": [plain(p) for p in world.processors if not belongs_to_world(p)],
        "world": [world.gravity, world.dt, world.integrator, world.sleep, vars(world).get("best")],
        "status": [world.outcome, world.time_scale, world.random.getstate()],
    } | settings


def test_every_exhibit_comes_back_as_the_code_would_make_it(sample):
    with World() as made, World() as loaded:
        made.scenes.switch(museum)
        loaded.load(sample("museum_1.save"))
        for child, (_, place, angle) in made.query(Parent, Position, Rotation):
            # The sample's release placed a child in its first step, which it had yet to take.
            assert made.get(child, Position) != loaded.get(child, Position) == (0, 0)
            place.x = place.y = angle.angle = 0
        assert contents(loaded) == contents(made)
        cabinet = loaded.single(Cabinet)
        assert cabinet.things["values"] == values()
        grid, dice, generator, loud, *live, mass, method = cabinet.things["others"]
        assert grid.tolist() == [[0, 1, 2], [3, 4, 5]]
        assert dice.random() == Random(3).random()
        assert generator.random() == np.random.default_rng(3).random()
        assert (loud.func, loud.keywords, method) == (ring, {"loud": True}, cabinet.polish)
        assert live[:2] == [loaded, loaded.camera]
        assert live[2] in loaded.processors
        assert any(mass is one for _, (one,) in loaded.query(Mass))
        for world in (made, loaded):
            world.run(seconds=0.1)
        assert loaded.input.axis("turn") == 1
        assert loaded.arrays(Position).position == pytest.approx(made.arrays(Position).position)


def test_the_workshop_comes_back_as_the_code_would_make_it(sample):
    with World() as made, World() as loaded:
        made.scenes.switch(workshop)
        loaded.load(sample("workshop_1.save"))
        assert contents(loaded) == contents(made)
        assert (loaded.tolerance, loaded.single(Findings).things[0].fixture) == (1e-6, BLADE)
        assert loaded.single(stunecs.Sprite).image.image.pixels[1, 1].tolist() == [9, 10, 11, 255]
        assert loaded.query(stunecs.Look, stunecs.Axes)[0][1][0].shape.area == pytest.approx(39.75)
        for world in (made, loaded):
            world.run(seconds=0.2)
        assert loaded.arrays(Position).position == pytest.approx(made.arrays(Position).position)


def test_a_paused_game_goes_on(sample):
    with build_dungeon() as world:
        world.load(sample("dungeon_1.save"))
        assert (world.time, world.scenes.stack, world.camera.zoom) == (1, (dungeon, pause), 30)
        [(hero, (stats, purse, place))] = world.query(Hero, Purse, Position)
        assert (stats, purse.coins, purse.log) == (Hero("Zoë", 3), {"gold": 4}, ["landed"])
        hit, energy = purse.findings
        assert (*hit.point, hit.distance, hit.fraction) == pytest.approx((2, 0, 3, 0.5))
        assert energy.potential > 0
        assert (world.first_thud.a, world.first_thud.normal) == (world.crates[0], (0, -1))
        assert world.first_thud.get(world.crates[0], Mass).value == 1
        world.run(seconds=1)
        world.input.tap("enter")
        world.step()
        assert world.query(Text) == []
        world.run(seconds=0.5)
        assert (purse.coins, purse.log) == ({"gold": 6}, ["landed"])
        assert place == pytest.approx((0, 0.5), abs=0.01)
        assert world.get(hero, Look).opacity == pytest.approx(0.25, abs=0.01)
        world.get(hero, Velocity).y = 10
        world.emit("won")
        world.run(seconds=0.5)
        assert (purse.log, world.outcome) == (["landed", "left"], "won")
        assert world.get(world.crates[2], Position) == pytest.approx((-6, 2.5), abs=0.01)
        assert world.single(Joint).load == pytest.approx(98, rel=0.01)
        assert world.get(world.walker, Position).y == pytest.approx(0.5, abs=0.01)
        assert world.single(Character).on_ground


def spelt_out(path):
    """The document, with arrays' numbers and processors' names in place of their indices."""
    document, arrays = container.read("save", path)
    document["physics"].pop("cache", None)
    order = []
    for entry in document["processors"]:  # a built-in goes by its key, and may be renamed
        name = entry["key"] if entry.get("optional") and entry.pop("name") else entry["name"]
        order.append(name + "'" * sum(other.startswith(name) for other in order))
        if LISTED.get(entry["key"], esper.Processor).priority % 1:
            del entry["stage"]  # the schedule places it, whatever the file says
    document["processors"] = dict(zip(order, document["processors"], strict=True))
    # Menus had a processor and a resource of their own, whose work the widgets' have taken over.
    document["processors"].pop("stunecs:WorkMenus", None)
    document["world"]["parts"].pop("menus", None)
    for scene in document["world"]["parts"]["scenes"]["stack"]:
        scene["processors"] = [order[number] for number in scene["processors"]]
    for code in [node[key] for node, key in places(document) if type(node[key]) is list]:
        if code[:1] == ["asset"]:
            del code[2]  # any module in its folder
        elif code[:1] == ["processor"]:
            code[1] = order[code[1]]
    kinds, section = document["entities"]["kinds"], document["entities"]
    section["layouts"] = [[kinds[n]["name"] for n in layout] for layout in section["layouts"]]
    used = {name for layout in section["layouts"] for name in layout}
    section["kinds"] = {kind["name"]: kind for kind in kinds if kind["name"] in used}
    del document["release"]
    for node, key in list(places(document)):
        if isinstance(place := node[key], dict) and place.keys() == {"type", "shape", "at"}:
            node[key] = arrays.get(place).tolist()
    return document


def assert_within(old_file, new_file):
    """The objects may be numbered in another order, but each must stand for just one."""
    objects, twins = (old_file.pop("objects"), new_file.pop("objects")), {}

    def compare(old, new, place):
        if isinstance(old, dict):
            for key, value in old.items():
                assert key in new, f"{place} has lost {key}"
                compare(value, new[key], f"{place} / {key}")
        elif isinstance(old, list) and old[:1] == ["ref"] == new[:1]:
            if old[1] not in twins:
                twins[old[1]] = new[1]
                compare(objects[0][old[1]], objects[1][new[1]], place)
            assert twins[old[1]] == new[1], place
        elif isinstance(old, list):
            assert len(old) == len(new), place
            for index, pair in enumerate(zip(old, new, strict=True)):
                compare(*pair, f"{place} / {index}")
        else:
            assert old == new, place

    compare(old_file, new_file, "the file")
    assert len(set(twins.values())) == len(twins)


@pytest.mark.parametrize("name", SAVES)
def test_saved_again_nothing_is_missing(name, sample, tmp_path):
    """A reader skips what it does not know, so a renamed private field would vanish quietly.

    A release that writes the same things in another way needs another comparison here.
    """
    with SAVES[name]() as world:
        world.load(sample(name))
        world.save(tmp_path / "again")
    old, new = spelt_out(SAMPLES / name), spelt_out(tmp_path / "again")
    assert_within(old, new)


def test_the_samples_have_all_that_can_be_saved():
    """When this fails, add a sample with what is new."""
    documents = [container.read("save", path)[0] for path in SAMPLES.glob("*.save")]
    words, fields = json.dumps(documents), {}
    for document in documents:
        for entry in document["entities"]["kinds"]:
            fields.setdefault(entry["name"], set()).update(entry.get("fields", ()))
        for code in (code for code in document["objects"] if code[0] in ("record", "object")):
            fields.setdefault(code[1], set()).update(code[2])
    for name, kind in LOADABLE.items():
        if not name.startswith("stunecs:"):
            continue
        if kind in SAVED_FIELDS:
            sections = [
                d["world"]["parts"].get(name.removeprefix("stunecs:"), ()) for d in documents
            ]
            assert {*map(field_key, SAVED_FIELDS[kind])} <= set().union(*sections), name
            continue
        is_base = isinstance(kind, type) and (kind.__subclasses__() or kind is stunecs.Vec2)
        assert is_base or f'"{name}"' in words
        if is_base or not isinstance(kind, type):
            continue
        if issubclass(kind, Component):
            wanted = {type_registry.field_name(kind, field) for field in kind._fields}
        elif dataclasses.is_dataclass(kind) and kind is not stunecs.Contact:
            wanted = {field.name for field in dataclasses.fields(kind) if field.init}
        else:
            continue
        assert wanted <= fields[name], name


def test_every_component_and_processor_of_ours_has_its_name_in_a_save():
    ours = [
        kind
        for base in (Component, esper.Processor)
        for kind in type_registry.subclasses(base)
        if kind.__module__.split(".")[:2] in [["stunecs", package] for package in SIMULATING]
    ]
    unnamed = {kind.__name__ for kind in ours if kind not in NAMES and not kind.__subclasses__()}
    # Two go by their functions, and the third is never among a world's processors.
    assert unnamed == {"FunctionForce", "FunctionProcessor"}
    assert len(set(NAMES.values())) == len(NAMES)


def test_a_new_process_knows_every_component_of_ours():
    """One in a module that is imported late would be unknown to a game that begins by loading."""
    script = """
import importlib, pkgutil, stunecs.play
from stunecs import World
from stunecs.ecs.declarations import NAMES
known = set(NAMES)
for module in pkgutil.walk_packages(stunecs.play.__path__, "stunecs.play."):
    if ".kernels" not in module.name:  # only a build imports those
        importlib.import_module(module.name)
assert set(NAMES) == known
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_replay_gives_the_sums_that_were_recorded():
    with replay(build_typist, SAMPLES / "typist_1.replay") as world:
        assert (world.outcome, world.score, world.time) == ("typed hi", 1, 1.5 + 3 / 64)
        [(hero, _)], [(twin, _)] = world.query(Purse), world.query(Hero)
        # 8 N for 1 s, and then -4 N and 2 N for 0.5 s, on 2 kg.
        assert (world.get(hero, Velocity), world.get(twin, Position)) == ((3, 0.5), (1, 2))
        assert [p.pages for p in world.processors if isinstance(p, Typist)] == [["hi"]]
