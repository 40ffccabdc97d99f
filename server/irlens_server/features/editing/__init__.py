"""Writing and changing IR by hand."""

from irlens_server.features.editing import actions, completion, formatting, rename, signature_help
from irlens_server.server import Server


def register(server: Server) -> None:
    for feature in (actions, completion, formatting, rename, signature_help):
        feature.register(server)
