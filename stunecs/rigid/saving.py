"""The part of a save that holds the open contacts, and a cache of the solver's own state.

With the cache a loaded world goes on bit for bit. If another release wrote it, or it is not
sound, the solver starts afresh from the components. What a game can tell is kept outside it.
"""

from __future__ import annotations

import hashlib
import math
import struct
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import __version__
from ..dynamics.motion import Motion
from ..dynamics.processors import PhysicsProcessor
from ..ecs.checks import each, instance, optional
from ..ecs.declarations import listed_as, world_processor
from ..ecs.resources import registry_of, table_of
from ..ecs.scope import all_processors, first_in_play
from ..history.container import SaveError, natural, require
from ..history.decoding import Decoder
from ..history.encoding import Encoder, within
from ..history.saves import Reader, Writer
from ..history.snapshots import Snapshot, put_back, take
from . import validation
from .collision_listeners import _BITS
from .contact_events import Pair, Touch, ended
from .joint_base import Joint
from .joint_sync import Listing
from .pools import LASTING, POOL_LAYOUT, in_use
from .records import REPORT, SLOT
from .shapes import Fixture, as_shape

if TYPE_CHECKING:
    from ..world import World
    from .engine import Engine

# Corners follow from the shapes, and the probe is aimed afresh for each query.
_STORED = tuple(name for name in LASTING if name not in ("corners", "probe"))
_COLD_STEPS = 30
_fixture = optional(instance(Fixture))
_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, struct.error)
# With the release, since the same bytes may come to mean something else.
LAYOUT = (
    f"{__version__} "
    + hashlib.sha256(
        repr(
            [
                sys.byteorder,
                *((n, np.dtype(POOL_LAYOUT[n][0]).descr, POOL_LAYOUT[n][1:]) for n in _STORED),
            ]
        ).encode()
    ).hexdigest()[:16]
)


def write(engine: Engine, file: Writer) -> None:
    world, events, section = engine.world, engine.events, file.document["physics"]
    section["touches"] = [
        _write_touch(world, pair, events.owed.get(pair), file.encode) for pair in events.touching
    ]
    section["orphans"] = events.orphans
    cold = [p for p in all_processors(world) if isinstance(p, ColdStart)]
    section["dropping"] = [*dropping(engine), *(e for p in cold for e in p.dropping)]
    if file.between_steps and not cold:
        section["cache"] = _write_cache(engine, file.encode)


def _write_touch(world: World, pair: Pair, touch: Touch | None, encode: Encoder) -> dict[str, Any]:
    """The end of a contact can still ask for the components of an entity that has gone."""
    touch = touch or Touch({pair[0]: {}, pair[1]: {}}, [])
    with within(f"the contact of entities {list(touch.components)}"):
        gone = [
            None if world.exists(entity) else encode(tuple(components.values()))
            for entity, components in touch.components.items()
        ]
    entry: dict[str, Any] = {"entities": [*touch.components], "gone": gone, "begun": touch.begun}
    if pair[2]:
        entry["fixtures"] = [pair[2], encode((*map((touch.fixtures or {}).get, pair[:2]),))]
    return entry


def _write_cache(engine: Engine, encode: Encoder) -> dict[str, Any]:
    pools, shapes, joints = engine.pools, engine.shapes, engine.joints
    heard = [kind for kind in engine.listeners.type_bits if encode.names.can_name(kind)]
    return {
        "layout": LAYOUT,
        "arrays": {name: encode.arrays.add(in_use(pools, name).view(np.uint8)) for name in _STORED},
        "shapes": [[entry.number, encode(shape)] for shape, entry in shapes.entries.items()],
        "shapes_made": shapes.shapes_made,
        "joints": [
            [index, entity, row, encode(kind), bodies]
            for index, (entity, row, kind, bodies) in joints.listings.items()
        ],
        "free_joints": joints.free,
        "unsent_joints": [*joints.unsent],
        "changed_joints": joints.watch.peek().tolist(),
        "heard": [*map(encode, heard)],
        "counts": [*engine.events.touching.values()],
        "held_back": encode(tuple(engine.events.held_back)),
    }


def read(engine: Engine, file: Reader) -> None:
    world, section, decode = engine.world, file.document["physics"], file.decode
    for stale in [p for p in world.processors if isinstance(p, ColdStart)]:  # the last engine's
        registry_of(world).context.remove_processor(stale)
    engine.events.orphans = [*map(natural, section.get("orphans", ()))]
    for entry in section.get("touches", ()):
        _read_touch(engine, entry, decode)
    if section.get("cache", {}).get("layout") == LAYOUT:
        afresh = take(Snapshot(world))
        try:
            return _read_cache(engine, section["cache"], decode)
        except (SaveError, *_MALFORMED):
            put_back(afresh)
    # Each open contact ends after the next step, unless the new solver finds it again.
    engine.events.held_back = [*map(ended, engine.events.touching)]
    falling = [*map(natural, section.get("dropping", ()))]
    if falling or table_of(world).select(Joint).size:
        world.add_processor(ColdStart(engine, falling))


def _read_touch(engine: Engine, entry: dict[str, Any], decode: Decoder) -> None:
    a, b = map(natural, entry["entities"])
    require(a < b, "a contact")
    living = registry_of(engine.world).context.entities
    components = {
        entity: living[entity] if code is None else {type(one): one for one in decode(code)}
        for entity, code in zip((a, b), entry["gone"], strict=True)
    }
    begun = [(natural(handler), natural(one), natural(two)) for handler, one, two in entry["begun"]]
    require(all({one, two} == {a, b} for _, one, two in begun), "a contact")
    numbers, code = entry.get("fixtures", (0, None))
    fixtures = code and dict(zip((a, b), each(_fixture)("a fixture", decode(code)), strict=True))
    engine.events.touching[a, b, natural(numbers)] = 1
    if begun:
        engine.events.owed[a, b, numbers] = Touch(components, begun, fixtures)


