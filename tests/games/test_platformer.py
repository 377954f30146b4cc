import math
import random
from pathlib import Path

import pytest

from stunecs import Character, Collider, DistanceJoint, Level, Menu, Position, Text, Vec2, Velocity
from stunecs.games import platformer
from stunecs.games.platformer import LEVELS, build, start
from stunecs.games.platformer.fox import FEET, Fox
from stunecs.games.platformer.moves import Knot, Moves
from stunecs.games.platformer.things import Foe, Gem, Shuttle, Spikes, Spring
from stunecs.games.platformer.workshop import maps
from stunecs.testing import hold, wait_for

GRAVITY, SPEED = 40, 7
TAKE_OFF = math.sqrt(2 * GRAVITY * 3.3)


@pytest.fixture
def game():
    with build() as world:
        yield world


def the_fox(world):
    ((entity, parts),) = world.query(Fox, Position, Velocity)
    return entity, *parts


def put_fox(world, x, y):
    the_fox(world)[2].set(Vec2(x, y) - FEET)


class Player:
    """Heads right by the keys alone, and jumps for a landing that it can see."""

    def __init__(self, world):
        self.world, self.aim, self.plan = world, None, None

    def step(self):
        world = self.world
        self.entity, _, position, self.velocity = the_fox(world)
        self.feet, way, jump, dash = position + FEET, 0, False, False
        if not world.has(self.entity, Character):
            self.aim = None
        elif (legs := world.get(self.entity, Character)).on_ground:
            self.aim, self.plan, way = None, None, 1
            if self.is_blocked(legs):
                self.aim = None if legs.jump else self.landing()
                if self.aim is None and not legs.jump:
                    self.plan = self.other_way_on()
                way = jump = bool(self.aim or self.plan)
        elif world.get(self.entity, Moves).grip:
            self.aim, self.plan = None, "rope"
            way = 1 if self.velocity.x > -0.1 else -1
            jump = self.velocity.x > 1 and self.velocity.y > 0 and not legs.jump
            jump = jump and position.x > self.rope_x + 1.5
        elif self.plan == "wall":
            way, jump = 1, self.velocity.y > 0 or (legs.on_wall and not legs.jump)
        elif self.plan == "dash":
            way, jump, dash = 1, True, self.velocity.y < 0
            if world.get(self.entity, Moves).since_dash < 1 and self.ground_at(0):
                way = -(self.velocity.x > 3)
        elif self.plan == "rope":
            way, jump = 1, self.velocity.y > 0
            self.rope_x = min(self.ropes_ahead(), default=position.x)
        else:
            if self.velocity.y > 17:  # off a spring
                self.aim = None
            elif self.aim is None:
                self.aim = self.landing(self.velocity.y)
            stop = self.feet.x + self.velocity.x * abs(self.velocity.x) / 90
            gap = 1 if self.aim is None else self.aim - stop
            way, jump = (gap > 0.1) - (gap < -0.1), self.velocity.y > 0
        for key, down in (("right", way > 0), ("left", way < 0), ("space", jump), ("x", dash)):
            (world.input.press if down else world.input.release)(key)
        world.step()

    def is_blocked(self, legs):
        ray, feet = self.world.raycast, self.feet
        wall = ray(feet + (0, 0.5), feet + (1, 0.5), ignore=self.entity)
        floor = ray(feet + (0.7, 1), feet + (0.7, -1.2), ignore=self.entity)
        return (wall and wall.normal.y < 0.5) or not floor or self.is_risky(feet + (1.2, 0), 0.5)

    def ground_at(self, ahead):
        above = self.feet + (ahead, 0.5)
        return self.world.raycast(above, above - (0, 5), ignore=self.entity)

    def ropes_ahead(self):
        tops = [joint.a for _, (joint,) in self.world.query(DistanceJoint)]
        places = [self.world.get(top, Position).x for top in tops if not self.world.has(top, Knot)]
        return [x for x in places if -1 < x - self.feet.x < 6]

    def other_way_on(self):
        """For where no jump will do, and no lift will come."""
        lifts = self.world.query(Shuttle, Collider)
        if any(-2 < lift.start.x - self.feet.x < 6 for _, (lift, it) in lifts if it.one_way):
            return None
        if self.world.raycast(self.feet + (0, 4), self.feet + (1.2, 4)):
            return "wall"
        if self.ropes_ahead():
            return "rope"
        return "dash" if self.ground_at(9.5) and not any(map(self.ground_at, range(1, 8))) else None

    def is_risky(self, place, margin):
        return any(
            abs(at.x - place.x) < margin + (kind is Foe) * 0.6 and -0.5 < at.y - place.y < 1.8
            for kind in (Spikes, Foe)
            for _, (_, at) in self.world.query(kind, Position)
        )

    def landing(self, rise=TAKE_OFF):
        """The farthest x ahead at which a jump would come down safely."""
        world, top = self.world, max(rise, 0) ** 2 / (2 * GRAVITY)
        for far in range(28, 4, -1):
            above = self.feet + (far / 4, top - 0.15)
            hits = [
                world.raycast(above + (dx, 0), above + (dx, -12), ignore=self.entity)
                for dx in (0, -0.5, 0.5)
            ]
            if not all(hits) or world.at_point(above, sensors=False):
                continue
            seconds = rise / GRAVITY + math.sqrt(2 * (hits[0].distance + 0.15) / GRAVITY)
            spot, ground = hits[0].point, hits[0].entity
            if max(abs(hit.point.y - spot.y) for hit in hits) > 0.6 or self.is_risky(spot, 1):
                continue
            if world.has(ground, Shuttle):
                if world.get(ground, Velocity).length > 1.5:
                    continue
                spot = world.get(ground, Position)
            springs = (at for _, (_, at) in world.query(Spring, Position))
            spot = next((at for at in springs if (at - spot).length < 1.5), spot)
            if 1.2 < spot.x - self.feet.x < SPEED * seconds - 0.7:
                return spot.x
        return None


