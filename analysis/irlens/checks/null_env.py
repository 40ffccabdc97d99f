"""Entries that need an env and get a null one."""

from collections.abc import Iterator

from irlens.checks.env_use import always_reads, needs_its_env
from irlens.checks.finding import Finding, Related, Rule
from irlens.checks.guards import is_chosen_by_a_flag, is_left_of_a_null_edge
from irlens.checks.made import Made, closures_made, first_word_position, passes_both_words
from irlens.checks.proof import route_to, surely_reaches
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.entries import Entry
from irlens.closures.flow import Site
from irlens.closures.solver import OPEN, Location

NULL_ENV = Rule(
    "null-env",
    "error",
    """An entry that reads its env is paired with, or called with, a null one.

    The env is null exactly when the code takes none. An entry that tests its env before reading it is not reported,
    nor is a pair whose env is set later.
    """,
)
RULES = (NULL_ENV,)


def _finding(analysis: Analysis, site: Site, entry: Entry) -> Finding:
    name = llgo.without_import_paths(entry.symbol.name)
    related = Related(analysis.program.place(entry.symbol), f"`{name}` is `{entry.physical}`")
    return NULL_ENV.at(analysis.place(site), f"`{name}` needs an env but gets a null one, so it crashes", related)


def _may_be_set_later(analysis: Analysis, record: Record, entry: Entry) -> bool:
    """Whether the pair passes through memory in which something may write the env word alone."""
    word = analysis.indexes[record.function.module].layout.word
    fields = [step for step in route_to(analysis, record, entry.symbol) if isinstance(step, Location)]
    is_written = any((one.offset + word, one.stride) in one.object.written for one in fields)
    if not entry.takes_env and not analysis.indexes[entry.symbol.module].is_llgo:
        return is_written or any(one.object.escaped and not one.object.constant for one in fields)
    # The funcvals that share the memory account for what is written there.
    return is_written and not any(one.pair.env for target in record.found for one in analysis.entries[target].pairings)


def _tests_a_pointer(analysis: Analysis, record: Record) -> bool:
    tests = (one for one in analysis.place(record.site).item.code.instructions if one.opcode == "icmp")
    return any(value.kind == "null" for one in tests for value in one.shape.operands)


def _is_called_with_it(analysis: Analysis, made: Made, record: Record) -> bool:
    entry = made.entry
    if not passes_both_words(record) or not analysis.flow.fits(record.call, record.function.module, entry.symbol):
        return False
    if made.position is None or bool(record.call.signature.hidden) != bool(entry.physical.hidden):
        return False
    envs = analysis.flow.held_at(Site(record.function, record.call.env))
    if made.pair.loose and len(record.found) == 1 and any(one.object.key != OPEN for one in envs):
        return False
    if record.kind != "funcval" and (_tests_a_pointer(analysis, record) or is_chosen_by_a_flag(analysis, record)):
        return False
    return surely_reaches(analysis, record, entry.symbol)


def _is_a_fault(analysis: Analysis, made: Made) -> bool:
    entry, records = made.entry, analysis.calls.reaching(made.entry.symbol)
    module, is_plain_funcval = made.site.function.module, entry.takes_env and not made.pair.loose
    if not entry.physical.could_take_env or llgo.stubbed(made.pair.entry):
        return False
    # Go code cannot set one word of a funcval, and the stub ABI never pairs a plain function itself.
    is_go_value = made.site.node and not made.pair.loose and analysis.indexes[module].is_llgo
    if is_go_value and (entry.takes_env or (llgo.is_literal(entry.symbol.name) and analysis.abi(module).abi == "stub")):
        return needs_its_env(analysis, entry)
    calls = [] if is_plain_funcval else [one for one in records if _is_called_with_it(analysis, made, one)]
    if not (is_plain_funcval or calls) or any(_may_be_set_later(analysis, one, entry) for one in records):
        return False
    # An explicit call leaves a null env out, which shifts the arguments whether or not the env is read.
    return any(one.transport == "explicit" for one in calls) or needs_its_env(analysis, entry)


def _lacks_its_context(analysis: Analysis, made: Made) -> bool:
    """The same fault in a pair that has its env first."""
    target = made.entry.symbol
    if made.position is None or not always_reads(analysis, target, made.position):
        return False
    return any(
        first_word_position(analysis, record) == made.position
        and len(record.found) == 1
        and not analysis.flow.held_at(Site(record.function, _argument(analysis, record, made.position)))
        and surely_reaches(analysis, record, target)
        for record in analysis.calls.reaching(target)
    )


def _argument(analysis: Analysis, record: Record, position: int) -> int:
    call, layout = record.call, analysis.indexes[record.function.module].layout
    if call.signature.hidden:
        return call.env
    start = sum(len(layout.words(one.type)) for one in call.signature.parameters[:position])
    return next(iter(call.arguments[start:]), 0)


def _null_pairs(analysis: Analysis) -> Iterator[Finding]:
    # Hundreds of type descriptors may hold the same pair.
    verdicts: dict[object, bool] = {}
    for made in closures_made(analysis):
        if made.pair.holds != "null":
            continue
        kind = made.entry.symbol, made.pair, made.site.node and made.site
        if kind not in verdicts:
            verdicts[kind] = (_is_a_fault if made.pair.code_first else _lacks_its_context)(analysis, made)
        if verdicts[kind]:
            yield _finding(analysis, made.site, made.entry)


def _is_exact(analysis: Analysis, record: Record) -> bool:
    module = record.function.module
    return record.complete and analysis.indexes[module].is_llgo and not analysis.calls.is_optimised(module)


def _null_arguments(analysis: Analysis) -> Iterator[Finding]:
    for function, (_, facts) in analysis.flow.instances.items():
        for call in [call for call in facts.calls if call.null_env]:
            site = Site(function, call.site)
            records = [] if call.callee else [one for one in analysis.records_in(function) if one.site == site]
            targets = [
                target
                for record in records
                for target in record.fitting
                if record.kind == "funcval"
                and (_is_exact(analysis, record) or surely_reaches(analysis, record, target))
            ]
            for target in targets or [analysis.program.resolve(function.module, call.callee)]:
                entry = analysis.entries.get(target)
                same_place = entry and entry.takes_env and entry.physical.env_index == call.signature.env_index
                if entry and same_place and target in analysis.flow.instances and needs_its_env(analysis, entry):
                    if not is_left_of_a_null_edge(analysis, site):
                        yield _finding(analysis, site, entry)
                    break


def check(analysis: Analysis) -> Iterator[Finding]:
    yield from _null_pairs(analysis)
    yield from _null_arguments(analysis)
