"""Plays what `world.audio` has noted. With no audio device, pyglet goes silent by itself."""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from time import perf_counter
from typing import Any

from ...ecs.resources import find_resource
from ...play.assets import find_asset
from ...play.audio import Audio, Effect
from ...world import World

MAX_VOICES = 32
# An effect's last samples are still in the device's buffer when its time is up.
_TAIL = 0.5


class AudioOutput:
    """Follows one world after another, a frame at a time."""

    def __init__(self) -> None:
        self.voices: list[tuple[Any, Effect, float]] = []
        """Each effect's player, and when it ends by the clock. The oldest is first."""
        self.music: Any = None
        self._audio: Audio | None = None
        self._heard = 0
        self._track: tuple[str | None, int] = (None, 0)
        self._paused = False

    def update(self, world: World, *, paused: bool = False) -> None:
        audio: Audio | None = find_resource(world, Audio)
        if audio is not self._audio:
            self.close()
            self._audio = audio
        if audio is None:
            return
        fresh = min(max(audio._count - self._heard, 0), MAX_VOICES)
        self._heard = audio._count
        # Twins that start together would only be one sound, too loud.
        effects = {(e.name, e.pitch): e for e in islice(reversed(audio._effects), fresh)}
        for effect in reversed(effects.values()):
            self._start(effect, audio.volume)
        now = perf_counter()
        for voice in list(self.voices):
            player, effect, end = voice
            if now > end or len(self.voices) > MAX_VOICES:
                self.voices.remove(voice)
                player.delete()
            else:
                _set_volume(player, effect.volume * audio.volume)
        self._follow_music(audio, paused)

    def close(self) -> None:
        """Fall silent."""
        for player, _, _ in self.voices:
            player.delete()
        self._stop_music()
        self.voices, self._audio, self._heard, self._track = [], None, 0, (None, 0)

    def _start(self, effect: Effect, volume: float) -> None:
        from .sources import Clip, player_of

        source = Clip(_path(effect.name), effect.pitch)
        if source.duration:
            player = player_of(source, effect.volume * volume)
            self.voices.append((player, effect, perf_counter() + source.duration + _TAIL))

    def _follow_music(self, audio: Audio, paused: bool) -> None:
        volume = audio.volume * audio.music_volume
        if (track := (audio.music, audio._music_starts)) != self._track:
            self._stop_music()
            self._track = track
            if audio.music is not None:
                from .sources import Stream, player_of

                self.music = player_of(Stream(_path(audio.music), audio._loop), volume)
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


def _set_volume(player: Any, volume: float) -> None:
    if player.volume != volume:
        player.volume = volume
