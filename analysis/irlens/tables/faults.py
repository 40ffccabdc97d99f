"""What is wrong with a table map."""

from collections.abc import Iterator
from typing import NamedTuple

from irlens.program.layout import layout_of
from irlens.program.program import Program
from irlens.syntax.module import Module, Place
from irlens.tables.slots import MAP_NAME, Element, elements_of, may_be_wasm


class Fault(NamedTuple):
    place: Place
    reason: str
    remedy: str


def _element_fault(program: Program, module: Module, element: Element) -> Fault | None:
    if element.value.kind in ("null", "zero", "undef"):
        return Fault(
            element.place, "a table map cannot hold a null or undefined element", "List a function that traps."
        )
    if not element.name:
        return Fault(element.place, "a table map holds only functions, and this is an expression", "Name a function.")
    item = program.item(program.resolve(program.number_of(module), element.name))
    if item and not item.is_function:
        reason = f"a table map holds only functions, and `{element.name}` is a variable or an alias"
        return Fault(element.place, reason, "Name a function.")
    if item and item.linkage == "extern_weak":
        reason = f"`{element.name}` is `extern_weak`, so it may be null and get no slot"
        return Fault(element.place, reason, "Define it, or declare it without `extern_weak`.")
    return None


def faults_of(program: Program, module: Module) -> Iterator[Fault]:
    item = module.find("@", MAP_NAME)
    if item is None or item.code.errors:
        return
    name, shape = Place.of_name(module, item), item.code.header.shape
    if not may_be_wasm(program):
        yield Fault(
            name, f"only wasm has a function table, and the target is {program.target.triple}", "Remove the map."
        )
    if item.linkage != "appending":
        yield Fault(name, "a table map must have `appending` linkage", "Write `appending global`.")
    type = layout_of(module).resolve(shape.type)
    if shape.opcode != "global" or type.kind != "array" or type.elements[0].kind != "ptr" or type.elements[0].count:
        yield Fault(name, f"a table map is an array of pointers, not `{shape.type}`", "Give it the type `[N x ptr]`.")
    elif shape.operands and shape.operands[0].kind != "aggregate" and type.count:
        yield Fault(name, "a table map cannot hold null or undefined elements", "List its functions.")
    else:
        yield from filter(None, (_element_fault(program, module, element) for element in elements_of(module)))
