"""Ground tiles, trees and distant hills, in the colours of three times of day."""

import math
from random import Random
from typing import NamedTuple

from PIL import Image, ImageColor

from .figures import INK, canvas, outlined, sheet

WIDTH, HEIGHT = 384, 224  # of a backdrop, which repeats sideways

# Tiles 0 to 15 are ground, by which of their sides are open to the air.
TOP, RIGHT, BOTTOM, LEFT = 1, 2, 4, 8
SLOPE, UNDER_SLOPE, PLANK, DEEP, WATER, PLANTS, TILES = 16, 17, 18, 19, 22, 26, 32


class Theme(NamedTuple):
    zenith: str
    horizon: str
    cloud: str
    mountain: str
    hill: str
    turf: str
    soil: str
    leaves: str
    water: str


THEMES = {
    "day": Theme(
        *("#4fa8ee", "#d9f4f2", "#ffffff", "#93bfe0", "#6db5a0"),
        *("#6fcb4a", "#96603f", "#3f9e52", "#3a9be0"),
    ),
    "dusk": Theme(
        *("#54408f", "#ffbe7d", "#ffc9b8", "#b9718c", "#84507a"),
        *("#e3ad45", "#8a4a45", "#d9603b", "#6a5fc0"),
    ),
    "night": Theme(
        *("#0e1233", "#3b4f8f", "#56659f", "#33427c", "#232e5e"),
        *("#e3f0ff", "#59628f", "#2f7f86", "#2f62b5"),
    ),
}


def mix(a: str, b: str, share: float) -> str:
    pairs = zip(ImageColor.getrgb(a), ImageColor.getrgb(b), strict=True)
    return "#" + "".join(f"{round(x + (y - x) * share):02x}" for x, y in pairs)


def ground(theme: Theme, sides: int = 0, slope: int | None = None, seed: int = 0) -> Image.Image:
    """With `slope`, the surface rises to the right from that many pixels below the top."""
    picture, pen = canvas(16, 16)
    chance = Random(seed)
    pen.rectangle((0, 0, 15, 15), theme.soil)
    for _ in range(3):
        x, y, wide = chance.randrange(1, 12), chance.randrange(1, 13), chance.randrange(1, 4)
        pen.rectangle((x, y, x + wide, y + 1), mix(theme.soil, INK, 0.2))
        pen.line([(x, y), (x + wide - 1, y)], mix(theme.soil, "white", 0.12))
    for x in range(16):
        for y in range(16):
            gaps = {TOP: y, RIGHT: 15 - x, BOTTOM: 15 - y, LEFT: x}
            near = sorted([gap for side, gap in gaps.items() if sides & side] + [9, 9])
            depth = y + x - slope if slope is not None else y if sides & TOP else 99
            fringe = (5, 6, 6, 5, 4, 5, 5, 4)[x % 8] + (slope is not None)
            if depth < 0 or near[0] + near[1] < 2:
                pen.point((x, y), (0, 0, 0, 0))
            elif depth == 0 or near[0] == 0 or near[0] + near[1] == 2:
                pen.point((x, y), INK)
            elif depth <= fringe:
                light = mix(theme.turf, "white", 0.35 * (depth == 1))
                pen.point((x, y), light if depth < fringe else mix(theme.turf, INK, 0.3))
            elif depth <= fringe + 2 or near[0] <= 2:
                pen.point((x, y), mix(theme.soil, INK, 0.3))
    return picture


def plank() -> Image.Image:
    picture, pen = canvas(16, 16)
    pen.rectangle((0, 0, 15, 5), INK)
    pen.rectangle((0, 1, 14, 4), "#b97a45")
    pen.line([(0, 1), (14, 1)], "#f3cd8a")
    pen.point([(2, 3), (12, 3)], "#6b3326")
    return picture


def water(theme: Theme, frame: int) -> Image.Image:
    picture, pen = canvas(16, 16)
    for x in range(16):
        top = round(2 + 1.2 * math.sin(math.tau * (x / 16 + frame / 4)))
        pen.line([(x, top), (x, 15)], theme.water + "e0")
        pen.line([(x, top), (x, top + 1)], mix(theme.water, "white", 0.7))
    pen.line([(2 + 2 * frame, 9), (5 + 2 * frame, 9)], mix(theme.water, "white", 0.3))
    return picture


def plant(theme: Theme, number: int) -> Image.Image:
    picture, pen = canvas(16, 16)
    green = mix(theme.turf, theme.leaves, 0.6)
    if number == 0:
        pen.ellipse((1, 8, 10, 20), theme.leaves)
        pen.ellipse((6, 10, 14, 20), mix(theme.leaves, "white", 0.15))
    elif number == 1:
        pen.ellipse((4, 11, 12, 19), mix(theme.soil, "#c4ccdb", 0.6))
    else:
        for x, tall in ((3, 3), (5, 5), (7, 2), (11, 4))[number % 2 :]:
            pen.line([(x + number - 2, 15), (x + number - 3, 15 - tall)], green)
        if number > 3:
            x = 2 * number
            pen.line([(x, 15), (x, 10)], green)
            pen.ellipse((x - 1, 8, x + 1, 10), ("#fff4e0", "#ff8fb0")[number % 2])
            pen.point((x, 9), "#ffd23f")
    return picture


