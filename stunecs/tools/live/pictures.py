"""Puts the pictures that have been saved in place of their old versions."""

import gc
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...ecs.errors import StunecsError
from ...play.graphics.animation import Animation
from ...play.graphics.looks import Look
from ...play.graphics.sprites import Sheet, Sprite, refreshed
from ...play.graphics.tiles import TileLayer
from ...play.ui.style import Style, pictures_of
from ...play.ui.widgets import Button
from ...world import World


def refresh_pictures(world: World, changed: set[Path]) -> None:
    """In what the world shows, and in what the game will spawn from the sheets that it keeps."""
    sheets = [one for one in gc.get_objects() if type(one) is Sheet]
    _refresh_components(world, changed)
    for sheet in sheets:  # such as a module's constants, and the icons in a `Markup`
        # One that nothing shows may be left from older code, or from a constructor that raised.
        with suppress(StunecsError, AttributeError):
            if (fresh := refreshed(sheet, changed)) is not sheet:
                vars(sheet).clear()
                vars(sheet).update(vars(fresh))


def _refresh_components(world: World, changed: set[Path]) -> None:
    """The painters hear of these writes."""
    holders: list[tuple[Any, str]] = [(Sprite, "image"), (Look, "texture"), (Button, "icon")]
    for kind, name in holders:
        for _, (holder,) in world.query(kind):
            if (sheet := getattr(holder, name)) and (
                fresh := refreshed(sheet, changed)
            ) is not sheet:
                setattr(holder, name, fresh)
    for _, (style,) in world.query(Style):
        for name, picture in pictures_of(style).items():
            setattr(style, name, replace(picture, image=refreshed(picture.image, changed)))
    for _, (animation,) in world.query(Animation):
        if sheet := animation.clips.sheet:
            animation.clips = refreshed(sheet, changed)
    for _, (layer,) in world.query(TileLayer):
        sets: Any = layer.tilesets
        layer.tilesets = tuple(replace(one, sheet=refreshed(one.sheet, changed)) for one in sets)
