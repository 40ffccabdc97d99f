"""Call hierarchy, and go to implementation on a dynamic call. Both look through stubs."""

from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types as lsp

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.edges import Edge, edges_from
from irlens.program.program import Symbol
from irlens.syntax.module import Place
from irlens_server.features.closures.subject import subject_at
from irlens_server.server import Server


def call_places(analysis: Analysis, edges: Iterable[Edge]) -> list[Place]:
    places = []
    for edge in edges:
        module, item, _, _ = analysis.program.place(edge.caller)
        if edge.site:
            places.append(analysis.place(edge.site))
        else:
            places += [Place.of(module, item, one) for one in item.code.instructions if one.callee == edge.named]
    return list(dict.fromkeys(places))


async def callers_of(server: Server, analysis: Analysis) -> dict[Symbol, list[Edge]]:
    """The edges into each function, other than from its own stub."""

    def invert(_: object) -> dict[Symbol, list[Edge]]:
        from irlens.closures.graph import call_graph

        graph = call_graph(analysis)
        return {
            callee: [
                about["edge"] for caller, _, about in graph.in_edges(callee, data=True) if not llgo.is_stub(caller.name)
            ]
            for callee in graph
        }

    if callers_of not in analysis.calls.memo:
        analysis.calls.memo[callers_of] = await server.scheduler.run(invert)
    found: dict[Symbol, list[Edge]] = analysis.calls.memo[callers_of]
    return found


async def find_function(server: Server, path: str, name: str) -> tuple[Analysis, Symbol] | None:
    module = server.files.module_at(Path(path))
    if module is None:
        return None
    analysis = await server.scheduler.analysis(module)
    return analysis, analysis.program.resolve(analysis.program.number_of(module), name)


def register(server: Server) -> None:
    def described(analysis: Analysis, symbol: Symbol, kinds: Iterable[str] = ()) -> lsp.CallHierarchyItem:
        place, entry = analysis.program.place(symbol), analysis.entries[symbol]
        how = [kind for kind in dict.fromkeys(kinds) if kind != "static"] + [entry.kind] * entry.takes_env
        return lsp.CallHierarchyItem(
            llgo.without_import_paths(symbol.name) or '""',
            lsp.SymbolKind.Function,
            server.positions.uri(place.module),
            server.positions.range(Place(place.module, place.item, *place.item.content)),
            server.positions.range(place),
            detail=" · ".join([*how, llgo.without_import_paths(str(entry.semantic))]),
            data=[place.module.path, symbol.name],
        )

    def grouped(
        analysis: Analysis, edges: Iterable[Edge], end: int
    ) -> list[tuple[lsp.CallHierarchyItem, list[lsp.Range]]]:
        groups: dict[Symbol, list[Edge]] = {}
        for edge in edges:
            groups.setdefault((edge.caller, edge.callee)[end], []).append(edge)
        return [
            (
                described(analysis, symbol, [edge.kind for edge in own]),
                list(map(server.positions.range, call_places(analysis, own))),
            )
            for symbol, own in groups.items()
            # A stub may forward to a function that is not defined.
            if symbol in analysis.entries
        ]

    async def targets_at(
        params: lsp.CallHierarchyPrepareParams | lsp.ImplementationParams,
    ) -> tuple[Analysis, list[Symbol]]:
        """What the cursor calls or names."""
        cursor = server.cursor(params.text_document.uri, params.position)
        analysis, mention = await server.scheduler.analysis(cursor.module), cursor.mention
        subject = await subject_at(server, cursor)
        named = (
            analysis.entry(analysis.program.number_of(cursor.module), mention.name)
            if mention and "global" in mention.role
            else None
        )
        targets = [named.symbol] if named else []
        if subject and subject.record:
            targets = subject.record.targets or analysis.calls.guesses(subject.record)
        elif not named and isinstance(params, lsp.CallHierarchyPrepareParams) and cursor.item.is_function:
            targets = [analysis.program.resolve(analysis.program.number_of(cursor.module), cursor.item.name)]
        real = dict.fromkeys(one for target in targets for one in analysis.calls.through_stubs(target))
        return analysis, [one for one in real if one in analysis.entries]

    @server.feature(lsp.TEXT_DOCUMENT_IMPLEMENTATION)
    async def implementation(params: lsp.ImplementationParams) -> list[lsp.Location]:
        analysis, targets = await targets_at(params)
        return [server.positions.location(analysis.program.place(target)) for target in targets]

    @server.feature(lsp.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
    async def prepare(params: lsp.CallHierarchyPrepareParams) -> list[lsp.CallHierarchyItem] | None:
        analysis, targets = await targets_at(params)
        return [described(analysis, target) for target in targets] or None

    @server.feature(lsp.CALL_HIERARCHY_INCOMING_CALLS)
    async def incoming(params: lsp.CallHierarchyIncomingCallsParams) -> list[lsp.CallHierarchyIncomingCall]:
        found = await find_function(server, *params.item.data or ("", ""))
        edges = (await callers_of(server, found[0])).get(found[1], []) if found else []
        return [lsp.CallHierarchyIncomingCall(*call) for call in grouped(found[0], edges, 0)] if found else []

    @server.feature(lsp.CALL_HIERARCHY_OUTGOING_CALLS)
    async def outgoing(params: lsp.CallHierarchyOutgoingCallsParams) -> list[lsp.CallHierarchyOutgoingCall]:
        found = await find_function(server, *params.item.data or ("", ""))
        return (
            [lsp.CallHierarchyOutgoingCall(*call) for call in grouped(found[0], edges_from(*found), 1)] if found else []
        )
