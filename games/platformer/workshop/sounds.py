"""The effects, and a tune of eight bars."""

from typing import Any

from ..._synth import chime, fade, glide, hertz, jingle, loop, noise

EIGHTH = 0.23
# Semitones from middle C, an eighth each. A dash holds the note before it.
TUNE = """
    12 - 16 19 - 16 14 12    16 - 12 9 - - 12 14    17 - 21 17 - 14 12 9    11 - 14 19 - - - -
    12 - 16 19 - 21 19 16    21 - 16 12 - - 14 16   17 16 14 - 19 17 11 -   12 - - 7 12 - - -
"""
MAJOR, MINOR = (0, 7, 4, 7), (0, 7, 3, 7)
CHORDS = [(0, MAJOR), (-3, MINOR), (-7, MAJOR), (-5, MAJOR)]
CHORDS += [(0, MAJOR), (-3, MINOR), (-5, MAJOR), (0, MAJOR)]


def theme() -> Any:
    notes, parts = TUNE.split(), []
    for beat, note in enumerate(notes):
        time, (root, chord) = beat * EIGHTH, CHORDS[beat // 8]
        if note != "-":
            parts.append((time, chime(hertz(int(note)), 0.6)))
        parts.append((time, 0.3 * chime(hertz(root + chord[beat % 4]), 0.3)))
        if beat % 8 in (0, 3, 4):
            parts.append((time, 0.9 * chime(hertz(root - 12), 0.5)))
        if beat % 4 == 2:
            parts.append((time, 0.12 * noise(0.07, 5000) * fade(0.07)))
    return loop(len(notes) * EIGHTH, parts)


def all_sounds() -> dict[str, Any]:
    return {
        "jump": 0.7 * glide(260, 720, 0.16),
        "land": 0.35 * noise(0.08, 500) * fade(0.08),
        "dash": 0.6 * noise(0.22, 2500) * fade(0.22) + 0.25 * glide(900, 300, 0.22),
        "coin": 0.7 * jingle((23, 28), 0.05, 0.2),
        "gem": jingle((16, 19, 23, 28, 31), 0.06, 0.4),
        "stomp": glide(420, 110, 0.15) + 0.4 * noise(0.15, 900) * fade(0.15, 4),
        "spring": glide(140, 1100, 0.35),
        "ouch": glide(620, 90, 0.55),
        "lantern": jingle((12, 19, 24), 0.08, 0.4),
        "home": jingle((12, 16, 19, 24, 19, 24, 28), 0.1, 0.7),
        "theme": theme(),
    }
