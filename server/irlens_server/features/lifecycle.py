"""Start-up, settings, and changes on disk."""

from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from irlens.config import FILE_NAME
from irlens_server.positions import Positions
from irlens_server.server import Server
from irlens_server.settings import Settings, read_settings
from irlens_server.workspace import path_of


def register(server: Server) -> None:
    def configure(given: object) -> None:
        complaints: list[str] = []
        section = given.get("irlens", given) if isinstance(given, dict) else given
        server.settings = read_settings(Settings, section, complaints)
        for complaint in complaints:
            server.warn(complaint)

    def find_folders() -> None:
        uris = [*server.workspace.folders] or [server.workspace.root_uri or ""]
        server.files.folders = [Path(path) for uri in uris if uri and (path := to_fs_path(uri))]

    def changed_outside_buffers() -> None:
        """An editor asks again by itself only when the text changes."""
        server.changed()
        for feature, refresh in (
            ("inlay_hint", server.workspace_inlay_hint_refresh),
            ("code_lens", server.workspace_code_lens_refresh),
            ("semantic_tokens", server.workspace_semantic_tokens_refresh),
        ):
            if server.supports(f"workspace.{feature}.refresh_support"):
                refresh(None)

    @server.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        encoding = server.workspace.position_encoding or "utf-16"
        server.positions = Positions(getattr(encoding, "value", encoding))
        configure(params.initialization_options)
        find_folders()

    @server.feature(lsp.INITIALIZED)
    def initialized(params: lsp.InitializedParams) -> None:
        server.changed()
        if server.supports("workspace.did_change_watched_files.dynamic_registration"):
            watchers = [lsp.FileSystemWatcher(f"**/{name}") for name in ("*.ll", FILE_NAME)]
            options = lsp.DidChangeWatchedFilesRegistrationOptions(watchers)
            registration = lsp.Registration("modules", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(lsp.RegistrationParams([registration]))

    @server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def settings_changed(params: lsp.DidChangeConfigurationParams) -> None:
        if params.settings:
            configure(params.settings)
            changed_outside_buffers()

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: lsp.DidChangeWorkspaceFoldersParams) -> None:
        find_folders()
        server.changed()

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: lsp.DidChangeWatchedFilesParams) -> None:
        # Saving a buffer changes nothing, and must not cut short the work on it.
        if not all(server.files.document_at(path_of(change.uri)) for change in params.changes):
            changed_outside_buffers()
