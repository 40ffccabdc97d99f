"""Which modules are taken for one program, and what an edit makes analysis redo."""

from irlens.closures.analysis import Analysis
from irlens.program.linking import linked_with, partition
from irlens.program.program import Program
from irlens.syntax.module import Edit, Module
from support.ir import analyse, ir
from support.running import PROGRAMS

MAIN = "declare void @lib()\ndefine void @main() { call void @lib()\nret void }"
LIBRARY = "define void @lib() { ret void }"


def module(name, text, triple="x86_64-unknown-linux-gnu"):
    return Module.parse(ir(text, triple), name)


def paths(modules):
    return [one.path for one in modules]


def test_unrelated_modules_and_other_targets_are_other_programs():
    modules = [
        module("main", MAIN),
        module("main-wasm", MAIN, "wasm32-unknown-wasi"),
        module("lib", LIBRARY, "x86_64-pc-linux"),
        module("lib-wasm", LIBRARY, "wasm32-unknown-wasi"),
        module("stray", "define void @stray() { ret void }"),
    ]
    assert [paths(group) for group in partition(modules)] == [["lib", "main"], ["lib-wasm", "main-wasm"], ["stray"]]


def test_rivals_for_a_definition_are_left_out():
    assert paths(linked_with(module("main", MAIN), [module("old", LIBRARY), module("new", LIBRARY)])) == ["main"]


def edited(analysis, old, new):
    before = analysis.program.modules[0]
    at = before.text.index(old)
    return Analysis(Program([before.edited(Edit(at, at + len(old), new))]), analysis)


def test_flow_is_redone_only_when_a_summary_changes():
    first = analyse((PROGRAMS / "plain/stub/x86_64.ll").read_text())
    moved = edited(
        first,
        "define i64 @main.apply({ ptr, ptr } %0, i64 %1) #0 {\n_llgo_0:\n",
        "define i64 @main.apply({ ptr, ptr } %0, i64 %1) #0 {\n_llgo_0:\n  fence seq_cst\n",
    )
    assert moved.flow is first.flow
    assert moved.place(moved.records()[0].site).line == first.place(first.records()[0].site).line + 1
    assert moved.indexes[0].functions["main.main"] is first.indexes[0].functions["main.main"]

    changed = edited(
        moved,
        "@main.apply({ ptr, ptr } { ptr @__llgo_stub.main.negate",
        "@main.apply({ ptr, ptr } { ptr @__llgo_stub.main.double",
    )
    assert [one.name for one in changed.records()[0].targets] == ["__llgo_stub.main.double"]
