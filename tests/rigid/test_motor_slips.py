import pytest

from stunecs import HingeJoint, SliderJoint, WheelJoint


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("kind", "strength"),
    [(HingeJoint, "max_torque"), (SliderJoint, "max_force"), (WheelJoint, "max_torque")],
)
def test_a_speed_without_a_strength_is_pointed_out(kind, strength):
    for make, speed in ((kind, 2), (kind.many, [0, 2])):
        with pytest.warns(RuntimeWarning, match=f"no {strength}") as heard:
            make(1, 2, motor_speed=speed)
        assert heard[0].filename == __file__
    kind(1, 2, motor_speed=0)
    assert kind(1, 2, motor_speed=2, **{strength: 0}).motor_speed == 2
