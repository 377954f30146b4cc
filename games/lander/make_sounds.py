"""Synthesises the files in sounds/. Run it after changing one."""

import wave
from pathlib import Path
from typing import Any

import numpy as np

RATE = 16000


def clock(seconds: float) -> Any:
    return np.arange(round(seconds * RATE)) / RATE


def noise(seconds: float, cutoff: float) -> Any:
    """Noise with little above `cutoff` hertz, peaking at 1."""
    count = len(clock(seconds))
    spectrum = np.fft.rfft(np.random.default_rng(1).normal(size=count))
    samples = np.fft.irfft(spectrum / (1 + (np.fft.rfftfreq(count, 1 / RATE) / cutoff) ** 2))
    return samples / abs(samples).max()


def chime(hertz: float, seconds: float) -> Any:
    time = clock(seconds)
    tone = np.sin(2 * np.pi * hertz * time) + 0.25 * np.sin(4 * np.pi * hertz * time)
    return 0.4 * tone * np.minimum(time / 0.005, 1) * (1 - time / seconds) ** 2


SOUNDS = {
    # Played every 0.1 s, these windows overlap into an even roar.
    "engine": 0.5 * noise(0.2, 320) * np.sin(np.pi * clock(0.2) / 0.2),
    "warning": np.concatenate([chime(880, 0.09), chime(660, 0.12)]),
    "won": np.concatenate([*(chime(hertz, 0.11) for hertz in (392, 523, 659)), chime(784, 0.6)]),
    "lost": 0.95 * noise(1.2, 260) * (1 - clock(1.2) / 1.2) ** 3,
}

if __name__ == "__main__":
    for name, samples in SOUNDS.items():
        with wave.open(str(Path(__file__).parent / "sounds" / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((samples * 32767).astype("<i2").tobytes())
