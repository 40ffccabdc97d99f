"""Direct calls against the functions that they name. This needs no flow, so it runs on every keystroke."""

from collections.abc import Iterator

from irlens.checks.call_fixes import fix_for
from irlens.checks.finding import Finding
from irlens.checks.mismatch import mismatch
from irlens.closures import llgo
from irlens.closures.idioms import null_guard
from irlens.closures.index import summary_of
from irlens.program.abi import Difference, Side, differences
from irlens.program.cfg import predecessors
from irlens.program.layout import layout_of
from irlens.program.program import Program
from irlens.syntax.code import Code, Statement
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item
from irlens.syntax.types import Parameter, Signature, make_signature

_PLACING = frozenset(("sret", "byval", "inreg", "nest", "swiftself"))


def _side(module: Module, name: str) -> tuple[Item, Side] | None:
    item = module.find("@", name)
    facts = summary_of(item, module).facts if item and item.is_function else None
    return (item, Side(facts.signature, layout_of(module))) if item and facts and not facts.malformed else None


def _as_compiled(call: Signature, declared: Signature) -> Signature:
    """A direct call of the declared type gets the attributes of the declaration too."""
    ours, theirs = (call.result, *call.parameters), (declared.result, *declared.parameters)
    if [one.type for one in ours[: call.fixed + 1]] != [one.type for one in theirs]:
        return call
    merged = [
        Parameter(own.type, tuple(sorted({*own.attributes, *other.attributes})), own.pointee or other.pointee)
        if not own.attributes
        else own
        for own, other in zip(ours, theirs)
    ]
    return make_signature(merged[0], (*merged[1:], *ours[len(theirs) :]), call.fixed, call.variadic, call.convention)


def _borrowed(call: Signature, compiled: Signature) -> Iterator[Difference]:
    for position, (own, effective) in enumerate(zip(call.parameters, compiled.parameters)):
        for attribute in sorted(_PLACING.intersection(effective.attributes).difference(own.attributes)):
            what = f"argument {position + 1} is `{attribute}` on the callee only"
            effect = "LLVM leaves this undefined, and passes it in the wrong place if the call becomes indirect"
            yield Difference("attribute", "warning", what, effect, position)


def _untaken_edge(code: Code, call: Statement) -> str:
    """Whether a call is the env-less edge of an explicit call that was made direct: 'dead', 'live' or ''."""
    guard = null_guard(code, code.block_of(call), predecessors(code))
    if guard is None or guard.when_null != code.block_of(call).name:
        return ""
    other = code.block_named[guard.when_set]
    for edge in code.instructions[other.first : other.end]:
        if edge.callee == call.callee and edge.operand(edge.shape.signature.env_index) == guard.tested:
            env = code.definitions.get(guard.tested)
            return "dead" if env and (env.opcode == "alloca" or "nonnull" in env.shape.flags) else "live"
    return ""


def _at_calls(program: Program, module: Module, item: Item, name: str, called: Signature) -> Iterator[Finding]:
    number = program.number_of(module)
    owner = program.modules[program.resolve(number, name).module]
    local, remote = _side(module, name), _side(owner, name)
    if local is None:
        return
    compiled = Side(_as_compiled(called, local[1].signature), local[1].layout)
    found = differences(compiled, local[1], program.target) + list(_borrowed(called, compiled.signature))
    callee, side = Place.of_name(module, local[0]), local[1]
    # A declaration with no prototype, as in old C, says nothing that a call could break.
    unprototyped = local[0].kind == "declare" and side.signature.variadic and not side.signature.fixed
    if unprototyped or all(one.severity == "information" for one in found):
        found = [] if unprototyped else found
        if remote and owner is not module and remote[0].kind == "define":
            distant = differences(compiled, remote[1], program.target)
            if distant and (not found or distant[0].severity != "information"):
                found, callee, side = distant, Place.of_name(owner, remote[0]), remote[1]
    found.sort(key=lambda one: one.severity == "information")
    code, subject = item.code if found else None, f"call of `{llgo.without_import_paths(name)}`"
    for call in code.instructions if code else ():
        if code and call.shape.signature is called and call.callee == name:
            difference, edge = found[0], _untaken_edge(code, call) if found[0].kind == "signature" else ""
            if edge == "live" and program.target.architecture == "wasm":
                difference = difference._replace(effect="this edge is never taken, but it fails wasm validation")
            elif edge:
                continue
            position = difference.position
            place = Place.of(module, item, call, call.shape.operands[position] if position >= 0 else None)
            fix = fix_for(place, call, side.signature, found) if callee.module is module else None
            yield mismatch(place, subject, difference, callee, side, fix)


def check(program: Program, module: Module, items: list[Item]) -> Iterator[Finding]:
    """The calls in some of a module's functions."""
    agreeing: set[tuple[str, Signature]] = set()
    alone = len(program.modules) == 1
    for item in items:
        for call in summary_of(item, module).facts.direct if item.kind == "define" else ():
            if call not in agreeing:
                name, signature = call
                callee = module.find("@", name)
                plain = not callee or not callee.is_function or name.startswith("llvm.")
                same = callee and not plain and summary_of(callee, module).facts.signature is signature
                if plain or (same and callee and (alone or callee.kind == "define")):
                    agreeing.add(call)
                else:
                    yield from _at_calls(program, module, item, name, signature)
