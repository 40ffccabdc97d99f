"""A code lens on each entry. Its command needs nothing of the editor beyond LSP itself."""

from itertools import filterfalse
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp

from irlens.closures import llgo
from irlens.closures.describe import counted
from irlens.limits import InputError
from irlens.syntax.module import Place
from irlens_server.features.closures.hierarchy import call_places, callers_of, find_function
from irlens_server.server import Server

SHOW_SITES = "irlens.showSites"
_MOST_CHOICES = 12


def _choices(made: list[Place], called: list[Place], path: str) -> dict[str, Place]:
    """Where not all fit, each kind of site keeps its share."""
    made = made[: max(_MOST_CHOICES // 2, _MOST_CHOICES - len(called))]
    choices = {}
    for verb, places in (("made", made), ("called", called[: _MOST_CHOICES - len(made)])):
        for place in places:
            elsewhere = "" if place.module.path == path else f" of {Path(place.module.path).name}"
            choices[f"{verb} at line {place.line}{elsewhere}"] = place
    return choices


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_CODE_LENS)
    async def lenses(params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
        module = server.document(params.text_document.uri).module
        if not server.settings.code_lenses:
            return []
        try:
            analysis = await server.scheduler.analysis(module)
        except InputError:
            # The diagnostics say why, and an editor asks for lenses after every edit.
            return []
        number, found = analysis.program.number_of(module), []
        for item in filterfalse(module.is_duplicate, module.of_kind("define")):
            entry, stub = analysis.entry(number, item.name), analysis.entry(number, llgo.STUB_PREFIX + item.name)
            made = len(entry.pairings) + len(stub.pairings if stub else ()) if entry else 0
            if entry and entry.kind != "stub" and (entry.takes_env or made):
                calls = (await callers_of(server, analysis)).get(entry.symbol, [])
                parts = [entry.kind, *[counted(entry.captures, "capture")] * bool(entry.captures)]
                parts += [f"made at {counted(made, 'site')}", f"called from {len(call_places(analysis, calls))}"]
                command = lsp.Command(" · ".join(parts), SHOW_SITES, arguments=[module.path, item.name])
                found.append(lsp.CodeLens(server.positions.range(Place.of_name(module, item)), command))
        return found

    @server.command(SHOW_SITES)
    async def show_sites(*arguments: Any) -> None:
        """Lets the user pick one of the places that make or call an entry, and goes there."""
        if not arguments:
            server.warn("run this command from the code lens above a closure")
            return
        found = await find_function(server, *arguments)
        if found is None or found[1] not in found[0].entries:
            return
        analysis, symbol = found
        entries = filter(
            None, (analysis.entries[symbol], analysis.entry(symbol.module, llgo.STUB_PREFIX + symbol.name))
        )
        made = [analysis.place(pairing.site) for entry in entries for pairing in entry.pairings]
        called = call_places(analysis, (await callers_of(server, analysis)).get(symbol, []))
        choices, total = _choices(made, called, arguments[0]), len(made) + len(called)
        cut = f" ({len(choices)} of {total} sites)" if total > _MOST_CHOICES else ""
        if not choices or not server.supports("window.show_document.support"):
            server.window_show_message(
                lsp.ShowMessageParams(lsp.MessageType.Info, ", ".join(choices) + cut or "No site is known.")
            )
            return
        offered = [lsp.MessageActionItem(title) for title in choices]
        question = lsp.ShowMessageRequestParams(lsp.MessageType.Info, "Go to" + cut, offered)
        chosen = await server.window_show_message_request_async(question) if len(offered) > 1 else offered[0]
        if chosen and chosen.title in choices:
            target = server.positions.location(choices[chosen.title])
            await server.window_show_document_async(
                lsp.ShowDocumentParams(target.uri, take_focus=True, selection=target.range)
            )
