"""What the fox can do besides running and jumping: dash, jump off walls, and swing on ropes."""

from stunecs import (
    Character,
    Component,
    Contact,
    DistanceJoint,
    Hidden,
    Position,
    Vec2,
    Velocity,
    World,
)

DASH_SPEED, DASH_SECONDS, DASH_PAUSE = 13.0, 0.2, 0.5
SLIDE_SPEED = 4.0
WALL_JUMP, WALL_JUMP_SECONDS = Vec2(6.5, 15), 0.15
ROPE_JUMP, ROPE_PAUSE = 13.0, 0.4
SKY = 14.0  # above the maps, where the walls at their ends give no hold
PAWS = Vec2(0, 0.35)


class Moves(Component):
    facing: float = 1.0
    has_dash: bool = True
    """It has one for each time that it leaves the ground, a wall or a rope."""
    since_dash: float = DASH_PAUSE
    grip: int = 0
    """The joint by which it hangs from a rope, or 0."""
    since_grip: float = ROPE_PAUSE

    @property
    def dashing(self) -> bool:
        return self.since_dash < DASH_SECONDS


class Knot(Component):
    """A place on a rope that can be caught."""


def is_sliding(legs: Character) -> bool:
    return not legs.on_ground and legs.move.x * legs.wall_normal.x < 0


def perform(world: World, fox: int, dt: float) -> None:
    moves, legs = world.get(fox, Moves), world.get(fox, Character)
    velocity = world.get(fox, Velocity)
    moves.since_dash, moves.since_grip = moves.since_dash + dt, moves.since_grip + dt
    moves.has_dash |= legs.on_ground or moves.grip != 0
    if legs.move.x and not legs.coast:
        moves.facing = 1 if legs.move.x > 0 else -1
    if is_sliding(legs):
        velocity.y = max(velocity.y, -SLIDE_SPEED)

    jumps, is_in_level = world.input.pressed("jump"), world.get(fox, Position).y < SKY
    if jumps and moves.grip:
        let_go(world, fox)
        velocity.y = max(velocity.y, 0) / 2 + ROPE_JUMP
        world.audio.play("jump")
    elif jumps and legs.on_wall and legs.air_time > legs.coyote_time and is_in_level:
        moves.facing, moves.has_dash = 1 if legs.wall_normal.x > 0 else -1, True
        velocity.set((WALL_JUMP.x * moves.facing, WALL_JUMP.y))
        legs.coast = WALL_JUMP_SECONDS
        world.audio.play("jump", pitch=1.25)
    elif world.input.pressed("dash") and moves.has_dash and moves.since_dash >= DASH_PAUSE:
        let_go(world, fox)
        moves.has_dash, moves.since_dash, legs.coast = False, 0.0, DASH_SECONDS
        velocity.set((DASH_SPEED * moves.facing, 0))
        world.audio.play("dash")
    if moves.dashing and not (legs.on_ground or moves.grip):
        velocity.y = max(velocity.y, 0)  # it does not fall meanwhile


def catch_rope(world: World, fox: int, knot: int, contact: Contact) -> None:
    moves = world.get(fox, Moves)
    if not moves.grip and moves.since_grip >= ROPE_PAUSE and world.has(fox, Character):
        reach = world.get(fox, Position) + PAWS - world.get(knot, Position)
        grip = DistanceJoint(knot, fox, max(reach.length, 0.1), rope=True, offset_b=PAWS)
        moves.grip = world.spawn(grip, Hidden())
        world.tween(moves.grip, DistanceJoint, 0.2, length=0.1)
        world.get(fox, Character).coast = 0
        world.audio.play("land", pitch=1.5)


def let_go(world: World, fox: int) -> None:
    if (moves := world.get(fox, Moves)).grip:
        world.despawn(moves.grip)
        moves.grip, moves.since_grip = 0, 0.0