@pytest.mark.parametrize("name", LEVELS)
def test_every_level_is_won_with_the_keys(game, name):
    for key in ["down"] * list(LEVELS).index(name) + ["enter"]:
        hold(game, key, seconds=0)
        game.step()
    player, fox = Player(game), the_fox(game)[1]
    while not fox.is_home:
        assert fox.seconds < 60, f"stuck at {player.feet} after {fox.mishaps} mishaps"
        player.step()
    assert fox.coins > 3
    assert name != "meadow" or "dash" in game.audio.played
    assert {"jump", "coin", "lantern", "home"} <= set(game.audio.played)

    game.input.release("space")
    ((_, (menu,)),) = wait_for(game, lambda world: world.query(Menu), limit=2)
    assert (game.outcome == "won") == (name == "summit") == (menu.title == "Home at last!")
    hold(game, "enter", seconds=0)
    following = {"meadow": "canyon"}.get(name, "summit")
    assert LEVELS[following] in [text.text for _, (text,) in game.query(Text)]


def test_a_beetle_hurts_from_the_side_and_is_beaten_from_above(game):
    start(game, "meadow")
    entity, fox, position, _ = the_fox(game)
    beetle, (_, place) = game.query(Foe, Position)[0]
    put_fox(game, place.x - 2, 3)
    wait_for(game, lambda _: fox.mishaps, limit=2)
    wait_for(game, lambda _: game.has(entity, Character), limit=2)
    assert (position - fox.restart).length < 1e-9
    put_fox(game, place.x, 4)
    wait_for(game, lambda _: not game.exists(beetle), limit=1)
    assert fox.mishaps == 1


def test_after_the_water_it_is_back_at_the_last_lantern(game):
    start(game, "meadow")
    _, fox, position, _ = the_fox(game)
    put_fox(game, 46, 3)
    hold(game, "right", seconds=0.4)
    put_fox(game, 42.5, 3)
    game.run(seconds=2)
    assert (fox.mishaps, position.x) == (1, pytest.approx(47.5))


def test_down_and_jump_drop_through_a_plank(game):
    start(game, "meadow")
    put_fox(game, 48.5, 7)
    game.run(seconds=0.5)
    before = the_fox(game)[2].y
    hold(game, "down", "space", seconds=0.1)
    game.run(seconds=0.5)
    assert (before + FEET.y, the_fox(game)[2].y + FEET.y) == pytest.approx((6, 3), abs=0.01)


def test_it_slides_down_a_wall_and_jumps_off_it(game):
    start(game, "meadow")
    _, _, position, velocity = the_fox(game)
    put_fox(game, 103.5, 7)
    hold(game, "right", seconds=0.4)
    assert -4.7 < velocity.y < -3.9
    before = Vec2(*position)
    hold(game, "right", "space", seconds=0.15)
    assert position - before == pytest.approx((-6.5 * 0.15, 15 * 0.15 - 20 * 0.15**2), abs=0.1)


