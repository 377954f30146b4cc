"""Copies of a game's Ogg files, for Safari before 18.4. A page loads one only if it has to."""

from io import BytesIO
from pathlib import Path

_MP3_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
_BLOCK = 2**16


def spare_for(path: Path) -> tuple[str, bytes] | None:
    """Its suffix and contents, or None for a sound that every browser plays."""
    import soundfile

    with path.open("rb") as file, soundfile.SoundFile(file) as sound:
        if sound.format != "OGG":
            return None
        rate, channels, data = sound.samplerate, sound.channels, BytesIO()
        form = "MP3" if rate in _MP3_RATES and channels <= 2 else "WAV"
        with soundfile.SoundFile(data, "w", rate, channels, format=form) as spare:
            for block in sound.blocks(_BLOCK):
                spare.write(block.clip(-1, 1))
    return f".{form.lower()}", data.getvalue()