def _read_cache(engine: Engine, cache: dict[str, Any], decode: Decoder) -> None:
    pools, shapes, table = engine.pools, engine.shapes, engine.table
    for number, code in cache["shapes"]:
        shapes.shapes_made = natural(number) - 1
        shapes.entry(code and as_shape("shape", decode(code)))
    shapes.shapes_made = max(natural(cache["shapes_made"]), shapes.shapes_made)
    shapes.tidy_at += 2 * shapes.corners_used
    arrays = {
        name: decode.arrays.get(cache["arrays"][name]).ravel().view(POOL_LAYOUT[name][0])
        for name in _STORED
    }
    for pool in ("bodies", "forcing", "pieces", "pairs", "joints"):
        # Twice the pairs, so that the events that wait leave room for a step's worth more.
        pools.reserve(pool, len(arrays[pool]) * (2 if pool == "pairs" else 1))
    (pools.space.header[0],) = arrays["header"]
    for name, records in arrays.items():
        require(len(records) == len(in_use(pools, name)), name)
    validation.check(arrays, pools.space.corners[: shapes.corners_used], table.size)
    for name, records in arrays.items():
        in_use(pools, name).view(np.uint8)[:] = records.view(np.uint8)
    live = np.flatnonzero(arrays["bodies"]["entity"])
    table[SLOT][0, arrays["bodies"]["row"][live]] = live
    # Every body is compared with its components, which changes those alone that differ.
    engine.edited.add_many(np.arange(table.size))
    _read_joints(engine, cache, decode)
    for number, code in enumerate(cache["heard"]):
        table.family(kind := decode(code))
        engine.listeners.type_bits[kind] = 2 << number % _BITS
    for pair, count in zip(engine.events.touching, cache["counts"], strict=True):
        engine.events.touching[pair] = natural(count)
    engine.events.held_back = [
        REPORT.unpack(REPORT.pack(*report)) for report in decode(cache["held_back"])
    ]


def _read_joints(engine: Engine, cache: dict[str, Any], decode: Decoder) -> None:
    """Unlike a body, a joint wakes its bodies when it is sent again, so only the changed are."""
    joints, table = engine.joints, engine.table
    for index, entity, row, code, bodies in cache["joints"]:
        kind, row = decode(code), natural(row, table.size - 1)
        require(kind in joints.kinds and (row, kind) not in joints.index_of, "a joint")
        require(len(set(bodies)) == len(bodies) and index not in joints.listings, "a joint")
        joints.free.append(natural(index))
        joints.enlist(Listing(natural(entity), row, kind, tuple(map(natural, bodies))))
    joints.free = [*map(natural, cache["free_joints"])]
    indices = sorted([*joints.listings, *joints.free])
    require(indices == [*range(1, len(indices) + 1)], "the list of joints")
    require(set(cache["unsent_joints"]) <= set(indices), "the list of changed joints")
    joints.unsent = dict.fromkeys(map(natural, cache["unsent_joints"]))
    listed = {
        (row, kind): (entity, bodies) for entity, row, kind, bodies in joints.listings.values()
    }
    present = {
        (row, kind): (table.entities[row], table.stores[kind].objects[row]._bodies())
        for kind in joints.kinds
        for row in np.flatnonzero(table.stores[kind].present).tolist()
    }
    joints.watch.clear()
    joints.watch.update(row for (row, _), _ in listed.items() ^ present.items())
    joints.watch.update(natural(row, table.size - 1) for row in cache["changed_joints"])


def dropping(engine: Engine) -> list[int]:
    """The entities that `drop_through` is letting through a platform."""
    space = engine.pools.space
    pairs = space.pairs[np.flatnonzero(space.pairs["passing"] & (space.pairs["body_a"] != 0))]
    entities, one_way = space.bodies["entity"], space.materials["one_way"]
    a, b = pairs["body_a"][one_way[pairs["b"]]], pairs["body_b"][one_way[pairs["a"]]]
    return sorted({*entities[a].tolist(), *entities[b].tolist()})


@listed_as("ColdStart")
@world_processor()
class ColdStart(PhysicsProcessor):
    """Keeps joints from breaking while they take up their loads, and then removes itself.

    Without the last step's impulses, a hanging weight drops a little and is caught with a jerk.
    """

    def __init__(self, engine: Engine, dropping: list[int]) -> None:
        self._engine, self.dropping = engine, dropping
        self._steps = self._first = 0

    def _run(self, motion: Motion, dt: float) -> None:
        world, engine = motion.world, self._engine
        if (first := first_in_play(world)) != self._first:  # a covered scene starts later
            self._steps, self._first = 0, first
        self._steps += 1
        if self._steps == 2:  # only now does the solver know what they stand on
            for entity in self.dropping:
                if entity >= first and world.exists(entity):
                    world.drop_through(entity)
            self.dropping = [entity for entity in self.dropping if entity < first]
        if self._steps <= _COLD_STEPS:
            engine.flush()
            joints = engine.pools.space.joints
            joints["break_force"][1:] = joints["break_torque"][1:] = math.inf
        elif self._steps == _COLD_STEPS + 1:
            engine.joints.unsent |= dict.fromkeys(engine.joints.listings)
            if not first:
                registry_of(world).context.remove_processor(self)
