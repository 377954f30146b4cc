"""Synthesises the files in sounds/: `python -m stunecs.games.asteroids.make_sounds`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._synth import chime, fade, glide, hertz, jingle, loop, noise, roar, write

BEAT = 0.5
CHORDS = [(-3, 0, 4), (-7, -3, 0), (-5, -1, 2), (-8, -5, -1)] * 2  # Am, F, G, Em


def theme() -> Iterator[tuple[float, Any]]:
    """A pulsing bass and drums, under an arpeggio that climbs an octave the second time round."""
    for bar, chord in enumerate(CHORDS):
        for step in range(16):
            time = (4 * bar + step / 4) * BEAT
            note = chord[(0, 1, 2, 1, 2, 0, 1, 2)[step % 8]] + 12 * (bar >= 4 and step % 8 > 3)
            for echo, volume in enumerate((0.3, 0.12, 0.05)):
                yield time + 0.75 * BEAT * echo, volume * chime(hertz(note + 12), 0.22)
            if step % 2 == 0:
                yield time, np.tanh(5 * chime(hertz(chord[0] - 12), 0.24)) * 0.26
            if step % 4 == 0:
                yield time, glide(150, 40, 0.2)
            if step % 8 == 4:
                yield time, 0.16 * noise(0.14, 3000) * fade(0.14, 3)


SOUNDS = {
    "shot": glide(1500, 260, 0.16),
    "engine": roar(260),
    "crack": 0.6 * noise(0.5, 520) * fade(0.5, 4) + 0.7 * glide(130, 45, 0.5),
    "blast": 0.7 * noise(1.4, 240) * fade(1.4, 3) + 0.6 * glide(110, 28, 1.4),
    "saucer": np.concatenate([glide(500, 950, 0.14), glide(950, 500, 0.14)] * 3),
    "prize": jingle((16, 21, 24, 28), each=0.06, last=0.3),
    "cleared": jingle((9, 12, 16, 21)),
    "over": jingle((4, 0, -1, -3), each=0.25, last=1),
    "theme": loop(4 * BEAT * len(CHORDS), theme()),
}

if __name__ == "__main__":
    write(__file__, SOUNDS)
