import pytest

from stunecs import (
    Collider,
    DistanceJoint,
    Hidden,
    HingeJoint,
    Mass,
    MouseJoint,
    Position,
    Segment,
    SliderJoint,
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
