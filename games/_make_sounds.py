"""Synthesises the experiments' files in sounds/: `python -m stunecs.games._make_sounds`."""

from ._synth import chime, fade, glide, jingle, loop, noise, swell, write

CHORDS = [(-15, -8, 0, 7), (-19, -7, -3, 4), (-12, -5, 2, 4), (-17, -10, -1, 9)]

SOUNDS = {
    "tick": 0.6 * chime(990, 0.07),
    "done": 0.7 * jingle((12, 19)),
    "thud": 0.5 * noise(0.4, 200) * fade(0.4, 4) + glide(120, 40, 0.4),
    "drift": 0.5 * loop(24, [(6 * bar - 3, swell(chord, 11)) for bar, chord in enumerate(CHORDS)]),
}

if __name__ == "__main__":
    write(__file__, SOUNDS)