def tiles(theme: Theme) -> Image.Image:
    return sheet(
        [
            *(ground(theme, sides, seed=sides) for sides in range(16)),
            *(ground(theme, slope=15), ground(theme, slope=-1), plank()),
            *(ground(theme, seed=seed) for seed in (21, 22, 23)),
            *(water(theme, frame) for frame in range(4)),
            *(plant(theme, number) for number in range(6)),
        ]
    )


def tree(theme: Theme) -> Image.Image:
    picture, pen = canvas(48, 64)
    pen.polygon([(19, 64), (22, 56), (22, 30), (26, 30), (26, 56), (29, 64)], "#6e4636")
    pen.line([(25, 46), (32, 37)], "#6e4636", 2)
    boughs = [(13, 30, 11), (35, 29, 11), (24, 28, 12), (16, 18, 10), (31, 17, 10), (23, 11, 9)]
    for x, y, r in boughs:
        pen.ellipse((x - r, y - r, x + r, y + r), mix(theme.leaves, INK, 0.25))
        pen.ellipse((x - r, y - r, x + r - 2, y + r - 4), theme.leaves)
        pen.ellipse((x - r + 3, y - r + 2, x + 1, y - 3), mix(theme.leaves, theme.turf, 0.6))
    return outlined(picture)


def sky(theme: Theme, starry: bool) -> Image.Image:
    picture, pen = canvas(WIDTH, HEIGHT)
    chance = Random(3)
    for y in range(0, HEIGHT, 4):
        pen.rectangle((0, y, WIDTH, y + 3), mix(theme.zenith, theme.horizon, min(y / 160, 1)))
    for _ in range(110 * starry):
        color = mix(theme.horizon, "white", chance.random())
        pen.point((chance.randrange(WIDTH), chance.randrange(130)), color)
    pen.ellipse((243, 49, 277, 83), mix(mix(theme.zenith, theme.horizon, 0.4), "#fff8dc", 0.2))
    pen.ellipse((248, 54, 272, 78), "#fff8dc")
    return picture


def ridge(x: int, *waves: tuple[int, float]) -> float:
    """A height that repeats with the backdrop. Each wave is a count and an amplitude."""
    return sum(size * math.sin(math.tau * count * x / WIDTH + count) for count, size in waves)


def mountains(theme: Theme) -> Image.Image:
    picture, pen = canvas(WIDTH, HEIGHT)
    for x, y in ((20, 62), (120, 44), (200, 86), (310, 54)):
        for dx, r in ((8, 6), (19, 10), (32, 8), (42, 5)):
            pen.pieslice((x + dx - r, y - r, x + dx + r, y + r), 180, 360, theme.cloud)
        pen.rounded_rectangle((x, y - 1, x + 50, y + 3), 2, mix(theme.cloud, theme.mountain, 0.25))
    for x, top in ((150, 108), (290, 100), (60, 88), (215, 92), (350, 116)):
        for peak in (x - WIDTH, x, x + WIDTH):
            foot, shade = HEIGHT - top, mix(theme.mountain, theme.hill, 0.35)
            pen.polygon([(peak - foot, HEIGHT), (peak, top), (peak + foot, HEIGHT)], theme.mountain)
            pen.polygon([(peak + 25, HEIGHT), (peak, top), (peak + foot, HEIGHT)], shade)
            cap = [(0, 0), (13, 13), (6, 10), (1, 15), (-5, 10), (-13, 13)]
            snow = mix(theme.mountain, theme.cloud, 0.7)
            pen.polygon([(peak + dx, top + dy) for dx, dy in cap], snow)
    return picture


def hills(theme: Theme) -> Image.Image:
    picture, pen = canvas(WIDTH, HEIGHT)
    chance = Random(5)
    for level, color in ((152, mix(theme.hill, theme.mountain, 0.45)), (176, theme.hill)):
        tops = [level + ridge(x + level, (2, 8), (level // 32, 4)) for x in range(WIDTH)]
        for x, top in enumerate(tops):
            pen.line([(x, top), (x, HEIGHT)], color)
        for x in chance.sample(range(6, WIDTH - 6), 26):
            tall = chance.randrange(9, 19)
            pen.polygon([(x - 5, tops[x] + 3), (x, tops[x] - tall), (x + 5, tops[x] + 3)], color)
    return picture


def pictures() -> dict[str, Image.Image]:
    made = {}
    for name, theme in THEMES.items():
        made[f"{name}-sky"] = sky(theme, starry=name == "night")
        for draw in (tiles, tree, mountains, hills):
            made[f"{name}-{draw.__name__}"] = draw(theme)
    return made
