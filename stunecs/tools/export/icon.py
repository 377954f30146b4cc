"""The picture on a game's tab."""

import html
import zlib

from .game import Game

_DRAWN = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<rect width="32" height="32" rx="7" fill="hsl({hue}, 60%, 36%)"/>
<text x="16" y="24" text-anchor="middle" font-family="sans-serif" font-size="23" font-weight="bold"
 fill="white">{letter}</text>
</svg>
"""


def icon_of(game: Game) -> tuple[str, bytes]:
    """Its name and contents: icon.png from beside the script, or else the title's first letter."""
    if (own := game.entry.path.with_name("icon.png")).is_file() and not own.is_symlink():
        return own.name, own.read_bytes()
    letter = next(filter(str.isalnum, game.title), "").upper()
    hue = zlib.crc32(game.title.encode(errors="replace")) % 360
    return "icon.svg", _DRAWN.format(hue=hue, letter=html.escape(letter)).encode()
