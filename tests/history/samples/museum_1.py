"""One of everything that format 1 holds, with no field at its default. Files name this code."""

import enum
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from fractions import Fraction
from functools import partial
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

import stunecs as s
from stunecs.play.levels.flipbook import Flipbook  # only a Tiled map makes one


class Own(s.Component):
    number: float
    count: int
    flag: bool
    way: s.Vec2
    words: str


@dataclass
class Cabinet:
    things: object

    def polish(self, world):
        pass


class Spot(NamedTuple):
    x: int
    y: int


class Mood(enum.Enum):
    CALM = "calm"


class Powers(enum.Flag):
    FLY = 1
    SWIM = 2


class Keeper(s.Processor):
    def __init__(self, rounds):
        self.rounds = rounds

    def process(self, dt):
        self.rounds += 1


def ring(world, *_, **__):
    pass


def lift(bodies):
    return (0, 1)


def values():
    """Those that compare with ==."""
    sheet = s.Sheet("tiles.png", 4, 4, margin=1, spacing=2, transparent="magenta")
    material = {"solid": False, "one_way": True, "friction": 0.1, "restitution": 0.2}
    return [
        *(None, True, 7, -(10**30), 0.1, float("inf"), 2j, "Zoë", b"\0\xff", bytearray(b"a")),
        *((1, s.Vec2(2, 3)), {1: [], (2, 3): {}}, {4}, frozenset("a"), deque([1], 3), range(2, 9)),
        *(Counter("aab"), defaultdict(list, a=[1]), OrderedDict(b=1, a=2), SimpleNamespace(a=1)),
        *(Fraction(1, 3), date(2030, 1, 2), datetime(2030, 1, 2, 3), timedelta(1, 2, 3)),
        *(Path("a/b"), np.float32(0.5), Spot(1, 2), Mood.CALM, Powers.FLY | Powers.SWIM),
        *(Cabinet, s.Shape, s.Joint, int, ring, s.Mass(3), Own(1, 2, True, (3, 4), "loose")),
        *(s.World.add, s.World.apply_impulse, s.World.despawn, s.World.drop_through),
        *(s.World.emit, s.World.quit, s.World.remove),
        s.Tile(sheet, 1, color="red", shape=s.Circle(0.5), z=2, **material),
    ]


def museum(world):
    for furnish in (_bodies, _joints, _looks, _callbacks, _forces, _settings):
        furnish(world)
    others = [np.arange(6).reshape(2, 3), Random(3), np.random.default_rng(3)]
    others += [partial(ring, loud=True), world, world.camera]
    others += [next(p for p in world.processors if isinstance(p, Keeper))]
    others += [world.get(world.spawn(s.Mass(9)), s.Mass), (cabinet := Cabinet(None)).polish]
    cabinet.things = {"values": values(), "others": others}
    world.spawn(cabinet, Own(1.5, 2, True, (3, 4), "five"), "any object")


def _bodies(world):
    motion = s.Position(1, 2), s.Velocity(3, 4), s.Force(5, 6), s.Acceleration(7, 8)
    spin = s.Rotation(0.1), s.AngularVelocity(0.2), s.Torque(0.3), s.Inertia(0.4)
    ball = world.spawn(*motion, *spin, s.Mass(2), s.IgnoreGravity(), s.Charge(3), s.Buoyant(1, 2))
    post = world.spawn(s.Mass(1), s.Static(), s.FixedRotation(), s.Attractor(4, 5), s.Persistent())
    world.add(ball, s.SpringTo((1, 2), 3, length=4, damping=0.5))
    world.spawn(s.Spring(ball, post, 1, length=2, damping=0.3))
    shapes = [
        s.Circle(1, offset=(1, 2)),
        s.Box(1, 2, offset=(3, 4), angle=0.5),
        s.Capsule(1, 2, offset=(5, 6), angle=0.7),
        s.Polygon([(0, 0), (2, 0), (1, 0.5), (0, 2)]),
        s.Segment((0, 1), (2, 3), radius=0.1),
        s.Chain([(0, 0), (4, 0), (4, 4)], closed=True, radius=0.2),
    ]
    surface = {"friction": 0.1, "restitution": 0.2, "rolling_resistance": 0.3, "surface_speed": 4}
    filters = {"sensor": True, "one_way": True, "layer": 2, "mask": 6}
    world.spawn(s.Position(50, 0), s.Collider(shapes, **surface, **filters))
    gait = {"speed": 1, "acceleration": 2, "air_acceleration": 3, "max_slope": 0.4}
    leap = {"jump_height": 5, "step_height": 0.6, "coyote_time": 0.7, "jump_buffer": 0.8}
    state = {"move": (1, 0), "jump": True, "ground": post, "ground_normal": (0, 1), "jumped": True}
    character = s.Character(**gait, **leap, **state, jump_cut=0.9, air_time=1)
    world.spawn(s.Position(80, 0), s.Collider(s.Circle(1)), character)


