"""What the scripts that make the games' sounds share. A sound is an array from -1 to 1."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

RATE = 16000


def clock(seconds: float) -> Any:
    return np.arange(round(seconds * RATE)) / RATE


def hertz(semitones: float) -> float:
    """The pitch that lies this far above middle C."""
    return float(440 * 2 ** ((semitones - 9) / 12))


def fade(seconds: float, power: float = 2) -> Any:
    """An envelope that starts without a click and dies away."""
    time = clock(seconds)
    return np.minimum(time / 0.005, 1) * (1 - time / seconds) ** power


def noise(seconds: float, cutoff: float) -> Any:
    """Noise with little above `cutoff` hertz, peaking at 1."""
    count = len(clock(seconds))
    spectrum = np.fft.rfft(np.random.default_rng(1).normal(size=count))
    samples = np.fft.irfft(spectrum / (1 + (np.fft.rfftfreq(count, 1 / RATE) / cutoff) ** 2), count)
    return samples / abs(samples).max()


def roar(cutoff: float) -> Any:
    """Played every 0.1 s, these windows overlap into an even roar."""
    return 0.5 * noise(0.2, cutoff) * np.sin(np.pi * clock(0.2) / 0.2)


def glide(start: float, end: float, seconds: float) -> Any:
    """A tone that slides from one frequency to another as it fades."""
    phase = 2 * np.pi * np.cumsum(np.geomspace(start, end, len(clock(seconds)))) / RATE
    return 0.4 * (np.sin(phase) + 0.25 * np.sin(2 * phase)) * fade(seconds)


def chime(frequency: float, seconds: float) -> Any:
    return glide(frequency, frequency, seconds)


def jingle(notes: Iterable[float], each: float = 0.11, last: float = 0.6) -> Any:
    """Chimes at these semitones from middle C, of which the last rings on."""
    *lead, end = map(hertz, notes)
    return np.concatenate([*(chime(frequency, each) for frequency in lead), chime(end, last)])


def swell(notes: Iterable[float], seconds: float) -> Any:
    """A chord that rises and falls. Each note is doubled a little sharp, so that it shimmers."""
    time = clock(seconds)
    frequencies = np.outer([hertz(note) for note in notes], (1, 1.003)).reshape(-1, 1)
    return np.sin(2 * np.pi * frequencies * time).mean(axis=0) * np.sin(np.pi * time / seconds) ** 2


def loop(seconds: float, sounds: Iterable[tuple[float, Any]]) -> Any:
    """Mix (time, sound) pairs. What rings past the end comes in at the start, leaving no seam."""
    mix = np.zeros(len(clock(seconds)))
    for time, sound in sounds:
        np.add.at(mix, (round(time * RATE) + np.arange(len(sound))) % len(mix), sound)
    return 0.8 * mix / abs(mix).max()


def write(script: str, sounds: Mapping[str, Any]) -> None:
    """Save into sounds/ beside the script: effects as WAV, and anything long as Ogg."""
    folder = Path(script).with_name("sounds")
    folder.mkdir(exist_ok=True)
    for name, samples in sounds.items():
        suffix = "ogg" if len(samples) > 4 * RATE else "wav"
        soundfile.write(folder / f"{name}.{suffix}", np.clip(samples, -1, 1), RATE)
