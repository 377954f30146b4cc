import math

import esper
import numpy as np
import pytest
from PIL import Image

from stunecs import (
    Animation,
    Emitter,
    Hidden,
    Look,
    NotFoundError,
    OnScreen,
    Parent,
    Position,
    Rotation,
    Sheet,
    SimulationError,
    Sprite,
    StunecsError,
    Text,
    TileLayer,
    Tileset,
    Velocity,
    World,
)
from stunecs.play.graphics import particles
from stunecs.play.graphics.particles import Particles

pytestmark = pytest.mark.kernels


@pytest.fixture
def sheet(tmp_path):
    Image.new("RGB", (32, 4)).save(tmp_path / "strip.png")
    return Sheet(tmp_path / "strip.png", 4, 4)


@pytest.mark.parametrize(
    "color",
    ["orange", "Orange", "#ffa500", "#FFA500ff", (255, 165, 0), np.array([255, 165.2, 0, 255])],
)
def test_every_spelling_of_a_colour_reads_back_alike(color):
    assert Look(color=color).color == (255, 165, 0, 255)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (
            lambda _: Look(color="oragne"),
            "Look.color: unknown colour 'oragne'; did you mean 'orange'",
        ),
        (lambda _: Look(color=(300, 0, 0)), "Look.color must be between 0 and 255"),
        (lambda _: Look(outline=0xFF0000), "Look.outline must be a colour"),
        (lambda _: Look("red"), "Look.shape must be a shape"),
        (lambda _: Look(opacity=255), "Look.opacity"),
        (lambda _: Text("x", "centre"), "did you mean 'center'"),
        (lambda _: Text("x" * 20_001), "at most 20,000"),
        (lambda _: Text("x", font="monospace"), "did you mean 'mono'"),
        (lambda _: OnScreen("topleft"), "did you mean 'top-left'"),
        (lambda _: Animation([]), "at least one frame"),
        (lambda _: Animation(4), "range"),
        (lambda _: Emitter(burst=10**9), "Emitter.burst"),
        (lambda sheet: Sprite(sheet, frame=-1), "Sprite.frame"),
        (lambda sheet: Sheet(sheet.image, 64, 4), "32 x 4 pixels: no frame of 64 x 4"),
        (lambda sheet: Tileset(sheet, animations={0: [(8, 1)]}), "between 0 and 7, not 8"),
        (lambda sheet: TileLayer([[1, 0], [0, 9]], [Tileset(sheet)]), "tile 9, in row 1, column 1"),
        (lambda sheet: TileLayer([[1]], [Tileset(sheet, first_id=2)]), "no tileset has tile 1"),
        (lambda sheet: TileLayer([[1, 1], [1]], [Tileset(sheet)]), "differ in length"),
        (lambda sheet: TileLayer([[-1]], [Tileset(sheet)]), "tile id"),
        (lambda sheet: TileLayer([[1]], sheet), "list of Tileset"),
        (lambda _: TileLayer(np.broadcast_to(0, (10**5, 10**5)), []), "at most 67,108,864"),
    ],
)
def test_bad_looks_are_named(sheet, make, words):
    with pytest.raises(StunecsError, match=words):
        make(sheet)


def frames_shown(world, sprite, steps):
    return [world.step() or sprite.frame for _ in range(steps)]


