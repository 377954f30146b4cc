"""The site that `.ci/manual` has built."""

import os
import shutil
from pathlib import Path

import pytest

from stunecs.tools import catalogue

pytestmark = pytest.mark.browser

MANUAL = Path(__file__).parents[2] / "build" / "manual"


def test_the_search_finds_a_name_and_the_gallery_plays(profile, server):
    if not any(MANUAL.glob("play/*/runtime")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run .ci/browser, then .ci/manual")
    shutil.copytree(MANUAL, server[0] / "manual")
    with profile.new_page() as page:
        page.set_viewport_size({"width": 1400, "height": 900})
        page.goto(f"{server[1]}/manual/")
        page.fill(".sidebar-search", "raycast_many")
        page.keyboard.press("Enter")
        page.click("text=stunecs.World.raycast_many")
        assert "starts" in page.inner_text(":target")
        page.click(":target >> text=errors")
        page.wait_for_selector(":target >> text=InvalidTypeError")

        page.click(".sidebar-tree >> text=Gallery")
        page.wait_for_url("**/gallery.html")
        assert {*page.locator(".gallery strong").all_inner_texts()} == {*catalogue.games()}
        page.click(".gallery >> text=galaxy")
        page.wait_for_selector("body[data-state]")
        assert page.get_attribute("body", "data-state") == "playing"
        page.locator("#tools >> text=Gallery").press("Enter")
        page.wait_for_url("**/gallery.html")
        assert page.locator(".gallery .needs").count() == len(catalogue.games())
