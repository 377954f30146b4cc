"""Runs every python block in the README and docs/, a page at a time."""

import inspect
import re
import sys
import textwrap
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

import stunecs
from stunecs import World
from stunecs.ecs.bridge import Context

ROOT = Path(__file__).parent.parent
FENCE = re.compile(r"^( *)```(?:python|py)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def blocks_of(page):
    """Each block's code, padded so that tracebacks give the page's line numbers."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, match.start(2)) + textwrap.dedent(match[2])
        for match in FENCE.finditer(text)
    ]


def run_headless(game, *_, **__):
    (game if isinstance(game, World) else game()).run(seconds=1)


def call_test(test, request):
    with World() as world:
        names = inspect.signature(test).parameters
        test(*(world if name == "world" else request.getfixturevalue(name) for name in names))


@pytest.fixture
def run_page(request, monkeypatch, tmp_path):
    def run(page):
        module = ModuleType("docs_page")
        module.__file__ = str(page)
        monkeypatch.setitem(sys.modules, module.__name__, module)
        names = vars(module)
        for block in blocks_of(page):
            before = dict(names)
            exec(compile(block, str(page), "exec"), names)
            for name, value in list(names.items()):
                if name.startswith("test_") and value is not before.get(name):
                    call_test(value, request)

    monkeypatch.setattr(stunecs, "run", run_headless, raising=False)
    monkeypatch.chdir(tmp_path)
    already_open = set(Context.open)
    yield run
    for name in Context.open.keys() - already_open:
        Context.open[name].owner.close()


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.mark.parametrize("page", [*filter(blocks_of, PAGES)], ids=lambda page: page.name)
def test_examples_run(page, run_page):
    run_page(page)


def test_every_member_that_a_page_names_exists():
    owners = {"world": World, **{name: getattr(stunecs, name) for name in stunecs.__all__}}
    pinned = (ROOT / "tests/api/pinned.txt").read_text("utf-8")
    for page in PAGES:
        for owner, member in re.findall(r"`(\w+)\.(\w+)", page.read_text("utf-8")):
            if isinstance(kind := owners.get(owner), type) and member != "gravty":
                known = hasattr(kind, member) or f"\n{kind.__name__}.{member}\n" in pinned
                assert known, f"{page.name}: {owner}.{member}"


def anchors_in(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_in(page):
    """Each link's file and anchor."""
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"))
    for link in re.findall(r'(?:\]\(|src=")(?!https:)([^)"]+)', prose):
        name, _, anchor = link.partition("#")
        yield (page.parent / name if name else page).resolve(), anchor


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in links_in(page):
            assert target.exists(), f"{page.name}: {target}"
            assert not anchor or anchor in anchors_in(target), f"{page.name}: {target}#{anchor}"


def test_every_page_is_within_two_links_of_the_readme():
    first = {target for target, _ in links_in(ROOT / "README.md") if target.suffix == ".md"}
    reached = first | {target for page in first for target, _ in links_in(page)}
    site_only = ("index.md", "gallery.md", "changelog.md")
    assert [p for p in PAGES[1:] if p.resolve() not in reached and p.name not in site_only] == []


@pytest.fixture
def programs(monkeypatch):
    """What the playground opens for each of a page's blocks."""
    monkeypatch.syspath_prepend(ROOT / "docs" / "_ext")
    return lambda *blocks: [*import_module("examples").programs(blocks)]


def test_a_playground_example_has_what_it_builds_on_and_ends_by_playing(programs):
    first, second = programs("world = World()\nrun(world)", "world.spawn(Mass(1))")
    assert first == ("world = World()\nrun(world)\n", 1)
    lines = second.text.splitlines()
    assert [*filter(None, lines)] == [
        "world = World()",
        "world.spawn(Mass(1))",
        "from stunecs import run",
        "run(world)",
    ]
    assert lines[second.line - 1] == "world.spawn(Mass(1))"


def test_a_playground_example_leaves_out_what_is_replaced_or_needs_the_desktop(programs):
    old, new = "def build():\n    return 1", "def build():\n    return 2"
    found = programs(f"size = 1\n{old}", "import pyglet\nkey = pyglet.key", "print(key)", new)
    assert found[1:] == [None, None, (f"size = 1\n\n\n{new}\n", 4)]


def test_blocks_share_names_and_their_tests_are_called(run_page, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```python\nwrong = 3\n```\n\n```python\n"
        "def test_it(world):\n    assert world.time == wrong, 'called'\n```\n"
    )
    with pytest.raises(AssertionError, match="called") as failure:
        run_page(page)
    assert failure.traceback[-1].lineno + 1 == 7
