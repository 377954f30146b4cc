"""The fox, its foes and the things that it finds, as pixel art."""

from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFilter

INK = "#2b1b34"
COLORS = {
    **{"o": "#f28a2e", "O": "#c9591f", "w": "#fff4e0", "k": INK, "p": "#f7a8a0"},
    **{"t": "#23b5a9", "T": "#157a80", "v": "#9b5de5", "V": "#6436a8", "l": "#d9b8ff"},
    **{"y": "#ffd23f", "Y": "#d9901a", "b": "#d6f3ff", "r": "#f0476c", "R": "#a8234f"},
    **{"g": "#c4ccdb", "G": "#727c99"},
}

HEAD = """
    .O......O....
    .Oo....oO....
    .Opo..opO....
    .oooooooo....
    oooooooooo...
    ooooookooko..
    Ooooookookoo.
    wOoooooowwwwk
    wwwooowwwwww.
    .wwwwwwwww...
"""
BODY = """
    tttttttt
    TtOooww.
    T.Ooowww
    ..Ooowww
    ..OOoow.
"""
TAIL = """
    ww.....
    wwwo...
    wwooo..
    .ooooo.
    .OOoooo
    ..OOOOO
"""
SHELL = """
    ....vvvv......
    ..vvllvvvv....
    .vvllvvvVvv...
    .vvvvvvvvvGGG.
    vvVvvvVvvvGwkG
    vvvvvvvvvVGwkG
    VVVVVVVVVVGGG.
"""
WASP = """
    ....ykyy..yy..
    ..kyykyykyyyy.
    wkkyykyykyywky
    ..kYYkYYkYyyyy
    ....YkYY..YY..
"""
GEM = """
    ..rrrrrr..
    .rwwprrrR.
    rwprrrrrRR
    RrrrrrrRRR
    .RrprrrRR.
    ..RrrrRR..
    ...RrRR...
    ....RR....
"""

THINGS = (
    *("coin", "coin", "coin", "coin", "gem", "gem", "beetle", "beetle"),
    *("wasp", "wasp", "spring", "spring", "crate", "spikes", "lantern", "lantern"),
)
"""The class of each frame of things.png."""


