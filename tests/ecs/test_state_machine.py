"""Random World and plain esper calls on two worlds, against a model in plain Python."""

from dataclasses import dataclass, field

import esper
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from stunecs import Component, Force, IgnoreGravity, Mass, Position, Static, Velocity, World
from stunecs.ecs.resources import registry_of


class Charge(Component):
    coulombs: float = 0.0


@dataclass
class Label:
    value: float = 0.0


FIELDS = {
    **dict.fromkeys((Position, Velocity, Force), ("x", "y")),
    **dict.fromkeys((Mass, Label), ("value",)),
    **dict.fromkeys((Static, IgnoreGravity), ()),
    Charge: ("coulombs",),
}
BRINGS = {Mass: (Position, Velocity, Force), Velocity: (Position,)}

numbers = st.sampled_from([0.5, 1.0, 3.0, 7.25])
kinds = st.sampled_from(list(FIELDS))
picks = st.integers(0, 1000)
plain = st.booleans()


def values_of(component):
    return [getattr(component, name) for name in FIELDS[type(component)]]


@dataclass
class Model:
    """One world: entity -> type -> values."""

    world: World
    entities: dict = field(default_factory=dict)

    def give(self, entity, parts):
        own = self.entities.setdefault(entity, {})
        own.update(parts)
        for kind in parts:
            for companion in BRINGS.get(kind, ()):
                own.setdefault(companion, [0.0, 0.0])

    def step(self, dt):
        for own in self.entities.values():
            if Static not in own and Position in own and Velocity in own:
                for axis, g in enumerate((0.0, -9.8)):
                    if Mass in own and Force in own:
                        weight = 0.0 if IgnoreGravity in own else own[Mass][0] * g
                        own[Velocity][axis] += (own[Force][axis] + weight) * (1 / own[Mass][0]) * dt
                    own[Position][axis] += own[Velocity][axis] * dt
            if Force in own:
                own[Force][:] = 0.0, 0.0


class TwoWorlds(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.models = [Model(World()), Model(World())]
        self.model = self.models[0]
        # Every component we have ever held, with the very list that the model keeps for it.
        self.held = []
        self.looking = True

    def teardown(self):
        for model in self.models:
            model.world.close()
        self.held_components_show_their_own_values()

    def make(self, kind, number):
        values = [number + index for index in range(len(FIELDS[kind]))]
        self.held.append((kind(*values), values))
        return self.held[-1]

    def use_esper(self):
        esper.switch_world(registry_of(self.model.world).context.name)

    def pick(self, index):
        entities = list(self.model.entities)
        return entities[index % len(entities)] if entities else None

    def companions_arrive(self, parts):
        # They come when the world next looks, which later plain calls must not race.
        if BRINGS.keys() & parts:
            self.model.world.exists(0)

    @rule(index=st.integers(0, 1), activate=st.booleans())
    def switch(self, index, activate):
        self.model = self.models[index]
        if activate:
            self.model.world.activate()

    @rule()
    def look_or_let_changes_pile_up(self):
        self.looking = not self.looking

    @rule(chosen=st.lists(kinds, unique=True, max_size=5), number=numbers, plain=plain)
    def spawn(self, chosen, number, plain):
        made = {kind: self.make(kind, number) for kind in chosen}
        if plain:
            self.use_esper()
        spawn = esper.create_entity if plain else self.model.world.spawn
        entity = spawn(*(component for component, _ in made.values()))
        self.companions_arrive(made.keys())
        self.model.give(entity, {kind: values for kind, (_, values) in made.items()})

    @rule(kind=st.sampled_from([Mass, Charge]), count=st.sampled_from([1, 30, 70]))
    def grow(self, kind, count):
        values = [1.0 + index for index in range(count)]
        for entity, value in zip(
            self.model.world.spawn_many(kind.many(values)), values, strict=True
        ):
            self.model.give(entity, {kind: [value]})

    @rule(index=picks, kind=kinds, number=numbers, plain=plain)
    def add_or_replace(self, index, kind, number, plain):
        if entity := self.pick(index):
            component, values = self.make(kind, number)
            if plain:
                self.use_esper()
            (esper.add_component if plain else self.model.world.add)(entity, component)
            self.companions_arrive({kind})
            self.model.give(entity, {kind: values})

    @rule(index=picks, which=picks, plain=plain, heir=st.none() | picks)
    def remove_or_hand_on(self, index, which, plain, heir):
        if own := self.model.entities.get(entity := self.pick(index)):
            kind = list(own)[which % len(own)]
            if plain:
                self.use_esper()
            world = self.model.world
            component = (esper.remove_component if plain else world.remove)(entity, kind)
            self.held.append((component, values := own.pop(kind)))
            if heir is not None and (heir := self.pick(heir)) != entity:
                (esper.add_component if plain else world.add)(heir, component)
                self.companions_arrive({kind})
                self.model.give(heir, {kind: values})

    @rule(index=picks, way=st.sampled_from(["despawn", "deferred", "immediate"]))
    def delete(self, index, way):
        if entity := self.pick(index):
            if way == "despawn":
                self.model.world.despawn(entity)
            else:
                self.use_esper()
                esper.delete_entity(entity, immediate=way == "immediate")
            del self.model.entities[entity]

    @rule(index=picks, which=picks)
    def hold(self, index, which):
        if own := self.model.entities.get(entity := self.pick(index)):
            kind = list(own)[which % len(own)]
            self.held.append((self.model.world.get(entity, kind), own[kind]))

    @rule(index=picks, number=numbers)
    def write(self, index, number):
        if self.held:
            component, values = self.held[index % len(self.held)]
            for name in FIELDS[type(component)][:1]:
                setattr(component, name, number)
                values[0] = number

    @rule(dt=st.sampled_from([1 / 60, 0.25]), plain=plain)
    def step(self, dt, plain):
        if plain:
            self.use_esper()
        (esper.process if plain else self.model.world.step)(dt)
        self.model.step(dt)

    @invariant()
    def held_components_show_their_own_values(self):
        for component, values in self.held:
            assert values_of(component) == values

    @invariant()
    def the_worlds_agree_with_their_models(self):
        for model in self.models if self.looking else ():
            assert [entity for entity, _ in model.world.query()] == list(model.entities)
            for kind in FIELDS:
                found = [(entity, values_of(one)) for entity, (one,) in model.world.query(kind)]
                assert found == [(e, own[kind]) for e, own in model.entities.items() if kind in own]
            in_arrays = model.world.arrays(Position).position.tolist()
            assert in_arrays == [o[Position] for o in model.entities.values() if Position in o]


TestTwoWorlds = TwoWorlds.TestCase
TestTwoWorlds.settings = settings(
    max_examples=100,
    stateful_step_count=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
