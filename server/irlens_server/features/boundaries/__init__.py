"""What the editor shows of wasm table maps, and does with them."""

from irlens_server.features.boundaries import actions, hints, hover
from irlens_server.features.boundaries.tables import Tables
from irlens_server.server import Server


def register(server: Server) -> None:
    tables = Tables(server)
    for feature in (hover, hints, actions):
        feature.register(server, tables)
