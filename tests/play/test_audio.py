from unittest.mock import MagicMock

import numpy as np
import pytest
import soundfile

from stunecs import AssetError, InvalidValueError, Position, Sound, World
from stunecs.view.audio_output import MAX_VOICES, AudioOutput

RATE = 16000


@pytest.fixture
def tone(tmp_path):
    """Writes a quarter second of 500 Hz, and returns its name without the suffix."""

    def write(name="beep.wav", channels=1, **how):
        wave = 0.5 * np.sin(2 * np.pi * 500 * np.arange(RATE // 4) / RATE)
        soundfile.write(tmp_path / name, np.tile(wave[:, None], channels), RATE, **how)
        return str((tmp_path / name).with_suffix(""))

    return write


@pytest.fixture
def speaker(offscreen):
    speaker = AudioOutput()
    yield speaker
    speaker.close()


def heard(source):
    """The first channel of all that a pyglet source gives, up to two seconds."""
    data, size = b"", source.audio_format.bytes_per_second
    while len(data) < 2 * size and (packet := source.get_audio_data(4096)):
        data += packet.data
    return np.frombuffer(data, "<i2")[:: source.audio_format.channels] / 32767


def test_a_test_sees_what_was_played(world, tone):
    beep = tone()
    world.after(0.5, lambda world: world.audio.play(beep, volume=0.3, pitch=2))
    world.audio.play_music(beep)
    world.run(seconds=1)
    (effect,) = world.audio.history
    assert (world.audio.played, world.audio.music) == ([beep], beep)
    assert (effect.time, effect.volume, effect.pitch) == (0.5, 0.3, 2)


def test_missing_and_broken_sounds_are_found_headless(world, tone, tmp_path):
    beep = tone()
    (tmp_path / "noise.wav").write_bytes(b"RIFF....WAVE")
    with pytest.raises(AssetError, match=r"did you mean '.*beep\.wav'"):
        world.audio.play(beep + "p")
    for play in (world.audio.play, world.audio.play_music):
        with pytest.raises(AssetError, match=r"noise\.wav cannot be read as a sound"):
            play(tmp_path / "noise.wav")
    with pytest.raises(InvalidValueError, match="volume must be between 0 and 1"):
        world.audio.play(beep, volume=50)
    assert (world.audio.played, world.audio.music) == ([], None)


@pytest.mark.parametrize(
    ("name", "how", "pitch"),
    [
        ("a.wav", {"subtype": "PCM_U8"}, 1),
        ("a.wav", {"subtype": "PCM_24", "channels": 2}, 2),
        ("tön.wav", {"subtype": "FLOAT", "channels": 6}, 0.5),
        ("a.ogg", {}, 1),
        ("a.flac", {}, 1),
        ("a.mp3", {}, 1),
    ],
)
def test_every_format_sounds_at_its_pitch(speaker, tone, tmp_path, name, how, pitch):
    from stunecs.view.desktop.sources import Clip

    tone(name, **how)
    samples = heard(Clip(tmp_path / name, pitch))
    assert len(samples) == RATE / 4 / pitch
    assert abs(np.fft.rfft(samples)).argmax() * RATE / len(samples) == 500 * pitch
    assert samples.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.05)


def test_music_loops_without_a_gap(speaker, tone, tmp_path):
    from stunecs.view.desktop.sources import Stream

    tone()
    once, looped = (heard(Stream(tmp_path / "beep.wav", loop)) for loop in (False, True))
    assert len(once) == RATE // 4
    assert (looped[: 4 * len(once)] == np.tile(once, 4)).all()


def test_effects_overlap_up_to_a_limit(world, speaker, tone):
    beep = tone()
    world.audio.volume = 0.5
    for _ in range(3):
        world.audio.play(beep, volume=0.5)
        speaker.update(world)
    speaker.update(world)
    assert [(player.playing, player.volume) for player, *_ in speaker.voices] == [(True, 0.25)] * 3
    for number in range(100):
        world.audio.play(beep, pitch=1 + number / 100)
    speaker.update(world)
    assert len(speaker.voices) == MAX_VOICES


def test_music_goes_on_pauses_and_stops(world, speaker, tone):
    world.audio.play_music(theme := tone())
    speaker.update(world)
    player = speaker.music
    world.audio.play_music(theme)
    world.audio.volume = world.audio.music_volume = 0.5
    speaker.update(world, paused=True)
    assert (speaker.music, player.playing, player.volume) == (player, False, 0.25)
    speaker.update(world)
    assert player.playing
    world.audio.stop_music()
    speaker.update(world)
    assert speaker.music is None
    world.audio.play_music(theme)
    speaker.update(world)
    with World() as restarted:
        speaker.update(restarted)
    assert speaker.music is None


def test_a_window_plays_sounds_with_or_without_a_device(play, tone):
    tone()
    player = play(
        """
        import gc
        from stunecs import World, run

        def count(world):
            print(sum(type(one).__name__ == "Player" for one in gc.get_objects()))

        def beep(world, dt):
            if world.input.pressed("space"):
                world.audio.play("beep")
                world.audio.play_music("beep")
                world.after(0.2, count)

        world = World()
        world.add_processor(beep)
        run(world)
        """
    )
    player.xdotool("key", "space")
    assert player.line() == "2"
    player.xdotool("key", "Escape")
    assert player.exit_status() == 0


def test_music_that_does_not_loop_ends_and_the_game_goes_on(play, tone):
    tone()
    player = play(
        """
        import gc
        from stunecs import World, run

        def listen(world, dt):
            players = [one for one in gc.get_objects() if type(one).__name__ == "Player"]
            if any(one.source for one in players):
                world.heard = True
            elif world.heard:
                print("ended")

        world = World()
        world.heard = False
        world.audio.play_music("beep", loop=False)
        world.add_processor(listen)
        run(world)
        """
    )
    assert player.line() == "ended"
    player.xdotool("key", "Escape")
    assert player.exit_status() == 0


def test_a_sound_loops_and_follows_its_pitch_and_place_as_it_plays(
    world, speaker, tone, monkeypatch
):
    monkeypatch.setattr("stunecs.view.desktop.sources.Player", MagicMock)
    entity = world.spawn(Position(-10, 0), sound := Sound(tone(), loop=True, volume=0.5))
    world.audio.effects_volume = 0.5
    for pitch, x, gains in ((1, -10, (1, 0.2)), (1.5, 5, (0.6, 1))):
        sound.pitch, world.get(entity, Position).x = pitch, x
        world.run(seconds=1)
        speaker.update(world)
        [(player, voice)] = speaker.sounds.values()
        voice.get_audio_data(400)
        both = np.frombuffer(voice.get_audio_data(4 * RATE).data, "<i2").reshape(-1, 2) / 32767
        assert abs(np.fft.rfft(both[:, 0])).argmax() == 500 * pitch
        assert (player.volume, *both.max(axis=0)) == pytest.approx(
            (0.25, *np.multiply(gains, 0.5)), abs=0.01
        )
    world.scenes.push(lambda world: None)
    speaker.update(world)
    assert (speaker.sounds, player.delete.call_count) == ({}, 1)


def test_a_sound_that_does_not_loop_ends_and_an_effect_is_panned(world, speaker, tone):
    world.spawn(Sound(tone(), pitch=0.5))
    world.audio.play(tone(), at=(5, 0))
    world.run(seconds=0.45)
    speaker.update(world)
    assert (len(speaker.sounds), world.audio.history[0].pan) == (1, 0.5)
    world.run(seconds=0.1)
    assert world.query() == []
