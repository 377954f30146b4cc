import pytest

from stunecs import Mass, NotFoundError, StateError


def test_single_gives_the_one_component_and_refuses_none_or_several(world):
    with pytest.raises(NotFoundError, match="no entity has Mass"):
        world.single(Mass)
    body = world.spawn(Mass(2))
    assert world.single(Mass) is world.get(body, Mass)
    world.spawn(Mass(3))
    with pytest.raises(StateError, match="2 entities have Mass"):
        world.single(Mass)
