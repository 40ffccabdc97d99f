import json
import os
import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect

from editors import scenario
from editors.code_server import workbench
from editors.scenario import COLUMN, EDITORS, LINE, TARGET
from graph.browser import box
from irlens.syntax.keywords import OPCODES
from irlens_server.cli import PASSES
from irlens_server.settings import Settings, camel_case
from support.tools import IRLENS

CONTRIBUTES = json.loads((EDITORS / "vscode/package.json").read_text(encoding="utf-8"))["contributes"]
# The workbench moves the focus and redraws at times of its own, so a key or a click can miss.
pytestmark = pytest.mark.flaky(reruns=2)


def defaults(settings, prefix="irlens"):
    for field in fields(settings):
        key, value = f"{prefix}.{camel_case(field.name)}", getattr(settings, field.name)
        yield from defaults(value, key) if is_dataclass(value) else [(key, value)]


def test_every_setting_is_offered_with_the_servers_default():
    offered = {key: about["default"] for key, about in CONTRIBUTES["configuration"]["properties"].items()}
    assert offered == {**dict(defaults(Settings())), "irlens.path": "", "irlens.trace.server": "off"}


def test_every_pass_has_a_command():
    assert {f"irlens.rewrite.{name}" for name in PASSES} <= {one["command"] for one in CONTRIBUTES["commands"]}


def test_the_grammar_knows_every_opcode():
    rules = json.loads((EDITORS / "vscode/syntaxes/llvm.tmLanguage.json").read_text())["patterns"]
    keyword = re.compile("|".join(rule["match"] for rule in rules if rule["name"].startswith("keyword")))
    assert [opcode for opcode in OPCODES if not keyword.fullmatch(opcode)] == []


def test_reading_drawing_rewriting_and_saving(tmp_path):
    module = scenario.write_module(tmp_path)
    with workbench(module, scenario.environment(tmp_path)) as code:
        page = code.page
        code.follow_first_lens("called at")
        code.expect_line(LINE)
        expect(page.locator(".view-line", has_text=scenario.CALL)).to_contain_text(f"funcval → {TARGET}")
        code.go_to(LINE, COLUMN)
        expect(hover := code.hover()).to_contain_text("target found")
        scenario.assert_is_funcval_hover(hover.inner_text())

        code.go_to(LINE, 3)
        page.keyboard.press("Shift+End")
        page.keyboard.insert_text(scenario.FAULTY_CALL)
        expect(page.locator(".squiggly-error").first).to_be_attached()
        page.keyboard.press("F8")
        expect(page.locator(".marker-widget")).to_contain_text(scenario.DIAGNOSTIC)
        page.keyboard.press("Escape")
        code.run("File: Revert File")
        expect(page.locator(".squiggly-error")).to_have_count(0)

        code.run("irlens: Show Call Graph")
        box(code.webview(), TARGET).click()
        code.expect_line(scenario.line_of(f'define i64 @"{TARGET}"'))
        code.run("irlens: Show Control Flow")
        expect(box(code.webview(), "_llgo_0")).to_contain_text("ret i64 %5")

        unsaved = page.locator(".tab.dirty", has_text="main.ll")
        for choice in ("Discard", "Apply"):
            code.run("irlens: Rewrite to the Stubless ABI")
            expect(preview := page.locator(".multiDiffEditor:visible")).to_contain_text("nest")
            expect(unsaved).to_have_count(0)
            code.pick(choice)
            expect(preview).to_have_count(0)
        expect(unsaved).to_have_count(1)
        code.run("File: Save All Files")
        expect(unsaved).to_have_count(0)
    scenario.assert_is_stubless_and_runs(module)


def test_each_rewrite_command_previews_or_says_that_it_has_nothing_to_do(tmp_path):
    titles = {one["command"]: one["title"] for one in CONTRIBUTES["commands"]}
    with workbench(scenario.write_module(tmp_path), scenario.environment(tmp_path)) as code:
        preview = code.page.locator(".multiDiffEditor:visible")
        expect(code.page.locator(".codelens-decoration").first).to_contain_text("closure")
        # A cell can be an env only in a stubless program.
        for name in ("by-value", "direct-calls", "all", "stubless", "cell-as-env"):
            code.run("irlens: " + titles[f"irlens.rewrite.{name}"])
            expect(preview).to_contain_text("main.ll")
            code.pick("Apply" if name == "stubless" else "Discard")
            expect(preview).to_have_count(0)
        code.run("irlens: " + titles["irlens.rewrite.constants"])
        expect(code.page.locator(".notifications-toasts")).to_contain_text("nothing to change")


def test_a_workspaces_own_server_runs_only_once_it_is_trusted(tmp_path):
    module, env = scenario.write_module(tmp_path), scenario.environment(tmp_path)
    env["PATH"] = os.pathsep.join(folder for folder in os.get_exec_path() if not Path(folder, "irlens").exists())
    own, trace = module.with_name("own-irlens"), module.with_name("own-irlens.ran")
    own.write_text(f'#!/bin/sh\ntouch "$0.ran"\nexec "{IRLENS}" "$@"\n')
    own.chmod(0o755)
    (module.parent / ".vscode").mkdir()
    (module.parent / ".vscode/settings.json").write_text(json.dumps({"irlens.path": str(own)}))
    with workbench(module, env) as code:
        expect(code.page.locator(".notifications-toasts")).to_contain_text("pipx install")
        assert not trace.exists()
        code.page.locator(".statusbar").get_by_text("Restricted Mode").click()
        code.page.locator(".workspace-trust-editor .monaco-button", has_text="Trust").first.click()
        expect(code.page.locator(".statusbar")).not_to_contain_text("Restricted Mode")
        expect(code.page.locator(".codelens-decoration").first).to_contain_text("closure")
        assert trace.exists()
