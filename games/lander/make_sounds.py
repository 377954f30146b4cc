"""Synthesises the files in sounds/: `python -m stunecs.games.lander.make_sounds`."""

import numpy as np

from .._synth import chime, fade, jingle, noise, roar, write

SOUNDS = {
    "engine": roar(320),
    "warning": np.concatenate([chime(880, 0.09), chime(660, 0.12)]),
    "won": jingle((7, 12, 16, 19)),
    "lost": 0.95 * noise(1.2, 260) * fade(1.2, 3),
}

if __name__ == "__main__":
    write(__file__, SOUNDS)
