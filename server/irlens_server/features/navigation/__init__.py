"""Finding and reading, for any front end's IR."""

from irlens_server.features.navigation import definition
from irlens_server.server import Server


def register(server: Server) -> None:
    for feature in (definition,):
        feature.register(server)
