"""The call graph, in networkx."""

import networkx as nx

from irlens.closures.analysis import Analysis
from irlens.closures.edges import edges_from
from irlens.program.program import Symbol


def call_graph(analysis: Analysis) -> "nx.MultiDiGraph[Symbol]":
    """Nodes are symbols, with `kind`, `env`, `captures`, `defined` and `recursive`. Each edge has its `edge`.

    Only edges that flow found are in it. It holds no positions, so it lasts as long as the flow does.
    """
    memo = analysis.calls.memo
    if call_graph not in memo:
        graph: nx.MultiDiGraph[Symbol] = nx.MultiDiGraph()
        for symbol, entry in analysis.entries.items():
            if not symbol.name.startswith("llvm."):
                item = analysis.program.item(symbol)
                defined = bool(item and item.is_definition)
                graph.add_node(symbol, kind=entry.kind, env=entry.takes_env, captures=entry.captures, defined=defined)
        for symbol in list(graph):
            for edge in edges_from(analysis, symbol):
                if edge.callee in graph:
                    graph.add_edge(edge.caller, edge.callee, edge=edge)
        for component in nx.strongly_connected_components(graph):
            for symbol in component:
                graph.nodes[symbol]["recursive"] = len(component) > 1 or graph.has_edge(symbol, symbol)
        memo[call_graph] = graph
    found: nx.MultiDiGraph[Symbol] = memo[call_graph]
    return found


def neighbourhood(graph: "nx.MultiDiGraph[Symbol]", centres: list[Symbol], depth: int) -> set[Symbol]:
    """What some functions call, and what calls them, up to `depth` calls away."""
    return {
        symbol
        for centre in centres
        for directed in (graph, graph.reverse(copy=False))
        for symbol in nx.single_source_shortest_path_length(directed, centre, depth)
    }
