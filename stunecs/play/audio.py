"""Sound as data. A window plays what is noted here; a test reads it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..ecs.attribute_guard import OnlySettings
from ..ecs.checks import Check, Range, flag, fraction, instance, optional
from ..ecs.declarations import immutable, saved_as
from ..ecs.fields import Array
from ..ecs.resources import Resource
from ..ecs.scope import time_played
from .assets import Asset, AssetError, find_asset

if TYPE_CHECKING:
    from ..world import World

REMEMBERED = 10_000
MAX_EFFECT_SAMPLES = 2**25
"""About six minutes of stereo. An effect is held in memory whole; music is not."""

_pitch = Range(0.125, 8.0, "between 0.125 and 8")


@immutable
@dataclass(frozen=True)
class Effect:
    """One call of `Audio.play`."""

    name: str
    time: float
    volume: float
    pitch: float


_SAVED: dict[str, Check] = {
    "_music": optional(instance(Asset)),
    "_loop": flag,
    "_volume": fraction,
    "_music_volume": fraction,
}


@saved_as("audio", fields=_SAVED)
class Audio(Resource, OnlySettings):
    """`world.audio`: effects, music and their volume. With no window or device, it is silent.

    A name is a WAV, Ogg, FLAC or MP3 file beside the game, with or without its suffix.
    """

    transient = ("_count", "_music_starts")
    """A restore leaves these alone, so that a window does not play a sound twice."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._effects: deque[Effect] = deque(maxlen=REMEMBERED)
        self._count = 0
        self._music: str | None = None
        self._loop = True
        self._music_starts = 0
        self._volume = self._music_volume = 1.0

    def play(self, name: str, *, volume: float = 1.0, pitch: float = 1.0) -> None:
        """Play an effect, over whatever is playing. A `pitch` of 2 is an octave up."""
        volume, pitch = fraction("volume", volume), _pitch("pitch", pitch)
        asset = find_asset(name, "sound")
        decoded(asset.path)
        self._effects.append(Effect(asset, time_played(self._world), volume, pitch))
        self._count += 1

    def play_music(self, name: str, *, loop: bool = True) -> None:
        """Play this in place of other music. If it is looping already, it goes on."""
        asset = find_asset(name, "sound")
        if not (loop and self._loop and asset == self._music):
            with _opened(asset.path) as file:
                file.read(1024)
            self._music, self._loop = asset, bool(loop)
            self._music_starts += 1

    def stop_music(self) -> None:
        """End the music."""
        self._music = None

    @property
    def music(self) -> str | None:
        """The music last started, or None once it has been stopped."""
        return self._music

    @property
    def played(self) -> list[str]:
        """The names of the last 10,000 effects, oldest first."""
        return [effect.name for effect in self._effects]

    @property
    def history(self) -> list[Effect]:
        """The same effects, each with its `name`, `time`, `volume` and `pitch`."""
        return list(self._effects)

    @property
    def volume(self) -> float:
        """From 0 to 1, for everything."""
        return self._volume

    @volume.setter
    def volume(self, share: float) -> None:
        self._volume = fraction("audio.volume", share)

    @property
    def music_volume(self) -> float:
        """From 0 to 1: the music's share of `volume`."""
        return self._music_volume

    @music_volume.setter
    def music_volume(self, share: float) -> None:
        self._music_volume = fraction("audio.music_volume", share)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import soundfile

    try:
        with soundfile.SoundFile(path) as file:
            yield file
    except soundfile.LibsndfileError as error:
        raise AssetError(f"{path} cannot be read as a sound: {error.error_string}") from None


@cache
def decoded(path: Path) -> tuple[Array, int]:
    """An effect's (frames, channels) samples and their rate. Headless too, so tests find faults."""
    with _opened(path) as file:
        if file.frames * file.channels > MAX_EFFECT_SAMPLES:  # known from the header
            raise AssetError(f"{path} has over {MAX_EFFECT_SAMPLES:,} samples: play it as music")
        return file.read(dtype="float32", always_2d=True), file.samplerate
