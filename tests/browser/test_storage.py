"""The page's files: with two tabs, two games, a store that fails, and one of release 0.2.0."""

import json
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.browser

SAMPLES = Path(__file__).parents[1] / "history" / "samples"
MINER = """
from pathlib import Path
from stunecs import *

def build():
    world = World()
    Settings(world, "my-game", best=0, name="", found=[]).keep(world.audio, "volume")
    world.coins = 0
    if Path("poison.txt").exists():
        raise ValueError("poisoned")
    return world
"""
SETTINGS, SLOTS = "Settings.of(world)", "Settings.of(world).slots"
# A tab that hears nothing from the others until `listen()`, as if both wrote at the same instant.
DEAF = """
let isDeaf = true;
const channels = [];
globalThis.BroadcastChannel = class extends BroadcastChannel {
  set onmessage(handler) {
    channels.push(handler);
    super.onmessage = () => isDeaf || handler();
  }
};
globalThis.listen = () => ((isDeaf = false), channels.forEach((handler) => handler()));
"""
# Keeps a transaction open for as long as the page lasts, so that every write waits behind it.
BLOCK_STORE = """async () => {
  const { id } = JSON.parse(document.getElementById("settings").textContent);
  const opening = indexedDB.open(`stunecs-game/${id}`);
  await new Promise((resolve) => (opening.onsuccess = resolve));
  const log = opening.result.transaction("log", "readwrite").objectStore("log");
  const spin = () => (log.count().onsuccess = spin);
  spin();
}"""
# The page's cache of bytecode would compete for the room.
NO_BYTECODE = """{
  const usual = indexedDB.open.bind(indexedDB);
  indexedDB.open = (name) => {
    if (name === "stunecs-bytecode") throw new Error("denied");
    return usual(name);
  };
}"""
COUNTED = """async (bytes) => {
  const deadline = Date.now() + 120_000;
  while ((await navigator.storage.estimate()).usage < bytes) {
    if (Date.now() > deadline) throw new Error("the browser has not counted the file");
  }
}"""
# What this game's pages have left in localStorage, which other tests' games share.
LEFT = """(() => {
  const { id } = JSON.parse(document.getElementById("settings").textContent);
  return Object.entries(localStorage).filter(([key]) => key.startsWith(`stunecs-game/${id}/`));
})()"""
LEAVE = """() => {
  stunecs.pyodide.FS.writeFile("/game/a.txt", "first");
  stunecs.mirror.look();
  dispatchEvent(new Event("pagehide"));
  return LEFT;
}""".replace("LEFT", LEFT)
PUT_STORE = """async ({ database, version, store, entries }) => {
  const opening = indexedDB.open(database, version);
  opening.onupgradeneeded = () => {
    const files = opening.result.createObjectStore(store);
    for (const [path, text] of Object.entries(entries)) {
      files.put(text && Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)), path);
    }
  };
  await new Promise((resolve) => (opening.onsuccess = resolve));
  opening.result.close();
}"""


def stored(visitor):
    """Waits until the browser has all that this tab has written."""
    visitor.page.wait_for_function("stunecs.mirror.isStored", polling=50)


def open_files(visitor):
    visitor.page.evaluate("document.getElementById('open-files').click()")


def listed(visitor):
    return visitor.page.locator("#file-list a").all_inner_texts()


def add(visitor, name, data):
    """What the page says to it."""
    visitor.page.evaluate("document.getElementById('files-answer').textContent = ''")
    visitor.page.set_input_files("#chosen-save", {"name": name, "mimeType": "", "buffer": data})
    answer = visitor.page.locator("#files-answer", has_text=name)
    answer.wait_for(state="attached")
    return answer.text_content()


def test_what_is_still_on_its_way_to_the_store_outlasts_the_page(visit):
    visitor = visit(MINER)
    visitor.put("old.txt", b"")
    stored(visitor)
    visitor.page.evaluate(BLOCK_STORE)
    for coins in (1, 2):
        visitor.do(f"world.coins = {coins}; world.save('a.save'); {SETTINGS}['best'] = {coins}")
    visitor.do(f"import os; os.rename('old.txt', 'new.txt'); {SLOTS}.save('quick')")
    visitor.reload()
    assert visitor.ask(f"[world.load('a.save') or world.coins, {SETTINGS}['best']]") == [2, 2]
    assert visitor.ask(f"[*{SLOTS}]") == ["quick"]
    open_files(visitor)
    assert sorted(listed(visitor)) == ["a.save", "new.txt", "quick.save", "settings.json"]

    other = visitor.another_tab()
    visitor.page.evaluate(BLOCK_STORE)
    visitor.put("new.txt", bytes(range(256)))
    visitor.page.close()
    other.until("open('new.txt', 'rb').read() == bytes(range(256))")
    other.page.wait_for_function(f"{LEFT}.length === 0")
    assert visitor.complaints == other.complaints == []


