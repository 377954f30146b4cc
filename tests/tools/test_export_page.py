"""The title, the icon and the spare sounds of an exported page."""

import re
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile

from stunecs.tools.export.game import Game
from stunecs.tools.export.icon import icon_of
from stunecs.tools.export.spare_sounds import spare_for


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("NAME = '<& élan>'\nrun(World(), title=NAME)", "<& élan>"),
        ("TITLE = 'Own'\ndef build(): ...", "Own"),
        ("TITLE = 'a scene'\nrun(World())", "My quest"),
    ],
)
def test_the_title_and_an_icon_with_its_first_letter(tmp_path, source, title):
    (script := tmp_path / "my_quest.py").write_text(f"from stunecs import *\n{source}", "utf-8")
    game = Game.find(str(script))
    assert game.title == title
    assert ElementTree.fromstring(icon_of(game)[1])[-1].text == re.search(r"\w", title)[0].upper()
    (tmp_path / "icon.png").write_bytes(b"own")
    assert icon_of(game) == ("icon.png", b"own")


@pytest.mark.parametrize(("rate", "suffix"), [(22050, ".mp3"), (20000, ".wav")])
def test_an_ogg_file_gets_a_spare_with_the_same_tone(tmp_path, rate, suffix):
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)
    for name in ("tone.ogg", "tone.flac"):
        soundfile.write(tmp_path / name, tone, rate)
    assert spare_for(tmp_path / "tone.flac") is None
    found, data = spare_for(tmp_path / "tone.ogg")
    samples, found_rate = soundfile.read(BytesIO(data))
    assert (found, found_rate, len(samples)) == (suffix, rate, rate)
    assert abs(np.fft.rfft(samples)).argmax() == 440
