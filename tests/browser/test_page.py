"""What the page does around a game: devices, storage, sound, and its messages."""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
import soundfile

from stunecs.tools.export import runtime

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]
LISTENER = """
from stunecs import *

def listen(world, dt):
    world.heard += world.input.just_pressed
    world.typed += world.input.text
    world.turned += world.input.wheel

with World() as world:
    world.heard, world.typed, world.turned = [], "", 0.0
    world.spawn(Position(0, 0), Mass(1), Look(Circle(1), "red"))
    world.camera.zoom = 10
    world.add_processor(listen)
    run(world)
"""
PADS = "globalThis.pads = []; navigator.getGamepads = () => pads"
HIDE = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
# Taps what goes to the loudspeaker.
LOUDNESS = """
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (target) {
  globalThis.tap ??= new AnalyserNode(this.context);
  if (target === this.context.destination) connect.call(this, tap);
  return connect.call(this, target);
};
globalThis.loudness = () => {
  const samples = new Float32Array(2048);
  globalThis.tap?.getFloatTimeDomainData(samples);
  return Math.max(...samples);
};
"""


def test_keys_mouse_touch_and_gamepads(visit):
    visitor = visit(LISTENER, lambda page: page.add_init_script(PADS))

    def heard():
        visitor.until("world.heard")
        names = visitor.ask("world.heard")
        visitor.do("world.heard.clear()")
        return set(names)

    for key, names in [
        ("a", ["a", "key_a"]),
        ("Numpad4", ["4", "num_4"]),
        ("ShiftRight", ["shift", "right_shift"]),
        ("Escape", ["escape"]),
        ("BracketLeft", ["bracketleft", "key_bracketleft"]),
    ]:
        visitor.keyboard.down(key)
        assert heard() == {names[0]}
        assert visitor.ask(f"all(map(world.input.held, {names}))")
        visitor.keyboard.up(key)
    assert visitor.ask("world.typed") == "a["

    visitor.mouse.click(580, 250, button="right")
    assert heard() == {"mouse_right"}
    assert visitor.ask("[*world.input.mouse_on_screen]") == [100, 50]
    visitor.mouse.wheel(0, -200)
    visitor.until("world.turned == 2")
    visitor.fingers.tap(380, 400)
    assert heard() == {"mouse_left"}
    assert visitor.ask("[*world.input.mouse_on_screen]") == [-100, -100]

    pad = {"index": 3, "connected": True, "buttons": [{"value": 1}], "axes": [0, -0.6, 0.1, 0]}
    pad["mapping"] = "standard"
    visitor.page.evaluate("(pad) => pads.push(null, pad)", pad)
    visitor.until("world.input.held('pad_a', player=1)")
    assert visitor.ask("world.input.strength('stick_up')") == pytest.approx(0.5)
    assert visitor.ask("world.input.strength('right_stick_right')") == 0
    visitor.page.evaluate("pads.length = 0")
    visitor.until("not world.input.held('pad_a')")

    visitor.keyboard.down("d")
    visitor.until("world.input.held('d')")
    visitor.page.evaluate(HIDE, True)
    time = visitor.ask("world.time")
    visitor.frames(10)
    assert visitor.ask("world.time") == time
    visitor.page.evaluate(HIDE, False)
    visitor.until(f"world.time > {time} and not world.input.held('d')")
    assert visitor.complaints == []


