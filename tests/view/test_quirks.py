"""Windows' and macOS's faults, on stand-ins that behave as pyglet's source for them does."""

import signal
import sys
import threading
from importlib import import_module
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pyglet
import pytest

from stunecs import World
from stunecs.history import atomic_write
from stunecs.tools.starter import quoted
from stunecs.view.desktop import quirks
from stunecs.view.desktop.signals import unwinding_on_signals

KEY_DOWN, KEY_UP = 10, 11


class CocoaWindow:
    """On a Retina screen. Like pyglet's, it notes its size in pixels and restores it in points."""

    __module__ = "pyglet.window.cocoa"
    fullscreen, scale, points = False, 2.0, (960, 600)

    def __init__(self):
        self.events = []
        self.dispatch_event = self.events.append

    def set_fullscreen(self, fullscreen, width=None, height=None):
        if not self.fullscreen:
            self._windowed_size = [side * self.scale for side in self.points]
        self.fullscreen = fullscreen
        self.points = (width or self._windowed_size[0], height or self._windowed_size[1])


@pytest.fixture
def mac(monkeypatch):
    methods = []
    view = SimpleNamespace(getSymbol=lambda event: event.character)
    delegate = SimpleNamespace(_AppDelegate=SimpleNamespace(method=lambda _: methods.append))
    modules = {
        "pyglet.window.cocoa.pyglet_view": view,
        "pyglet.app.cocoa": SimpleNamespace(_AppDelegate_Implementation=delegate),
    }
    monkeypatch.setattr(quirks, "import_module", modules.get)
    monkeypatch.setattr(quirks, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(pyglet.options, "dpi_scaling", "scaled")
    quirks._close_windows_on_quit.cache_clear()
    guard = quirks.Quirks(window := CocoaWindow())
    yield SimpleNamespace(window=window, quirks=guard, view=view, should_terminate=methods[0])
    guard.close()
    quirks._close_windows_on_quit.cache_clear()


def test_cmd_q_closes_the_games_window_and_ends_the_process_only_after_it(mac):
    assert mac.should_terminate.__name__ == "applicationShouldTerminate_"
    assert (mac.should_terminate(None, None), mac.window.events) == (0, ["on_close"])
    mac.quirks.close()
    assert mac.should_terminate(None, None) == 1


def test_a_retina_window_comes_back_from_fullscreen_at_its_size(mac):
    for fullscreen in (True, False, True, False):
        mac.quirks.set_fullscreen(fullscreen)
    assert mac.window.points == (960, 600)


def test_a_digit_let_go_under_shift_is_still_that_digit(mac):
    def symbol(kind, character):
        event = SimpleNamespace(type=lambda: kind, keyCode=lambda: 26, character=character)
        return mac.view.getSymbol(event)

    assert [symbol(KEY_DOWN, "7"), symbol(KEY_UP, "&")] == ["7", "7"]
    assert [symbol(KEY_DOWN, "&"), symbol(KEY_UP, "7")] == ["&", "&"]


def test_ctrl_c_unwinds_although_pyglet_has_taken_it():
    def term_received(*_):
        pytest.fail("this would end the process")

    term_received.__module__ = "pyglet.app.cocoa"
    before = signal.signal(signal.SIGINT, term_received)
    try:
        with pytest.raises(KeyboardInterrupt), unwinding_on_signals():
            signal.raise_signal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.fixture
def devices(world, offscreen):
    if sys.platform == "linux":
        import_module("pyglet.window.xlib")  # pyglet.input counts on it, and EGL leaves it out
    from stunecs.view.desktop import devices

    return devices


def test_shift_and_equal_make_plus_on_windows(world, offscreen, devices, monkeypatch):
    monkeypatch.setattr(devices, "_IGNORES_SHIFT", True)
    key, keyboard = devices.key, devices.Devices(offscreen.window, lambda: world, lambda _: False)
    held = []
    for event, modifiers in [("press", key.MOD_SHIFT), ("release", 0), ("press", 0)]:
        getattr(keyboard, f"on_key_{event}")(key.EQUAL, modifiers)
        world.step()
        held.append([name for name in ("plus", "equal") if world.input.held(name)])
    keyboard.close()
    offscreen.window.remove_handlers(keyboard)
    assert held == [["plus"], [], ["equal"]]


def test_a_broken_gamepad_driver_only_warns(world, offscreen, devices, monkeypatch):
    monkeypatch.setattr(devices.pyglet.input, "ControllerManager", lambda: 1 / 0)
    with pytest.warns(UserWarning, match="a gamepad cannot be used: ZeroDivisionError"):
        keyboard = devices.Devices(offscreen.window, lambda: world, lambda _: False)
    keyboard.close()
    offscreen.window.remove_handlers(keyboard)


@pytest.mark.parametrize(("refusals", "kept"), [(3, "new"), (99, "old")])
def test_saving_waits_a_while_for_a_scanner_on_windows(tmp_path, monkeypatch, refusals, kept):
    replace, answers = Path.replace, iter(range(refusals))

    def held(draft, target):
        if next(answers, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    (path := tmp_path / "slot").write_text("old")
    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(atomic_write, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(atomic_write, "time", SimpleNamespace(sleep=lambda _: None))
    try:
        with atomic_write.replacing(path, "ascii") as file:
            file.write("new")
    except PermissionError:
        assert kept == "old"
    assert [file.read_text() for file in tmp_path.iterdir()] == [kept]


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
def test_a_save_gets_past_a_reader_that_really_holds_the_file(tmp_path):
    (path := tmp_path / "slot.save").write_text("old")
    with path.open() as reader, World() as world:
        threading.Timer(0.05, reader.close).start()
        world.save(path)
        world.load(path)


def test_a_path_is_quoted_for_cmd_exe(monkeypatch):
    monkeypatch.setattr("stunecs.tools.starter.sys", SimpleNamespace(platform="win32"))
    assert quoted(PureWindowsPath("magnet/magnet.py")) == r"magnet\magnet.py"
    assert quoted(PureWindowsPath("my game/a&b.py")) == r'"my game\a&b.py"'


@pytest.mark.parametrize(
    ("platform", "scale", "screen", "asked"),
    [
        ("win32", 1, (1920, 1080), []),
        ("win32", 1.25, (1920, 1080), [(1024, 576)]),  # 1280 by 720 pixels
        ("linux", 1.5, (2560, 1440), [(1600, 900)]),
        ("linux", 1.5, (1366, 768), [(1280, 720)]),
    ],
)
def test_a_scaled_window_opens_at_a_multiple_of_the_resolution(
    monkeypatch, platform, scale, screen, asked
):
    monkeypatch.setattr(quirks, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(pyglet.options, "dpi_scaling", "scaled")
    sizes = []
    window = SimpleNamespace(
        scale=scale,
        screen=SimpleNamespace(width=screen[0], height=screen[1]),
        get_framebuffer_size=lambda: (int(960 * scale), int(540 * scale)),
        set_size=lambda *size: sizes.append(size),
    )
    quirks.fit_to_resolution(window, (320, 180))
    assert sizes == asked
