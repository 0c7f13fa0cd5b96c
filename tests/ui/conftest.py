from playwright.sync_api import expect

from tests.support.browser import browser, page  # noqa: F401

expect.set_options(timeout=60_000)  # some screens wait for a command that they started
