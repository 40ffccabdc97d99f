"""`irlens explain`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.captures import Variable, captures_of
from irlens.closures.describe import CAVEATS, call_line, counted, route_of, travel, variable_label, variable_name
from irlens.closures.entries import Entry
from irlens.program.program import Symbol
from irlens_server.cli.inputs import load_unverified, named_functions
from irlens_server.cli.terminal import printable

_MOST_LISTED_TARGETS = 8


def _entry(analysis: Analysis, symbol: Symbol, entry: Entry) -> dict[str, Any]:
    return {
        "name": symbol.name,
        "line": analysis.program.place(symbol).line,
        "env": entry.takes_env,
        "kind": entry.kind,
        "semantic": str(entry.semantic),
        "physical": str(entry.physical),
        "layout": [{"offset": field.offset, "type": field.type.text} for field in entry.layout],
        "made_in": sorted({pairing.site.function.name for pairing in entry.pairings}),
    }


def _call(analysis: Analysis, record: Record, with_routes: bool) -> dict[str, Any]:
    guesses = analysis.calls.guesses(record)
    described = {
        "function": record.function.name,
        "line": analysis.place(record.site).line,
        "kind": record.kind,
        "targets": [target.name for target in (*record.targets, *guesses)],
        "guessed": [target.name for target in guesses],
        "complete": record.complete,
        "caveat": CAVEATS[record.unseen] if not record.complete else "",
        "call": call_line(analysis, record),
        "signature": str(record.semantic),
        "transport": record.transport or None,
        "travel": travel(record.transport, analysis.program.target),
    }
    if with_routes:
        routes = {target.name: route_of(analysis, record, target) for target in record.targets}
        described["routes"] = {name: [str(step) for step in route] for name, route in routes.items()}
    return described


def _variable(variable: Variable) -> dict[str, Any]:
    return {
        "function": variable.item.name,
        "line": variable.place.line,
        "name": variable_name(variable) or None,
        "label": variable_label(variable),
        "type": variable.type.text if variable.type else None,
        "size": variable.size,
        "class": variable.kind,
        "reason": str(variable.reason),
        "captured_by": list(dict.fromkeys(capture.creation.entry for capture in variable.usage.captures)),
    }


def _module(analysis: Analysis, number: int, only: set[str] | None) -> dict[str, Any]:
    module, abi = analysis.program.modules[number], analysis.abi(number)
    names = [name for name in analysis.indexes[number].functions if only is None or name in only]
    captures = captures_of(module)
    items = [item for name in names if (item := module.find("@", name))]
    return {
        "path": module.path,
        "triple": module.setting("triple") or None,
        "abi": abi.abi,
        "transport": abi.transport or None,
        "entries": [
            _entry(analysis, Symbol(number, name), entry)
            for name in names
            if (entry := analysis.entry(number, name)) and not name.startswith("llvm.")
        ],
        "calls": [
            _call(analysis, record, only is not None)
            for name in names
            for record in analysis.records_in(Symbol(number, name))
        ],
        "variables": [
            _variable(variable)
            for item in items
            for variable in (captures.declared_in(item) if only is None else captures.seen_from(item))
        ],
    }


def _call_lines(call: dict[str, Any]) -> Iterator[str]:
    yield f"  line {call['line']}: {call['kind']} {call['call']}" + (f"  [{call['travel']}]" if call["travel"] else "")
    found = call["targets"][: len(call["targets"]) - len(call["guessed"])]
    shown = found if "routes" in call else found[:_MOST_LISTED_TARGETS]
    for name in shown:
        yield f"    -> {name}"
        yield from (f"         {step}" for step in call.get("routes", {}).get(name, ()))
    if len(found) > len(shown):
        yield f"    -> and {len(found) - len(shown)} more"
    if not call["complete"]:
        guesses = f"; {counted(len(call['guessed']), 'address-taken function')} may fit" if call["guessed"] else ""
        yield f"    incomplete: {call['caveat']}{guesses}"


def _report(module: dict[str, Any], narrowed: bool) -> Iterator[str]:
    entries, calls = module["entries"], module["calls"]
    abi = "no closures" if module["abi"] == "none" else f"{module['abi']} ABI"
    yield f"{module['path']}: " + ", ".join(filter(None, (abi, module["transport"], module["triple"])))
    stubs = sum(entry["kind"] == "stub" for entry in entries)
    totals = (
        counted(sum(entry["env"] for entry in entries) - stubs, "env-bearing function"),
        counted(stubs, "stub"),
        counted(len(module["variables"]), "captured variable"),
        *(
            counted(sum(call["kind"] == kind for call in calls), f"{kind} call")
            for kind in ("funcval", "interface", "pointer")
        ),
    )
    yield from () if narrowed else ("  " + ", ".join(totals),)
    details: dict[str, list[str]] = {}
    for variable in module["variables"]:
        line = f"{variable['label']}: {variable['class']}, {counted(variable['size'], 'byte')}; {variable['reason']}"
        details.setdefault(variable["function"], []).append(f"  line {variable['line']}: variable {line}")
        for name in variable["captured_by"]:
            details.setdefault(name, []).append(
                f"  captures {variable['label']} of {variable['function']} ({variable['class']})"
            )
    for call in calls:
        details.setdefault(call["function"], []).extend(_call_lines(call))
    for entry in entries:
        if narrowed or (entry["kind"] != "stub" and (entry["env"] or entry["name"] in details)):
            yield f"\n{entry['name']}  {entry['kind']}  {entry['semantic']}  line {entry['line']}"
            yield from details.get(entry["name"], ())


def run(arguments: Namespace) -> int:
    analyses = [Analysis(program) for program in load_unverified(arguments)]
    only = {symbol.name for _, symbol in named_functions(analyses, arguments.function)} if arguments.function else None
    modules = [_module(analysis, number, only) for analysis in analyses for number in range(len(analysis.indexes))]
    if arguments.format == "json":
        print(json.dumps({"modules": modules}))
    else:
        shown = (module for module in modules if only is None or module["entries"])
        print("\n\n".join(printable("\n".join(_report(module, only is not None))) for module in shown))
    return 0
