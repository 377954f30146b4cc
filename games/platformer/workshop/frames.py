"""The nine-slice pictures of the screens: a signboard, and planks for its buttons."""

from PIL import Image, ImageDraw

from .figures import INK

SIDE = 16


def signboard() -> Image.Image:
    """Parchment in a wooden frame, with a nail in each corner."""
    picture = Image.new("RGBA", (SIDE, SIDE))
    draw, last = ImageDraw.Draw(picture), SIDE - 1
    draw.rounded_rectangle((0, 0, last, last), 2, "#b9743a", INK)
    draw.line((2, 1, last - 2, 1), "#e0a05c")
    draw.line((2, last - 1, last - 2, last - 1), "#7d4726")
    draw.rectangle((3, 3, last - 3, last - 3), "#fff0cf", "#7d4726")
    draw.line((4, 4, last - 4, 4), "#ecd0a0")
    draw.point([(x, y) for x in (2, last - 2) for y in (2, last - 2)], "#ffe9a8")
    return picture


def plank(light: str, face: str, shade: str, sunk: int = 0) -> Image.Image:
    picture = Image.new("RGBA", (SIDE, SIDE))
    draw, last = ImageDraw.Draw(picture), SIDE - 1
    draw.rounded_rectangle((0, sunk, last, last), 2, face, INK)
    draw.line((2, 1 + sunk, last - 2, 1 + sunk), light)
    if not sunk:
        draw.line((2, last - 1, last - 2, last - 1), shade)
    return picture


def pictures() -> dict[str, Image.Image]:
    orange = "#ffd08a", "#ffab45", "#c9591f"
    frames = signboard(), plank("#fff4e0", "#efd3a2", "#c49a62"), plank(*orange), plank(*orange, 1)
    sheet = Image.new("RGBA", (SIDE * len(frames), SIDE))
    for number, frame in enumerate(frames):
        sheet.paste(frame, (SIDE * number, 0))
    return {"frames": sheet}
