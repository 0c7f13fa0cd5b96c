"""Pages in a real, headless Chromium. Import the fixtures `browser` and `page` together."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextlib.contextmanager
def chromium():
    """The browser on PATH. Without one the test is skipped, except in CI, where it fails."""
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        stop("Chromium is not on PATH. Install it, such as with `apt install chromium`.")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-sync"]
        with playwright.chromium.launch(executable_path=program, args=flags) as launched:
            yield launched


@contextlib.contextmanager
def open_page(launched, **options):
    """A page in a fresh profile, with Playwright's context `options`, such as `viewport`.

    A script error, a dialog or a breach of the page's content security policy fails the test.
    """
    faults = []

    def on_dialog(dialog):
        faults.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    def on_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with launched.new_context(**options) as context:
        opened = context.new_page()
        opened.on("pageerror", lambda error: faults.append(str(error)))
        opened.on("dialog", on_dialog)
        opened.on("console", on_console)
        yield opened
    assert not faults, faults


@pytest.fixture(scope="module")
def browser():
    """One for each module: while Playwright runs, `asyncio.run` cannot in the same thread."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with open_page(browser) as opened:
        yield opened
