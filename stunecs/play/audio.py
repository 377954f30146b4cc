"""Sound as data. A window plays what is noted here; a test reads it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from ..ecs.attribute_guard import OnlySettings
from ..ecs.checks import Check, Range, flag, fraction, instance, non_negative, optional, vector
from ..ecs.component import Component
from ..ecs.declarations import immutable, listed_as, saved_as, world_processor
from ..ecs.fields import Array
from ..ecs.processor import TickingProcessor
from ..ecs.resources import Resource, table_of
from ..ecs.scope import rows_in_play, time_played
from ..ecs.vector import VectorLike
from . import exported
from .assets import Asset, AssetError, find_asset, stamp
from .timing.timers import finish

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
    pan: float = 0.0


_SAVED: dict[str, Check] = {
    "_music": optional(instance(Asset)),
    "_loop": flag,
    "_volume": fraction,
    "_music_volume": fraction,
    "_effects_volume": fraction,
}


@saved_as("audio", fields=_SAVED)
class Audio(Resource, OnlySettings):
    """`world.audio`: effects, music and their volume. With no window or device, it is silent.

    A name is a WAV, Ogg, FLAC or MP3 file beside the game, with or without its suffix. One that is
    missing or unreadable raises `AssetError`.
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
        self._volume = self._music_volume = self._effects_volume = 1.0

    def play(
        self, name: str, *, volume: float = 1.0, pitch: float = 1.0, at: VectorLike | None = None
    ) -> None:
        """Play the effect `name`, over whatever is playing, at a `volume` from 0 to 1.

        `pitch` is from 0.125 to 8, and 2 is an octave up. It comes from the side of the view on
        which the world point `at` lies. For one that you can loop, change or stop, spawn a `Sound`.
        """
        volume, pitch = fraction("volume", volume), _pitch("pitch", pitch)
        asset = _effect("name", name)
        pan = 0.0 if at is None else pan_at(self._world, vector("at", at))
        self._effects.append(Effect(asset, time_played(self._world), volume, pitch, pan))
        self._count += 1

    def play_music(self, name: str, *, loop: bool = True) -> None:
        """Play `name` in place of other music, once or in a `loop`. If it loops now, it goes on."""
        asset = find_asset(name, "sound")
        if not (loop and self._loop and asset == self._music):
            check_music(asset.path)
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
        """The same effects, each with its `name`, `time`, `volume`, `pitch` and `pan`."""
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

    @property
    def effects_volume(self) -> float:
        """From 0 to 1: the effects' share of `volume`."""
        return self._effects_volume

    @effects_volume.setter
    def effects_volume(self, share: float) -> None:
        self._effects_volume = fraction("audio.effects_volume", share)


def _effect(label: str, name: Any) -> Asset:
    length_of((asset := find_asset(name, "sound")).path)
    return asset


def pan_at(world: World, point: VectorLike) -> float:
    """From -1 at the left edge of the view to 1 at the right."""
    camera = world.camera
    return min(max(2 * camera.to_screen(point).x / camera.screen.x, -1.0), 1.0)


@saved_as("Sound")
class Sound(Component):
    """The effect `name`, which plays while the entity has it, and is held under a pushed scene.

    `volume` and `pitch` can change as it plays. It comes from the entity's `Position`, if there is
    one. Unless it is to `loop`, it leaves the entity when it ends. Raises `AssetError` for a
    missing or unreadable file.
    """

    name: Annotated[str, _effect]
    _: KW_ONLY
    volume: Annotated[float, fraction] = 1.0
    pitch: Annotated[float, _pitch] = 1.0
    loop: bool = False
    elapsed: Annotated[float, non_negative] = 0.0
    """The seconds of the file that have been played."""

    @classmethod
    def _prepare(cls, world: World) -> None:
        Audio.of(world)


@listed_as("AdvanceSounds")
@world_processor(joins_with=Sound)
class AdvanceSounds(TickingProcessor):
    """Ends each `Sound` that has been played through."""

    def tick(self, world: World, dt: float) -> None:
        for entity, sound in sounds_in_play(world):
            sound.elapsed += sound.pitch * dt / world.time_scale
            if not sound.loop:
                frames, rate = length_of(find_asset(sound.name, "sound").path)
                if sound.elapsed * rate >= frames:
                    finish(world, entity, Sound)


def sounds_in_play(world: World) -> list[tuple[int, Sound]]:
    table = table_of(world)
    rows = rows_in_play(world, Sound).tolist() if Sound in table.stores else []
    return [(int(table.entities[row]), table.stores[Sound].objects[row]) for row in rows]


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    import soundfile

    try:
        with soundfile.SoundFile(path) as file:
            yield file
    except soundfile.LibsndfileError as error:
        raise AssetError(f"{path} cannot be read as a sound: {error.error_string}") from None
    except (soundfile.SoundFileError, ValueError, TypeError, OverflowError, MemoryError) as error:
        raise AssetError(f"{path} cannot be read as a sound: {error}") from None


def check_music(path: Path) -> None:
    if exported.IN_BROWSER:
        exported.notes_on(path, "sound")
        return
    with opened(path) as file:
        file.read(1024)


def length_of(path: Path) -> tuple[int, int]:
    """An effect's frames and their rate, which decide when a `Sound` ends."""
    if exported.IN_BROWSER:
        notes = exported.notes_on(path, "sound")
        return notes["frames"], notes["rate"]
    samples, rate = decoded(path)
    return len(samples), rate


def decoded(path: Path) -> tuple[Array, int]:
    """An effect's (frames, channels) samples and their rate. Headless too, so tests find faults."""
    return _decoded(path, stamp(path))


@lru_cache(maxsize=256)
def _decoded(path: Path, version: object) -> tuple[Array, int]:
    with opened(path) as file:
        if file.frames * file.channels > MAX_EFFECT_SAMPLES:  # known from the header
            raise AssetError(f"{path} has over {MAX_EFFECT_SAMPLES:,} samples: play it as music")
        return file.read(dtype="float32", always_2d=True), file.samplerate
