"""Declares a function that is called but missing, with the signature of the call."""

from irlens.syntax.code import Statement
from irlens.syntax.lexer import is_numbered, spell
from irlens.syntax.module import Edit, Module
from irlens.syntax.outline import Item


def calls_missing_function(module: Module, call: Statement) -> bool:
    """A cast callee may have any type, and a numbered one has a fixed place in the module, so neither counts."""
    named = call.shape.callee is not None and call.shape.callee.kind == "global" and not is_numbered(call.callee)
    return named and bool(call.callee) and module.find("@", call.callee) is None


def declare_callee(module: Module, caller: Item, call: Statement) -> Edit:
    """The declaration goes after the caller."""
    declaration = "declare " + call.shape.signature.spelled("@" + spell(call.callee))
    end = module.starts[module.index_of(caller)] + caller.content.end
    return Edit(end, end, module.newline * 2 + declaration)
