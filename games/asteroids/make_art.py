"""Draws the files in images/: `python -m stunecs.games.asteroids.make_art`."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from .space import CYAN, GOLD, PINK

SIDE = 512  # Icons are drawn this large, on a square from -1 to 1, and then shrunk.

# Strokes on a grid 2 wide and 4 high, with y up.
LETTERS: dict[str, list[list[tuple[float, float]]]] = {
    "A": [[(0, 0), (0, 2.8), (1, 4), (2, 2.8), (2, 0)], [(0, 1.5), (2, 1.5)]],
    "S": [[(0, 0), (1.4, 0), (2, 0.7), (2, 1.5), (0, 2.5), (0, 3.3), (0.6, 4), (2, 4)]],
    "T": [[(0, 4), (2, 4)], [(1, 4), (1, 0)]],
    "E": [[(2, 4), (0, 4), (0, 0), (2, 0)], [(0, 2), (1.5, 2)]],
    "R": [[(0, 0), (0, 4), (1.4, 4), (2, 3.3), (2, 2.5), (0.7, 1.8), (2, 0)]],
    "O": [[(0.6, 0), (0, 0.7), (0, 4), (1.4, 4), (2, 3.3), (2, 0), (0.6, 0)]],
    "I": [[(0.2, 4), (1.8, 4)], [(1, 4), (1, 0)], [(0.2, 0), (1.8, 0)]],
    "D": [[(0, 0), (0, 4), (1, 4), (2, 2.9), (2, 1.1), (1, 0), (0, 0)]],
}


def glowing(picture: Image.Image, color: str, blur: float) -> Image.Image:
    """The picture over a halo, at a quarter of the size."""
    halo = Image.new("RGBA", picture.size, color)
    halo.putalpha(picture.getchannel("A").filter(ImageFilter.GaussianBlur(blur)))
    return Image.alpha_composite(halo, picture).reduce(4)


def icon(glow: str, *parts: tuple[str, str, Any]) -> Image.Image:
    """Each part is "polygon" or "ellipse", a colour and the points."""
    picture = Image.new("RGBA", (SIDE, SIDE))
    for figure, color, points in parts:
        pixels = (np.array(points) * (1, -1) + 1) * SIDE / 2
        getattr(ImageDraw.Draw(picture), figure)(pixels.ravel().tolist(), fill=color)
    return glowing(picture, glow, 16)


def pair(left: str, right: str, points: Any) -> list[tuple[str, str, Any]]:
    """A polygon and its mirror image in the ship's keel."""
    return [("polygon", left, points), ("polygon", right, np.array(points) * (1, -1))]


def ship() -> Image.Image:
    return icon(
        CYAN + "80",
        *pair("#5b86c9", "#3c5c99", [(0.3, 0.1), (-0.45, 0.66), (-0.72, 0.66), (-0.45, 0.1)]),
        *pair(GOLD, "#e09f35", [(0.0, 0.6), (-0.3, 0.7), (-0.76, 0.7), (-0.7, 0.56), (-0.3, 0.56)]),
        *pair("#39445e", "#2a3247", [(-0.4, 0), (-0.4, 0.12), (-0.68, 0.19), (-0.68, 0)]),
        *pair(
            "#ffffff", "#b9c6de", [(0.88, 0), (0.3, 0.19), (-0.35, 0.28), (-0.55, 0.16), (-0.55, 0)]
        ),
        *pair("#39c8f5", "#157fb8", [(0.45, 0), (0.15, 0.11), (-0.12, 0.11), (-0.2, 0)]),
    )


def saucer() -> Image.Image:
    lamps = [(x, -0.09 + 0.2 * x * x) for x in (-0.6, -0.3, 0, 0.3, 0.6)]
    return icon(
        PINK,
        ("ellipse", "#8df5d2", [(-0.36, 0.48), (0.36, -0.2)]),
        ("ellipse", "#ffffff", [(-0.2, 0.38), (-0.06, 0.28)]),
        ("ellipse", "#6d2350", [(-0.5, 0.0), (0.5, -0.38)]),
        ("ellipse", "#b83a75", [(-0.86, 0.18), (0.86, -0.24)]),
        ("ellipse", PINK, [(-0.8, 0.2), (0.8, -0.02)]),
        *(("ellipse", "#fff2b0", [(x - 0.05, y + 0.02), (x + 0.05, y - 0.08)]) for x, y in lamps),
    )


def badge(color: str, *figures: Any) -> Image.Image:
    rim = ("ellipse", color, [(-0.8, 0.8), (0.8, -0.8)])
    face = ("ellipse", "#10182b", [(-0.7, 0.7), (0.7, -0.7)])
    return icon(color, rim, face, *(("polygon", color, figure) for figure in figures))


def title(word: str) -> Image.Image:
    unit = 96
    picture = Image.new("RGBA", ((3 * len(word) + 3) * unit, 7 * unit))
    pen = ImageDraw.Draw(picture)
    for index, letter in enumerate(word):
        for stroke in LETTERS[letter]:
            points = [
                ((1.7 + 3 * index + x + 0.15 * y) * unit, (5.5 - y) * unit) for x, y in stroke
            ]
            pen.line(points, "#f2fdff", 30, joint="curve")
            for x, y in points:
                pen.ellipse((x - 14, y - 14, x + 14, y + 14), "#f2fdff")
    halo = Image.new("RGBA", picture.size, "#1fb8ff")
    spread = picture.getchannel("A").filter(ImageFilter.GaussianBlur(34))
    halo.putalpha(spread.point(lambda alpha: min(2 * alpha, 255)))
    return Image.alpha_composite(halo, picture).reduce(3)


def clouds(seed: int, width: int, height: int) -> Any:
    """Noise that is strongest at long wavelengths, with a deviation of 1."""
    white = np.random.default_rng(seed).normal(size=(height, width))
    frequency = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width))
    field = np.fft.irfft2(np.fft.rfft2(white) / (frequency + 0.003) ** 1.9)
    return (field - field.mean()) / field.std()


def nebula(width: int = 960, height: int = 600) -> Image.Image:
    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    light = np.zeros((height, width, 3)) + (5, 6, 16)
    for seed, color, shift in ((2, (46, 14, 58), 0.25), (5, (6, 36, 58), -0.3)):
        band = np.exp(-((y + 0.55 * x + shift) ** 2) / 0.3)
        light += (band * np.logaddexp(0, 1.3 * clouds(seed, width, height)) * 0.6)[
            ..., None
        ] * color
    return Image.fromarray(np.clip(light, 0, 255).astype(np.uint8))


if __name__ == "__main__":
    folder = Path(__file__).with_name("images")
    folder.mkdir(exist_ok=True)
    rays = [
        [(0.1 * side, -0.45), (0.45 * side - 0.1, 0.35), (0.45 * side + 0.1, 0.35)]
        for side in (-1, 0, 1)
    ]
    crest = [(0, 0.48), (0.38, 0.32), (0.33, -0.15), (0, -0.5), (-0.33, -0.15), (-0.38, 0.32)]
    for name, picture in {
        "ship.png": ship(),
        "saucer.png": saucer(),
        "spread.png": badge(GOLD, *rays),
        "shield.png": badge(CYAN, crest),
        "title.png": title("ASTEROIDS"),
        "nebula.webp": nebula(),
    }.items():
        picture.save(folder / name, quality=95)