def test_a_left_change_that_was_stored_after_all_does_not_replace_a_later_one(visit):
    visitor = visit(MINER)
    stored(visitor)
    left = visitor.page.evaluate(LEAVE)
    assert len(left) == 1
    stored(visitor)
    visitor.put("a.txt", b"second")
    stored(visitor)
    visitor.page.evaluate("([key, text]) => localStorage.setItem(key, text)", left[0])
    visitor.reload()
    open_files(visitor)
    assert (listed(visitor), visitor.take("a.txt")) == (["a.txt"], b"second")


def test_two_tabs_see_and_keep_each_others_files(visit):
    one = visit(MINER)
    one.do("world.coins = 42; world.save('a.save')")
    stored(one)
    two = one.another_tab()
    one.do(f"world.coins = 47; world.save('a.save'); {SETTINGS}['best'] = 47")
    two.until(f"world.load('a.save') or world.coins == {SETTINGS}['best'] == 47")
    two.do(f"world.save('a.save'); world.audio.volume = 0.5; {SLOTS}.save('new')")
    one.until(f"world.audio.volume == 0.5 and 'new' in {SLOTS}")
    when = one.ask(f"str({SLOTS}['new'])")
    one.do("import os; os.remove('a.save')")
    two.until("not __import__('os').path.exists('a.save')")
    two.reload()
    assert two.ask(f"[{SETTINGS}['best'], world.audio.volume]") == [47, 0.5]
    assert two.ask(f"[(name, str(time)) for name, time in {SLOTS}.items()]") == [["new", when]]
    assert one.complaints == two.complaints == []


def test_what_two_tabs_write_at_once_is_merged_or_kept_side_by_side(visit):
    def deafen(page):
        page.add_init_script(DEAF)

    one = visit(MINER, deafen)
    two = one.another_tab(deafen)
    for tab, coins, name in [(one, 47, "Al"), (two, 42, "")]:
        tab.do(
            f"world.coins = {coins}; world.save('a.save'); {SETTINGS}['found'].append({coins})\n"
            f"{SETTINGS}.update(best={coins}, name={name!r})"
        )
        stored(tab)
    for tab in (one, two):
        tab.page.evaluate("listen()")
        tab.until(f"{SETTINGS}['found'] == [47, 42]")
        assert tab.ask(f"[{SETTINGS}['best'], {SETTINGS}['name']]") == [47, "Al"]
        tab.until("__import__('os').path.exists('a (other copy).save')")
        for name, coins in [("a.save", 42), ("a (other copy).save", 47)]:
            assert tab.ask(f"world.load({name!r}) or world.coins") == coins


def test_two_games_on_one_site_keep_their_own_files_when_they_move(visit, tmp_path):
    for name in ("one", "two"):
        (script := tmp_path / name / "src/main.py").parent.mkdir(parents=True)
        script.write_text(MINER)
        visitor = visit(script)
        assert visitor.ask(f"[{SETTINGS}['name'], *{SLOTS}]") == [""]
        visitor.do(f"{SETTINGS}['name'] = {name!r}; {SLOTS}.save({name!r})")
        stored(visitor)
    shutil.move(tmp_path / "one/src", tmp_path / "renamed")
    visitor = visit(tmp_path / "renamed/main.py", address="upload-2")
    assert visitor.ask(f"[{SETTINGS}['name'], *{SLOTS}]") == ["one", "one"]


