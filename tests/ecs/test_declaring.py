"""A Component is declared as a dataclass is."""

import inspect
from dataclasses import KW_ONLY

import pytest

from stunecs import Component, InvalidTypeError, InvalidValueError, Position


class Lamp(Component):
    watts: float
    _: KW_ONLY
    lit: bool = False
    _hours: float = 0.0


@pytest.mark.parametrize("make", [Lamp, Lamp.many])
@pytest.mark.parametrize("values", [(40, True), (40, True, 1.0)])
def test_fields_after_the_marker_go_by_name(make, values):
    with pytest.raises(InvalidTypeError, match="give the others by name"):
        make(*values)


def test_a_private_field_is_stored_but_not_shown(world):
    lamp = world.get(world.spawn(Lamp(40, lit=True)), Lamp)
    before = world.snapshot()
    lamp._hours = 3
    assert world.arrays(Lamp)[Lamp]._hours.tolist() == [[3]]
    assert repr(lamp) == "Lamp(watts=40.0, lit=True)"
    world.restore(before)
    assert lamp._hours == 0


def test_a_field_cannot_take_a_name_that_holds_the_others():
    with pytest.raises(InvalidValueError, match="_row"):
        type("Seat", (Component,), {"__annotations__": {"_row": int}})


def test_help_shows_the_fields():
    assert str(inspect.signature(Lamp)) == "(watts, *, lit=False)"
    assert list(inspect.signature(Position).parameters) == ["x", "y"]
