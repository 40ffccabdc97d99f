"""VS Code, as code-server in Chromium, with the packaged extension installed."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from editors.scenario import EDITORS
from graph.browser import chromium
from support.tools import require

_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "security.workspace.trust.banner": "never",
}


class Workbench:
    def __init__(self, page):
        self.page = page

    def _choose(self, key, text, label):
        # A quick input closes when anything else takes the focus, as an editor does a moment after a preview closes.
        for tries_left in reversed(range(6)):
            try:
                self.page.keyboard.press(key)
                self.page.locator(".quick-input-box input").fill(text, timeout=5000)
                self.pick(label, timeout=5000)
                break
            except PlaywrightTimeout:
                if not tries_left:
                    raise
                self.page.keyboard.press("Escape")

    def pick(self, label, **options):
        self.page.locator(".quick-input-list .monaco-list-row", has_text=label).first.click(**options)

    def run(self, command):
        self._choose("F1", f">{command}", command)

    def go_to(self, line, column):
        self._choose("Control+g", f":{line}:{column}", f"line {line}")
        self.expect_line(line)

    def expect_line(self, line):
        expect(self.page.locator(".active-line-number")).to_have_text(str(line))

    def hover(self):
        self.run("Show or Focus Hover")
        return self.page.locator(".monaco-hover:visible")

    def follow_first_lens(self, choice):
        # VS Code drops a lens's command a moment before it redraws the lens, so a click can miss.
        for _ in range(10):
            self.page.locator(".codelens-decoration a").first.click()
            with suppress(AssertionError):
                expect(self.page.locator(".quick-input-title")).to_be_visible(timeout=3000)
                break
        self.pick(choice)

    def webview(self):
        return self.page.frame_locator("iframe.webview").frame_locator("#active-frame")


def _install(env, settings):
    require("code-server", "chromium")
    package = EDITORS / "vscode/irlens.vsix"
    if not package.exists() and not os.environ.get("CI"):
        pytest.skip("needs `npm ci && npm run package` in editor/vscode")
    subprocess.run(["code-server", "--install-extension", package], env=env, check=True, timeout=120)
    user = Path(env["HOME"], ".local/share/code-server/User")
    user.mkdir(parents=True, exist_ok=True)
    (user / "settings.json").write_text(json.dumps(_SETTINGS | settings))


@contextmanager
def _serving(env):
    flags = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
    with subprocess.Popen(
        ["code-server", *flags], env=env, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as server:
        try:
            yield next(found[1] for line in server.stdout if (found := re.search(r"listening on (http\S+)", line)))
        finally:
            os.killpg(server.pid, signal.SIGKILL)


@contextmanager
def workbench(module, env, **settings):
    """Opens a module in its folder, which is not trusted."""
    # With VSCODE_CLI it keeps this PATH, and does not ask a login shell for one.
    env = {**env, "EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
    _install(env, settings)
    with _serving(env) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 760})
        file = f"vscode-remote://{urlsplit(address).netloc}{module}"
        page.goto(f"{address}?" + urlencode({"folder": module.parent, "payload": json.dumps([["openFile", file]])}))
        expect(page.locator(".statusbar")).to_contain_text("LLVM IR", timeout=90_000)
        yield Workbench(page)
