"""What release 0.3.0 added to a save must open, whole, in every later one."""

from pathlib import Path

import attic_1
import incline_1
import pytest

from stunecs import EnergyAccount, Mass, Position, Slider, Vec2, World

pytestmark = pytest.mark.filterwarnings("error")


def test_the_attic_goes_on():
    world = attic_1.build()
    world.load(Path(__file__).parent / "samples" / "attic_1.save")
    assert [one.of[0] for _, (one,) in world.query(Slider)] == [attic_1.Rules, attic_1.tuning]
    assert (attic_1.Rules.speed, attic_1.tuning.wind, attic_1.tuning.note) == (2, 3, "gusty")
    assert (world.found.isoformat(), world.found.tzname()) == ("2026-07-01T12:00:00+02:00", "CEST")
    world.column[1] = 9
    assert world.grid.tolist() == [[0, 1, 2], [3, 9, 5]]
    world.run(seconds=10)
    assert (world.counted, world._beats) == ((660, 1), int((11 - world.dt) / 0.11))


def test_static_friction_still_holds_the_block():
    world = World()
    world.load(Path(__file__).parent / "samples" / "incline_1.save")
    world.sleep = False
    world.run(seconds=2)
    [(_, (place, _))] = world.query(Position, Mass)
    assert (place - Vec2(0, 1).rotated(incline_1.ANGLE)).length < 1e-3


def test_an_energy_account_goes_on():
    world = World()
    world.load(Path(__file__).parent / "samples" / "ledger_1.save")
    assert (world.forces["friction"].x, world.forces["Drag"]) == (pytest.approx(-4.9), (0, 0))
    world.run(seconds=2)
    account = EnergyAccount.of(world)
    assert (account.start, account.heat["friction"]) == pytest.approx((8, 8), rel=1e-3)
