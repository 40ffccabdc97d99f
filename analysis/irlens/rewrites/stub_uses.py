"""Points every use of a stub at the function that it stands for."""

import re
from collections.abc import Iterator

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.envs import allocated_size, read_creation
from irlens.closures.initialisers import is_pair_constant
from irlens.closures.summary import Contents
from irlens.rewrites.call_edits import with_callee, without_env
from irlens.rewrites.function_patch import FunctionPatch, local
from irlens.rewrites.patch import ModulePatch, symbol
from irlens.rewrites.refusal import Obstacle
from irlens.syntax.code import Statement
from irlens.syntax.lexer import COMMENT, NAME, canonical
from irlens.syntax.module import Edit, Place
from irlens.syntax.outline import Item
from irlens.syntax.shapes import Value

_PREFIX = re.escape(llgo.STUB_PREFIX)
# Everything up to the next stub's name, passing over strings and comments whole.
_NEXT_STUB = re.compile(rf'((?:[^"@;/]++|"[^"\r\n]*+"|{COMMENT}|@(?!"?{_PREFIX}))*+)(?:@({NAME}))?', re.ASCII)
_BARE_REMEDY = "Use the function that the stub calls, or pair the stub with a null env."


def _renamed(text: str) -> str:
    def rename(match: re.Match[str]) -> str:
        spelled = match[2]
        if spelled and spelled[0] == '"' and re.search(r"[^-\w.]", spelled[1:-1]):
            return f'{match[1]}@"{spelled[1 + len(llgo.STUB_PREFIX) :]}'
        return match[1] + (symbol(llgo.stubbed(canonical(spelled))) if spelled else "")

    return _NEXT_STUB.sub(rename, text)


def _loose_in_global(item: Item, contents: Contents) -> str:
    """A stub that an initialiser holds outside a `{stub, null}` pair, a method table or one of LLVM's own lists."""
    paired = [name for name, is_null in contents.pairs if is_null and llgo.stubbed(name)]
    stubs = [name for _, name, _ in contents.pointers if llgo.is_stub(name)]
    if len(stubs) == len(paired) or item.name.startswith("llvm."):
        return next(filter(llgo.is_raw_stub, stubs), "")
    odd = [name for name, is_null in contents.pairs if llgo.is_stub(name) and name not in paired]
    return next(
        iter(odd if llgo.METHOD_TYPE in item.text else [name for name in stubs if name not in paired] or stubs), ""
    )


class StubUses:
    def __init__(self, analysis: Analysis, number: int, patch: ModulePatch) -> None:
        self.index, self.patch = analysis.indexes[number], patch
        self.raw_pointers = self.direct_calls = 0

    def redirect(self) -> Iterator[Obstacle]:
        module = self.patch.module
        for item in module.items:
            if llgo.STUB_PREFIX not in item.text or (llgo.is_stub(item.name) and item.kind != "global"):
                continue
            if item.kind == "define":
                yield from self._in_function(item)
            elif item.kind == "global" and (name := _loose_in_global(item, self.index.globals[item.name])):
                reason = f"`{name}` is kept here outside a funcval, so nothing shows how it is called"
                yield Obstacle(Place.of_name(module, item), reason, _BARE_REMEDY)
            elif (text := _renamed(item.text)) != item.text:
                self.patch.texts[item] = text

    def _in_function(self, item: Item) -> Iterator[Obstacle]:
        summary = self.index.functions[item.name]
        if not any(
            llgo.is_stub(name) for name in [*dict(summary.facts.addresses).values(), *dict(summary.facts.direct)]
        ):
            return
        patch = self.patch.function(item)
        for one in patch.code.instructions + patch.code.records:
            for value in one.shape.values() if any(map(llgo.is_stub, one.names)) else ():
                name = one.names[value.hole] if value.kind == "global" else ""
                if llgo.is_stub(name) and not self._redirect(patch, item, one, value, name):
                    reason = f"`{name}` is used here outside a funcval that irlens can prove"
                    yield Obstacle(Place.of(self.patch.module, item, one), reason, _BARE_REMEDY)

    def _redirect(self, patch: FunctionPatch, item: Item, one: Statement, value: Value, name: str) -> bool:
        if llgo.is_raw_stub(name):
            return self._unbox(patch, one, name)
        target = symbol(llgo.stubbed(name))
        if value is one.shape.callee:
            if not one.shape.signature.could_take_env:
                return False
            self.direct_calls += 1
            patch.edit(one, with_callee(patch.code, one, target) + without_env(patch.code, one))
        else:
            patch.edit(one, [Edit(*patch.code.span(one, value), target)])
        return value is one.shape.callee or one.index < 0 or self._has_null_env(patch, item, one, value, name)

    def _has_null_env(self, patch: FunctionPatch, item: Item, one: Statement, value: Value, name: str) -> bool:
        """Whether a stub is used where a plain entry can stand instead."""
        operands, layout = one.shape.operands, self.index.layout
        for pair in one.shape.values():
            if is_pair_constant(pair, layout) and pair.parts[0] is value and pair.parts[1].kind == "null":
                return True
        if one.shape.callee and value in operands[:-1] and not llgo.is_c_name(one.callee or "."):
            return operands[operands.index(value) + 1].kind == "null"
        # Older runtimes are given their method tables at run time.
        address = patch.code.definitions.get(one.operand(1)) if one.opcode == "store" else None
        holders = [address.shape.source] if address else [operand.type for operand in operands]
        if any(type.name.endswith(llgo.METHOD_TYPE) for type in holders):
            return True
        summary = self.index.functions[item.name]
        pairs = [pair for pair in summary.facts.pairs if pair.entry == name]
        completing = [user.index for user, _ in patch.code.uses.get(one.result, ()) if user.opcode == "insertvalue"]
        here = [pair for pair in pairs if summary.origins[pair.site] in (one.index, *completing)]
        return bool(here) and all(pair.holds == "null" for pair in here)

    def _unbox(self, patch: FunctionPatch, one: Statement, name: str) -> bool:
        """`{stub, cell}` becomes `{pointer, null}`, if the cell is made for this pair alone."""
        code, layout = patch.code, self.index.layout
        cell = (
            code.definitions.get(one.operand(1)) if one.opcode == "insertvalue" and one.shape.indices == (1,) else None
        )
        if cell is None or allocated_size(cell, layout) is None or one.shape.operands[0].kind != "aggregate":
            return False
        creation = read_creation(code, layout, name, cell, one)
        if creation.strays or [slot.offset for slot in creation.slots] != [0]:
            return False
        store = creation.slots[0].access
        if code.block_of(store) is not code.block_of(one) or store.index > one.index:
            return False
        pointer = code.source(store, store.shape.operands[0])
        if llgo.is_stub(store.global_name(store.shape.operands[0])):
            return False
        made = f"insertvalue {one.shape.type} {{ ptr undef, ptr null }}, ptr {pointer}, 0"
        patch.replace(one, f"{local(one.result)} = {made}{patch.debug_suffix(one)}")
        for statement in filter(None, (store, creation.slots[0].address, cell)):
            patch.delete(statement)
        self.raw_pointers += 1
        return True
