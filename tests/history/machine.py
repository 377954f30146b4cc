"""Random use of the whole public API, mixed with plain esper calls, from inside handlers too.

Every action draws from the world's own generator, so a world that is put back repeats them.
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import esper
import numpy as np
from ledger import WAYS, Ledger

import stunecs as s

SAMPLES = Path(__file__).parent / "samples"
IMAGE, SOUND = str(SAMPLES / "tiles.png"), str(SAMPLES / "coin.wav")
ACTIONS, IN_HANDLERS = [], []
ledger = Ledger()


class Books(s.Resource):
    def __init__(self, world):
        self.open, self.notes, self.depth = Counter(), [], 0


@dataclass
class Tag:
    words: list


class Health(s.Component):
    points: float = 1.0


@dataclass(frozen=True)
class Bang:
    strength: float


def action(weight=1, in_handlers=True):
    def declare(function):
        ACTIONS.extend([function] * weight)
        IN_HANDLERS.extend([function] * weight * in_handlers)
        return function

    return declare


def act(world, actions=ACTIONS):
    """A refusal is in order, but no other exception."""
    try:
        world.random.choice(actions)(world, world.random)
    except s.StunecsError as error:
        if "interrupted" in str(error):
            raise
        note(world, type(error).__name__)
        if isinstance(error, s.SimulationError):  # or every later step would fail too
            for kind in (s.Character, s.Parent):
                for entity, _ in world.query(kind):
                    world.remove(entity, kind)


def note(world, *words):
    notes = Books.of(world).notes
    notes[:] = [*notes[-9:], repr(words)]


def meddle(world, *_):
    if world.random.random() < 0.3:
        act(world, IN_HANDLERS)


def key_of(contact):
    return contact.a, contact.b, repr(contact.fixture_a), repr(contact.fixture_b)


def began(world, a, b, contact):
    Books.of(world).open[key := key_of(contact)] += 1
    assert Books.of(world).open[key] == 1, "a second begin with no end between"
    note(world, a, b, contact.impulse, contact.speed)
    meddle(world)


def ended(world, a, b, contact):
    assert Books.of(world).open.pop(key_of(contact), 0) == 1, "an end with no begin"
    meddle(world)


def build(seed):
    vars(ledger).update(vars(Ledger()))
    world = ledger.open(s.World(seed=seed))
    Books.of(world)
    world.input.bind("fire", "space")
    world.on_collision(s.Collider, None, began, ended)
    world.spawn(s.Collider(s.Chain([(-3, 9), (-3, -1), (3, -1), (3, 9)])))
    for _ in range(4):
        drop(world, world.random)
    return world


def pick(world, *kinds):
    """An entity, but never the handler that keeps the books."""
    return world.random.choice([e for e, _ in world.query(*kinds) if e != 1] or [10**6])


def point(dice, reach=2):
    return dice.uniform(-reach, reach), dice.uniform(-0.4, 1) * reach


def shape(dice):
    size = dice.uniform(0.3, 0.8)
    wedge = s.Polygon([(0, 0), (size, 0), (0, size)])
    two = [s.Circle(0.2, offset=(0.3, 0)), s.Box(size, 0.2)]
    own = [s.Fixture(two[0], sensor=dice.random() < 0.5, restitution=0.5), two[1]]
    plain = [s.Circle(size / 2), s.Box(size, 0.5), s.Capsule(size, 0.2)]
    return dice.choice([*plain, wedge, two, own])


def collider(dice):
    rare = {name: dice.random() < 0.1 for name in ("sensor", "one_way")}
    rare["group"] = dice.choice([0, 0, 0, 1])
    return s.Collider(shape(dice), restitution=dice.choice([0, 0, 0.7]), **rare)


def two_bodies(kind, *arguments):
    return lambda w, d: kind(pick(w, s.Mass), pick(w, s.Position), *arguments)


def joint(kind, *more):
    def make(world, dice):
        ends = pick(world, s.Position), pick(world, s.Mass)
        return kind(*ends, *more, break_force=dice.choice([20, 1e6]))

    return make


def script(world, dice):
    start = s.Script(loop=dice.random() < 0.2).wait(0.03).call(meddle)
    start = start.move(pick(world, s.Position), point(dice), 0.05).fade(dice.random(), 0.02)
    return start.say("hello", seconds=dice.choice([None, 0.05])).until(height)


COMPONENTS = {
    s.Acceleration: lambda w, d: s.Acceleration(*point(d)),
    s.AngularVelocity: lambda w, d: s.AngularVelocity(d.uniform(-3, 3)),
    s.Animation: lambda w, d: s.Animation("a", clips={"a": [0], "b": s.Animation([0], loop=False)}),
    s.Attractor: lambda w, d: s.Attractor(2, 1),
    s.Arrows: lambda w, d: s.Arrows(1, 1),
    s.Axes: lambda w, d: s.Axes(),
    s.FieldMap: lambda w, d: s.FieldMap(s.Drag(linear=1), [s.Charge(1)]),
    s.InViewport: lambda w, d: s.InViewport(d.randint(1, 9)),
    s.Bloom: lambda w, d: s.Bloom(d.random()),
    s.Crt: lambda w, d: s.Crt(),
    s.Dissolve: lambda w, d: s.Dissolve(d.random(), "red"),
    s.Light: lambda w, d: s.Light(),
    s.SortByY: lambda w, d: s.SortByY(),
    s.Viewport: lambda w, d: s.Viewport((0, 0, 0.5, 1), follow=d.randint(1, 9), smoothing=0.1),
    s.Bar: lambda w, d: s.Bar(of=(w, "time_scale")),
    s.Button: lambda w, d: s.Button("go", meddle),
    s.Clickable: lambda w, d: s.Clickable(meddle, on_release=meddle, draggable=True),
    s.Hint: lambda w, d: s.Hint("{horizontal} steers", touch="Drag"),
    s.KeyBinding: lambda w, d: s.KeyBinding("fire", "fire"),
    s.NavGrid: lambda w, d: s.NavGrid((-4, -2, 4, 4), 0.5),
    s.Panel: lambda w, d: s.Panel(
        row=d.random() < 0.5, columns=d.randrange(3), max_height=d.choice([0, 50]), back=meddle
    ),
    s.Script: lambda w, d: script(w, d),
    s.Slider: lambda w, d: s.Slider("g", -9, 0, of=(w, "gravity.y"), on_change=meddle),
    s.Sound: lambda w, d: s.Sound(SOUND, pitch=8, loop=d.random() < 0.5),
    s.TextField: lambda w, d: s.TextField("name", on_submit=meddle),
    s.Toggle: lambda w, d: s.Toggle("sleep", of=(w, "sleep")),
    s.Buoyant: lambda w, d: s.Buoyant(0.001),
    s.Character: lambda w, d: s.Character(
        move=(1, 0), jump=d.random() < 0.5, crouch=d.random() < 0.3, crouch_shape=s.Circle(0.2)
    ),
    s.Charge: lambda w, d: s.Charge(d.uniform(-1, 1)),
    s.Collider: lambda w, d: collider(d),
    s.Density: lambda w, d: s.Density(d.uniform(1, 9)),
    s.Emitter: lambda w, d: s.Emitter(30, burst=2, once=d.random() < 0.2),
    s.Force: lambda w, d: s.Force(*point(d)),
    s.GearJoint: joint(s.GearJoint, -2),
    s.GravityScale: lambda w, d: s.GravityScale(d.uniform(-1, 2)),
    s.Inertia: lambda w, d: s.Inertia(0.3),
    s.Lifetime: lambda w, d: s.Lifetime(d.uniform(0, 0.2)),
    s.Mass: lambda w, d: s.Mass(d.uniform(0.5, 3)),
    s.Menu: lambda w, d: s.Menu(dict.fromkeys("abcd", meddle), rows=2),
    s.MouseJoint: lambda w, d: s.MouseJoint(pick(w, s.Mass), point(d)),
    s.Parent: lambda w, d: s.Parent(pick(w, s.Position), point(d, 1), upright=d.random() < 0.3),
    s.Position: lambda w, d: s.Position(*point(d)),
    s.PulleyJoint: joint(s.PulleyJoint, (-1, 4), (1, 4)),
    s.RackJoint: joint(s.RackJoint, 0.3),
    s.Rotation: lambda w, d: s.Rotation(d.uniform(-3, 3)),
    s.Spring: two_bodies(s.Spring, 5),
    s.SpringTo: lambda w, d: s.SpringTo(point(d), 5),
    s.Sprite: lambda w, d: s.Sprite(IMAGE),
    s.TileLayer: lambda w, d: s.TileLayer([[1, 0]], [s.Tileset(IMAGE)]),
    s.Timer: lambda w, d: s.Timer(0.05, meddle, repeat=True),
    s.Torque: lambda w, d: s.Torque(0.1),
    s.Velocity: lambda w, d: s.Velocity(*point(d, 6)),
    s.WrapAround: lambda w, d: s.WrapAround((-2, -2, 2, 3)),
    Tag: lambda w, d: Tag([d.random()]),
    **{
        kind: joint(kind)
        for kind in (s.DistanceJoint, s.HingeJoint, s.SliderJoint, s.WeldJoint, s.WheelJoint)
    },
    **{
        kind: lambda w, d, kind=kind: kind()
        for kind in (
            *(s.FixedRotation, s.Hidden, s.IgnoreGravity, s.Look, s.OnScreen, s.Parallax),
            *(s.Persistent, s.Static, s.Style, s.Text, s.Trail, Health),
        )
    },
}


def components(world, dice, most):
    kinds = dice.sample([*COMPONENTS], dice.randint(1, most))
    return [COMPONENTS[kind](world, dice) for kind in kinds]


@action(4)
def drop(world, dice):
    world.spawn(s.Position(*point(dice)), s.Velocity(*point(dice, 5)), s.Mass(1), collider(dice))


@action(4)
def spawn(world, dice):
    world.spawn(*components(world, dice, 3))


@action()
def spawn_many(world, dice):
    places = s.Position.many([point(dice) for _ in range(3)])
    bodies = world.spawn_many(places, s.Mass(1), collider(dice), Tag([]))
    if dice.random() < 0.3:
        world.spawn_many(s.DistanceJoint.many(bodies[:-1], bodies[1:]))


@action(2)
def fill_panel(world, dice):
    panel = dice.choice([pick(world, s.Panel), world.spawn(s.Panel())])
    kinds = dice.sample(
        [s.Button, s.Slider, s.Toggle, s.TextField, s.KeyBinding, s.Text, s.Panel], 2
    )
    world.spawn_children(panel, *(COMPONENTS[kind](world, dice) for kind in kinds))


@action(4)
def add(world, dice):
    world.add(pick(world, s.Position), *components(world, dice, 2))


@action(2)
def remove(world, dice):
    kind = dice.choice([*COMPONENTS, s.Collider, s.Mass, s.Position, s.Velocity])
    if world.has(entity := pick(world, kind), kind):
        world.remove(entity, kind)


@action(4)
def despawn(world, dice):
    world.despawn(pick(world))


@action(3)
def write(world, dice):
    world.get(pick(world, s.Position), s.Position).set(point(dice))
    world.get(pick(world, s.Collider), s.Collider).shape = shape(dice)
    with world.arrays(s.Velocity) as bodies:
        bodies.velocity *= 0.9
    world.get(pick(world, Tag), Tag).words.append(world.time)


@action(5)
def use_esper(world, dice):
    entity, [component], choice = pick(world), components(world, dice, 1), dice.randrange(5)
    if choice == 0 or not world.exists(entity):
        esper.create_entity(component)
    elif choice == 1:
        esper.add_component(entity, component)
    elif choice == 2:
        esper.delete_entity(entity, dice.random() < 0.5)
    elif choice == 3 and (own := esper.components_for_entity(entity)):
        esper.remove_component(entity, type(dice.choice(own)))
    world.exists(entity)  # which reports a component that is refused


@action(2)
def push(world, dice):
    body = pick(world, s.Mass)
    world.apply_force(body, point(dice), at=point(dice))
    world.apply_impulse(body, point(dice), at=dice.choice([None, point(dice)]))
    world.drop_through(body)
    world.apply_torque(body, 0.1)
    note(world, world.blast(point(dice), 1, 1), world.is_asleep(body), world.solver_accuracy)
    world.set_asleep(pick(world, s.Collider, s.Mass), dice.random() < 0.7)


@action(3)
def look(world, dice):
    start, end, body = point(dice), point(dice), pick(world, s.Mass)
    note(world, world.raycast(start, end), world.shape_cast(shape(dice), start, end))
    note(world, world.at_point(start), world.overlapping(shape(dice), end))
    note(world, world.energy().kinetic, world.momentum(), world.angular_momentum())
    note(world, world.contacts(body), world.acceleration(body), s.in_play(world).entities.tolist())
    note(world, world.raycast_all(start, end), world.nearest(start))
    note(world, world.raycast_many(start, [end]).entities.tolist())
    note(world, [(one.angle, one.travel, one.speed) for _, (one,) in world.query(s.Joint)])
    note(world, [grid.path(start, end) for _, (grid,) in world.query(s.NavGrid, without=Tag)])
    world.forces_on(body)
    note(world, world.single(Health), world.single_entity(Health))


@action()
def change_settings(world, dice):
    world.integrator = dice.choice(["semi_implicit", "euler", "verlet", "rk4", "adaptive"])
    world.tolerance = 1e-3
    world.gravity = dice.choice([(0, -9.8), (0, 0), (2, -5)])
    world.sleep, world.time_scale, world.enabled = dice.random() < 0.8, dice.uniform(0.5, 2), True
    world.dt, world.outcome = dice.choice([1 / 60, 1 / 90]), dice.choice([None, "won"])
    world.quit()


def drag(bodies):
    near = bodies.pairs(within=1)
    return near.total(-near.offset) - 0.1 * bodies.velocity + 0.1 * bodies.noise()


FORCES = (s.MagneticField, 1), (s.Buoyancy, 0), (s.Coulomb, 0.1), (s.Liquid, 0)


@action(2)
def change_processors(world, dice):
    own = [p for p in world.processors if getattr(p, "function", 0) in (drag, meddle)]
    own += [p for p in world.processors if type(p) in (*dict(FORCES), s.Drag)]
    if own and dice.random() < 0.5:
        world.remove_processor(dice.choice(own))
    elif dice.random() < 0.3:
        world.add_force(drag, s.Collider)
    elif dice.random() < 0.5:
        world.add_processor(meddle, dice.choice([*s.Stage][:-1]))
    else:
        forces = [kind(setting) for kind, setting in FORCES]
        world.add_processor(dice.choice([*forces, s.Drag(linear=0.1, angular=0.1)]))


@action(3)
def schedule(world, dice):
    match dice.randrange(7):
        case 0:
            world.after(dice.uniform(0, 0.1), meddle)
        case 1:
            world.every(0.1, meddle)
        case 2:
            world.tween(pick(world, s.Position), s.Position, 0.1, x=dice.random(), then=meddle)
            world.tween(None, s.Camera, 0.05, zoom=dice.uniform(30, 60), delay=0.02)
        case 3:
            world.on(Bang, meddle)
        case 4:
            world.emit(Bang(dice.random()))
        case 5:
            world.on_break(meddle)
        case 6:
            world.on_collision(pick(world, s.Collider), s.Mass, meddle, meddle)


@action(3)
def earn(world, dice):
    ledger.earn(world, dice.choice(WAYS))


def reward(world):
    earn(world, world.random)


@action(2)
def run_script(world, dice):
    """One that may change the scene under itself, and may outlive that."""
    steps = s.Script(loop=dice.random() < 0.1).wait(dice.uniform(0, 0.05)).call(reward)
    if dice.random() < 0.3:
        steps = steps.call(next_scene)
    steps = steps.wait(0.02).call(meddle).call(reward)
    world.spawn(steps, *[s.Persistent()] * (dice.random() < 0.5))


def next_scene(world):
    world.scenes.switch(scene, 0)


@action(3)
def use_devices(world, dice):
    world.input.move_mouse(dice.choice([(0, 0), (400, 0), point(dice, 50)]), on_screen=True)
    world.input.tap(dice.choice(["enter", "left", "tab", "escape", "pad_a"]), player=1)
    world.input.press("mouse_left", dice.randrange(2))
    world.input.write("é")
    world.input.scroll(dice.choice([0, -1, 0.5]))
    world.hit_stop(0.1)
    world.audio.play(SOUND)
    world.camera.resolution = dice.choice([None, (320, 180)])
    world.camera.follow(pick(world, s.Position), smoothing=dice.choice([0, 0.2]))


def scene(world, bodies):
    for _ in range(bodies):
        drop(world, world.random)
    world.spawn(s.Text(s.Markup("[b red]{}[/]!", "[a scene]"), reveal=0.5))


@action(2)
def change_scene(world, dice):
    scenes, bodies = world.scenes, dice.choice([0, 2])
    change = dice.choice([scenes.push, scenes.switch, scenes.reset, None, None, None])
    fade = dice.choice([0, 0, 0.1])
    change(scene, bodies, fade=fade) if change else dice.choice(
        [scenes.pop, scenes.pop, scenes.restart]
    )()


def height(world):
    return 1 - world.arrays(s.Position).y.sum()


@action(in_handlers=False)
def record(world, dice):
    world.remove_processor(world.record({"height": height}))
    world.graph("height", {"height": height})
    world.histogram("height", height, [-9, 0, 9])
    world.energy_bars()


@action()
def look_ahead(world, dice):
    if not Books.of(world).depth:
        with world.fork() as fork:
            Books.of(fork).depth += 1
            with suppress(s.StunecsError):
                fork.step()
        world.activate()


@action(16, in_handlers=False)
def step(world, dice):
    match dice.randrange(8):
        case 0:
            world.run(seconds=0.05)
        case 1:
            esper.process(world.dt)
        case 2:
            world.run_until(height, limit=0.03)
        case _:
            world.step()


def play(world, count):
    world.activate()
    for _ in range(count):
        act(world)
    return state_of(world)


def state_of(world):
    """All that a user can see, as text. A float's repr gives every bit of it."""
    world.activate()
    books, camera = Books.of(world), world.camera
    settings = world.time, world.dt, world.gravity, world.integrator, world.outcome, world.sleep
    lines = [settings, world.random.getstate()[1][-3:], sorted(books.open), books.notes]
    lines += [camera.position, [one.__name__ for one in world.scenes.stack]]
    lines += [(entity, esper.components_for_entity(entity)) for entity, _ in world.query()]
    with np.printoptions(floatmode="unique"):
        return [re.sub(" at 0x[0-9a-fA-F]+", "", repr(line)) for line in lines]
