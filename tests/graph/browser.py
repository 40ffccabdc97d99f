"""The Chromium on PATH, under Playwright."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from support.tools import require

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    require("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            chromium_sandbox=os.geteuid() != 0,
            args=["--disable-gpu", "--disable-quic"],
        )
        yield browser
        browser.close()


def box(page, name):
    """The graph's box for a function or a block."""
    return page.locator("#drawing").get_by_role("button", name=name, exact=True)
