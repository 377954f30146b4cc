"""Draws the pictures that the manual's examples load."""

from pathlib import Path

from PIL import Image, ImageDraw


def walker(pen: ImageDraw.ImageDraw, x: int, frame: int) -> None:
    stride = (0, 2, 0, -2)[frame]
    pen.line([(x + 7, 11), (x + 7 + stride, 15)], "#34495e", 2)
    pen.line([(x + 8, 11), (x + 8 - stride, 15)], "#5d7692", 2)
    pen.rectangle((x + 5, 6, x + 10, 11), "#e4572e")
    pen.ellipse((x + 5, 0, x + 10, 5), "#f6cfa4")
    pen.point((x + 9, 2), "black")


def tile(pen: ImageDraw.ImageDraw, x: int, frame: int) -> None:
    pen.rectangle((x, 0, x + 15, 15), "#7a5230" if frame < 2 else "#2d7dd2")
    if frame == 0:
        pen.polygon([(x, 0), (x + 15, 0), (x + 15, 2), (x, 5)], "#58b04a")
    if frame >= 2:
        pen.line([(x + 3 * frame - 4, 5), (x + 3 * frame + 1, 5)], "#bfe3ff")


if __name__ == "__main__":
    for name, draw in (("walker", walker), ("tiles", tile)):
        sheet = Image.new("RGBA", (64, 16))
        for number in range(4):
            draw(ImageDraw.Draw(sheet), 16 * number, number)
        sheet.save(Path(__file__).with_name(f"{name}.png"), optimize=True)
