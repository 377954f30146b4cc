"""Makes the files in sounds/: `python -m stunecs.games._arcade.make_sounds`."""

from typing import Any

import numpy as np

from .._synth import chime, clock, fade, glide, jingle, noise, write


def knock(seconds: float, *partials: float) -> Any:
    """A struck object: a few frequencies that die away, the later ones fainter."""
    time = clock(seconds)
    ring = sum(np.sin(2 * np.pi * f * time) / rank for rank, f in enumerate(partials, 1))
    return 0.5 * ring * np.exp(-7 * time / seconds)


def rush(seconds: float, cutoff: float) -> Any:
    return 0.6 * noise(seconds, cutoff) * fade(seconds, 3)


SOUNDS = {
    "blip": chime(523, 0.12),
    "click": knock(0.05, 2900, 4300, 5700),
    "knock": knock(0.12, 310, 740, 1290),
    "thud": 0.7 * knock(0.16, 105, 170) + 0.6 * rush(0.16, 200),
    "crack": rush(0.3, 1800) + 0.4 * knock(0.3, 190, 470),
    "twang": glide(140, 330, 0.3) + 0.5 * rush(0.3, 700),
    "pop": glide(900, 220, 0.14),
    "drop": 0.6 * knock(0.35, 150, 260) + 0.7 * glide(240, 90, 0.35),
    "bonus": jingle([16, 23], last=0.3),
    "miss": glide(330, 80, 0.5),
    "won": jingle([12, 16, 19, 16, 24]),
    "lost": jingle([7, 5, 3, -2], each=0.16),
}

if __name__ == "__main__":
    write(__file__, SOUNDS)
