"""What must hold for any spelling of a module, any series of edits, and any text at all."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlens.limits import MAX_NESTING
from irlens.syntax.module import Edit, Module
from support.samples import RARE, rewrapped

FRAGMENTS = (
    *("\n", "\r\n", "\r", " ", "\t", '"', ";", "é😀", "\ufeff", "\0", "\n}\n", "define", "declare ", " type ", "asm"),
    *("%", "@", "!", "$", "#", "^", "=", ":", ",", "*", "(", ")", "[", "]", "{", "}", "<", ">", "0", "x", "i8 "),
    *("@g = ", "%t = ", "!7 = ", "\nattributes ", "target ", "label ", "call ", "blockaddress(", "9" * 5000),
    *("/*", "/* ", "*/", " */", "/"),
)
insertions = st.lists(st.sampled_from(FRAGMENTS), max_size=4).map("".join)
edits = st.lists(st.tuples(st.integers(0, len(RARE)), st.sampled_from((0, 1, 2, 9, 300)), insertions), max_size=12)


def meaning(item):
    code = item.code
    statements = [
        (one.opcode, one.result, one.shape.type, one.shape.signature, one.labels, one.shape.error)
        for one in code.statements()
    ]
    names = [mention[:2] for mention in code.mentions if mention.role != "comment"]
    blocks = [(block.name, block.first, block.end) for block in code.blocks]
    return item.kind, item.name, item.linkage, code.parameters, statements, blocks, names


def meanings(text):
    return [meaning(item) for item in Module.parse(text).items if item.kind != "other"]


def state(module):
    tables = [module.table(sigil) for sigil in ("@", "%", "$", "!", "#", "")]
    return [item.text for item in module.items], module.starts, module.first_lines, tables


@given(st.randoms(use_true_random=True), st.sampled_from(("", "\ufeff")))
def test_white_space_and_comments_change_nothing(random, mark):
    assert meanings(mark + rewrapped(RARE, random)) == meanings(RARE)


@pytest.mark.parametrize("gap", [" ", "\n", "\r\n", "\r", " ; } define\n", "/**/", " /* ;\n@g = */\n"])
def test_one_gap_everywhere_changes_nothing(gap):
    assert meanings(rewrapped(RARE, gaps=[gap])) == meanings(RARE)


@settings(max_examples=150)
@given(edits)
def test_edits_leave_the_same_state_as_opening_the_final_text(changes):
    text, module = RARE, Module.parse(RARE)
    for start, length, new in changes:
        start, end = min(start, len(text)), min(start + length, len(text))
        text, module = text[:start] + new + text[end:], module.edited(Edit(start, end, new))
        assert state(module) == state(Module.parse(text))
    for item in module.items:
        spans = [item.code.span(one) for one in item.code.statements()]
        spans += [mention[2:] for mention in item.code.mentions]
        assert all(0 <= start <= end <= len(item.text) for start, end in spans)


def test_a_block_comment_hides_whole_items_once_it_is_closed():
    text = '@a = global [2 x i8] c"/*"\n/*\n@b = global i8 0\n@c = global i8 0\n@d = global i8 0\n@e = global i8 0\n@f = global i8 0\n'
    module = Module.parse(text)
    assert "".join(module.table("@")) == "abcdef"
    closed = module.edited(Edit(at := text.index("@f"), at, "*/ "))
    assert "".join(closed.table("@")) == "af"
    assert "".join(closed.edited(Edit(at, at + 1, "")).table("@")) == "abcdef"


@given(st.data())
def test_half_typed_text_spoils_only_its_own_function(data):
    module = Module.parse(RARE)
    function = data.draw(st.sampled_from(list(module.of_kind("define"))))
    typed = function.text[: data.draw(st.integers(len("define "), len(function.text)))]
    spoilt = Module.parse(RARE.replace(function.text, typed + "\n"))
    assert {item.text for item in module.items} - {item.text for item in spoilt.items} <= {function.text}


@pytest.mark.parametrize("opener", ["{ ", "[1 x ", "void (", "ptr bitcast (", "metadata ", "{} { "])
def test_nesting_past_the_limit_spoils_one_statement(opener):
    text = f"define void @f() {{\n  call void @f({opener * 20 * MAX_NESTING})\n  ret void\n}}\n"
    code = Module.parse(text).items[0].code
    assert [one.opcode for one in code.errors[:1]] == ["unknown"]
    assert code.instructions[-1].opcode == "ret"


@pytest.mark.parametrize("typed", ["%x = alloca", "%x = call", "%x = add i8 1,", "store ptr"])
def test_a_half_typed_statement_leaves_the_next_alone(typed):
    code = Module.parse(f"define void @f() {{\n  {typed}\n  ret void\n}}").items[0].code
    assert [one.opcode for one in code.instructions] == ["unknown", "ret"]


def test_names_in_metadata_have_their_roles():
    module = Module.parse(RARE)
    roles = [
        m[:2] for name in "01" for m in module.find("!", name).code.mentions if m.role not in ("metadata", "string")
    ]
    assert roles == [("global", "bare"), ("type", "0"), ("block-owner", "jumps"), ("block", "add")]
