"""A mistaken assignment is an error, where Python would quietly make a new attribute."""

import pytest

from stunecs import Level, StunecsError, TileLayer

OWNERS = {
    "World": lambda world: world,
    "Camera": lambda world: world.camera,
    "Audio": lambda world: world.audio,
    "Input": lambda world: world.input,
    "Scenes": lambda world: world.scenes,
    "Level": lambda world: Level.from_text("#"),
    "TileLayer": lambda world: TileLayer([[0]], []),
}


@pytest.mark.parametrize(
    "method",
    ["World.record", "Camera.follow", "Audio.play", "Input.held", "Scenes.push", "Level.load"],
)
def test_a_method_cannot_be_overwritten(world, method):
    kind, name = method.split(".")
    owner = OWNERS[kind](world)
    with pytest.raises(AttributeError, match=f"{method} is a method: call it") as caught:
        setattr(owner, name, 1)
    assert isinstance(caught.value, StunecsError)
    assert callable(getattr(owner, name))


@pytest.mark.parametrize(
    ("kind", "name", "advice"),
    [
        (
            "Camera",
            "target",
            "settings are: ambient, background, bounds, fade, letterbox, pixel_hud, position",
        ),
        ("Audio", "muted", "settings are: effects_volume, music_volume, volume"),
        ("Input", "jump", "settings are: bindings, touch_controls, window_keys"),
        ("TileLayer", "opacty", "did you mean 'opacity'"),
    ],
)
def test_a_setting_that_does_not_exist_is_refused(world, kind, name, advice):
    owner = OWNERS[kind](world)
    with pytest.raises(AttributeError, match=f"{kind} has no '{name}'; .*{advice}"):
        setattr(owner, name, 1)
    assert not hasattr(owner, name)
