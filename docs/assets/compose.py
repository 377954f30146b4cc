"""Synthesises the sounds that the manual's examples load."""

from pathlib import Path

import numpy as np
import soundfile

RATE = 8000
TUNES = {"coin": (0.06, [988, 1319]), "theme": (0.2, [262, 330, 392, 330])}

if __name__ == "__main__":
    for name, (seconds, notes) in TUNES.items():
        time = np.arange(round(seconds * RATE)) / RATE
        swell = 0.4 * np.sin(np.pi * time / seconds)
        samples = np.concatenate([swell * np.sin(2 * np.pi * hertz * time) for hertz in notes])
        soundfile.write(Path(__file__).with_name(f"{name}.wav"), samples, RATE)
