"""What the editor shows of closures, and does with them."""

from irlens_server.features.closures import actions, graph, hierarchy, hints, hover, lenses
from irlens_server.server import Server


def register(server: Server) -> None:
    for feature in (hover, hints, actions, hierarchy, lenses, graph):
        feature.register(server)
