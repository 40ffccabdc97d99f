"""`irlens table`, against the slots that wasm-ld really hands out."""

import json

import pytest

from boundaries.toolchain import link_wasm, run_wasm, write
from support.samples import rewrapped
from support.tools import ROOT, irlens

MAIN, MORE = ((ROOT / f"tests/boundaries/sources/table_{name}.ll").read_text() for name in ("main", "more"))
MAP = "@llvm.wasm.indirect_function_table_map"
EXPORTS = ["--export=stepped", "--export=early", "--export=address_of_one", "--export=address_of_hidden"]
HOST = "{host: {five: () => 5}}"
# What each function that takes nothing returns.
RESULTS = {("a", "one"): 1, ("a", "two"): 2, ("b", "three"): 3, ("a", "hidden"): 4, ("", "imported"): 5}
RESULTS |= {("a", "merged"): 6, ("b", "hidden"): 40}


def lowered(folder, **texts):
    paths = write(folder, **texts)
    done = irlens("table", *paths, "-o", folder / "out", "--format", "json")
    assert done.returncode == 0, done.stderr
    [table] = json.loads(done.stdout)["tables"]
    return table["slots"], [folder / "out" / name for name in ("wasm-table.ll", *[path.name for path in paths])]


@pytest.mark.parametrize(
    ("flags", "anchor_flags"),
    [
        (["-O0"], None),
        (["-O2"], None),
        (["-O2", "-flto"], None),
        (["-O2", "-flto=thin"], None),
        (["-O2", "-flto"], ["-O2"]),
    ],
)
def test_real_slots_are_the_predicted_ones(tmp_path, flags, anchor_flags):
    slots, sources = lowered(tmp_path, b=MORE, a=MAIN)
    module = link_wasm(sources, flags, "--export-table", *EXPORTS, anchor_flags=anchor_flags)
    keys = {slot["slot"]: ((slot["defined_in"] or "....")[-4].strip("."), slot["function"]) for slot in slots}
    expected = {number: RESULTS[key] for number, key in keys.items() if key in RESULTS}
    calls = f"{list(expected)}.map(slot => wasm.__indirect_function_table.get(slot)())"
    facts = f"[{calls}, wasm.address_of_one(), wasm.address_of_hidden(), wasm.early(), wasm.stepped()]"
    assert len(expected) == 9
    assert run_wasm(module, facts, HOST) == [list(expected.values()), 4, 5, len(slots) + 1, 34]
    assert [slot["address"] for slot in slots] == [1, 4, 3, 4, 5, 6, 11, 13, 9, 12, 11, 12, 13]


def test_the_layout_is_printed_by_module(tmp_path):
    write(tmp_path, a=MAIN, b=MORE)
    lines = irlens("table", ".", cwd=tmp_path).stdout.splitlines()
    assert lines[:4] == [
        "a.ll",
        "     1  three  (defined in b.ll)",
        "     2  one  (duplicate; its address is slot 4)",
        "     3  two",
    ]
    assert lines[10:12] == ["b.ll", "    10  hidden  (duplicate; its address is slot 12)"]


@pytest.mark.parametrize(
    "changed",
    [lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: rewrapped(text, gaps=("\t; linkonce #9\n",))],
)
def test_spelling_does_not_change_the_result(tmp_path, changed):
    _, usual = lowered(tmp_path / "usual", a=MAIN, b=MORE)
    _, other = lowered(tmp_path / "other", a=changed(MAIN), b=changed(MORE))
    for ours, theirs in zip(usual, other):
        assert rewrapped(theirs.read_text("utf-8-sig")) == rewrapped(ours.read_text())


def test_only_the_map_and_what_the_table_needs_are_changed(tmp_path):
    _, sources = lowered(tmp_path, a=MAIN, b=MORE)
    before, after = (set(text.splitlines()) for text in (MAIN, sources[1].read_text()))
    assert {line.split()[1] if line[0] == "d" else line.split()[0] for line in before - after} == {MAP, "linkonce_odr"}
    assert after - before == {
        "define weak_odr i32 @merged() {",
        "@irlens.wasm_table.slot.5 = hidden alias i32 (), ptr @hidden",
    }


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("ptr @two, ptr @one", "ptr null, ptr @one", "a.ll:7:92: refused: a table map cannot hold a null"),
        ("ret ptr @unmapped", f"ret ptr {MAP}", "a.ll:14:11: refused: the map is used as data"),
        ("ret i32 -1", "ret i64 -1", "the input is not valid"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, old, new, words):
    refused = irlens("table", *write(tmp_path, a=MAIN.replace(old, new), b=MORE), "-o", tmp_path / "out")
    assert refused.returncode == 1 and words in refused.stderr
    assert not (tmp_path / "out").exists()


def test_bad_usage_is_explained(tmp_path):
    plain, mapped, rival = write(tmp_path, plain="define void @f() { ret void }", a=MAIN, rival=MAIN)
    assert irlens("table", plain).stdout == "No function is in a table map.\n"
    for arguments, words in [
        ((plain, "-o", tmp_path / "out"), "no module has"),
        ((mapped, rival, "-o", tmp_path / "out"), "belong to 2 programs"),
        ((mapped, "-o", tmp_path), "would overwrite"),
        ((*write(tmp_path, **{"wasm-table": MORE}), "-o", tmp_path / "out"), "an input is named wasm-table.ll"),
    ]:
        done = irlens("table", *arguments)
        assert done.returncode == 2 and words in done.stderr


LIBRARY = f"""\
target triple = "wasm32-unknown-emscripten"
{MAP} = appending global [3 x ptr] [ptr @c, ptr @b, ptr @a]
define hidden i32 @a() {{ ret i32 1 }}
define VISIBILITY i32 @b() {{ ret i32 2 }}
define internal i32 @c() {{ ret i32 3 }}
define i32 @after_c(i32 %steps) {{
  %code = getelementptr i8, ptr @c, i32 %steps
  %result = call i32 %code()
  ret i32 %result
}}
"""
LOADER = """{
  env: {memory: new WebAssembly.Memory({initial: 1}), __memory_base: 0, __table_base: 50,
        __indirect_function_table: new WebAssembly.Table({initial: 60, element: 'anyfunc'})},
  'GOT.func': {b: new WebAssembly.Global({value: 'i32', mutable: true}, 7)}}"""


@pytest.mark.parametrize(
    ("visibility", "options", "order"),
    [("hidden", [], [3, 2, 1]), ("", [], [3, 1]), ("", ["-Bsymbolic"], [3, 2, 1])],
)
def test_a_shared_library_keeps_the_order_of_what_it_binds_itself(tmp_path, visibility, options, order):
    _, sources = lowered(tmp_path, a=LIBRARY.replace("VISIBILITY", visibility))
    flags = ["--target=wasm32-unknown-emscripten", "-O2", "-fPIC", "-fvisibility=default"]
    module = link_wasm(sources, flags, "-shared", "--experimental-pic", *options)
    facts = f"[{list(range(len(order)))}.map(wasm.after_c), imports.env.__indirect_function_table.get(50)()]"
    assert run_wasm(module, facts, LOADER) == [order, 3]
