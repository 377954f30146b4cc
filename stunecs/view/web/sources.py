"""Sound files as sources and players for `AudioOutput`, over Web Audio."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stunecs_page import speaker

from ...play.audio import length_of
from ...play.exported import notes_on


@dataclass
class Clip:
    """One playing of an effect."""

    path: Path
    pitch: float = 1.0
    pan: float = 0.0
    loop: bool = False
    seconds: float = 0.0

    @property
    def duration(self) -> float:
        frames, rate = length_of(self.path)
        return frames / rate / self.pitch


class Stream(Clip):
    """Music."""

    def __init__(self, path: Path, loop: bool) -> None:
        super().__init__(path, loop=loop)


class Voice(Clip):
    """A `Sound`, whose changes are heard at once."""

    playing: Any = None

    def __init__(self, path: Path, seconds: float) -> None:
        super().__init__(path, seconds=seconds)

    def __setattr__(self, name: str, value: Any) -> None:
        if self.playing and name in ("pitch", "pan", "loop") and value != getattr(self, name):
            setattr(self.playing, name, value)
        super().__setattr__(name, value)


class Player:
    """The part of pyglet's player that `AudioOutput` uses."""

    def __init__(self, source: Clip, volume: float) -> None:
        self._source, self._volume = source, volume
        file = notes_on(source.path, "sound")["file"]
        self._playing = speaker.play(
            file, source.seconds, volume, source.pitch, source.pan, source.loop
        )
        if isinstance(source, Voice):
            source.playing = self._playing

    @property
    def source(self) -> Clip | None:
        return None if self._playing.ended else self._source

    @property
    def volume(self) -> float:
        return self._volume

    @volume.setter
    def volume(self, volume: float) -> None:
        self._playing.volume = self._volume = volume

    def play(self) -> None:
        self._playing.play()

    def pause(self) -> None:
        self._playing.pause()

    delete = pause


player_of = Player
