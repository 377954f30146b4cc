"""Notes on a game's images, sounds and fonts, as `play/exported.py` reads them in a browser."""

from __future__ import annotations

import binascii
import re
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from ...ecs.fields import Array
from ...play import audio
from ...play.assets import SUFFIXES, AssetError
from ...play.exported import key_of
from ...play.graphics import aseprite, pictures
from ...play.graphics.atlases import Frame, frames_of_image
from ...play.graphics.bitmap_fonts import is_bitmap_font
from ...play.graphics.pixel_fonts import pixel_grid
from ...play.graphics.text import known_font
from ...play.levels.files import read_text
from .kinds import IMAGES, LINKING, SOUNDS

# How PNG, JPEG, GIF and WebP begin in Base64.
_EMBEDDED = re.compile(r"(?:iVBORw0KGgo|/9j/|R0lGOD|UklGR)[A-Za-z0-9+/=\s]+")
_PLAYABLE = ("PCM_U8", "PCM_16", "PCM_24", "FLOAT", "VORBIS", "OPUS", "MPEG_LAYER_III")


class Media:
    """What a browser would decode in another way, or not at all, is converted."""

    def __init__(self) -> None:
        self.index: dict[str, dict[str, Any]] = {"image": {}, "sound": {}, "font": {}}
        self.converted: dict[str, bytes] = {}

    def add(self, path: Path, place: str) -> None:
        """`place` is its path in the browser. Raises `AssetError` if it is damaged."""
        suffix = path.suffix.lower()
        if suffix in aseprite.SUFFIXES:  # a page reads these itself
            pictures.decode(path)
        elif suffix in IMAGES:
            self._add_image(path, key_of(path.read_bytes()), place)
        elif suffix in SOUNDS:
            self._add_sound(path, key_of(path.read_bytes()), place)
        elif suffix in SUFFIXES["font"]:
            known_font("font", str(path))
            if not is_bitmap_font(path):  # which the page reads for itself
                key, grid = key_of(path.read_bytes()), pixel_grid(path)
                self.index["font"][key] = {"file": place, "family": f"font-{key}", "grid": grid}
        elif suffix in LINKING:
            with suppress(AssetError):
                self._add_embedded(read_text(path).replace("\\/", "/"))

    def _add_embedded(self, level: str) -> None:
        for text in _EMBEDDED.findall(level):
            with suppress(AssetError, binascii.Error):  # a layer's tiles may begin like an image
                key = key_of(data := binascii.a2b_base64(text))
                file = self._as_png(key, pictures.decode(BytesIO(data)).pixels)
                self.index["image"][key] = {"frames": [(file, 0)]}

    def _add_image(self, path: Path, key: str, place: str) -> None:
        with pictures.opened(path) as image:
            is_animated = getattr(image, "is_animated", False)
            is_plain = _is_plain(image) and not is_animated
        try:
            frames = (
                frames_of_image(path) if is_animated else [Frame("", pictures.decode(path).pixels)]
            )
        except ValueError as error:
            raise AssetError(f"{path} cannot be read as an image: {error}") from None
        self.index["image"][key] = {
            "frames": [
                (place if is_plain else self._as_png(f"{key}-{n}", one.pixels), one.milliseconds)
                for n, one in enumerate(frames)
            ]
        }

    def _as_png(self, name: str, pixels: Array) -> str:
        from PIL import Image

        Image.fromarray(pixels).save(data := BytesIO(), "PNG")
        self.converted[file := f"/media/{name}.png"] = data.getvalue()
        return file

    def _add_sound(self, path: Path, key: str, place: str) -> None:
        import soundfile

        with audio.opened(path) as file:
            frames = sum(map(len, file.blocks(2**16)))  # a header may only estimate it
            if file.subtype not in _PLAYABLE or file.format not in ("WAV", "OGG", "FLAC", "MP3"):
                samples, rate = soundfile.read(path)
                soundfile.write(data := BytesIO(), samples, rate, "PCM_16", format="WAV")
                self.converted[place := f"/media/{key}.wav"] = data.getvalue()
            self.index["sound"][key] = {"file": place, "frames": frames, "rate": file.samplerate}


def _is_plain(image: Any) -> bool:
    """Whether browsers agree with Pillow on its pixels."""
    if image.format == "PNG" and image.tile[0][3] not in ("RGB", "RGBA", "P", "L", "LA"):
        return False
    is_upright = image.getexif().get(0x0112, 1) == 1
    return image.format in ("PNG", "JPEG", "WEBP") and image.mode != "CMYK" and is_upright
