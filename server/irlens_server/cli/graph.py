"""`irlens graph`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from itertools import count
from typing import Any

import networkx as nx

from irlens.closures.analysis import Analysis
from irlens.closures.graph import call_graph, neighbourhood
from irlens.closures.llgo import without_import_paths
from irlens.program.program import Symbol
from irlens_server.cli.inputs import load_unverified, named_functions
from irlens_server.cli.terminal import printable
from irlens_server.graph_page.page import page

_EDGE_STYLES = {
    "static": "color=gray45",
    "funcval": "color=darkorange3, penwidth=2",
    "interface": "color=dodgerblue3, style=dashed",
    "pointer": "color=purple, style=dashed",
    "go": "color=forestgreen, style=bold",
    "defer": "color=firebrick, style=dotted",
    "callback": "color=turquoise4, style=dotted",
}


def _add(whole: "nx.MultiDiGraph[str]", analysis: Analysis, shown: set[Symbol] | None, numbers: Iterator[int]) -> None:
    """Adds a program's functions, each under its name unless another has taken that."""
    graph, names = call_graph(analysis), {}
    for symbol, attributes in graph.nodes(data=True):
        if shown is None or symbol in shown:
            place, name = analysis.program.place(symbol), printable(symbol.name)
            names[symbol] = name if name not in whole else f"{name} ({len(whole)})"
            whole.add_node(names[symbol], name=name, path=printable(place.module.path), line=place.line, **attributes)
    calls = dict.fromkeys((caller, callee, about["edge"].kind) for caller, callee, about in graph.edges(data=True))
    for caller, callee, kind in calls:
        if caller in names and callee in names:
            whole.add_edge(names[caller], names[callee], key=f"e{next(numbers)}", kind=kind)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", " ").replace("&", "&amp;") + '"'


def _dot(graph: "nx.MultiDiGraph[str]") -> Iterator[str]:
    yield 'digraph calls {\n  rankdir=LR;\n  node [shape=box, fontname="sans-serif"];'
    for node, about in graph.nodes(data=True):
        label = without_import_paths(about["name"]) + (f" [{about['captures']} captured]" if about["captures"] else "")
        style = (
            "dotted"
            if about["kind"] == "stub"
            else "filled"
            if about["env"]
            else "solid"
            if about["defined"]
            else "dashed"
        )
        border = f"style={style}, fillcolor=moccasin, peripheries={1 + about['recursive']}"
        yield f"  {_quoted(node)} [label={_quoted(label)}, {border}];"
    for caller, callee, about in graph.edges(data=True):
        label = "" if about["kind"] == "static" else f"label={about['kind']}, "
        yield f"  {_quoted(caller)} -> {_quoted(callee)} [{label}{_EDGE_STYLES[about['kind']]}];"
    yield "}"


def run(arguments: Namespace) -> int:
    analyses = [Analysis(program) for program in load_unverified(arguments)]
    centres = named_functions(analyses, arguments.function) if arguments.function else []
    if arguments.format == "html":
        print(page(analyses, centres, arguments.depth), end="")
        return 0
    whole: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    numbers = count()
    for analysis in analyses:
        own = [symbol for owner, symbol in centres if owner is analysis]
        _add(whole, analysis, neighbourhood(call_graph(analysis), own, arguments.depth) if centres else None, numbers)
    if arguments.format == "json":
        data: dict[str, Any] = nx.node_link_data(whole, edges="edges")
        print(json.dumps(data))
    elif arguments.format == "graphml":
        print("\n".join(nx.generate_graphml(whole)))
    else:
        print("\n".join(_dot(whole)))
    return 0
