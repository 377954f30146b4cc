"""Jobs in which ten times the size is ten times the work."""

import math
from functools import partial
from itertools import count, cycle, pairwise, product

import numpy as np

from stunecs import (
    AngularVelocity,
    Animation,
    Arrows,
    Box,
    Button,
    Chain,
    Character,
    Circle,
    Clickable,
    Collider,
    Density,
    DistanceJoint,
    Emitter,
    Fixture,
    GearJoint,
    HingeJoint,
    Lifetime,
    Light,
    Liquid,
    Look,
    Mass,
    NavGrid,
    Panel,
    Parent,
    Polygon,
    Position,
    PulleyJoint,
    Script,
    SortByY,
    Spring,
    Sprite,
    Text,
    Trail,
    Velocity,
    World,
)
from stunecs.view.inspector.overlay import paint_overlay
from stunecs.view.painters import paint

from .job import Jobs
from .worlds import (
    BALL,
    SCREEN,
    Enemy,
    add_ball,
    add_chains,
    add_children,
    add_ground,
    add_sprites,
    add_stacks,
    add_tiles,
    come_and_go,
    frame,
    grid,
    nothing,
)

# A larger job outgrows the processor's caches and has deeper trees. A quadratic one shows as 100.
JOBS = Jobs("work that grows with n", most_time=20)


@JOBS.add(10_000)
def bodies(world, n):
    """A step of n free bodies."""
    world.spawn_many(grid(n), Mass(1))
    return world.step


@JOBS.add(1_000)
def contacts(world, n):
    """A step of n balls in stacks of ten on one ground."""
    add_stacks(world, n, BALL)
    return world.step


@JOBS.add(1_000)
def box_contacts(world, n):
    """The same with boxes."""
    add_stacks(world, n, Box(0.5, 0.5))
    return world.step


@JOBS.add(500)
def joints(world, n):
    """A step of n joints, in swinging chains of ten."""
    add_chains(world, n)
    return world.step


@JOBS.add(500)
def hub(world, n):
    """A step of n bodies, all jointed to one spinning body."""
    centre = world.spawn(Mass(n), Collider(Circle(n / 10)), Velocity(30, 0))
    for angle in np.linspace(0, math.tau, n, endpoint=False):
        x, y = (n / 10 + 0.3) * math.cos(angle), (n / 10 + 0.3) * math.sin(angle)
        world.spawn(DistanceJoint(centre, add_ball(world, x, y, Velocity(30, 0))))
    return world.step


@JOBS.add(500)
def raft(world, n):
    """A step of n balls on one dynamic plank."""
    world.spawn(Position(n / 2, -1.5), Collider(Box(n + 2, 1)))
    world.add(add_ground(world, n), Mass(n))
    world.spawn_many(Position.many(np.arange(n), np.full(n, 0.25)), Mass(1), Collider(BALL))
    world.run(0.2)
    return world.step


@JOBS.add(1_000)
def springs(world, n):
    """A step of n `Spring`s, as one more comes and one goes."""
    ends = world.spawn_many(grid(n + 1), Mass(1))
    for a, b in pairwise(ends):
        world.spawn(Spring(a, b, stiffness=1))
    return come_and_go(world, lambda: [world.spawn(Spring(*ends[:2], stiffness=1))])


@JOBS.add(50)
def characters(world, n):
    """A step of n characters."""
    add_ground(world, n)
    for i in range(n):
        add_ball(world, i, 0.25, Character())
    return world.step


@JOBS.add(3_000)
def tiles(world, n):
    """Making a world of n static tiles, up to its first step."""

    def work():
        with World() as level:
            add_tiles(level, n)

    return work


@JOBS.add(500)
def terrain(world, n):
    """Replacing a `Chain` of n segments."""
    points = [(i, math.sin(i)) for i in range(n + 1)]
    return come_and_go(world, lambda: [world.spawn(Position(0, 0), Collider(Chain(points)))])


@JOBS.add(10_000)
def sprites(world, n):
    """Preparing a frame of n moving sprites."""
    add_sprites(world, n)
    return partial(frame, world)


