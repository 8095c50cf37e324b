"""Headless Chromium, for tests that look at our pages as a user does."""

import os
import shutil
from contextlib import contextmanager

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def opened(path, **options):
    """Afterwards, asserts that the page complained of nothing and asked for nothing but files."""
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(
            "needs Chromium on PATH"
        )
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page, complaints = browser.new_page(**options), []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda r: r.url.startswith("file:") or complaints.append(r.url))
        page.goto(path.as_uri())
        yield page
        browser.close()
    assert complaints == []


def fits(*paths):
    """Asserts that the pages, with every fold open, need no sideways scrolling on a phone."""
    with opened(paths[0], viewport={"width": 400, "height": 800}) as page:
        for path in paths:
            page.goto(path.as_uri())
            page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= 400, path
