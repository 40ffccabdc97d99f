"""What irlens reads is what LLVM reads."""

import re

import pytest
from llvmlite import binding

from irlens.program.layout import layout_of
from irlens.syntax import types
from irlens.syntax.lexer import is_numbered
from irlens.syntax.module import Module
from support.samples import BUILDS, RARE, compiled, parsed_by_llvm


def spelled(type):
    """A type as LLVM prints it once it has made every pointer opaque."""
    parts = tuple(map(spelled, type.elements))
    if type.kind == "ptr":
        return f"ptr addrspace({type.count})" if type.count else "ptr"
    text = type.text
    for part, old in sorted(zip(parts, type.elements), key=lambda pair: -len(pair[1].text)):
        text = text.replace(old.text, part)
    return text


def our_name(name):
    return "" if is_numbered(name) else name.strip('"')


def their_type(value):
    return str(value.type).partition(" = type ")[0]


def is_upgraded(callee):
    """LLVM drops or replaces these calls as it reads older IR."""
    return callee.startswith(("llvm.dbg.", "llvm.lifetime."))


def our_function(item, layout):
    code = item.code
    parameters = [(our_name(n), spelled(v.type)) for n, v in zip(code.parameters, code.header.shape.operands)]
    blocks = [
        (
            our_name(block.name),
            [
                (our_name(one.result), one.opcode, spelled(layout.type_of(one.shape)))
                for one in code.instructions[block.first : block.end]
                if not is_upgraded(one.callee)
            ],
        )
        for block in code.blocks
    ]
    return parameters, blocks


def their_function(function):
    parameters = [(one.name, their_type(one)) for one in function.arguments]
    blocks = [
        (
            block.name,
            [
                (one.name, one.opcode, their_type(one))
                for one in block.instructions
                if not (one.opcode == "call" and is_upgraded(list(one.operands)[-1].name))
            ],
        )
        for block in function.blocks
    ]
    return parameters, blocks


def assert_agreement(text):
    module, theirs = Module.parse(text), parsed_by_llvm(text)
    layout = layout_of(module)
    assert [(item, one.shape.error) for item in module.items for one in item.code.errors] == []
    ours = {item.name: item for item in module.items if item.is_function and not item.name.startswith("llvm.")}
    functions = [one for one in theirs.functions if not one.name.startswith("llvm.")]
    assert list(ours) == [one.name for one in functions]
    for function in functions:
        assert our_function(ours[function.name], layout) == their_function(function), function.name
    variables = [our_name(item.name) for item in module.of_kind("global") if item.code.header.opcode == "global"]
    assert variables == [one.name for one in theirs.global_variables]

    data = binding.create_target_data(theirs.data_layout)
    for struct in theirs.struct_types:
        if struct.name and not re.search("= type opaque$", str(struct)):
            offsets = tuple(data.get_element_offset(struct, index) for index in range(len(list(struct.elements))))
            expected = (data.get_abi_size(struct), data.get_abi_alignment(struct), offsets)
            assert layout.measure(types.named(struct.name)) == expected, struct.name


@pytest.mark.parametrize("build", BUILDS, ids=" ".join)
def test_front_end_output(build):
    assert_agreement(compiled(*build))


def test_rare_syntax():
    assert_agreement(RARE)