def _joints(world):
    spring, limits = {"stiffness": 1, "damping": 2}, {"lower": -3, "upper": 4, "motor_speed": 5}
    weak = {"break_force": 6e6, "break_torque": 7e6, "collide": True}
    ties = {"offset_a": (0.1, 0.2), "offset_b": (0.3, 0.4), "break_force": 8e6, "collide": False}
    wheel = {"max_torque": 9, "break_force": 1e7, "collide": True}
    joints = [
        lambda a, b: s.DistanceJoint(a, b, 3, rope=True, **spring, **ties),
        lambda a, b: s.HingeJoint(a, b, (0, 21), max_torque=8, **spring, **limits, **weak),
        lambda a, b: s.SliderJoint(a, b, (0, 1), max_force=8, **spring, **limits, **weak),
        lambda a, b: s.WeldJoint(a, b, (0, 21), **weak),
        lambda a, b: s.WheelJoint(a, b, (1, 0), **spring, **limits, **wheel),
        lambda a, b: s.MouseJoint(b, (0, 21), max_force=9, break_force=1e7),
    ]
    for joint in joints:
        a, b = (world.spawn(s.Position(0, y), s.Mass(1), s.Inertia(1)) for y in (20, 22))
        world.spawn(joint(a, b))


def _looks(world):
    sheet = s.Sheet("tiles.png", 4, 4, margin=1, spacing=2, transparent="magenta")
    drawn = {"opacity": 0.5, "z": 3}
    look = s.Look(s.Circle(1), "red", outline="blue", outline_width=1, scale=2, dot=4, **drawn)
    style = {"size": 9, "color": "red", "offset": (1, 2), "backdrop": "blue"}
    text = s.Text("Zoë", "left", font="mono", height=1, **style, **drawn)
    mirrored = {"flip_x": True, "flip_y": True, "smooth": True}
    sprite = s.Sprite(sheet, 1, 2, frame=3, tint="red", scale=2, offset=(1, 2), **mirrored, **drawn)
    animation = s.Animation([3, 1], 5, loop=False, elapsed=0.1)
    first = world.spawn(look, text, sprite, animation, s.OnScreen("top"), s.Hidden())
    world.spawn(s.Parent(first, (1, 2), angle=3, upright=True), s.Parallax(0.1, 0.2, repeat=True))
    world.spawn(s.Sprite(sheet), Flipbook(((sheet, 1, 0.1), (sheet, 2, 0.3))))
    flight = {"life": 2, "speed": 4, "direction": 1, "spread": 2, "inherit": 0.5, "gravity": 1}
    sparks = {"radius": 1, "end_radius": 2, "color": "red", "end_color": "blue", "glow": True}
    rest = {"burst": 3, "variety": 0.1, "offset": (1, 2), "drag": 1, "z": 2, "once": True}
    world.spawn(s.Emitter(9, **flight, **sparks, **rest), s.Trail(1, color="red", width=3, z=4))
    frames = {0: [(1, 0.1), (2, 0.2)]}
    tileset = s.Tileset(sheet, first_id=2, animations=frames, size=(2, 3), offset=(0.5, 1))
    tiles = [[0, 2], [3 + s.TileLayer.FLIP_X, 5]]
    world.spawn(s.TileLayer(tiles, [tileset], cell=(2, 3), tint="red", **drawn))
    layout = {"selected": 1, "accent": "green", "width": 200, "rows": 5}
    world.spawn(s.Menu({"One": ring, "Two": (ring, 2)}, "Title", back=ring, **style, **layout))


def _callbacks(world):
    clock = world.spawn(s.Position(), s.Timer(2, (ring, "a"), repeat=True, elapsed=1))
    world.add(clock, s.Lifetime(9, elapsed=3))
    world.tween(clock, s.Position, 4, ease="linear", loop=True, then=ring, x=5)
    world.on(Cabinet, ring)
    world.on_collision(Own, clock, ring, ring)
    world.on_break(ring)
    world.emit(Cabinet("waiting"))


def _forces(world):
    for processor in (
        s.Drag(linear=0.1, quadratic=0.2, wind=(3, 4), requires=(s.Charge,)),
        s.Buoyancy(1, density=2, drag=3),
        s.ElectricField((1, 2)),
        s.Confined(s.MagneticField(3), (-1, -2, 3, 4)),
        s.MutualGravity(1, softening=2, exact_up_to=300, requires=(s.Charge,)),
        Keeper(7),
    ):
        world.add_processor(processor)
    world.add_processor(ring, s.Stage.LATE)
    world.add_force(lift, s.Charge).name = "lift it"


def _settings(world):
    world.gravity, world.dt, world.integrator, world.sleep = (1, -2), 0.01, "verlet", False
    world.outcome, world.time_scale, world.best = "open", 2, [12]
    world.random.seed(5)
    camera, audio, controls = world.camera, world.audio, world.input
    camera.position, camera.zoom, camera.screen, camera.letterbox = (1, 2), 30, (640, 480), True
    camera.background, camera.bounds = "navy", (-90, -80, 70, 60)
    camera.follow(world.spawn(s.Position()), smoothing=0.5, offset=(1, 2))
    camera.shake(0.1, 2)
    audio.volume, audio.music_volume = 0.5, 0.25
    audio.play_music("coin.wav", loop=False)
    controls.bind("fire", "space", "pad_a")
    controls.bind_axis("turn", "q", "e")
    controls.press("e")
    controls.move_mouse((1, 2))
    controls.scroll(2)
    controls.write("hi")
