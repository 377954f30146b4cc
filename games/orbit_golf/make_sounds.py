"""Synthesises the files in sounds/: `python -m stunecs.games.orbit_golf.make_sounds`."""

from collections.abc import Iterator
from typing import Any

from .._synth import chime, fade, glide, hertz, jingle, loop, noise, swell, write

BAR = 4.0
CHORDS = [
    (0, 4, 7, 11),
    (-3, 0, 4, 7),
    (-7, -3, 0, 4),
    (-5, -1, 2, 9),
    (-8, -1, 2, 7),
    (-7, 0, 4, 9),
]


def theme() -> Iterator[tuple[float, Any]]:
    """Slow chords, with their notes picked out an octave up."""
    for bar, chord in enumerate(CHORDS):
        yield (bar - 0.25) * BAR, swell([note - 12 for note in chord], 1.6 * BAR)
        for beat, index in ((0, 0), (1.5, 2), (2, 3), (3, 1 + bar % 2)):
            yield (bar + beat / 4) * BAR, 0.5 * chime(hertz(chord[index] + 12), 1.8)


SOUNDS = {
    "strike": 0.5 * noise(0.09, 2500) * fade(0.09, 6) + glide(900, 420, 0.09),
    "land": 0.4 * noise(0.2, 350) * fade(0.2, 3) + glide(170, 70, 0.2),
    "burn": 0.7 * noise(0.8, 2200) * fade(0.8),
    "lost": glide(620, 150, 0.7),
    "cup": jingle((12, 16, 19, 24), each=0.08),
    "won": jingle((7, 12, 16, 19, 16, 19, 24), each=0.13, last=1),
    "theme": loop(BAR * len(CHORDS), theme()),
}

if __name__ == "__main__":
    write(__file__, SOUNDS)
