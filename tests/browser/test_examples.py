"""The manual's examples use nearly all of the API, and NumPy's integers have 32 bits in a page."""

import re
import shutil
import textwrap
from pathlib import Path

import pytest

pytestmark = pytest.mark.browser

DOCS = Path(__file__).parents[2] / "docs"
DESKTOP_ONLY = re.compile(
    r"\b(pyglet|pytest|PIL|pandas|multiprocessing|screenshot|record_gif|figure)\b"
)
READER = """
import sys, types
import stunecs

def read(blocks):
    sys.modules["page"] = page = types.ModuleType("page")
    page.__file__ = __file__
    for block in blocks:
        exec(compile(block, __file__, "exec"), vars(page))
    return len(blocks)

def headless(game, *_, **__):
    (game() if callable(game) else game).run(seconds=1)

stunecs.run(stunecs.World)
"""


def examples_in(page):
    """Up to the first that a browser cannot run."""
    for _, block in re.findall(r"(?ms)^( *)```python\n(.*?)^\1```$", page.read_text("utf-8")):
        if DESKTOP_ONLY.search(block):
            return
        yield textwrap.dedent(block)


def test_the_manuals_examples_run_in_a_page(visit, tmp_path):
    shutil.copytree(DOCS / "assets", tmp_path / "assets")
    visitor = visit(READER)
    visitor.do("import __main__ as m; m.stunecs.run = m.headless; world.enabled = False")
    visitor.do("import os, stunecs; os.mkdir('testing'); stunecs.__path__.append('/game')")
    for helper in (DOCS.parent / "stunecs/testing").glob("*.py"):
        visitor.put(f"testing/{helper.name}", helper.read_bytes())
    pages = sorted(DOCS.rglob("*.md"))
    read = [visitor.ask(f"__import__('__main__').read({[*examples_in(p)]!r})") for p in pages]
    assert sum(read) > 75
