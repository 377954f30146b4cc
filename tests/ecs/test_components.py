import copy
import math
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import stunecs
from stunecs import Component, Mass, Position, StunecsError, Vec2, Velocity


class Ship(Component):
    limit: ClassVar[int] = 3

    fuel: float
    lives: "int" = 3
    docked: bool = False
    aim: Vec2 = Vec2(1, 0)
    name: str = "Eagle"


@pytest.fixture(params=["loose", "spawned", "despawned"])
def placed(request, world):
    def place(component):
        if request.param != "loose":
            entity = world.spawn(component)
            if request.param == "despawned":
                world.despawn(entity)
        return component

    return place


def test_fields_read_and_write_as_python_values(placed):
    ship = placed(Ship(np.float32(2), aim=(0, 2)))
    ship.lives -= 1
    ship.docked, ship.name = np.True_, "Hawk"
    ship.aim += (1, 0)
    assert repr(ship) == "Ship(fuel=2.0, lives=2, docked=True, aim=Vec2(x=1.0, y=2.0), name='Hawk')"


@pytest.mark.parametrize(
    ("name", "value"),
    [("fuel", None), ("lives", 1.5), ("lives", 2**63), ("docked", 2), ("aim", 1), ("name", [])],
)
def test_a_bad_write_names_the_field_and_changes_nothing(placed, name, value):
    ship = placed(Ship(1))
    with pytest.raises(StunecsError, match=f"Ship.{name}"):
        setattr(ship, name, value)
    assert ship == Ship(1)


def test_misspelt_and_read_only_attributes_are_refused(placed):
    mass = placed(Mass(4))
    for name in ("valeu", "inverse"):
        with pytest.raises(AttributeError, match=name):
            setattr(mass, name, 1)
    assert mass.inverse == 0.25


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda c: pickle.loads(pickle.dumps(c))]
)
def test_a_copy_never_aliases_the_original(placed, clone):
    position = placed(Position(1, 2))
    twin = clone(position)
    twin.x = 9
    assert (position, twin) == ((1, 2), (9, 2))


def test_vector_components_behave_as_vectors(placed):
    v = placed(Velocity(3, 4))
    assert [*v] == [v[0], v[-1]] == np.array(v).tolist() == [3, 4]
    assert (v.length, abs(v), v.dot((1, 1)), v.cross((1, 0))) == (5, 5, 7, -4)
    assert (v + (1, 1), (1, 1) + v, v - v, (0, 0) - v) == ((4, 5), (4, 5), (0, 0), -v)
    assert 2 * v == v * 2 == v / 0.5 == sum([v, v]) == Vec2(6, 8)
    assert v.normalized() == pytest.approx((0.6, 0.8))
    assert v.rotated(math.pi / 2) == pytest.approx((-4, 3))
    assert v.angle == math.atan2(4, 3)
    assert v == pytest.approx(Velocity(3, 4 + 1e-9))
    assert (v + np.ones((3, 2))).shape == (3, 2)
    assert repr(v) == "Velocity(x=3.0, y=4.0)"
    assert Vec2().normalized() == (0, 0)


def test_in_place_arithmetic_changes_the_entity(world):
    ball = world.spawn(Position(1, 2))
    position = world.get(ball, Position)
    position += (3, 2)
    position -= (2, 0)
    position *= 3
    position /= 2
    assert world.arrays(Position).position.tolist() == [[3, 6]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Ship(), "Ship.fuel needs a value"),
        (lambda: Ship(1, fuel=2), "given twice"),
        (lambda: Ship(1, live=2), "did you mean 'lives'"),
        (lambda: Mass(1, 2), "takes 1 values, not 2"),
        (lambda: type(Position)("Home", (Position,), {}), "cannot extend Position"),
        (lambda: dataclass(type(Position)("Fuel", (Component,), {})), "needs no @dataclass"),
    ],
)
def test_mistakes_in_declaring_and_constructing_are_explained(make, message):
    with pytest.raises(TypeError, match=message):
        make()


def test_mypy_sees_a_components_constructor(tmp_path, monkeypatch):
    mypy = pytest.importorskip("mypy.api")
    # The stubs of NumPy and the rest would take most of a minute, and play no part here.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nfollow_imports = skip\nfollow_imports_for_stubs = True\n"
        "[mypy-stunecs.ecs.*,typing_extensions]\nfollow_imports = silent\n"
    )
    (tmp_path / "game.py").write_text(
        "from stunecs.ecs import Component\n"
        "class Charge(Component):\n"
        "    coulombs: float = 0.0\n"
        "fine: float = Charge(coulombs=1.0).coulombs\n"
        "Charge('much')\n"
        "Charge(volts=1.0)\n"
    )
    monkeypatch.setenv("MYPYPATH", str(Path(stunecs.__file__).parent.parent))
    monkeypatch.chdir(tmp_path)
    report = mypy.run(["game.py"])[0]
    errors = [line.split(":")[1] for line in report.splitlines() if ": error:" in line]
    assert errors == ["5", "6"], report
