"""Pages in a real, headless browser. Import the fixtures `browser` and `page` together."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

_OLDEST_FIREFOX = 157
_QUIET_FIREFOX = {
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "toolkit.telemetry.server": "data:,",
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "network.dns.disabled": True,  # the tests use 127.0.0.1 alone
}
_BROWSERS = {
    "chromium": (
        ("chromium", "chromium-browser", "google-chrome"),
        {"args": ["--disable-gpu", "--disable-quic", "--disable-sync"]},
    ),
    # The channel drives an ordinary Firefox, over WebDriver BiDi.
    "firefox": (
        ("firefox",),
        {"channel": "moz-firefox", "firefox_user_prefs": _QUIET_FIREFOX},
    ),
}


@contextlib.contextmanager
def launched_browser(kind="chromium"):
    """The browser on PATH. Without one the test is skipped, but Chromium must be there in CI."""
    names, options = _BROWSERS[kind]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        needed = kind == "chromium" and os.environ.get("CI", "").lower() == "true"
        stop = pytest.fail if needed else pytest.skip
        stop(f"{kind} is not on PATH. Install it.")
    with (
        sync_playwright() as playwright,
        getattr(playwright, kind).launch(executable_path=program, **options) as launched,
    ):
        if kind == "firefox" and int(launched.version.split(".")[0]) < _OLDEST_FIREFOX:
            pytest.skip(f"Playwright needs Firefox {_OLDEST_FIREFOX} or newer.")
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
def browser(request):
    """One for each module: while Playwright runs, `asyncio.run` cannot in the same thread."""
    with launched_browser(getattr(request, "param", "chromium")) as launched:
        yield launched


@pytest.fixture
def page(browser):
    with open_page(browser) as opened:
        yield opened
