"""Reads method tables out of LLGo's type descriptors."""

from irlens.closures import llgo
from irlens.program.program import Program, Symbol
from irlens.syntax import lexer


def _names(program: Program, symbol: Symbol) -> list[str]:
    item = program.item(symbol)
    skeleton, names = lexer.split(item.consult() if item and item.kind == "global" else "")
    if not any(sigil in skeleton for sigil in lexer.COMMENT_SIGILS):
        return names
    sigils = (character for character in skeleton if character in lexer.SIGILS)
    return [name for name, sigil in zip(names, sigils) if sigil not in lexer.COMMENT_SIGILS]


def _text(program: Program, module: int, name: str) -> str:
    return next((one for one in _names(program, program.resolve(module, name)) if one.endswith('"')), "")


def methods_of(program: Program, type: Symbol) -> dict[str, Symbol]:
    """The entry that an itab holds for each of a type's methods, by the method's name."""
    records = llgo.method_records(_names(program, type), llgo.METHOD_TYPE, 3)
    return {
        _text(program, type.module, record[0]): program.resolve(type.module, record[2])
        for record in records
        if len(record) == 3
    }


def wanted_by(program: Program, interface: Symbol) -> list[str]:
    """The names of an interface's methods, in the order of its itabs."""
    for name in _names(program, interface):
        if name.endswith("$imethods"):
            listed = program.resolve(interface.module, name)
            records = llgo.method_records(_names(program, listed), llgo.INTERFACE_METHOD_TYPE, 1)
            return [_text(program, listed.module, record[0]) for record in records]
    return []


def boxes_receiver(program: Program, type: Symbol) -> bool:
    """Whether the type's methods get the address of the interface's data word, and not the word itself."""
    item = program.item(type)
    if item is None or type.name.startswith("*"):
        return False
    numbers = llgo.DESCRIPTOR_NUMBER.findall(item.consult())
    kind = int(numbers[llgo.KIND_FIELD]) if len(numbers) > llgo.KIND_FIELD else 0
    return bool(kind & llgo.DIRECT_FLAG) and kind & llgo.KIND_MASK not in llgo.POINTER_KINDS
