"""The functions and links of some programs, as the data that the page's scripts read."""

from collections.abc import Iterator
from typing import Any

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.describe import variable_name
from irlens.closures.entries import Entry
from irlens.closures.flow import Site
from irlens.closures.graph import call_graph
from irlens.program.demangling import brief_name
from irlens.program.program import Symbol
from irlens_server.env_fields import env_fields
from irlens_server.graph_page.bodies import body_of, row_of

_LABEL_WIDTH = 48


def _label(name: str) -> str:
    """A stub keeps its prefix, which would pass for part of an import path."""
    real = name.removeprefix(llgo.STUB_PREFIX)
    return name.removesuffix(real) + (brief_name(real, _LABEL_WIDTH) or llgo.without_import_paths(real))


def _captures(analysis: Analysis, entry: Entry) -> Iterator[str]:
    for field, variable in env_fields(analysis, entry):
        name = (variable and variable_name(variable)) or f"env+{field.offset}"
        held = f"{variable.type or field.type}, {variable.kind}" if variable else str(field.type)
        yield f"{name}: {llgo.without_import_paths(held)}"


def _made_by(analysis: Analysis) -> dict[Symbol, list[tuple[Symbol, Site]]]:
    """The entries that each function makes funcvals of."""
    made: dict[Symbol, list[tuple[Symbol, Site]]] = {}
    for symbol, entry in analysis.entries.items():
        for pairing in entry.pairings:
            made.setdefault(pairing.site.function, []).append((symbol, pairing.site))
    return made


def functions_of(analysis: Analysis, first_number: int) -> dict[Symbol, dict[str, Any]]:
    """A link is its target's number, its kind, and the first row that has it. `real` looks through a stub."""
    graph, made = call_graph(analysis), _made_by(analysis)
    numbers = {symbol: number for number, symbol in enumerate(graph, first_number)}
    functions = {}
    for symbol, attributes in graph.nodes(data=True):
        place, entry = analysis.program.place(symbol), analysis.entries[symbol]
        item, body = place.item, body_of(place.item)
        edges = [about["edge"] for _, _, about in graph.out_edges(symbol, data=True)]
        found = [(edge.callee, edge.kind, edge.site, edge.named) for edge in edges]
        found += [(target, "makes", site, "") for target, site in made.get(symbol, ()) if target in numbers]
        links: dict[tuple[int, str], int] = {}
        for target, kind, site, named in found:
            row = row_of(item, analysis.place(site).start) if site else body.calls.get(named, 0)
            links.setdefault((numbers[target], kind), row)
        functions[symbol] = {
            **attributes,
            "name": symbol.name,
            "label": _label(symbol.name),
            "type": llgo.without_import_paths(str(entry.semantic)),
            "runtime": bool(llgo.runtime_name(symbol.name)),
            "real": numbers.get(analysis.flow.forwarded(symbol) or symbol),
            "captures": list(_captures(analysis, entry)),
            "path": place.module.path,
            "line": place.line - row_of(item, place.start),
            "text": item.text[: item.content.end],
            "blocks": body.blocks,
            "links": [(*link, row) for link, row in links.items()],
        }
    return functions
