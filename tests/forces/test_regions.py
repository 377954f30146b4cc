import pytest

from stunecs import (
    Charge,
    Confined,
    Drag,
    ElectricField,
    ForceProcessor,
    InvalidTypeError,
    InvalidValueError,
    MagneticField,
    Mass,
    Position,
    SimulationError,
    Velocity,
    length,
)
from stunecs.testing import evaluate_force


@pytest.mark.parametrize("inner", [Drag(linear=2), ElectricField((1, 2)), MagneticField(3)])
@pytest.mark.parametrize("region", [(-2, -1, 2, 1), lambda bodies: length(bodies.position) < 2])
def test_the_force_acts_inside_only(inner, region):
    def at(force, *place):
        return evaluate_force(force, Position(*place), Velocity(1, 1), Charge(2))

    confined = Confined(inner, region)
    assert at(confined, 1.5, 0.5) == at(inner, 1.5, 0.5) != (0, 0)
    assert {at(confined, *place) for place in [(3, 0), (-3, 0), (0, 3), (0, -3)]} == {(0, 0)}


def test_a_half_plane_of_field_sends_a_charge_back_a_diameter_away(space):
    space.dt = 0.002
    ion = space.spawn(Position(-0.1, 0), Velocity(3, 0), Mass(2), Charge(4))
    space.add_processor(Confined(MagneticField(1.5), (0, -99, float("inf"), 99)))
    space.run(1.5)
    assert space.get(ion, Velocity) == pytest.approx((-3, 0), abs=0.02)
    assert space.get(ion, Position).y == pytest.approx(-2 * 2 * 3 / (4 * 1.5), abs=0.02)


def test_confining_does_not_hide_a_wrong_shape():
    class Scalar(ForceProcessor):
        def force(self, bodies):
            return bodies.mass

    with pytest.raises(SimulationError, match="Scalar: the force must have shape"):
        evaluate_force(Confined(Scalar(), (-1, -1, 1, 1)))


def test_bad_regions_are_refused():
    with pytest.raises(InvalidValueError, match="left < right"):
        Confined(Drag(), (1, 0, 0, 1))
    with pytest.raises(InvalidTypeError, match="left, bottom, right, top"):
        Confined(Drag(), (1, 0))
    with pytest.raises(SimulationError, match="region must give"):
        evaluate_force(Confined(Drag(), lambda bodies: bodies.position > 0))