def test_a_store_of_release_0_2_0_is_carried_over_once(visit, profile, server, tmp_path):
    with profile.new_page() as page:
        page.goto(server[1])
        page.evaluate(PUT_STORE, json.loads((SAMPLES / "keeper_1.page.json").read_bytes()))
    visitor = visit(shutil.copy(SAMPLES / "keeper_1.py", tmp_path))
    for _ in range(2):
        settings = visitor.ask(f"dict({SETTINGS})")
        assert settings.pop("Input.bindings")["actions"] == {"jump": ["j"], "fire": ["x"]}
        assert settings == {
            **{"best": 120, "name": "Zoë", "size": [1280, 720], "stars": {"1": 3, "2": 1}},
            **{"top": [["Al", 7.5]], "Audio.volume": 0.25, "Progress.unlocked": [1, 2]},
        }
        assert visitor.ask("__import__('__main__').Progress.of(world).coins") == 42
        assert visitor.ask("__import__('os').listdir('empty')") == []
        assert visitor.take("é.txt") == b"kept"
        visitor.reload()
    visitor.do("import os; os.remove('é.txt')")
    visitor.reload()
    assert not visitor.ask("__import__('os').path.exists('é.txt')")
    assert visitor.complaints == []


def test_a_store_that_is_closed_or_wiped_is_opened_again(visit, server):
    visitor = visit(MINER)
    visitor.put("before.txt", b"1")
    stored(visitor)
    devtools = visitor.page.context.new_cdp_session(visitor.page)
    devtools.send("Storage.clearDataForOrigin", {"origin": server[1], "storageTypes": "indexeddb"})
    visitor.put("after.txt", b"2")
    stored(visitor)  # by then it has noticed the loss
    visitor.reload()
    assert [visitor.take("before.txt"), visitor.take("after.txt")] == [b"1", b"2"]


@pytest.fixture
def small_profile(browser, server):
    """It has room for 3 MB."""
    context = browser.new_context(viewport={"width": 480, "height": 300})
    context.add_init_script(NO_BYTECODE)
    # Chromium asks for the quota only now and then, so it is set before anything is stored.
    quota = {"origin": server[1], "quotaSize": 3_000_000}
    context.new_cdp_session(context.new_page()).send("Storage.overrideQuotaForOrigin", quota)
    yield context
    context.close()


def test_a_full_store_is_said_on_the_screen_and_made_up_for(visit, small_profile):
    visitor = visit(MINER, context=small_profile)
    visitor.page.on("dialog", lambda question: question.accept())
    visitor.do("import os; open('old.bin', 'wb').write(os.urandom(2_000_000))")
    stored(visitor)
    assert visitor.page.is_hidden("#notice")
    # Chromium counts what has been stored a little later. Until then, the next file would fit.
    visitor.page.evaluate(COUNTED, 2_000_000)

    visitor.do("import os; open('new.bin', 'wb').write(os.urandom(2_000_000))")
    visitor.do(f"{SETTINGS}['best'] = 7")
    visitor.page.wait_for_selector("#notice:has-text('storage is full')")
    data = visitor.take("new.bin")
    visitor.page.click("#notice-files")
    assert listed(visitor) == ["settings.json", "new.bin", "old.bin"]
    visitor.page.click("[aria-label='Delete old.bin']")
    visitor.page.wait_for_selector("#notice", state="hidden")
    visitor.reload()
    open_files(visitor)
    assert listed(visitor) == ["settings.json", "new.bin"]
    assert (visitor.take("new.bin"), visitor.ask(f"{SETTINGS}['best']")) == (data, 7)


def test_a_store_that_is_refused_is_said_and_the_files_can_still_be_taken_out(visit):
    script = "const usual = indexedDB.open; indexedDB.open = () => { throw new Error('denied'); };"
    script += "globalThis.allow = () => { indexedDB.open = usual; };"
    visitor = visit(MINER, lambda page: page.add_init_script(script))
    assert visitor.page.is_hidden("#notice")
    visitor.do(f"{SETTINGS}['best'] = 7")
    visitor.page.wait_for_selector("#notice:has-text('not keeping your progress: denied')")
    visitor.page.click("#notice-files")
    with visitor.page.expect_download() as download:
        visitor.page.click("text=settings.json")
    assert json.loads(Path(download.value.path()).read_bytes()) == {"best": 7}
    visitor.page.evaluate("allow()")
    visitor.page.wait_for_selector("#notice", state="hidden")
    assert visitor.another_tab().ask(f"{SETTINGS}['best']") == 7


def save_with(visitor, coins, more=""):
    visitor.do(f"world.coins = {coins}\n{more}\nworld.save('/tmp/made.save'); world.coins = 0")
    return visitor.take("/tmp/made.save")


