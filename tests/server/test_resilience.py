"""The server under load, cancellation and death."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from support.client import CAPABILITIES, ResponseError
from support.ir import ir
from support.tools import require

BODY = """
define void @f{0}(ptr %p) {{
  %s = alloca ptr
  store ptr @f{0}, ptr %s
  %g = load ptr, ptr %s
  call void %g(ptr %p)
  call void @sink(i64 {0})
  ret void
}}"""


def large(functions):
    return ir("declare void @sink(i64)" + "".join(BODY.format(number) for number in range(functions)))


def children(pid):
    require("pgrep")
    return [int(one) for one in subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()]


def is_gone(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, 0)
        return b"Z" in subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return True


def wait_until(condition):
    for _ in range(3000):
        if found := condition():
            return found
        time.sleep(0.01)
    pytest.fail("it never happened")


def test_navigation_is_answered_while_analysis_runs_and_can_be_cancelled(start_client):
    client = start_client(capabilities={**CAPABILITIES, "window": {"workDoneProgress": True}})
    buffer = client.open(large(15_000))
    lenses = client.begin("textDocument/codeLens", buffer.identifier)
    assert buffer.covered(buffer.ask("definition", "%g(", 1)["range"]) == "%g"
    assert not any(message.get("id") == lenses for message in client.received)
    client.notify("$/cancelRequest", {"id": lenses})
    with pytest.raises(ResponseError, match="-32800"):
        client.finish(lenses)
    assert client.wait_for("$/progress")["value"]["kind"] == "begin"
    client.wait_for("$/progress", lambda params: params["value"]["kind"] == "end")


def test_a_burst_of_edits_ends_with_the_last_version_and_never_goes_back(client):
    buffer = client.open(large(3_000))
    assert buffer.published() == []
    for _ in range(15):
        buffer.replace("@sink(i64 7)", "@sink(i32 7)")
        buffer.replace("@sink(i32 7)", "@sink(i64 7)")
    buffer.replace("@sink(i64 9)", "@sink(i32 9)")
    [found] = buffer.diagnostics()
    assert (found["code"], buffer.covered(found["range"])) == ("signature-mismatch", "i32 9")
    versions = [
        one["params"]["version"] for one in client.received if one.get("method") == "textDocument/publishDiagnostics"
    ]
    assert versions == sorted(versions)
    assert versions[-1] == buffer.version


def test_a_hover_just_after_an_edit_still_describes_the_call(client):
    buffer = client.open(large(6_000))
    buffer.diagnostics()
    buffer.replace("store ptr @f0,", "store ptr @f1,")
    assert "raw pointer call" in buffer.hover("%g(", 1)
    buffer.diagnostics()
    assert "[`f1`]" in buffer.hover("%g(", 1)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_hover_does_not_wait_for_the_rest_of_the_program(client, tmp_path):
    os.mkfifo(tmp_path / "slow.ll")
    buffer = client.open(large(1))
    assert "provisional" in buffer.hover("%g(", 1)
    with open(tmp_path / "slow.ll", "w"):
        (tmp_path / "slow.ll").unlink()
    buffer.diagnostics()
    assert "provisional" not in buffer.hover("%g(", 1)


def test_memory_does_not_grow_with_edits(client):
    def megabytes():
        buffer.diagnostics()
        return int(re.search(r"VmRSS:\s+(\d+)", status.read_text())[1]) / 1024

    def type_on(first):
        for number in range(first, first + 2_500):
            buffer.replace(f"@sink(i64 {number})", f"@sink(i64 {number + 1})")
            if number % 25 == 0:
                buffer.hover("%g(", 1)

    status = Path(f"/proc/{client.process.pid}/status")
    if not status.exists():
        pytest.skip("needs /proc")
    buffer = client.open(large(20).replace("@sink(i64 0)", "@sink(i64 100)"))
    type_on(100)
    halfway = megabytes()
    type_on(2_600)
    assert megabytes() - halfway < 15


def test_no_process_outlives_the_editor(client):
    client.open(large(20_000))
    workers = wait_until(lambda: children(client.process.pid))
    client.process.stdin.close()
    assert client.process.wait(30) == 1
    wait_until(lambda: all(map(is_gone, workers)))


ENDLESS = """
define void @f() !dbg !0 {
  ret void, !dbg !1
}
!0 = distinct !DISubprogram(name: "f")
!1 = distinct !DILocation(line: 1, scope: !0, inlinedAt: !1)
"""


def test_a_verifier_that_never_ends_is_given_up_on(client):
    [found] = client.open(ENDLESS).diagnostics()
    assert (found["code"], "no answer in 10 seconds" in found["message"]) == ("not-verified", True)


def test_a_busy_worker_ends_with_its_input():
    worker = subprocess.Popen([sys.executable, "-m", "irlens.llvm.worker"], stdin=subprocess.PIPE)
    worker.stdin.write(b"verify %d\n%b" % (len(ENDLESS), ENDLESS.encode()))
    worker.stdin.flush()
    with pytest.raises(subprocess.TimeoutExpired):
        worker.wait(1)
    worker.stdin.close()
    assert worker.wait(60) == 0


def test_a_module_beyond_the_limits_keeps_the_features_that_need_no_analysis(client):
    types = "".join(f"%T{number} = type {{ %T{number + 1} }}\n" for number in range(200)) + "%T200 = type {}\n"
    buffer = client.open(types + "define void @f(ptr %p) {\n  alloca %T0\n  call void %p(ptr %1)\n  ret void\n}\n")
    assert "parameter 1 of 1" in buffer.hover("%p(", 1)
    assert "%1 = " in [hint["label"] for hint in buffer.ask_whole("inlayHint")]
    assert buffer.ask_whole("codeLens") == []
    with pytest.raises(ResponseError, match=r"-32803.*nests deeper"):
        buffer.ask("implementation", "%p(", 1)


def test_a_killed_worker_is_replaced(client):
    buffer = client.open("define void @f() {\n  ret void\n}\n")
    assert buffer.diagnostics() == []
    [worker] = children(client.process.pid)
    os.kill(worker, signal.SIGKILL)
    wait_until(lambda: is_gone(worker))
    buffer.replace("ret void", "ret i32 0")
    assert [one["code"] for one in buffer.diagnostics()] == ["invalid-ir"]
