"""The pixel font of the hints, as a BMFont of capitals."""

from PIL import Image

from .figures import canvas, stamp

# Each block has its letters on the first line, and then their five rows.
LETTERS = """
    A   B   C   D   E   F   G    H   I   J   K    L   M     N    O
    .w. ww. .ww ww. www www .www w.w www ..w w..w w.. w...w w..w .ww.
    w.w w.w w.. w.w w.. w.. w... w.w .w. ..w w.w. w.. ww.ww ww.w w..w
    www ww. w.. w.w ww. ww. w.ww www .w. ..w ww.. w.. w.w.w w.ww w..w
    w.w w.w w.. w.w w.. w.. w..w w.w .w. w.w w.w. w.. w...w w..w w..w
    w.w ww. .ww ww. www w.. .ww. w.w www .w. w..w www w...w w..w .ww.

    P   Q    R   S   T   U   V     W     X   Y   Z   +   ,
    ww. .ww. ww. .ww www w.w w...w w...w w.w w.w www ... ..
    w.w w..w w.w w.. .w. w.w w...w w...w w.w w.w ..w .w. ..
    ww. w..w ww. .w. .w. w.w .w.w. w.w.w .w. .w. .w. www ..
    w.. w.w. w.w ..w .w. w.w .w.w. ww.ww w.w .w. w.. .w. .w
    w.. .w.w w.w ww. .w. www ..w.. w...w w.w .w. www ... w.
"""
PITCH, HEIGHT = 6, 5  # of a letter's place in the picture


def glyphs() -> dict[str, list[str]]:
    blocks = [[line.split() for line in part.strip().split("\n")] for part in LETTERS.split("\n\n")]
    return {name: rows for block in blocks for name, *rows in zip(*block, strict=True)}


def picture() -> Image.Image:
    page, pen = canvas(PITCH * len(glyphs()), HEIGHT)
    for number, rows in enumerate(glyphs().values()):
        stamp(pen, " ".join(rows), PITCH * number, 0)
    return page


def descriptor() -> str:
    lines = [
        f'info face="Signs" size={HEIGHT + 2}',
        f"common lineHeight={HEIGHT + 2} base={HEIGHT + 1} pages=1",
        'page id=0 file="../images/signs.png"',
        "char id=32 x=0 y=0 width=0 height=0 xoffset=0 yoffset=0 xadvance=3 page=0",
    ]
    for number, (name, rows) in enumerate(glyphs().items()):
        place = f"x={PITCH * number} y=0 width={len(rows[0])} height={HEIGHT}"
        advance = f"xoffset=0 yoffset=1 xadvance={len(rows[0]) + 1}"
        lines.append(f"char id={ord(name)} {place} {advance} page=0")
    return "\n".join(lines) + "\n"
