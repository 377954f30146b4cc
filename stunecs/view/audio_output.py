"""Plays what `world.audio` has noted. With no audio device, a host goes silent by itself."""

from __future__ import annotations

import sys
from functools import cached_property
from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any

from ..dynamics import Position
from ..dynamics.screen import OnScreen
from ..ecs.resources import find_resource
from ..play.assets import find_asset, stamp
from ..play.audio import Audio, Effect, pan_at, sounds_in_play
from ..world import World

MAX_VOICES = 32
# An effect's last samples are still in the device's buffer when its time is up.
_TAIL = 0.5


class AudioOutput:
    """Follows one world after another, a frame at a time."""

    def __init__(self) -> None:
        self.voices: list[tuple[Any, Effect, float]] = []
        """Each effect's player, and when it ends by the clock. The oldest is first."""
        self.sounds: dict[tuple[Any, ...], tuple[Any, Any]] = {}
        """The player and the source of each `Sound`, by its entity and file."""
        self.music: Any = None
        self._audio: Audio | None = None
        self._heard = 0
        self._track: tuple[Any, ...] = ()
        self._paused = False

    @cached_property
    def _sources(self) -> Any:
        """Loaded with the first sound, since that opens the audio device."""
        if sys.platform == "emscripten":
            from .web import sources
        else:
            from .desktop import sources
        return sources

    def update(self, world: World, *, paused: bool = False) -> None:
        audio: Audio | None = find_resource(world, Audio)
        if audio is not self._audio:
            self.close()
            self._audio = audio
        if audio is None:
            return
        volume = audio.volume * audio.effects_volume
        fresh = min(max(audio._count - self._heard, 0), MAX_VOICES)
        self._heard = audio._count
        # Twins that start together would only be one sound, too loud.
        effects = {
            (e.name, e.pitch, round(e.pan)): e for e in islice(reversed(audio._effects), fresh)
        }
        for effect in reversed(effects.values()):
            self._start(effect, volume)
        now = perf_counter()
        for voice in list(self.voices):
            player, effect, end = voice
            if now > end or len(self.voices) > MAX_VOICES:
                self.voices.remove(voice)
                player.delete()
            else:
                _set_volume(player, effect.volume * volume)
        self._follow_sounds(world, volume, paused)
        self._follow_music(audio, paused)

    def close(self) -> None:
        """Fall silent."""
        for player, _, _ in self.voices:
            player.delete()
        while self.sounds:
            self.sounds.popitem()[1][0].delete()
        self._stop_music()
        self.voices, self._audio, self._heard, self._track = [], None, 0, ()

    def _start(self, effect: Effect, volume: float) -> None:
        source = self._sources.Clip(_path(effect.name), effect.pitch, effect.pan)
        if source.duration:
            player = self._sources.player_of(source, effect.volume * volume)
            self.voices.append((player, effect, perf_counter() + source.duration + _TAIL))

    def _follow_sounds(self, world: World, volume: float, paused: bool) -> None:
        """One that is held or paused ends, and later starts again where the world has it."""
        before, self.sounds = self.sounds, {}
        for entity, sound in [] if paused else sounds_in_play(world)[-MAX_VOICES:]:
            key = entity, (path := _path(sound.name)), _stamp(path)
            player, voice = before.pop(key, None) or (None, None)
            if player and voice and sound.elapsed < voice.seconds:  # it has gone back
                player.delete()
                player = voice = None
            voice = self._sources.Voice(path, sound.elapsed) if voice is None else voice
            voice.pitch, voice.loop, voice.seconds = sound.pitch, sound.loop, sound.elapsed
            is_placed = world.has(entity, Position) and not world.has(entity, OnScreen)
            voice.pan = pan_at(world, world.get(entity, Position)) if is_placed else 0.0
            self.sounds[key] = (
                player or self._sources.player_of(voice, sound.volume * volume),
                voice,
            )
            _set_volume(self.sounds[key][0], sound.volume * volume)
        for player, _ in before.values():
            player.delete()

    def _follow_music(self, audio: Audio, paused: bool) -> None:
        volume = audio.volume * audio.music_volume
        if (
            track := (audio.music, audio._music_starts, audio.music and _stamp(_path(audio.music)))
        ) != self._track:
            self._stop_music()
            self._track = track
            if audio.music is not None:
                self.music = self._sources.player_of(
                    self._sources.Stream(_path(audio.music), audio._loop), volume
                )
        if self.music is not None and self.music.source is None:  # it has played to its end
            self._stop_music()
        if self.music is not None:
            _set_volume(self.music, volume)
            if paused != self._paused:
                self._paused = paused
                (self.music.pause if paused else self.music.play)()

    def _stop_music(self) -> None:
        if self.music is not None:
            self.music.delete()
        self.music, self._paused = None, False


def _path(name: str) -> Path:
    return find_asset(name, "sound").path


def _stamp(path: Path) -> tuple[int, ...]:
    """A page's files do not change while it plays, and asking is slow there."""
    return () if sys.platform == "emscripten" else stamp(path)


def _set_volume(player: Any, volume: float) -> None:
    if player.volume != volume:
        player.volume = volume
