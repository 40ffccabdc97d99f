"""Neovim, Helix and Emacs, each with nothing but the files in editor/."""

import json
import os
import re
import select
import shutil
import subprocess
from pathlib import Path

from editors import scenario
from editors.scenario import COLUMN, EDITORS, LINE, TARGET
from support.tools import IRLENS, require

HERE = Path(__file__).parent


def printed(command, env):
    result = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_neovim_reads_rewrites_and_saves(tmp_path):
    require("nvim")
    module, entry = scenario.write_module(tmp_path), scenario.line_of(f'define i64 @"{TARGET}"')
    given = {"line": LINE, "column": COLUMN, "entry": entry, "faulty": scenario.FAULTY_CALL}
    env = {**scenario.environment(tmp_path), "SCENARIO": json.dumps(given)}
    plugin = f"lua vim.opt.runtimepath:append({json.dumps(str(EDITORS / 'neovim'))})"
    seen = json.loads(printed(["nvim", "--headless", "--cmd", plugin, module, "-S", HERE / "neovim.lua"], env))
    scenario.assert_is_funcval_hover(seen["hover"])
    assert TARGET in seen["hint"]
    assert seen["lens_led_to"] == LINE
    assert Path(seen["graph"]).read_text().startswith("<!doctype html>")
    assert scenario.DIAGNOSTIC in seen["diagnostic"]
    scenario.assert_is_stubless_and_runs(module)


def test_helix_shows_a_hover_and_draws_the_graph(tmp_path):
    require("hx")
    import termios

    module, env = scenario.write_module(tmp_path), scenario.environment(tmp_path)
    shutil.copytree(EDITORS / "helix", Path(env["HOME"], ".config/helix"))
    terminal, device = os.openpty()
    termios.tcsetwinsize(device, (50, 160))
    helix = subprocess.Popen(
        [shutil.which("hx"), f"{module}:{LINE}:{COLUMN}"],
        # With only the server on PATH, Helix finds no browser to leave running.
        env={**env, "TERM": "xterm-256color", "PATH": str(Path(IRLENS).parent)},
        stdin=device,
        stdout=device,
        cwd=module.parent,
        start_new_session=True,
    )
    output = b""
    try:
        # Helix gives no sign that a server is ready, so ask each time the screen goes quiet.
        for _ in range(120):
            while select.select([terminal], [], [], 0.5)[0]:
                output += os.read(terminal, 1 << 16)
            words = " ".join(re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", " ", output.decode(errors="replace")).split())
            if "target found" in words:
                break
            os.write(terminal, b" k")
        os.write(terminal, b":lsp-workspace-command irlens.openGraph\r")
        for _ in range(120):
            while select.select([terminal], [], [], 0.5)[0]:
                os.read(terminal, 1 << 16)
            if pages := list(Path(env["HOME"]).rglob("main.ll.html")):
                break
    finally:
        helix.kill()
        helix.wait()
        os.close(terminal)
        os.close(device)
    scenario.assert_is_funcval_hover(words[words.index("funcval call") :])
    assert pages


def test_emacs_shows_a_hover_and_draws_the_graph(tmp_path):
    require("emacs")
    module, env = scenario.write_module(tmp_path), scenario.environment(tmp_path)
    command = ["emacs", "--batch", "-l", EDITORS / "emacs/irlens.el", f"+{LINE}:{COLUMN}", module]
    scenario.assert_is_funcval_hover(printed([*command, "-l", HERE / "emacs.el"], env))
    assert list(Path(env["HOME"]).rglob("main.ll.html"))