def test_the_inspector_restarting_hidpi_fullscreen_and_a_lost_context(visit):
    visitor = visit(LISTENER.replace("world.add_processor(listen)", ""))  # it would take F1
    assert not visitor.ask("world.input.window_keys")
    visitor.do("world.input.window_keys = True")
    visitor.keyboard.press("F1")
    visitor.until("game._inspector and game._inspector.timeline.step > 5")
    visitor.keyboard.press("p")
    visitor.until("game.timestep.paused")
    time = visitor.ask("world.time")
    visitor.keyboard.press(",")
    visitor.until(f"world.time < {time}")
    visitor.keyboard.press("F1")
    visitor.do("world.spawn(Text('x'))")
    visitor.keyboard.press("r")
    visitor.until("not world.query(Text) and not game.timestep.paused")

    visitor.do("world.input.window_keys = True")
    visitor.do("world.enabled = False; world.query(Position)[0][1][0].y = 0")
    visitor.do("world.camera.position = 0, 0")
    red = (visitor.pixels()[..., 0] > 200).sum()
    assert red == pytest.approx(314, rel=0.15)
    visitor.page.evaluate("""async () => {
      const canvas = document.getElementById("canvas");
      const loss = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
      const event = (name) => new Promise((resolve) => canvas.addEventListener(name, resolve));
      await Promise.all([event("webglcontextlost"), loss.loseContext()]);
      await new Promise((resolve) => setTimeout(resolve));
      await Promise.all([event("webglcontextrestored"), loss.restoreContext()]);
    }""")
    assert (visitor.pixels()[..., 0] > 200).sum() == red

    metrics = {"width": 960, "height": 600, "deviceScaleFactor": 2, "mobile": False}
    devtools = visitor.page.context.new_cdp_session(visitor.page)
    devtools.send("Emulation.setDeviceMetricsOverride", metrics)
    assert (sharp := visitor.pixels((1920, 1200))).shape == (1200, 1920, 3)
    assert (sharp[..., 0] > 200).sum() == pytest.approx(4 * 314, rel=0.1)

    visitor.keyboard.press("F11")
    visitor.page.wait_for_function("document.fullscreenElement")
    visitor.do("world.quit()")
    visitor.wait("ended")
    assert "Play again" in visitor.message


KEEPER = """
from pathlib import Path
from stunecs import *

def build():
    world = World()
    settings = Settings(world, "keeper", visits=0)
    settings["visits"] += 1
    world.score = 0
    if Path("slot.save").exists():
        world.load("slot.save")
    return world
"""


def test_settings_and_saves_outlast_a_reload_and_can_be_taken_out_and_put_in(visit, tmp_path):
    visitor = visit(KEEPER)
    visitor.do("world.score = 7; world.save('slot.save')")
    visitor.do("from pathlib import Path; (Path.home() / 'é.txt').write_text('kept')")
    visitor.reload()
    assert visitor.ask("[world.score, Settings.of(world)['visits']]") == [7, 2]
    assert visitor.take("é.txt") == b"kept"

    visitor.click_tool("#open-files")
    with visitor.page.expect_download() as download:
        visitor.page.click("text=slot.save")
    download.value.save_as(tmp_path / "slot.save")
    visitor.do("import os; os.remove('slot.save')")
    visitor.reload()
    assert visitor.ask("world.score") == 0

    (tmp_path / "game.py").write_text("raise SystemExit")
    for name, answer in [("game.py", "is not a stunecs save"), ("slot.save", "has been added")]:
        visitor.page.set_input_files("#chosen-save", tmp_path / name)
        visitor.page.wait_for_selector(f"text={name} {answer}", state="attached")
    visitor.reload()
    assert visitor.ask("world.score") == 7
    assert visitor.complaints == []


def test_effects_sounds_and_music_reach_the_loudspeaker(visit, tmp_path):
    samples, rate = soundfile.read(ROOT / "docs/assets/theme.wav")
    soundfile.write(tmp_path / "theme.wav", np.tile(samples, 75), rate)  # it outlasts any stall
    visitor = visit(f'THEME = "theme.wav"{LISTENER}', lambda page: page.add_init_script(LOUDNESS))
    visitor.mouse.click(10, 10)
    for start, stop in [
        ("world.audio.play_music('/game/theme')", "game.timestep.paused = True"),
        ("game.timestep.paused = False", "world.audio.stop_music()"),
        (
            "world.spawn(Sound('/game/theme', loop=True, pitch=2))",
            "world.query(Sound)[0][1][0].volume = 0",
        ),
        ("world.audio.play('/game/theme', pitch=0.5, at=(5, 0))", "world.audio.volume = 0"),
    ]:
        visitor.do(start)
        visitor.page.wait_for_function("loudness() > 0.01")
        visitor.do(stop)
        visitor.page.wait_for_function("loudness() < 1e-4")
    for hidden, state in [(True, "suspended"), (False, "running")]:
        visitor.page.evaluate(HIDE, hidden)
        visitor.page.wait_for_function(f"tap.context.state === {state!r}")
    assert visitor.complaints == []


