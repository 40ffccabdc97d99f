"""Renaming and formatting keep a module the same to LLVM."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlens.editing import numbering
from irlens.editing.completion import complete
from irlens.editing.context import context_at
from irlens.editing.formatting import format_edits
from irlens.editing.rename import name_numbered_values, rename
from irlens.editing.signatures import call_help
from irlens.program.names import Name, definition_in
from irlens.syntax.lexer import is_numbered
from irlens.syntax.module import Edit, Module, apply_edits
from support.samples import BUILDS, LINUX, RARE, WINDOWS, compiled, parsed_by_llvm, printed_by_llvm, rewrapped

NEW_NAMES = ("fresh", "fresh one", 'fresh"\\é', "fresh$")


def formatted(text):
    return apply_edits(text, format_edits(Module.parse(text), 0, len(text)))


def anonymous(text):
    """As LLVM prints the module once its values, blocks and globals are all named after their positions."""
    module = parsed_by_llvm(text)
    module.verify()
    for number, value in enumerate([*module.global_variables, *module.functions]):
        value.name = value.name if value.name.startswith("llvm.") else f"g.{number}"
    for function in module.functions:
        blocks = list(function.blocks)
        results = [one for block in blocks for one in block.instructions if str(one.type) != "void"]
        for number, value in enumerate([*function.arguments, *blocks, *results]):
            value.name = f"l.{number}"
    return re.sub(r"(?m)^\$.*\n|, comdat(\(.*?\))?| comdat(\(.*?\))?", "", str(module))


def sample(name):
    builds = {
        "c": ("clang-19", "features.c", LINUX, "-O2", "-g"),
        "c++": ("clang-19", "features.cpp", "-std=c++17", WINDOWS, "-O1", "-g"),
    }
    return compiled(*builds[name]) if name in builds else RARE


@pytest.mark.parametrize("build", BUILDS, ids=" ".join)
def test_formatting_leaves_llvms_own_output_unchanged(build):
    text = compiled(*build)
    assert formatted(text).splitlines() == text.splitlines()


def test_formatting_leaves_rare_syntax_as_llvm_prints_it():
    text = printed_by_llvm(RARE)
    assert formatted(text).splitlines() == text.splitlines()


@given(st.randoms(use_true_random=True))
def test_formatting_keeps_meaning_and_comments_and_settles_at_once(random):
    text = rewrapped(RARE, random)
    tidy = formatted(text)
    assert printed_by_llvm(tidy) == printed_by_llvm(RARE)
    assert "".join(tidy.split()) == "".join(text.split())
    assert formatted(tidy) == tidy


@pytest.mark.parametrize("source", ["rare", "c", "c++"])
@settings(max_examples=40)
@given(st.data())
def test_renaming_keeps_a_module_the_same(source, data):
    text = sample(source)
    module = Module.parse(text)
    functions = list(module.of_kind("define"))
    locals_ = [Name("%", name, one) for one in functions for name in numbering.owners(one.code)]
    symbols = [Name("@", one.name) for one in functions]
    symbols += [Name("@", one.name) for one in module.of_kind("global") if one.code.header.opcode == "global"]
    # LLVM's own names are refused.
    name = data.draw(st.sampled_from(locals_) | st.sampled_from([one for one in symbols if "llvm." not in one.name]))
    edits = rename(name, definition_in(module, name), data.draw(st.sampled_from(NEW_NAMES)), [])[module]
    after = apply_edits(text, edits)
    assert "fresh" in after
    assert anonymous(after) == anonymous(text)
    assert all(numbering.is_consecutive(one.code) for one in Module.parse(after).of_kind("define"))


@pytest.mark.parametrize("name", ["0", "a b", "wide"])
def test_renaming_a_type_changes_only_its_name(name):
    module, old = Module.parse(RARE), Name("%", name)
    after = apply_edits(RARE, rename(old, definition_in(module, old), "fresh", [])[module])
    spelled = '%"a b"' if " " in name else f"%{name}"
    assert sorted(printed_by_llvm(after).replace("%fresh", spelled).splitlines()) == sorted(
        printed_by_llvm(RARE).splitlines()
    )


@pytest.mark.parametrize("source", ["rare", "c", "c++"])
def test_naming_every_numbered_value_keeps_a_module_the_same(source):
    module = Module.parse(text := sample(source))
    after = apply_edits(text, [edit for one in module.of_kind("define") for edit in name_numbered_values(module, one)])
    assert anonymous(after) == anonymous(text)
    names = [name for one in Module.parse(after).of_kind("define") for name in numbering.owners(one.code)]
    assert not any(map(is_numbered, names))


@given(st.integers(0, len(RARE)), st.integers(0, 40), st.text('%@!#$ ,("\n', max_size=2))
def test_completion_and_signature_help_answer_anywhere(start, removed, typed):
    module = Module.parse(RARE).edited(Edit(start, min(start + removed, len(RARE)), typed))
    item, offset = module.item_at(start + len(typed))
    context = context_at(item, offset)
    assert context.start <= offset <= context.end
    assert len(complete(module, item, context, 10)) <= 10
    found = call_help(module, item, offset)
    assert found is None or found.active >= 0
