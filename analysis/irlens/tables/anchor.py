"""Writes the module whose only job is to be the first to take each mapped function's address.

wasm-ld hands out slots as it meets addresses: object by object, and code before data. So the addresses are taken
in a function, which stays the first one even when link-time optimisation merges the modules.
"""

import re
from collections.abc import Mapping

from irlens.closures.idioms import barrier_text
from irlens.program.layout import Layout, layout_of
from irlens.program.program import Program, Symbol
from irlens.syntax import types
from irlens.syntax.lexer import COMMENT, spell
from irlens.syntax.types import Parameter, Signature, Type, make_signature
from irlens.tables.slots import Table

FILE_NAME = "wasm-table.ll"
# These decide what an undefined function is imported as, and how its arguments are passed.
_KEPT_ATTRIBUTES = re.compile(r'"(?:wasm-import-module|wasm-import-name|target-cpu|target-features)"\s*=\s*"[^"]*"')
_GROUP = re.compile(r"#(\d+)")
_COMMENT = re.compile(rf'("[^"]*")|{COMMENT}')


def _literal(type: Type, layout: Layout) -> Type:
    """The same type, without the names that only its own module defines."""
    type = layout.resolve(type)
    if type.kind == "ptr":
        return type if not type.elements else types.PTR
    if type.kind == "struct":
        return types.struct(tuple([_literal(one, layout) for one in type.elements]), bool(type.count))
    return types.array(type.count, _literal(type.elements[0], layout)) if type.kind == "array" else type


def _signature(program: Program, function: Symbol) -> Signature:
    module, item = program.place(function)[:2]
    layout, stated = layout_of(module), item.code.header.shape.signature
    result, *parameters = [
        Parameter(_literal(one.type, layout), one.attributes, one.pointee and _literal(one.pointee, layout))
        for one in (stated.result, *stated.parameters)
    ]
    return make_signature(result, tuple(parameters), stated.fixed, stated.variadic, stated.convention)


def _attributes(program: Program, function: Symbol) -> str:
    module, item = program.place(function)[:2]
    header = _COMMENT.sub(r"\1", item.code.source(item.code.header))
    groups = filter(None, (module.find("#", number) for number in _GROUP.findall(header)))
    text = " ".join([header, *[_COMMENT.sub(r"\1", group.text) for group in groups]])
    return "".join(" " + " ".join(found.split()) for found in dict.fromkeys(_KEPT_ATTRIBUTES.findall(text)))


def _forwarder(name: str, callee: str, signature: Signature, attributes: str) -> str:
    # On wasm the variadic arguments are one more pointer. The barrier hides that the call's type then differs.
    parameters = [*signature.parameters, *[Parameter(types.PTR)] * signature.variadic]
    listed = ", ".join(f"{parameter} %p{at}" for at, parameter in enumerate(parameters))
    returns = make_signature(signature.result, (), 0, False, signature.convention).spelled("").removesuffix("()")
    lines = [barrier_text("code", callee)] * signature.variadic
    call = f"call {returns}{'%code' if signature.variadic else callee}({listed})"
    is_void = signature.result.type is types.VOID
    lines += [call, "ret void"] if is_void else [f"%result = {call}", f"ret {signature.result.type} %result"]
    own = "".join(" " + one for one in _KEPT_ATTRIBUTES.findall(attributes) if one.startswith('"target-'))
    return f"define internal {returns}{name}({listed}){own} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def anchor_module(program: Program, table: Table, link_names: Mapping[Symbol, str]) -> str:
    """`link_names` has the name by which another module can reach each mapped function."""
    declarations, forwarders, stores = {}, [], []
    for slot in table.slots:
        assert slot.function
        name = callee = "@" + spell(link_names[slot.function])
        signature, attributes = _signature(program, slot.function), _attributes(program, slot.function)
        declarations[callee] = f"declare {signature.spelled(callee)}{attributes}\n"
        if table.is_duplicate(slot):
            name = f"@irlens.wasm_table.duplicate.{slot.number}"
            forwarders.append(_forwarder(name, callee, signature, attributes))
        stores.append(f"  store volatile ptr {name}, ptr %sink ; slot {slot.number}\n")
    first = program.modules[table.slots[0].module]
    settings = {"datalayout": first.setting("datalayout"), "triple": program.target.triple}
    return "\n".join(
        [
            "; Made by `irlens table`. Compile it without -flto, and link it before every other object.\n"
            + "".join(f'target {kind} = "{value}"\n' for kind, value in settings.items() if value),
            '@llvm.used = appending global [1 x ptr] [ptr @irlens.wasm_table], section "llvm.metadata"\n',
            f"define hidden void @irlens.wasm_table(ptr %sink) noinline optnone {{\n{''.join(stores)}  ret void\n}}\n",
            *forwarders,
            "".join(declarations.values()),
        ]
    )