def canvas(width: int, height: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    picture = Image.new("RGBA", (width, height))
    return picture, ImageDraw.Draw(picture)


def stamp(pen: ImageDraw.ImageDraw, art: str, left: int, top: int) -> None:
    for y, row in enumerate(art.split()):
        for x, letter in enumerate(row):
            if letter != ".":
                pen.point((left + x, top + y), COLORS[letter])


def outlined(picture: Image.Image) -> Image.Image:
    cross = ImageFilter.Kernel((3, 3), (0, 1, 0, 1, 1, 1, 0, 1, 0), scale=1)
    padded = picture.crop((-1, -1, picture.width + 1, picture.height + 1))
    rim = Image.new("RGBA", padded.size)
    rim.paste(INK, mask=padded.getchannel("A").filter(cross))
    return Image.alpha_composite(rim, padded).crop((1, 1, picture.width + 1, picture.height + 1))


def sheet(frames: Iterable[Image.Image], columns: int = 8) -> Image.Image:
    frames = list(frames)
    width, height = frames[0].size
    whole, _ = canvas(width * min(columns, len(frames)), height * -(-len(frames) // columns))
    for number, frame in enumerate(frames):
        whole.paste(frame, (number % columns * width, number // columns * height))
    return whole


def fox(
    bob: int, tail: int, front: tuple[int, int], back: tuple[int, int], eyes: str = "k"
) -> Image.Image:
    """`front` and `back` say how far forward and up each foot is."""
    picture, pen = canvas(24, 24)
    stamp(pen, TAIL, 3, 13 + tail)
    for hip, (forward, up), color in ((13, back, "O"), (11, front, "o")):
        x, y = hip + forward, 22 - up
        pen.line([(hip, 19), (x, y)], COLORS[color], 2)
        pen.rectangle((x - 1, y, x + 1, y), "#6b3326")
    stamp(pen, BODY, 7, 14 + bob)
    stamp(pen, HEAD.replace("ooooookooko", f"oooooo{eyes}oo{eyes}o"), 7, 4 + bob)
    return outlined(picture)


def fox_frames() -> list[Image.Image]:
    stand = (-1, 0), (1, 0)
    stride = [(3, 1), (1, 0), (-2, 0), (-4, 2), (-1, 2), (2, 2)]
    return [
        *(fox(0, 0, *stand), fox(0, -1, *stand), fox(1, 0, *stand), fox(1, 1, *stand, "o")),
        *(fox(-(n % 3 == 0), n % 3 - 1, stride[n], stride[n - 3]) for n in range(6)),
        fox(-1, 2, (3, 3), (-4, 0)),
        fox(0, -3, (-2, 1), (3, 0)),
        fox(1, -2, (-4, 3), (4, 3), "o"),
        fox(2, -2, (-5, 2), (-5, 1)),
        fox(0, 3, (5, 3), (5, 0)),
        fox(-1, 3, (2, 1), (-1, 0)),
    ]


def thing(kind: str, frame: int) -> Image.Image:
    picture, pen = canvas(16, 16)
    if kind == "coin":
        half = (4, 3, 1, 3)[frame]
        pen.ellipse((7 - half, 3, 8 + half, 12), COLORS["Y"])
        pen.ellipse((7 - half, 3, 7 + half, 11), COLORS["y"])
        pen.line([(7 + (frame == 3), 5), (7 + (frame == 3), 9)], "#fff8c9")
    elif kind == "gem":
        stamp(pen, GEM, 3, 4 - frame)
    elif kind == "beetle":
        for x in (3, 7, 11):
            pen.line([(x, 12), (x + 1 - 2 * frame, 14)], COLORS["G"])
        stamp(pen, SHELL, 1, 5 + frame)
    elif kind == "wasp":
        pen.ellipse((4, 5, 9, 7) if frame else (6, 1, 9, 7), COLORS["b"])
        stamp(pen, WASP, 1, 7)
    elif kind == "spring":
        top = 1 if frame else 7
        coils = [(5 + 5 * (n % 2), top + 3 + (11 - top) * n // 4) for n in range(5)]
        pen.line(coils, COLORS["g"])
        pen.rectangle((3, 14, 12, 15), COLORS["G"])
        pen.rounded_rectangle((1, top, 14, top + 2), 1, COLORS["r"])
        pen.line([(3, top), (7, top)], COLORS["p"])
    elif kind == "crate":
        pen.rectangle((1, 1, 14, 14), "#a8683a", "#e0a862", 2)
        pen.line([(3, 12), (12, 3)], "#e0a862", 2)
        pen.point([(2, 2), (13, 2), (2, 13), (13, 13)], "#6b3326")
    elif kind == "spikes":
        for x in (1, 6, 11):
            pen.polygon([(x, 15), (x + 1, 8), (x + 3, 15)], COLORS["g"])
            pen.line([(x + 2, 12), (x + 3, 15)], COLORS["G"])
    elif kind == "lantern":
        pen.rectangle((7, 8, 8, 15), "#8a5a3a")
        pen.rectangle((5, 3, 10, 8), "#ffe27a" if frame else "#4d5373", COLORS["G"])
        pen.polygon([(4, 3), (7, 1), (8, 1), (11, 3)], COLORS["r"])
    return outlined(picture)


def lift() -> Image.Image:
    picture, pen = canvas(48, 10)
    pen.rounded_rectangle((1, 1, 46, 6), 2, "#a8683a")
    pen.line([(3, 1), (44, 1)], "#f3cd8a", 2)
    for x in (5, 21, 37):
        pen.rounded_rectangle((x, 3, x + 5, 8), 1, COLORS["G"])
        pen.rectangle((x + 2, 5, x + 3, 6), COLORS["t"])
    return outlined(picture)


def rope() -> Image.Image:
    """A length that repeats from left to right."""
    picture, pen = canvas(4, 4)
    pen.rectangle((0, 0, 3, 3), INK)
    pen.rectangle((0, 1, 3, 2), "#e0a862")
    pen.point([(0, 2), (1, 1)], "#a8683a")
    return picture


def balloon() -> Image.Image:
    """Ropes hang from these."""
    picture, pen = canvas(24, 30)
    pen.ellipse((1, 1, 22, 23), COLORS["R"])
    pen.ellipse((1, 1, 20, 20), COLORS["r"])
    pen.ellipse((5, 4, 9, 9), COLORS["p"])
    pen.polygon([(8, 22), (15, 22), (12, 26), (11, 26)], COLORS["R"])
    pen.rectangle((10, 27, 13, 28), COLORS["y"])
    return outlined(picture)


def house() -> Image.Image:
    picture, pen = canvas(64, 64)
    pen.rectangle((44, 8, 50, 24), "#8b7b8f")
    pen.rounded_rectangle((13, 30, 50, 70), 8, "#f7e6c4")
    pen.rectangle((14, 36, 49, 39), "#d9bf9a")
    pen.pieslice((2, 8, 61, 62), 180, 360, COLORS["r"])
    pen.rounded_rectangle((2, 33, 61, 37), 2, COLORS["R"])
    for x, y, size in ((13, 21, 7), (28, 12, 9), (43, 22, 8), (29, 27, 4)):
        pen.ellipse((x, y, x + size, y + size - 2), COLORS["w"])
    pen.rounded_rectangle((19, 43, 33, 72), 7, "#8a5a3a", "#6b3326")
    pen.point((30, 55), COLORS["y"])
    pen.ellipse((37, 44, 46, 53), "#ffe27a", "#6b3326")
    pen.line([(41, 45), (41, 52)], "#6b3326")
    return outlined(picture)


def sheets() -> dict[str, Image.Image]:
    things = (thing(kind, n - THINGS.index(kind)) for n, kind in enumerate(THINGS))
    singles = {draw.__name__: draw() for draw in (lift, rope, balloon, house)}
    return {"fox": sheet(fox_frames()), "things": sheet(things), **singles}