MARKUP = "</title></script><img src=x onerror=alert(1)> $title & é 游戏"
FAULTY = f"""
from stunecs import World, run

def stumble(world):
    raise ValueError({MARKUP!r})

world = World()
world.after(0.1, stumble)
run(world, {MARKUP!r})
"""


def test_an_exception_is_shown_with_its_line_and_text_stays_text(visit):
    visitor = visit(FAULTY)
    visitor.wait("failed")
    assert visitor.page.title() == visitor.page.inner_text("h1") == MARKUP
    assert f"ValueError: {MARKUP}" in visitor.message
    assert "line 5, in stumble" in visitor.message
    assert "site-packages" not in visitor.message
    assert visitor.page.locator("img").count() == 0


PROGRESS = """
globalThis.shares = [];
new MutationObserver(() => shares.push(document.getElementById("progress").value))
  .observe(document, { subtree: true, attributeFilter: ["value"] });
"""
IN_A_FRAME = """<body style="margin: 0">
<iframe src="%s" style="position: fixed; inset: 100px 0; border: 0" width=640 height=400></iframe>
"""


def test_the_bar_follows_the_download(visit):
    visitor = visit(KEEPER, lambda page: page.add_init_script(PROGRESS))
    shares = visitor.page.evaluate("shares")
    assert shares == sorted(shares)
    assert len({*shares}) > 3
    assert shares[0] < 0.5 < shares[-2]
    assert visitor.page.is_hidden("#progress")


def test_the_zip_plays_in_another_sites_frame_even_without_storage(visit, server, tmp_path):
    """As on itch.io in a private window."""
    script = "indexedDB.open = () => { throw new Error('denied'); }"
    visitor, (folder, address) = visit(LISTENER, lambda page: page.add_init_script(script)), server
    shutil.unpack_archive(next(folder.glob(f"{tmp_path.name}/*.zip")), folder / "html/123")
    (tmp_path / "index.html").write_text(IN_A_FRAME % f"{address}/html/123/index.html")
    visitor.page.goto((tmp_path / "index.html").as_uri())
    visitor.page = visitor.page.wait_for_selector("iframe").content_frame()
    visitor.wait("playing")
    visitor.wait_for_a_step()
    visitor.mouse.click(320, 300)
    visitor.until("world.heard")  # so the frame has the keyboard
    visitor.keyboard.press("x")
    visitor.until("{*world.heard} == {'mouse_left', 'x'}")
    assert visitor.ask("[*world.input.mouse_on_screen]") == [0, 0]
    visitor.click_tool("#open-files")
    assert "not keeping them: denied" in visitor.page.inner_text("#files")


def test_a_browser_without_webgl_2_is_told_so(visit):
    script = "HTMLCanvasElement.prototype.getContext = () => null"
    assert "needs WebGL 2" in visit(KEEPER, lambda page: page.add_init_script(script)).message


def test_without_a_runtime_the_page_loads_a_distribution(visit, server, monkeypatch):
    """A local copy with the distribution's layout stands in for it."""
    shutil.copytree(ROOT / "build/pyodide", mirror := server[0] / "mirror")
    lock = json.loads((mirror / "pyodide-lock.json").read_bytes())
    numpy = lock["packages"]["numpy"]
    wheel = next(mirror.glob("numpy-*")).rename(mirror / numpy["file_name"])
    monkeypatch.setattr(runtime, "_URL", address := f"{server[1]}/mirror/")
    visitor = visit(KEEPER, runtime=None)
    assert f"{wheel.name} is cut short, or is not the file" in visitor.message
    numpy["sha256"] = sha256(wheel.read_bytes()).hexdigest()
    (mirror / "pyodide-lock.json").write_text(json.dumps(lock))
    visitor.complaints.clear()
    visitor.try_again()
    visitor.until("world.time > 0")
    assert {address + numpy["file_name"], address + "pyodide.asm.wasm"} <= {*visitor.requests}
    assert visitor.complaints == []
