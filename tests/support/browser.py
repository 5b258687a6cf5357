"""A real browser for the tests of our pages."""

import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def opened(file, **options):
    """Yield the page of a file. Anything that it logs, such as a blocked script or request, fails the test."""
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the `browser` extra")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium on PATH")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(**options)
        logged = []
        page.on("console", lambda message: logged.append(message.text))
        page.on("pageerror", lambda error: logged.append(str(error)))
        page.goto(file.as_uri())
        yield page
        assert logged == [], logged
