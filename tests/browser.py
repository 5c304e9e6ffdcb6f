"""Chromium, for the tests of the HTML pages."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

DESKTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is absent")
at_both_widths = pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])


@contextmanager
def chromium():
    """For a fixture of a module's scope: while it is open, Playwright's event loop holds the main thread."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def opened(browser, file, screen=DESKTOP):
    """A page that shows the file. The test fails if it logs anything or asks for anything but itself."""
    page, faults, address = browser.new_page(viewport=screen), [], Path(file).resolve().as_uri()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("request", lambda request: request.url.startswith(("data:", address)) or faults.append(request.url))
    try:
        page.goto(address)
        yield page
    finally:
        page.close()
        assert not faults, faults


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]
