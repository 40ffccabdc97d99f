"""Start-up, settings, and changes on disk."""

from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from irlens.config import FILE_NAME
from irlens_server.positions import Positions
from irlens_server.server import Server
from irlens_server.settings import Settings, read_settings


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

    @server.feature(lsp.INITIALIZE)
    def initialize(params: lsp.InitializeParams) -> None:
        encoding = server.workspace.position_encoding or "utf-16"
        server.positions = Positions(getattr(encoding, "value", encoding))
        configure(params.initialization_options)
        find_folders()

    @server.feature(lsp.INITIALIZED)
    def watch_files(params: lsp.InitializedParams) -> None:
        if server.supports("workspace.did_change_watched_files.dynamic_registration"):
            watchers = [lsp.FileSystemWatcher(f"**/{name}") for name in ("*.ll", FILE_NAME)]
            options = lsp.DidChangeWatchedFilesRegistrationOptions(watchers)
            registration = lsp.Registration("modules", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(lsp.RegistrationParams([registration]))

    @server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def settings_changed(params: lsp.DidChangeConfigurationParams) -> None:
        if params.settings:
            configure(params.settings)
            server.changed()

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: lsp.DidChangeWorkspaceFoldersParams) -> None:
        find_folders()
        server.changed()

    @server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: lsp.DidChangeWatchedFilesParams) -> None:
        server.changed()