def test_it_has_one_dash_in_the_air_and_keeps_its_speed(game):
    start(game, "meadow")
    _, _, _, velocity = the_fox(game)
    put_fox(game, 112, 24)
    for _ in range(2):
        hold(game, "x", seconds=0.05)
        game.run(seconds=0.46)
        assert velocity.x == 13
    assert game.audio.played.count("dash") == 1


def test_a_swing_on_a_rope_is_rewound_and_saved(game, tmp_path):
    start(game, "canyon")
    entity, fox, position, _ = the_fox(game)
    put_fox(game, 73.5, 8)
    hold(game, "right", seconds=0.5)
    assert game.get(entity, Moves).grip
    state, ends = game.snapshot(), []
    game.save(tmp_path / "rope.save")
    for go_back in (
        lambda: None,
        lambda: game.restore(state),
        lambda: game.load(tmp_path / "rope.save"),
    ):
        go_back()
        game.run(seconds=1)
        ends.append(repr([game.query(Fox, Position), game.query(Knot, Position)]))
    assert ends == ends[:1] * 3
    assert (fox.mishaps, position.y > 7) == (0, True)


def push_the_crate_and_climb_it(world):
    crate = world.get(world.at_point((7.5, 5.5))[0], Position)
    world.input.press("right")
    wait_for(world, lambda _: crate.x > 14.7, limit=4)
    world.input.release("right")
    world.run(seconds=0.5)
    put_fox(world, crate.x, crate.y + 0.5)


@pytest.mark.parametrize(
    ("name", "place", "keys"),
    [
        ("meadow", (50.5, 6), ["right", "space"]),
        ("canyon", None, ["space"]),
        ("summit", (65.5, 5.3), ["left"]),
    ],
)
def test_each_gem_can_be_reached(game, name, place, keys):
    start(game, name)
    put_fox(game, *place) if place else push_the_crate_and_climb_it(game)
    game.run(seconds=0.25)
    hold(game, *keys, seconds=0.35 if name == "summit" else 0.6)
    game.run(seconds=0.6)
    assert (the_fox(game)[1].gems, game.query(Gem)) == (1, [])


def test_the_pause_holds_everything_still(game):
    start(game, "canyon")
    hold(game, "right", "space", seconds=0.3)
    hold(game, "escape", seconds=0)
    before = [tuple(position) for _, (position, _) in game.query(Position, Collider)]
    hold(game, "right", seconds=0.5)
    assert [tuple(position) for _, (position, _) in game.query(Position, Collider)] == before
    hold(game, "escape", seconds=0)
    assert game.scenes.current is platformer.play


@pytest.mark.parametrize("name", LEVELS)
@pytest.mark.slow
def test_random_play_keeps_the_fox_in_the_level_and_out_of_the_ground(game, name):
    chance = random.Random(name)
    start(game, name)
    entity, fox, position, _ = the_fox(game)
    lanterns = Level.load(Path(platformer.__file__).with_name("levels") / name).objects("lantern")
    for lantern in lanterns:
        fox.restart = lantern.position + (0, 0.25)
        position.set(fox.restart)
        for _ in range(30):
            keys = chance.sample(["left", "right", "right", "space", "space", "down"], 2)
            hold(game, *set(keys), seconds=chance.uniform(0.02, 0.4))
            if game.has(entity, Character):
                inside = game.at_point(position, sensors=False)
                assert [e for e in inside if not game.get(e, Collider).one_way] == [entity]
                assert 0 < position.x < game.camera.bounds[2]


def test_a_rewound_game_plays_out_the_same(game):
    start(game, "canyon")
    hold(game, "right", "space", seconds=0.3)
    state, ends = game.snapshot(), []
    for _ in range(2):
        game.restore(state)
        hold(game, "right", seconds=4.5)
        ends.append((repr(game.query(Fox, Position)), repr(game.query(Foe, Position))))
    assert ends[0] == ends[1]
    assert the_fox(game)[1].mishaps == 1


def test_the_maps_are_those_that_the_workshop_makes():
    for name, text in maps.files().items():
        assert (Path(platformer.__file__).with_name("levels") / name).read_text("utf-8") == text