def test_an_added_save_is_checked_before_it_replaces_one(visit):
    visitor = visit(MINER)
    answers = [True, False, True]
    visitor.page.on("dialog", lambda asked: asked.accept() if answers.pop(0) else asked.dismiss())
    visitor.do("import os; os.mkdir('saves'); world.coins = 5; world.save('saves/slot1.save')")
    good = save_with(visitor, 9)
    foreign = save_with(visitor, 1, "e = world.add_processor(lambda w, dt: None)")
    visitor.reload()
    for data, reason in [(good[:-9], "truncated"), (b"", "truncated"), (foreign, "processor")]:
        assert reason in add(visitor, "slot1.save", data)
        assert visitor.ask("world.load('saves/slot1.save') or world.coins") == 5
    assert add(visitor, "slot1 (1).save", good) == "slot1 (1).save has been added."
    assert visitor.ask("world.load('saves/slot1.save') or world.coins") == 9
    assert "has been added" in add(visitor, "slot1 (2).save", save_with(visitor, 11))
    coins = "[world.load(f'saves/slot1{end}.save') or world.coins for end in ('', ' (2)')]"
    assert visitor.ask(coins) == [9, 11]
    open_files(visitor)
    assert listed(visitor) == ["slot1 (2).save", "slot1.save"]


def test_added_files_go_where_a_game_that_has_none_looks_for_them(visit):
    visitor = visit(MINER)
    visitor.page.on("dialog", lambda question: question.accept())
    for name, coins in [("deep (2).save", 1), ("auto.save", 2)]:
        assert "has been added" in add(visitor, name, save_with(visitor, coins))
    for data, reason in [
        (b"{", "not a file of"),
        (b'{"x": 1}', "none of"),
        (b'{"best": ""}', "best"),
    ]:
        assert reason in add(visitor, "settings.json", data)
    assert "has been added" in add(visitor, "settings (1).json", b'{"best": 99}')
    visitor.reload()
    assert visitor.ask("world.load('profiles/al/deep.save') or world.coins") == 1
    assert visitor.ask(f"[*{SLOTS}, {SETTINGS}['best']]") == ["auto", 99]
    assert visitor.ask(f"{SLOTS}.load('auto') or world.coins") == 2
    assert "has been added" in add(visitor, "settings.json", b'{"Audio.volume": 0.5}')
    visitor.until("world.audio.volume == 0.5")

    visitor.do("import os; os.mkdir('profiles/bo'); world.save('profiles/bo/deep.save')")
    open_files(visitor)
    with visitor.page.expect_download() as download:
        visitor.page.click("text=profiles/bo/deep.save")
    assert "has been added" in add(
        visitor, download.value.suggested_filename, save_with(visitor, 3)
    )
    coins = "[world.load(f'profiles/{name}/deep.save') or world.coins for name in ('al', 'bo')]"
    assert visitor.ask(coins) == [1, 3]
    assert visitor.complaints == []


def test_the_game_waits_behind_the_dialog_and_a_file_that_stops_it_can_be_deleted(visit):
    visitor = visit(MINER)
    visitor.page.on("dialog", lambda question: question.accept())
    visitor.keyboard.down("d")
    visitor.until("world.input.held('d')")
    open_files(visitor)
    time = visitor.ask("world.time")
    visitor.frames(10)
    assert visitor.ask("world.time") == time
    visitor.keyboard.up("d")
    visitor.page.click("text=Close")
    visitor.until(f"world.time > {time} and not world.input.held('d')")

    visitor.put("poison.txt", b"")
    visitor.reload()
    assert "poisoned" in visitor.message
    visitor.page.click("#cover-files")
    visitor.page.click("[aria-label='Delete poison.txt']")
    visitor.page.click("text=Close")
    with visitor.page.expect_navigation():
        visitor.page.click("#again")
    visitor.wait("playing")


def test_the_dialog_holds_back_a_game_that_has_yet_to_start(visit):
    visitor = visit(MINER)
    visitor.put("poison.txt", b"")
    stored(visitor)
    page, held = visitor.page, []
    page.on("dialog", lambda question: question.accept())
    page.route("**/game.zip", lambda route: held.append(route))
    page.reload()
    while not held:
        page.wait_for_timeout(20)
    page.click("#cover-files")
    held[0].continue_()
    page.click("[aria-label='Delete poison.txt']")
    page.click("text=Close")
    visitor.wait("playing")
