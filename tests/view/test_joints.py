import numpy as np
import pytest

from stunecs import (
    Box,
    Collider,
    DistanceJoint,
    Hidden,
    HingeJoint,
    Look,
    Mass,
    MouseJoint,
    Position,
    Rotation,
    Segment,
    SliderJoint,
    Spring,
    Sprite,
    WeldJoint,
    WheelJoint,
)


@pytest.mark.parametrize(
    "make",
    [
        DistanceJoint,
        lambda a, b: DistanceJoint(a, b, rope=True),
        lambda a, b: DistanceJoint(a, b, stiffness=10),
        lambda a, b: HingeJoint(a, b, at=(1, 0)),
        lambda a, b: WeldJoint(a, b, at=(1, 0)),
        SliderJoint,
        WheelJoint,
        lambda a, b: MouseJoint(b, (3, 0)),
    ],
)
def test_a_joint_is_drawn_between_its_bodies_until_it_is_hidden_or_gone(world, picture, make):
    world.camera.background = "black"
    a, b = world.spawn(Position(-3, 0)), world.spawn(Position(3, 0), Mass(1), Hidden())
    entity = world.spawn(joint := make(a, b))
    if isinstance(joint, MouseJoint):
        joint.target = (-3, 0)
    lit = picture(world).any(axis=2)
    assert lit[290:310, 340:620].any(axis=0).all()
    assert lit.sum() == lit[290:310, 330:630].sum()
    world.add(entity, Hidden())
    assert not picture(world).any()
    world.remove(entity, Hidden)
    world.despawn(a if not isinstance(joint, MouseJoint) else b)
    assert not picture(world).any()


def test_a_hinge_on_terrain_draws_no_line_to_the_terrains_origin(world, picture):
    world.camera.background = "black"
    wall = world.spawn(Collider(Segment((5, -2), (5, 2))))
    world.spawn(HingeJoint(wall, world.spawn(Position(7, 0), Mass(1), Hidden()), at=(5, 0)))
    lit = picture(world).any(axis=(0, 2))
    assert lit[725:810].all()
    assert not lit[:710].any()


RED, BLUE = (255, 0, 0), (0, 0, 255)
HALVES = np.array([[RED, BLUE]], np.uint8)


@pytest.fixture
def ends(world):
    """Two hidden bodies, 288 pixels apart on the middle row of a black picture."""
    world.camera.background, world.gravity = "black", (0, -10)
    return world.spawn(Position(-3, 0)), world.spawn(Position(3, 0), Mass(1), Hidden())


@pytest.mark.parametrize("make", [DistanceJoint, lambda a, b: DistanceJoint(a, b, rope=True)])
def test_a_look_colours_a_joint_and_is_no_dot_of_its_own(world, picture, ends, make):
    world.spawn(make(*ends), look := Look(color=RED, outline_width=4))
    for color in (RED, BLUE):
        look.color = color
        pixels = picture(world)
        assert (pixels[298:302, 336:624] == color).all()
        assert pixels.any(axis=2).sum() == 4 * 288


def test_a_look_is_a_dot_again_once_its_joint_is_gone(world, picture, ends):
    entity = world.spawn(DistanceJoint(*ends), Look(color=RED))
    picture(world)
    world.remove(entity, DistanceJoint)
    assert picture(world)[..., 0].sum() / 255 == pytest.approx(np.pi * 9**2, rel=0.02)


def test_a_body_that_carries_its_own_joint_keeps_its_look(world, picture, ends):
    body = world.spawn(Position(0, 3), Mass(1), Look(Box(1, 1), RED))
    world.add(body, DistanceJoint(ends[0], body))
    assert (picture(world)[135:150, 485:500] == RED).all()


@pytest.mark.parametrize("length", [6.3, 8, 11])
def test_a_slack_rope_sags_and_keeps_its_length(world, picture, ends, length):
    world.spawn(DistanceJoint(*ends, length, rope=True), Look(color=RED, outline_width=2))
    red = picture(world)[..., 0]
    assert not red[:298].any()
    assert red.sum() / 255 / 2 / 48 == pytest.approx(length, rel=0.03)


@pytest.mark.parametrize("make", [DistanceJoint, lambda a, b: Spring(a, b, 1, length=6)])
def test_a_picture_is_repeated_along_a_joint_and_stretches_with_it(world, picture, ends, make):
    world.spawn(make(*ends), Sprite(HALVES, 2, 0.5))
    for end, half in ((3, 48), (6, 72)):
        world.get(ends[1], Position).x = end
        pixels = picture(world)
        assert (pixels[288:312, 336 : 336 + 6 * half] == np.repeat([RED, BLUE] * 3, half, 0)).all()
        assert pixels.any(axis=2).sum() == 24 * 6 * half


def test_a_hinges_picture_is_at_its_pin_and_turns_with_the_second_body(world, picture, ends):
    world.add(ends[1], Rotation())
    world.spawn(HingeJoint(*ends, at=(3, 0)), Sprite(HALVES, 1, 1))
    world.get(ends[1], Rotation).angle = np.pi / 2
    pixels = picture(world)
    assert (tuple(pixels[310, 624]), tuple(pixels[290, 624])) == (RED, BLUE)
    assert pixels.any(axis=2).sum() == 48 * 48
