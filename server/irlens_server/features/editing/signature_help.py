"""Signature help."""

from lsprotocol import types as lsp

from irlens.editing.signatures import call_help
from irlens_server.server import Server


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_SIGNATURE_HELP, lsp.SignatureHelpOptions(trigger_characters=["(", ","]))
    def signature_help(params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
        found = call_help(*server.cursor(params.text_document.uri, params.position))
        if found is None:
            return None
        label, units = found.label, server.positions.units
        # Offsets tell parameters apart that are spelled alike, as in most declarations.
        by_offset = server.supports(
            "text_document.signature_help.signature_information.parameter_information.label_offset_support"
        )
        parameters = [
            lsp.ParameterInformation((units(label[:start]), units(label[:end])) if by_offset else label[start:end])
            for start, end in found.parameters
        ]
        return lsp.SignatureHelp([lsp.SignatureInformation(label, parameters=parameters)], 0, found.active)