@JOBS.add(10_000)
def sprites_restyled(world, n):
    """The same, with one sprite tinted."""
    sprite, shades = world.get(add_sprites(world, n)[n // 2], Sprite), count()

    def work():
        sprite.tint = (next(shades) % 256, 0, 0)
        frame(world)

    return work


@JOBS.add(10_000)
def sprites_respawned(world, n):
    """The same, with one sprite despawned and one spawned."""
    entities = add_sprites(world, n)

    def work():
        sprite = world.remove(entities[n // 2], Sprite)
        world.despawn(entities.pop(n // 2))
        entities.append(world.spawn(Position(9, 9), Velocity(1, 0), sprite))
        frame(world)

    return work


@JOBS.add(1_000)
def sprites_sorted(world, n):
    """The same, with every `z` changed."""
    add_sprites(world, n)
    dice = np.random.default_rng(1)

    def work():
        with world.arrays(Sprite) as arrays:
            arrays[Sprite].z = dice.random((n, 1))
        frame(world)

    return work


@JOBS.add(100)
def texts(world, n):
    """Preparing a frame of n texts."""
    for i in range(n):
        world.spawn(Position(i % 20 - 10, i % 13 - 6), Text(str(i % 100)))
    return partial(frame, world)


@JOBS.add(100)
def effects(world, n):
    """A step and a frame of n animated sprites with trails and particles."""
    for sprite in add_sprites(world, n):
        world.add(sprite, Animation([0, 1], fps=60), Trail(seconds=0.2), Emitter(rate=60, life=0.2))
    world.run(0.2)
    return lambda: (world.step(), frame(world))


@JOBS.add(500)
def joints_drawn(world, n):
    """Preparing a frame of n joints."""
    add_chains(world, n)
    return partial(frame, world)


@JOBS.add(1_000)
def inspector(world, n):
    """Preparing the inspector's overlay of n jointed bodies."""
    add_chains(world, n)
    world.step()
    return lambda: paint_overlay(world, paint(world, SCREEN))


@JOBS.add(10_000)
def query(world, n):
    """A spawn, and then a query that finds n entities."""
    world.spawn_many(grid(n), Mass(1))
    return lambda: (world.spawn(Mass(1)), world.query(Position, Mass))


@JOBS.add(1_000)
def overlaps(world, n):
    """An overlap test that finds n bodies."""
    add_stacks(world, n, BALL)
    return partial(world.overlapping, Box(n, 10), (0, 5.1))


@JOBS.add(200)
def touches(world, n):
    """Asking each of n bodies for its contacts."""
    balls = add_stacks(world, n, BALL)
    return lambda: [world.contacts(ball) for ball in balls]


@JOBS.add(500)
def collisions(world, n):
    """A sensor meets and leaves n bodies, each with its own handler."""
    sensor = world.spawn(Position(n / 2, 9), Collider(Box(n + 2, 1), sensor=True))
    world.gravity = (0, 0)
    for i in range(n):
        world.on_collision(add_ball(world, i, 0), begin=nothing, end=nothing)

    def work():
        for y in (0, 9):
            world.get(sensor, Position).y = y
            world.step()

    return work


@JOBS.add(300)
def pickups(world, n):
    """One body collects n coins, each with a handler that names the two."""
    world.gravity = (0, 0)
    player = world.spawn(Position(n / 2, 0), Mass(1), Collider(Box(n + 2, 1)))

    def work():
        for i in range(n):
            coin = world.spawn(Position(i, 0), Collider(BALL, sensor=True))
            world.on_collision(player, coin, begin=lambda world, _, coin, __: world.despawn(coin))
        world.step()

    return work


@JOBS.add(500)
def events(world, n):
    """Emitting and handling n events."""
    world.on(Enemy, nothing)
    return lambda: ([world.emit(Enemy()) for _ in range(n)], world.step())


@JOBS.add(500)
def timers(world, n):
    """Setting n timers, which all ring."""
    return lambda: ([world.after(0.02, nothing) for _ in range(n)], world.run(0.05))


@JOBS.add(500)
def tweens(world, n):
    """Starting n tweens, which all finish."""
    entities = world.spawn_many(grid(n))
    return lambda: ([world.tween(one, Position, 0.02, x=1) for one in entities], world.run(0.05))


@JOBS.add(1_000)
def children(world, n):
    """A step of n children, as one more comes and one goes."""
    parents = add_children(world, n)
    return lambda: (world.spawn(Parent(parents[0]), Lifetime(0.02)), world.step())


@JOBS.add(1_000)
def spawns(world, n):
    """Spawning n bodies one by one, and despawning them."""
    return come_and_go(world, lambda: [world.spawn(Position(i, 0), Mass(1)) for i in range(n)])


@JOBS.add(500)
def collider_spawns(world, n):
    """The same with colliders, all on one ground."""
    add_ground(world, n)
    return come_and_go(world, lambda: [add_ball(world, i, 0.25) for i in range(n)])


@JOBS.add(500)
def joint_spawns(world, n):
    """The same, each jointed to that ground."""
    ground = add_ground(world, n)

    def make():
        balls = [add_ball(world, i, 0.25) for i in range(n)]
        for ball in balls:
            world.spawn(DistanceJoint(ground, ball, collide=False))
        return balls

    return come_and_go(world, make)


@JOBS.add(1_000)
def snapshots(world, n):
    """A snapshot and a restore of n jointed bodies."""
    add_chains(world, n)
    world.step()
    return lambda: world.restore(world.snapshot())


@JOBS.add(500)
def processors(world, n):
    """Making a world with n processors and n forces."""

    def work():
        with World() as other:
            for _ in range(n):
                other.add_processor(partial(nothing))
                other.add_force(nothing)

    return work


@JOBS.add(500)
def on_one_spot(world, n):
    """Spawning, stepping and despawning n bodies on one spot, whose masks keep them apart."""
    return come_and_go(
        world, lambda: world.spawn_many(Mass(1), Collider(BALL, layer=2, mask=1), count=n)
    )


@JOBS.add(500)
def one_group(world, n):
    """The same in one group."""
    return come_and_go(world, lambda: world.spawn_many(Mass(1), Collider(BALL, group=1), count=n))


@JOBS.add(200)
def concave(world, n):
    """Making a concave polygon of n points, and weighing it."""
    top = [(x / 10, 5 + math.sin(x / 2)) for x in range(n - 2)]
    return lambda: Polygon([*top, (n / 10, 0), (0, 0)]).area


@JOBS.add(200)
def crater(world, n):
    """Cutting a ball out of such a polygon."""
    land = Polygon([*((x / 10, 5 + math.sin(x / 2)) for x in range(n - 2)), (n / 10, 0), (0, 0)])
    return lambda: land.minus(Circle(1), at=(1, 5))


@JOBS.add(50, most_time=15)
def craters(world, n):
    """Cutting n craters, one after another, into the top and the inside of a land n metres wide."""
    places = np.random.default_rng(0).uniform((-n / 2, 9), (n / 2, 10), (n, 2))
    places[::2, 1] -= 10

    def work():
        land = Box(n, 20)
        for place in places.tolist():
            land = land.minus(Circle(0.3), at=place)

    return work


@JOBS.add(30)
def cratered_collider(world, n):
    """Giving a collider a land with one more crater than its n, and a step."""
    land = Box(n, 20)
    for x in range(n):
        land = land.minus(Circle(0.3), at=(x - n / 2, 10))
    world.spawn(collider := Collider(land))

    def work():
        collider.shape = land.minus(Circle(0.3), at=(0.5, 10))
        world.step()

    return work


@JOBS.add(100, most_time=15)
def resting_fixtures(world, n):
    """A step of a body whose n fixtures all rest on the ground."""
    world.spawn(Position(0, -1), Collider(Box(4 * n, 1)))
    world.spawn(Mass(1), Collider([Fixture(Box(1, 1, offset=(x, 0))) for x in range(n)]))
    world.step()
    return world.step


@JOBS.add(100, most_time=15)
def ray_through_fixtures(world, n):
    """A ray through all n fixtures of a body."""
    world.spawn(Collider([Fixture(Box(1, 1, offset=(x, 0)), friction=x / n) for x in range(n)]))
    return lambda: world.raycast_all((-1, 0), (n, 0))


@JOBS.add(100, most_time=15)
def script_steps(world, n):
    """Writing a `Script` of n steps, and running it to its end."""

    def work():
        script = Script()
        for _ in range(n):
            script = script.wait(world.dt)
        entity = world.spawn(script)
        while world.has(entity, Script):
            world.step()

    return work


@JOBS.add(300)
def fixtures(world, n):
    """Changing the friction of a collider of n fixtures, and a step."""
    parts = [Fixture(Box(1, 1, offset=(x, 0)), restitution=x / n) for x in range(n)]
    collider, frictions = Collider(parts), cycle((0.2, 0.4))
    world.spawn(collider)

    def work():
        collider.friction = next(frictions)
        world.step()

    return work


@JOBS.add(500)
def transmissions(world, n):
    """A step of n pulleys and n pairs of gears."""
    stand = world.spawn(Position(0, 9))
    for x in range(0, 4 * n, 4):
        left, right = add_ball(world, x, 0), add_ball(world, x + 1, 0)
        world.spawn(PulleyJoint(left, right, (x, 2), (x + 1, 2)))
        wheels = [add_ball(world, x + k, 5, AngularVelocity(1 - 2 * k)) for k in (0, 1)]
        for wheel in wheels:
            world.spawn(HingeJoint(stand, wheel))
        world.spawn(GearJoint(*wheels))
    return world.step


@JOBS.add(5_000)
def pairs(world, n):
    """A step of n bodies with a force between neighbours."""
    world.spawn_many(grid(n, across=10), Mass(1))

    def repel(bodies):
        near = bodies.pairs(within=1.5)
        return near.total(-1e-6 * near.offset)

    world.add_force(repel)
    return world.step


@JOBS.add(500)
def floating(world, n):
    """A step of n boxes in a `Liquid`."""
    world.spawn_many(grid(n, across=n, pitch=2.0), Density(500), Collider(Box(1, 1)))
    world.add_processor(Liquid(level=-0.5))
    return world.step


@JOBS.add(1_000)
def many_rays(world, n):
    """Casting n rays at once, onto n tiles."""
    add_tiles(world, n)
    starts = np.column_stack([np.arange(n) % 100, np.full(n, 5.0)])
    return lambda: world.raycast_many(starts, starts - (0, 10))


@JOBS.add(500)
def ray_through_all(world, n):
    """A ray through n balls, and a blast that reaches them all."""
    world.spawn_many(grid(n, across=n), Mass(1), Collider(BALL))
    return lambda: (world.raycast_all((-1, -0.5), (n, -0.5)), world.blast((0, 1), 2 * n, 1e-6))


@JOBS.add(10_000)
def navigation(world, n):
    """The way to a new goal across a `NavGrid` of n cells."""
    side = math.isqrt(n)
    world.spawn(Position(side / 2, side / 2), Collider(Box(1, side / 2)))
    world.spawn(floor := NavGrid((0, 0, side, side)))
    goals = cycle(product(range(side // 3), repeat=2))
    return lambda: floor.path((side - 1, side - 1), next(goals))


@JOBS.add(50)
def lights(world, n):
    """Preparing a frame of n moving lights, each beside a wall."""
    world.camera.show(0, -10, 3 * n, 10)
    world.camera.ambient = "#303050"
    world.spawn_many(grid(n, across=n, pitch=3.0), Collider(Box(1, 1)))
    world.spawn_many(Position.many(3.0 * np.arange(n), 1.0), Velocity(1e-3, 0), Light(2))
    return lambda: (world.step(), frame(world))


@JOBS.add(50)
def widgets(world, n):
    """A step and a frame of a panel with n buttons."""
    world.spawn_children(world.spawn(Panel()), *([Button(str(number))] for number in range(n)))
    return lambda: (world.step(), frame(world))


@JOBS.add(300)
def clickables(world, n):
    """A step of n `Clickable` bodies, as the mouse moves."""
    world.spawn_many(grid(n), Collider(BALL), Clickable())
    places = cycle([(0, 0), (1, 0)])
    return lambda: (world.input.move_mouse(next(places)), world.step())


@JOBS.add(300)
def scripts(world, n):
    """A step of n scripts that wait."""
    for _ in range(n):
        world.spawn(Script(loop=True).wait(0.05))
    return world.step


@JOBS.add(500)
def arrows(world, n):
    """A step and a frame of n bodies with `Arrows`, sorted by y."""
    world.camera.show(0, -n / 100, 100, 1)
    world.gravity = (0, -1e-6)
    world.spawn_many(grid(n), Mass(1), Look(BALL), Arrows(1, 1), SortByY())
    return lambda: (world.step(), frame(world))