def test_an_animation_keeps_its_rate_and_loops(world, sheet):
    world.spawn(sprite := Sprite(sheet), Animation([5, 6, 7], fps=10))
    assert frames_shown(world, sprite, 600) == [5 + step // 6 % 3 for step in range(1, 601)]


def test_play_switches_only_to_other_frames_and_may_end(world, sheet):
    world.spawn(sprite := Sprite(sheet), animation := Animation(range(4), fps=30))
    assert frames_shown(world, sprite, 4) == [0, 1, 1, 2]
    animation.play(range(4))
    assert frames_shown(world, sprite, 2) == [2, 3]
    animation.play([6, 7], loop=False)
    assert (frames_shown(world, sprite, 3), animation.finished) == ([6, 7, 7], False)
    assert (frames_shown(world, sprite, 3), animation.finished) == ([7, 7, 7], True)


def test_an_animation_past_its_sheet_fails_headless_too(world, sheet):
    world.spawn(Sprite(sheet), Animation([8]))
    with pytest.raises(SimulationError, match=r"strip\.png has frames 0 to 7, not 8"):
        world.step()


def test_descendants_follow_within_one_step(world):
    root = world.spawn(Position(1, 1), Velocity(60, 0), Rotation(math.pi / 2))
    hand = world.spawn(Parent(root))
    arm = world.spawn(Parent(root, (2, 0), angle=math.pi / 2))
    world.add(hand, Parent(arm, (1, 0)))
    tag = world.spawn(Parent(root, (0, 5), upright=True))
    world.step()
    assert world.get(hand, Position) == pytest.approx((1, 3))
    assert world.get(hand, Rotation).angle == pytest.approx(math.pi)
    assert (world.get(tag, Position), world.get(tag, Rotation).angle) == ((2, 6), 0)


@pytest.mark.parametrize("despawn", [World.despawn, lambda _, entity: esper.delete_entity(entity)])
def test_descendants_of_any_depth_go_with_their_parent(world, despawn):
    chain = [world.spawn(Position())]
    for _ in range(1500):
        chain.append(world.spawn(Parent(chain[-1])))
    freed = world.spawn(Parent(chain[0]))
    world.step()
    world.remove(freed, Parent)
    despawn(world, chain[0])
    world.step()
    assert [entity for entity, _ in world.query(Position)] == [freed]


def test_a_gone_parent_and_a_loop_are_refused(world):
    with pytest.raises(NotFoundError, match="entity 99"):
        world.spawn(Parent(99))
    first = world.spawn(Position())
    world.add(first, Parent(world.spawn(Parent(first))))
    with pytest.raises(SimulationError, match=f"parents of entity {first} form a loop"):
        world.step()
    world.despawn(first)
    assert world.query(Position) == []


def births(world):
    return Particles.of(world).records()


@pytest.mark.parametrize("rate", [7, 60, 1000])
def test_an_emitter_keeps_its_rate_and_dead_particles_are_forgotten(world, rate):
    world.spawn(emitter := Emitter(rate, burst=5, life=3, variety=0))
    world.run(seconds=2)
    assert len(births(world)) == 2 * rate + 5
    emitter.rate = 0
    world.run(seconds=3.1)
    assert Particles.of(world).batches == []


def test_particles_fill_their_cone_alike_in_every_world():
    runs = []
    for _ in range(2):
        with World() as world:
            emitter = Emitter(burst=2000, once=True, speed=4, direction=1, spread=0.5, inherit=0.5)
            entity = world.spawn(Velocity(10, 0), emitter)
            world.step()
            assert not world.exists(entity)
            runs.append(births(world)["velocity"])
    assert (runs[0] == runs[1]).all()
    x, y = (runs[0] - (5, 0)).T
    assert np.percentile(np.arctan2(y, x), [0, 50, 100]) == pytest.approx([0.75, 1, 1.25], abs=0.02)
    assert np.percentile(np.hypot(x, y), [0, 100]) == pytest.approx([2, 4], abs=0.02)


def test_the_oldest_particles_make_room(world, monkeypatch):
    monkeypatch.setattr(particles, "MAX_PARTICLES", 1000)
    world.spawn(Emitter(rate=18_000, life=99))
    world.run(seconds=1)
    assert len(births(world)) == 900
    assert births(world)["born"].min() > 0.94


def test_an_emitter_on_a_hidden_parent_sends_out_nothing(world):
    parent = world.spawn(Position(), Hidden())
    world.spawn(Parent(parent), Emitter(rate=60, burst=9))
    world.run(seconds=0.5)
    world.remove(parent, Hidden)
    world.step()
    assert len(births(world)) == 1


def test_an_emitter_takes_a_step_of_any_length(world):
    world.spawn(Position(), Emitter(rate=10))
    world.step(1e12)
    assert len(Particles.of(world).records()) == particles.MAX_PARTICLES
