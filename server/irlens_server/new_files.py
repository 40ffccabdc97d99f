"""Lets an edit create files as well as change them."""

from lsprotocol import types as lsp

from irlens.syntax.module import Module
from irlens_server.server import Edits, Server


class NewFile(Module):
    """An empty module that stands, among edits, for a file that is yet to be made."""


def can_create_files(server: Server) -> bool:
    operations = server.supports("workspace.workspace_edit.resource_operations")
    can_list = server.supports("workspace.workspace_edit.document_changes")
    return bool(can_list) and isinstance(operations, list | tuple) and "create" in operations


class FileCreatingServer(Server):
    def workspace_edit(self, edits: Edits) -> lsp.WorkspaceEdit:
        edit = super().workspace_edit(edits)
        if created := [lsp.CreateFile(self.positions.uri(module)) for module in edits if isinstance(module, NewFile)]:
            edit.document_changes = [*created, *(edit.document_changes or ())]
        return edit
