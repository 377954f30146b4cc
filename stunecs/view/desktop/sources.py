"""Sound files as pyglet sources. libsndfile decodes them, since pyglet is sure only of WAV."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from pyglet.media import Player
from pyglet.media.codecs.base import AudioData, AudioFormat, StaticMemorySource, StreamingSource

from ...ecs.fields import Array
from ...play.audio import decoded


def player_of(source: Any, volume: float) -> Player:
    player = Player()
    player.volume = volume
    player.queue(source)
    player.play()
    return player


class Clip(StaticMemorySource):
    """One playing of an effect. The samples are shared, so an effect can overlap itself."""

    def __init__(self, path: Path, pitch: float) -> None:
        super().__init__(*_at_pitch(path, pitch))

    def get_queue_source(self) -> StaticMemorySource:
        return self


@lru_cache(maxsize=64)
def _at_pitch(path: Path, pitch: float) -> tuple[bytes, AudioFormat]:
    samples, rate = decoded(path)
    if pitch != 1 and len(samples):  # resampled here, since only some of pyglet's drivers can
        before, after = np.arange(len(samples)), np.arange(0, len(samples), pitch)
        samples = np.column_stack([np.interp(after, before, channel) for channel in samples.T])
    return _as_pcm(samples), _format(samples.shape[1], rate)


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
    if samples.shape[1] > 2:
        samples = samples[:, :2] / 2 + samples[:, 2:].mean(axis=1, keepdims=True) / 2
    return bytes(np.round(np.nan_to_num(samples).clip(-1, 1) * 32767).astype("<i2").tobytes())
