"""Direct calls against the functions that they name. This needs no flow, so it runs on every keystroke."""

from collections.abc import Iterator
from typing import NamedTuple

from irlens.checks.call_fixes import fix_for
from irlens.checks.effective import differences_in_effect, effective_call, is_forwarder
from irlens.checks.finding import Finding
from irlens.checks.mismatch import mismatch
from irlens.closures import llgo
from irlens.closures.idioms import null_guard, tests_a_new_env
from irlens.closures.index import digest_of, summary_of
from irlens.closures.summary import Contents
from irlens.program.abi import Difference, Side, differences
from irlens.program.cfg import predecessors
from irlens.program.layout import layout_of
from irlens.program.program import Program
from irlens.program.targets import Target
from irlens.syntax import lexer
from irlens.syntax.code import Code, Statement
from irlens.syntax.keywords import MERGEABLE_LINKAGES
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item
from irlens.syntax.types import VOID, Parameter, Signature, make_signature

_PLACING = frozenset(("sret", "byval", "inreg", "nest", "swiftself"))
_NOT_CODE = Difference("signature", "error", "it is defined as a variable", "the call runs data as code")


def _aliasee(module: Module, item: Item) -> Item | None:
    """The function that an alias names, unless the linker may put another in its place."""
    contents = digest_of(item, layout_of(module))
    if not isinstance(contents, Contents) or not contents.alias or item.linkage in MERGEABLE_LINKAGES:
        return None
    return next((module.find("@", name) for _, name, offset in contents.pointers if not offset), None)


def _side(module: Module, name: str) -> tuple[Item, Side] | None:
    item = module.find("@", name)
    item = _aliasee(module, item) if item and item.kind == "global" else item
    facts = summary_of(item, module).facts if item and item.is_function else None
    return (item, Side(facts.signature, layout_of(module))) if item and facts and not facts.malformed else None


def _as_compiled(call: Signature, declared: Signature) -> Signature:
    """A direct call of the declared type gets the attributes of the declaration too."""
    if call is declared:
        return call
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


def _untaken_edge(code: Code, call: Statement, callee: Signature) -> str:
    """Whether a call is the env-less edge of an explicit call that was made direct: 'dead', 'live' or ''."""
    guard = null_guard(code, code.block_of(call), predecessors(code))
    if guard is None or guard.when_null != code.block_of(call).name:
        return ""
    other, env = code.block_named[guard.when_set], code.definitions.get(guard.tested)
    has_other_edge = any(
        edge.callee == call.callee and edge.operand(edge.shape.signature.env_index) == guard.tested
        for edge in code.instructions[other.first : other.end]
    )
    # The other edge may have been inlined.
    is_new_env = tests_a_new_env(code, guard) and len(call.shape.operands) == callee.fixed - 1
    if not (has_other_edge or is_new_env):
        return ""
    return "dead" if env and (env.opcode == "alloca" or "nonnull" in env.shape.flags) else "live"


class _Verdict(NamedTuple):
    """How calls of one type differ from their callee, most serious first."""

    found: list[Difference]
    callee: Place
    side: Side


def _is_a_placeholder(declared: Signature, target: Target) -> bool:
    """Whether a declaration says nothing that a call could break. Wasm imports a function by its declared type."""
    is_blank = declared.result.type is VOID and target.architecture != "wasm"
    return not declared.fixed and (declared.variadic or is_blank)


def _variable(module: Module, name: str) -> Item | None:
    """A definition that cannot be code: data is only run from a section of its own, or as constant bytes."""
    item = module.find("@", name)
    if item is None or item.kind != "global" or not item.is_definition or "section" in lexer.split(item.consult())[0]:
        return None
    contents = digest_of(item, layout_of(module))
    if not isinstance(contents, Contents) or contents.alias or contents.resolved:
        return None
    return item if contents.pointers or not contents.constant else None


def _against_definition(call: Side, callee: Item, side: Side, target: Target) -> list[Difference]:
    if not differences(call, side, target) or is_forwarder(callee):
        return []
    found = differences_in_effect(call, callee, side, target)
    # C lets `main` leave out the parameters that it is given.
    return [one for one in found if callee.name != "main" or one.severity != "warning"]


def _verdict(program: Program, number: int, name: str, called: Signature) -> _Verdict | None:
    module, owner = program.modules[number], program.modules[program.resolve(number, name).module]
    local = None if name.startswith("llvm.") else _side(module, name)
    if local is None or (owner is module and local[1].signature is called):
        return None
    (callee, side), home = local, module
    compiled = Side(_as_compiled(called, side.signature), side.layout)
    found = differences(compiled, side, program.target)
    if found and found[0].severity == "error":
        found = differences_in_effect(compiled, callee, side, program.target)
    if compiled.signature is not called:
        found += _borrowed(called, compiled.signature)
    if callee.kind == "declare" and _is_a_placeholder(side.signature, program.target):
        found = []
    remote = _side(owner, name) if owner is not module else None
    # The linker replaces a weak default, so only the other definition counts.
    if found and (is_forwarder(callee) or (remote and callee.kind == "define" and callee.linkage == "weak")):
        found = []
    if variable := _variable(owner, name) if remote is None and owner is not module else None:
        return _Verdict([_NOT_CODE], Place.of_name(owner, variable), side)
    if remote and remote[0].kind == "define" and all(one.severity == "information" for one in found):
        distant = _against_definition(compiled, *remote, program.target)
        if distant and (not found or distant[0].severity != "information"):
            found, (callee, side), home = distant, remote, owner
    found.sort(key=lambda one: one.severity == "information")
    return _Verdict(found, Place.of_name(home, callee), side) if found else None


def _differs_in_padding(program: Program, at: Place, call: Statement, verdict: _Verdict) -> bool:
    written = Side(call.shape.signature, layout_of(at.module))
    meant = effective_call(at.item.code, call, written, verdict.side, program.target)
    if meant == written:
        return False
    owner = program.modules[program.resolve(program.number_of(at.module), call.callee).module]
    # A call that is wrong for its declaration has not been compared with the definition.
    if verdict.callee.module is not owner:
        return False
    left = _against_definition(meant, verdict.callee.item, verdict.side, program.target)
    return all(one.severity == "information" for one in left)


def _at_calls(program: Program, at: Place, name: str, called: Signature, verdict: _Verdict) -> Iterator[Finding]:
    (found, callee, side), code = verdict, at.item.code
    for call in code.instructions:
        if call.shape.signature is called and call.callee == name:
            if _differs_in_padding(program, at, call, verdict):
                continue
            difference = found[0]
            edge = _untaken_edge(code, call, side.signature) if difference.kind == "signature" else ""
            if edge == "live" and program.target.architecture == "wasm":
                difference = difference._replace(effect="this edge is never taken, but it fails wasm validation")
            elif edge:
                continue
            position = difference.position
            place = Place.of(at.module, at.item, call, call.shape.operands[position] if position >= 0 else None)
            fix = fix_for(place, call, side.signature, found) if callee.module is at.module else None
            yield mismatch(place, f"call of `{llgo.without_import_paths(name)}`", difference, callee, side, fix)


def check(program: Program, module: Module, items: list[Item]) -> Iterator[Finding]:
    """The calls in some of a module's functions."""
    verdicts: dict[tuple[str, Signature], _Verdict | None] = {}
    number = program.number_of(module)
    for item in items:
        for call in summary_of(item, module).facts.direct if item.kind == "define" else ():
            if call not in verdicts:
                verdicts[call] = _verdict(program, number, *call)
            if verdict := verdicts[call]:
                yield from _at_calls(program, Place.of_name(module, item), *call, verdict)
