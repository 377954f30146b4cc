"""Sound files as pyglet sources. libsndfile decodes them, since pyglet is sure only of WAV."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from pyglet.media import Player
from pyglet.media.codecs.base import AudioData, AudioFormat, StaticMemorySource, StreamingSource
from pyglet.media.drivers.base import AbstractAudioPlayer

from ...ecs.fields import Array
from ...play.assets import stamp
from ...play.audio import decoded

_VOICE_BUFFER = 0.15  # seconds. With pyglet's own 0.9, a change of pitch would be heard that late.


def player_of(source: Any, volume: float) -> Player:
    player = Player()
    player.volume = volume
    usual = AbstractAudioPlayer.audio_buffer_length
    AbstractAudioPlayer.audio_buffer_length = _VOICE_BUFFER if isinstance(source, Voice) else usual
    try:
        player.queue(source)
        player.play()
    finally:
        AbstractAudioPlayer.audio_buffer_length = usual
    return player


class Clip(StaticMemorySource):
    """One playing of an effect. The samples are shared, so an effect can overlap itself."""

    def __init__(self, path: Path, pitch: float, pan: float = 0.0) -> None:
        super().__init__(*_at_pitch(path, stamp(path), pitch, round(pan, 1)))

    def get_queue_source(self) -> StaticMemorySource:
        return self


@lru_cache(maxsize=64)
def _at_pitch(path: Path, version: object, pitch: float, pan: float) -> tuple[bytes, AudioFormat]:
    samples, rate = decoded(path)
    if pitch != 1 and len(samples):  # resampled here, since only some of pyglet's drivers can
        before, after = np.arange(len(samples)), np.arange(0, len(samples), pitch)
        samples = np.column_stack([np.interp(after, before, channel) for channel in samples.T])
    if pan:
        samples = _stereo(samples) * _gains(pan)
    return _as_pcm(samples), _format(samples.shape[1], rate)


def _gains(pan: float) -> Array:
    """The far side fades, and keeps a little even at the edge."""
    return 1 - 0.8 * np.maximum([pan, -pan], 0)


def _stereo(samples: Array) -> Array:
    if samples.shape[1] > 2:
        samples = samples[:, :2] / 2 + samples[:, 2:].mean(axis=1, keepdims=True) / 2
    return np.broadcast_to(samples, (len(samples), 2))


class Voice(StreamingSource):
    """A `Sound`, resampled as it plays, so that any driver can change its pitch and pan."""

    def __init__(self, path: Path, seconds: float) -> None:
        samples, rate = decoded(path)
        self._samples, self._place = _stereo(samples), seconds * rate
        self.audio_format: Any = _format(2, rate)
        self.pitch, self.pan, self.loop = 1.0, 0.0, False
        self.seconds = seconds
        """The sound's own count, as last seen."""
        self._heard_gains: Array | None = None

    def get_audio_data(self, num_bytes: float, compensation_time: float = 0.0) -> AudioData | None:
        count, frames = len(self._samples), max(int(num_bytes) // 4, 1)
        places = self._place + self.pitch * np.arange(frames + 1)
        self._place, places = places[-1], places[:-1]
        places = places if self.loop and count else places[places < count]
        if not len(places):
            return None
        if self.loop:
            self._place %= count
        whole, part = np.divmod(places, 1)
        first, second = (self._samples[(whole.astype(np.int64) + n) % count] for n in (0, 1))
        gains = _gains(self.pan)
        ramp = np.linspace(
            gains if self._heard_gains is None else self._heard_gains, gains, len(places)
        )
        data, self._heard_gains = _as_pcm((first + (second - first) * part[:, None]) * ramp), gains
        return AudioData(data, len(data))

    def seek(self, timestamp: float) -> None:
        """pyglet rewinds a source that has ended."""


class Stream(StreamingSource):
    """Music, decoded as it plays. It loops inside the stream, so there is no gap."""

    def __init__(self, path: Path, loop: bool) -> None:
        self._file, self._loop = soundfile.SoundFile(path), loop
        self.audio_format: Any = _format(self._file.channels, self._file.samplerate)

    def get_audio_data(self, num_bytes: float, compensation_time: float = 0.0) -> AudioData | None:
        frames = max(int(num_bytes) // (2 * min(self._file.channels, 2)), 1)
        try:
            samples = self._file.read(frames, "float32", always_2d=True)
            if self._loop and not len(samples):
                self._file.seek(0)
                samples = self._file.read(frames, "float32", always_2d=True)
        except soundfile.LibsndfileError:  # damaged partway; this is pyglet's thread, so just end
            return None
        data = _as_pcm(samples)
        return AudioData(data, len(data)) if data else None

    def seek(self, timestamp: float) -> None:
        """pyglet rewinds a source that has ended."""
        with suppress(soundfile.LibsndfileError):
            self._file.seek(min(round(timestamp * self._file.samplerate), self._file.frames))


def _format(channels: int, rate: int) -> AudioFormat:
    return AudioFormat(min(channels, 2), 16, rate)


def _as_pcm(samples: Array) -> bytes:
    """16-bit mono or stereo, which every driver takes."""
    samples = _stereo(samples) if samples.shape[1] > 2 else samples
    return bytes(np.round(np.nan_to_num(samples).clip(-1, 1) * 32767).astype("<i2").tobytes())
