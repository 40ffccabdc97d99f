"""Hovers on dynamic calls, entries, funcvals and captured variables."""

from collections.abc import Iterator

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.captures import Reason, Variable
from irlens.closures.describe import CAVEATS, call_line, counted, route_of, travel, variable_label
from irlens.closures.entries import Entry
from irlens.program.program import Symbol
from irlens.rewrites import by_value, constants, direct_calls
from irlens.syntax.module import Place
from irlens_server import markdown as md
from irlens_server.env_fields import env_fields
from irlens_server.features.closures.subject import Subject, subject_at
from irlens_server.positions import Positions
from irlens_server.server import Cursor, Server

_MOST_LISTED, _MOST_ROUTES = 8, 4
_TITLES = {
    "closure": "closure",
    "bound": "bound method",
    "stub": "stub",
    "runtime": "runtime entry",
    "plain": "plain entry",
}


def _short(text: object) -> str:
    return md.code(llgo.without_import_paths(str(text)))


class _Writer:
    def __init__(self, analysis: Analysis, positions: Positions) -> None:
        self.analysis, self.positions = analysis, positions

    def function(self, symbol: Symbol) -> str:
        return md.link(_short(symbol.name), self.positions, self.analysis.program.place(symbol))

    def line(self, place: Place) -> str:
        return md.link(f"line {place.line}", self.positions, place)

    def reason(self, reason: Reason) -> str:
        pieces = reason.text.format(*["\0"] * len(reason.places)).split("\0")
        return "".join(md.plain(piece) + link for piece, link in zip(pieces, [*map(self.line, reason.places), ""]))

    def target(self, target: Symbol) -> str:
        real = self.analysis.calls.through_stubs(target)
        return ", ".join(map(self.function, real)) + " through a stub" * (real != [target])

    def call(self, record: Record) -> Iterator[str]:
        analysis = self.analysis
        title = {"funcval": "funcval call", "interface": "interface call", "pointer": "raw pointer call"}[record.kind]
        yield f"**{title}** · {_short(record.semantic)}"
        key = "; result, callee, argument count, arguments"
        yield md.block(f"{llgo.without_import_paths(call_line(analysis, record))}  {key}")
        if record.transport:
            usual = analysis.program.target.transport if record.transport == "stub" else ""
            later = f". After the stubless rewrite, {travel(usual, analysis.program.target)}." if usual else ""
            yield md.plain(travel(record.transport, analysis.program.target) + later)
        if record.doubt:
            yield md.plain(f"Not proven: {record.doubt}.")
        guesses = analysis.calls.guesses(record)
        state = "provisional" if analysis.stale else "complete" if record.complete else "incomplete"
        yield f"**{counted(len(record.targets), 'target')} found** · {state}" + (
            "" if record.complete else f": {CAVEATS[record.unseen]}"
        )
        rows = []
        for position, target in enumerate(record.targets[:_MOST_LISTED]):
            rows.append(f"- {self.target(target)}")
            route = route_of(analysis, record, target) if position < _MOST_ROUTES and not analysis.stale else []
            rows += ["  - " + " → ".join(map(self.reason, route))] if route else []
        rows += [f"- and {len(record.targets) - _MOST_LISTED} more"] * (len(record.targets) > _MOST_LISTED)
        yield "\n".join(rows)
        if guesses:
            some = ", ".join(self.function(analysis.flow.forwarded(one) or one) for one in guesses[:_MOST_ROUTES])
            more = ", …" * (len(guesses) > _MOST_ROUTES)
            yield f"By type alone, {counted(len(guesses), 'function')} could fit: {some}{more}"
        if record.complete and len(record.found) == 1 and not analysis.stale:
            objection = direct_calls.objection(analysis, record)
            yield md.plain(
                f"It cannot become a direct call: {objection}." if objection else "It can become a direct call."
            )

    def entry(self, entry: Entry, as_funcval: bool) -> Iterator[str]:
        analysis = self.analysis
        title = "funcval of a " * as_funcval + _TITLES[entry.kind]
        yield f"**{title}** {self.function(entry.symbol)} · {_short(entry.semantic)}"
        if entry.kind == "stub":
            real = analysis.flow.forwarded(entry.symbol)
            does = (
                f"Drops the env and calls {self.function(real)}"
                if real
                else "Calls the code pointer that its env holds"
            )
            yield f"{does}. The stubless ABI does without it."
        elif entry.takes_env:
            how = (
                travel(entry.physical.hidden, analysis.program.target)
                or f"env is parameter {entry.physical.env_index + 1}"
            )
            yield f"Physical type {_short(entry.physical)} · {md.plain(how)}"
        else:
            yield "It takes no env, so its funcvals have a null one."
        yield "\n".join(
            f"- env+{field.offset}: " + (self.variable_line(variable) if variable else _short(field.type))
            for field, variable in env_fields(analysis, entry)[: 2 * _MOST_LISTED]
        )
        if entry.pairings and not analysis.stale:
            sites = [self.line(analysis.place(pairing.site)) for pairing in entry.pairings[:_MOST_ROUTES]]
            yield f"Made at {', '.join(sites)}" + f" and {len(entry.pairings) - len(sites)} more" * (
                len(entry.pairings) > len(sites)
            )

    def variable_line(self, variable: Variable) -> str:
        label = md.link(md.code(variable_label(variable)), self.positions, variable.place)
        size = f"{_short(variable.type)}, " * bool(variable.type) + counted(variable.size, "byte")
        return f"{label} **{variable.kind}** ({size}): {self.reason(variable.reason)}"

    def variable(self, variable: Variable, number: int) -> Iterator[str]:
        yield "Captured variable " + self.variable_line(variable)
        entries = dict.fromkeys(Symbol(number, capture.creation.entry) for capture in variable.usage.captures)
        yield "Captured by " + ", ".join(map(self.function, entries))
        if variable.kind in ("constant", "by-value") and not self.analysis.stale:
            fitting = constants if variable.kind == "constant" else by_value
            objection = fitting.objection(self.analysis, number, variable)
            yield md.plain(
                f"Its heap cell must stay: {objection}."
                if objection
                else f"The {fitting.NAME} pass can drop its heap cell."
            )

    def sections(self, subject: Subject) -> Iterator[str]:
        entry = subject.named or subject.made
        if subject.record:
            yield from self.call(subject.record)
        elif entry and (entry.takes_env or entry.pairings):
            yield from self.entry(entry, as_funcval=entry is subject.made)
        elif subject.variable:
            yield from self.variable(subject.variable, subject.function.module)


def register(server: Server) -> None:
    async def closure_hover(cursor: Cursor) -> str:
        subject = await subject_at(server, cursor)
        return (
            "\n\n".join(filter(None, _Writer(subject.analysis, server.positions).sections(subject))) if subject else ""
        )

    server.hover_sources.append(closure_hover)
