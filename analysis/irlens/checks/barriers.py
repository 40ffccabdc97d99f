"""Funcval calls that the optimiser can bind to an entry of another type."""

from collections.abc import Iterator
from itertools import islice

from irlens.checks.finding import Finding, Fix, Related, Rule
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.describe import unit_of
from irlens.closures.flow import Site
from irlens.closures.idioms import barrier_text
from irlens.editing.numbering import owners
from irlens.program.program import Symbol
from irlens.syntax.lexer import spell, split
from irlens.syntax.module import Place

MISSING_BARRIER = Rule(
    "missing-barrier",
    "error",
    """A call with a hidden env does not pass its code pointer through the identity barrier.

    Once the optimiser sees that the target is a plain entry, it binds the env to that entry's first parameter. It is
    an error when such a target is known, and a warning when LLGo code has targets that are not known. The quick fix
    adds `call ptr asm "", "=r,0"(ptr %code)`, which emits no instruction.
    """,
)
BINDABLE_EDGE = Rule(
    "bindable-null-edge",
    "warning",
    """On wasm, the optimiser can make the untaken edge of an explicit call direct, with the wrong type.

    It learns the code pointer, but not that the env is non-null, so a direct call without the env survives, and the
    module can fail validation. The quick fix puts a barrier on that edge.
    """,
)
RULES = (MISSING_BARRIER, BINDABLE_EDGE)


def _shield(analysis: Analysis, record: Record) -> Fix | None:
    place, unit = analysis.place(record.site), unit_of(analysis, record)
    code, call = place.item.code, unit.call
    taken = owners(code)
    names = (
        name for number in range(len(taken) + 2) if (name := f"{llgo.BARRIER_NAME}.{call.index}.{number}") not in taken
    )
    changes: list[tuple[Place, str]] = []
    for edge, name in zip(filter(None, (unit.call, unit.plain_edge)), names):
        if edge.shape.callee is None or "*" in "".join(value.type.text for value in edge.shape.operands):
            return None
        start = code.span(edge).start
        barrier = barrier_text(name, code.source(edge, edge.shape.callee))
        changes.append((place._replace(start=start, end=start), barrier + place.module.newline + "  "))
        changes.append((Place(place.module, place.item, *code.span(edge, edge.shape.callee)), "%" + spell(name)))
    return Fix("Add the identity barrier", tuple(changes))


def _may_seem_null(analysis: Analysis, target: Symbol) -> Site | None:
    """An env of the target that LLVM cannot prove non-null. A store through it is proof, unless null is valid."""
    for site, pair in analysis.entries[target].pairings:
        if pair.holds == "heap" and "nonnull" not in analysis.statement(Site(site.function, pair.env)).shape.flags:
            maker = analysis.program.place(site.function)
            flags = maker.item.code.header.shape.flags
            groups = [split(group.text)[0] for flag in flags if (group := maker.module.find("#", flag[1:]))]
            if not pair.fields or any("null_pointer_is_valid" in text for text in (*flags, *groups)):
                return Site(site.function, pair.env)
    return None


def check(analysis: Analysis) -> Iterator[Finding]:
    for record in analysis.calls.records:
        signature, is_llgo = record.call.signature, analysis.indexes[record.function.module].is_llgo
        if record.call.shielded or record.kind != "funcval":
            continue
        if signature.hidden and (is_llgo or signature.env_index < len(signature.parameters) - 1):
            plain = [target for target in record.fitting if not analysis.entries[target].takes_env]
            if plain or (is_llgo and not record.complete):
                whose = f"`{llgo.without_import_paths(plain[0].name)}`" if plain else "a plain entry"
                yield MISSING_BARRIER.at(
                    analysis.place(record.site),
                    f"with no barrier, the optimiser may make this a direct call of {whose} "
                    "and pass the env as its first argument",
                    *[Related(analysis.program.place(target), "a plain entry that it reaches") for target in plain[:1]],
                    fix=_shield(analysis, record),
                    severity="error" if plain else "warning",
                )
        elif record.transport == "explicit" and analysis.program.target.architecture == "wasm":
            envs = filter(None, (_may_seem_null(analysis, target) for target in record.fitting))
            for env in islice(envs, 1):
                message = "the optimiser can make the null-env edge a direct call of the wrong type, invalid in wasm"
                related = Related(analysis.place(env), "LLVM cannot prove that this env is not null")
                yield BINDABLE_EDGE.at(analysis.place(record.site), message, related, fix=_shield(analysis, record))
