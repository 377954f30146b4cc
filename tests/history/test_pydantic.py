"""A pydantic model keeps its private attributes and extra fields outside its `__dict__`."""

import pydantic
import pytest

from stunecs import SaveError, World

pytestmark = pytest.mark.filterwarnings("error")


class Gun(pydantic.BaseModel, extra="allow", validate_assignment=True):
    ammo: int = 10
    _heat: float = 0.0
    _shots: list[int] = pydantic.PrivateAttr(default_factory=list)


def fire(gun):
    gun.ammo, gun._heat, gun.gold, gun.jammed = 3, 5.0, 99, True
    gun._shots.append(1)


def state(gun):
    return gun.model_dump(), gun.model_fields_set, gun._heat, gun._shots


def test_a_model_is_carried_whole(tmp_path):
    world, fired = World(), Gun(gold=1)
    world.spawn(gun := Gun(gold=1))
    snapshot, fork = world.snapshot(), world.fork()
    fire(gun), fire(fired)
    world.save(tmp_path / "file")
    (other := World()).load(tmp_path / "file")
    world.restore(snapshot)
    assert state(gun) == state(fork.single(Gun)) == state(Gun(gold=1))
    assert state(other.single(Gun)) == state(fired)


def test_an_older_save_of_a_model_opens(tmp_path, monkeypatch):
    (world := World()).spawn(gun := Gun())
    fire(gun)
    world.save(tmp_path / "file")

    class Newer(pydantic.BaseModel, extra="allow"):
        __qualname__ = "Gun"
        ammo: int = 10
        tags: list[str] = pydantic.Field(["new"])
        _warmth: float = 0.0
        _shots: list[int]
        _owner: str = "nobody"

    monkeypatch.setitem(globals(), "Gun", Newer)
    with pytest.raises(SaveError, match="_heat has no place"):
        World().load(tmp_path / "file")
    Newer.renamed_fields = {"_heat": "_warmth"}
    (other := World()).load(tmp_path / "file")
    gun = other.single(Newer)
    assert (gun.ammo, gun.tags, gun._warmth, gun._owner) == (3, ["new"], 5, "nobody")
