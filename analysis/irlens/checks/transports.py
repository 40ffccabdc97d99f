"""Transports and ABIs that do not suit the target, or each other."""

from collections import Counter
from collections.abc import Iterator

from irlens.checks.finding import Finding, Related, Rule
from irlens.checks.indirect_calls import MISSING_NULL_TEST
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.flow import Site
from irlens.program.layout import Layout
from irlens.program.program import Symbol
from irlens.syntax.types import Type

WRONG_TRANSPORT = Rule(
    "wrong-transport",
    "error",
    """A funcval's hidden env uses an attribute that cannot carry it on this target.

    Wasm has no register for either. `nest` uses X18 on AArch64, which Apple, Android and Windows reserve, and R12 on
    ARM, which linker veneers overwrite. `swiftself` has no register on x86 or RISC-V. It is reported once a module.
    """,
)
MIXED_TRANSPORT = Rule(
    "mixed-transport",
    "error",
    """One program passes envs in more than one way.

    A funcval made for one transport and called by another gets no env. The less common transport is reported.
    """,
)
MIXED_ABI = Rule(
    "mixed-abi",
    "error",
    """Code of the stub ABI exchanges funcvals with stubless code.

    The stub side passes an env to every entry, and the stubless side does not. Rewrite every module together.
    """,
)
RULES = (WRONG_TRANSPORT, MIXED_TRANSPORT, MIXED_ABI)


def holds_funcval(type: Type, layout: Layout) -> bool:
    """Whether a type is, or directly holds, two pointers that are not an interface."""
    key = (holds_funcval, type)
    if key not in layout.memo:
        body = layout.resolve(type)
        members = body.elements if layout.size(body) and body.kind != "ptr" else ()
        found = layout.is_pair(body) or any(holds_funcval(member, layout) for member in members)
        layout.memo[key] = found and not llgo.is_interface(type)
    return bool(layout.memo[key])


def passes_funcvals(analysis: Analysis, symbol: Symbol) -> bool:
    """Whether a function's signature, or a global's type, shows a funcval."""
    index, item = analysis.indexes[symbol.module], analysis.program.item(symbol)
    if summary := index.functions.get(symbol.name):
        signature = summary.facts.signature
        return any(
            holds_funcval(one.pointee or one.type, index.layout) for one in (signature.result, *signature.parameters)
        )
    return item is not None and holds_funcval(item.code.header.shape.type, index.layout)


def _marks(analysis: Analysis, number: int) -> list[tuple[str, Site]]:
    """Swift and nested C functions use the same attributes under rules of their own, so they are left out."""
    calls = [one for one in analysis.calls.by_module[number] if one.call.signature.hidden]
    if not analysis.indexes[number].is_llgo and not any(one.call.signature.convention == "ccc" for one in calls):
        return []
    return list(analysis.stubless_marks(number))


def _exchanges(analysis: Analysis, abis: list[str]) -> Iterator[tuple[Site, Symbol]]:
    def differ(ours: int, theirs: int) -> bool:
        return {abis[ours], abis[theirs]} == {"stub", "stubless"}

    for record in analysis.calls.records:
        yield from (
            (record.site, one)
            for one in record.found
            if record.kind == "funcval"
            and any(
                differ(record.function.module, pairing.site.function.module)
                for pairing in analysis.entries[one].pairings
            )
        )
    for number, module in enumerate(analysis.program.modules):
        for name, position in module.table("@").items():
            owner = analysis.program.resolve(number, name)
            if (
                not module.items[position].is_definition
                and differ(number, owner.module)
                and passes_funcvals(analysis, owner)
            ):
                yield Site(Symbol(number, name), 0), owner


def _mixed_abis(analysis: Analysis) -> Iterator[Finding]:
    abis = [analysis.abi(number).abi if index.is_llgo else "none" for number, index in enumerate(analysis.indexes)]
    reported = set()
    for site, other in _exchanges(analysis, abis) if {"stub", "stubless"} <= set(abis) else ():
        if (sides := frozenset((site.function.module, other.module))) not in reported:
            reported.add(sides)
            ours = abis[site.function.module]
            message = f"this {ours} module exchanges funcvals with one of the other ABI, so their arguments shift"
            yield MIXED_ABI.at(analysis.place(site), message, Related(analysis.program.place(other), "the other side"))


def _forgotten_calls(analysis: Analysis, number: int, marks: list[tuple[str, Site]]) -> Iterator[Finding]:
    """Calls in the stub ABI's manner, in front-end output that has no stubs and makes stubless calls."""
    index = analysis.indexes[number]
    if not marks or not index.is_llgo or analysis.calls.is_optimised(number) or any(map(llgo.is_stub, index.facts)):
        return
    transport, example = marks[-1]
    for record in analysis.calls.by_module[number]:
        is_safe = record.complete and all(analysis.entries[target].takes_env for target in record.found)
        if record.transport == "stub" and record.call.form == "paired" and not record.doubt and not is_safe:
            rule = MISSING_NULL_TEST if transport == "explicit" else MIXED_ABI
            message = "this call always passes the env as an argument, which shifts those of a stubless entry"
            other = Related(analysis.place(example), f"the rest of the module uses `{transport}`")
            yield rule.at(analysis.place(record.site), message, other)


def check(analysis: Analysis) -> Iterator[Finding]:
    marks = [_marks(analysis, number) for number in range(len(analysis.indexes))]
    every = [mark for own in marks for mark in own]
    usual = Counter(transport for transport, _ in every).most_common(1)
    for own in marks:
        # A call comes after the entries, so that the report is on a call where there is one.
        for transport, site in dict(own).items():
            if objection := analysis.program.target.objection(transport):
                message = f"{objection}; this target's transport is `{analysis.program.target.transport}`"
                yield WRONG_TRANSPORT.at(analysis.place(site), message)
            elif transport != usual[0][0] and not analysis.program.target.objection(usual[0][0]):
                other = Related(analysis.place(dict(every)[usual[0][0]]), f"`{usual[0][0]}` is used here")
                message = f"this uses `{transport}` but the rest uses `{usual[0][0]}`, so envs get lost"
                yield MIXED_TRANSPORT.at(analysis.place(site), message, other)
    for number, own in enumerate(marks):
        yield from _forgotten_calls(analysis, number, own)
    if len(analysis.indexes) > 1:
        yield from _mixed_abis(analysis)
